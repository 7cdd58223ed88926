"""The options that choose what is imported, and `ingot inspect` on a model."""

import numpy as np
import pytest
from sketch import Model, check, given, local, noise, op, weight

X, STATE, WEIGHTS = noise(1, 4), noise(1, 4), noise(4, 2)
x, state = given(X, "x", ["batch", 4]), given(STATE, "state", ["batch", 4])
total = op.Add(x, state, name="adder", to_name="total")
MODEL = Model(op.MatMul(total, weight(WEIGHTS, "weights"), name="dense", to_name="y"), total)


def test_one_stated_size_settles_the_others_of_its_name(ingot):
    inputs = ingot.json("inspect", ingot.compile(MODEL.save(), "--shape=x=5x4"))["inputs"]
    assert [port["shape"] for port in inputs] == [[5, 4], [5, 4]]


def test_a_shape_that_cannot_fit_names_the_node_and_both_shapes(ingot):
    message = MODEL.refusal(ingot, "--shape=x=1x6", "--shape=state=1x6")
    for words in ("MatMul 'dense'", "[1, 6]", "[4, 2]"):
        assert words in message


def test_a_constant_fills_its_input_which_leaves_the_plan(ingot):
    plan = ingot.compile(MODEL.save(), "--constant=state=2", "--output=total")
    np.testing.assert_array_equal(ingot.run(plan, {"x": X}), [X + 2])


def test_state_starts_as_zeros_and_needs_no_feeding(ingot):
    plan = ingot.compile(MODEL.save(), "--state=state=total")
    np.testing.assert_array_equal(ingot.run(plan, {"x": X})[1], X)


def test_an_input_that_the_chosen_outputs_do_not_need_stays(ingot):
    check(ingot, MODEL, (X, WEIGHTS), "--output=x", "--output=weights")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--shape=X=1x4", "no input; the model's inputs are 'x', 'state'"),
        ("--shape=x=4", "with 2 axes, but [4] was given"),
        ("--constant=weights=1", "a weight"),
        ("--output=adder", "try: --output total"),
        ("--output=z", "its own outputs are 'y', 'total'"),
        ("--state=state=y", "[1, 4], but output 'y' is float32 [1, 2]"),
        ("--state=h=total", "no input is named 'h'"),
    ],
)
def test_an_option_that_does_not_suit_the_model_is_refused(ingot, option, words):
    assert words in MODEL.refusal(ingot, option)


@pytest.mark.parametrize("value", ["1.5", "300"])
def test_a_constant_must_fit_its_type(ingot, value):
    model = Model(op.Abs(given(np.int8(1), "n")))
    assert "int8 cannot hold" in model.refusal(ingot, f"--constant=n={value}")


def test_inspect_lists_ports_operators_and_notes(ingot):
    lines = [
        " ".join(line.split()) for line in ingot.call("inspect", MODEL.save()).stdout.splitlines()
    ]
    assert {"opset ai.onnx 18", "input 'x' float32 [batch, 4]", "1 MatMul"} <= set(lines)
    assert "note: input 'x': read shape [batch, 4] as [1, 4]" in lines
    assert lines[-1] == "it compiles"


def test_inspect_says_what_stops_a_model_and_takes_options(ingot):
    model = Model(local.Warp(total, name="neck")).save()
    report = ingot.json("inspect", model)
    assert report["operators"] == {"Add": 1, "local:Warp": 1}
    assert "'neck'" in report["refusal"]
    assert ingot.json("inspect", model, "--output=total")["refusal"] is None


def test_a_keras_stem_loses_its_pads_and_transposes(ingot):
    image = op.Transpose(given(noise(1, 9, 9, 3)), perm=[0, 3, 1, 2])
    filters = noise(8, 3, 3, 3)
    padded = op.Conv(op.Pad(image, [0, 0, 1, 1, 0, 0, 1, 1], 0.0), filters, auto_pad="VALID")
    model = Model(op.Transpose(padded, perm=[0, 2, 3, 1]), opset=11)
    check(ingot, model, op.Transpose(op.Conv(image, filters, pads=[1] * 4), perm=[0, 2, 3, 1]))
    assert len(ingot.json("inspect", ingot.compile(model.save()))["steps"]) == 1
