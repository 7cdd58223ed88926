"""Bounds, errors and options where a length depends on the data. tests/operators has the values."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sketch import Model, given, noise, op

SCHEMA = Path(__file__).parents[2] / "include/ingot/plan.fbs"
VALUES = np.float32([3, -1, 4, -1, 5, 9, -2, 6])
values = given(VALUES, "values")
places = op.NonZero(op.Greater(values, 0.0), name="positive")
positive = op.GatherND(values, op.Transpose(places))
count = op.Shape(positive)


def failure(ingot, plan, **feeds):
    for name, array in feeds.items():
        np.save(f"{name}.npy", array)
    inputs = [f"--input={name}={name}.npy" for name in feeds]
    return ingot.refusal("run", plan, *inputs, "--output-dir", "out")


def test_the_plan_states_the_bound_and_a_run_the_length(ingot):
    model = Model(places, op.Neg(values))
    found, _ = model.run(ingot)
    np.testing.assert_array_equal(found, [[0, 2, 4, 5, 7]])
    counted, fixed = ingot.json("inspect", "model.plan")["outputs"]
    assert (counted["shape"], counted["counted_axis"]) == ([1, 8], 1)
    assert "counted_axis" not in fixed
    assert "[1, 8], at most; the data decides axis 1" in ingot.call("inspect", "model.plan").stdout


def test_padding_back_to_a_size_is_fixed(ingot):
    model = Model(op.Pad(positive, op.Concat([0], op.Sub([8], count), axis=0)))
    np.testing.assert_array_equal(model.run(ingot)[0], [3, 4, 5, 9, 6, 0, 0, 0])
    assert "counted_axis" not in ingot.json("inspect", "model.plan")["outputs"][0]


@pytest.mark.parametrize("option", ["--max-length=5", "--max-length=positive=5"])
def test_a_run_may_reach_a_lowered_bound_but_not_pass_it(ingot, option):
    np.testing.assert_array_equal(Model(positive).run(ingot, option)[0], [3, 4, 5, 9, 6])
    assert ingot.json("inspect", "model.plan")["outputs"][0]["shape"] == [5]
    message = failure(ingot, "model.plan", values=np.where(VALUES == -2, 1, VALUES))
    assert re.search("'positive'.* outside 0 to 5; .* larger --max-length", message)


def test_what_a_lowered_bound_proves_is_still_checked(ingot):
    model = Model(op.Less(count, [5]), op.Neg(values)).save()
    assert "--max-length" in failure(ingot, ingot.compile(model, "--max-length=4"), values=VALUES)
    assert ingot.run("model.plan", {"values": -VALUES})[0].tolist() == [True]


def test_suppression_is_not_cut_at_a_lowered_bound(ingot):
    apart = np.float32([[[0, 2 * x, 1, 2 * x + 1] for x in range(8)]])
    model = Model(op.NonMaxSuppression(apart, op.Reshape(values, [1, 1, 8]), [2**62], [0.5], [0.0]))
    np.testing.assert_array_equal(model.run(ingot, "--max-length=5")[0][:, 2], [5, 7, 4, 2, 0])
    assert "--max-length" in failure(
        ingot, ingot.compile(model.save(), "--max-length=4"), **model.feeds
    )


def test_a_large_bound_is_noted_and_lowering_it_shrinks_the_arena(ingot):
    model = Model(op.NonZero(given(np.zeros((400, 400), bool)))).save()
    assert "--max-length lowers" in ingot.json("inspect", ingot.compile(model))["notes"][0]
    lowered = ingot.json("inspect", ingot.compile(model, "--max-length=100"))
    assert lowered["notes"] == []
    assert lowered["arena_bytes"] < 400 * 400 + 8192


def test_the_option_names_the_nodes_that_it_can_lower(ingot):
    assert "those that do are 'positive'" in Model(positive).refusal(ingot, "--max-length=nms=5")
    ingot.call("compile", "model.onnx", "-o", "model.plan", "--max-length=0", status=2)


def test_a_length_without_a_bound_needs_one(ingot):
    model = Model(op.Range(0, given(3, "limit"), 1))
    assert "bounded by --max-length" in model.refusal(ingot)
    np.testing.assert_array_equal(model.run(ingot, "--max-length=4")[0], [0, 1, 2])
    assert "--max-length" in failure(ingot, "model.plan", limit=np.int64(5))


FAILING = {
    "lengths_differ": op.Add(positive, op.Compress(values, op.Less(values, 0.0))),
    "fixed_size_differs": op.Add(positive, noise(4)),
    "not_squeezable": op.Squeeze(positive, [0]),
    "not_divisible": op.Reshape(positive, [-1, 2]),
    "k_too_large": op.TopK(positive, [6], outputs=2)[0],
    "negative_size": op.ConstantOfShape(op.Sub([4], count)),
    "window_at_the_end": op.Slice(values, count, op.Add(count, 4)),
    "arg_of_nothing": op.ArgMax(op.Compress(values, op.Greater(values, 9.0))),
}


@pytest.mark.parametrize("name", FAILING)
def test_a_length_that_does_not_fit_fails_the_run(ingot, name):
    plan = ingot.compile(Model(FAILING[name]).save())
    assert "met a length" in failure(ingot, plan, values=VALUES)


@pytest.mark.parametrize("index", [5, -6])
def test_an_index_is_held_to_the_count_and_not_the_bound(ingot, index):
    plan = ingot.compile(Model(op.Gather(positive, index)).save())
    assert "index that is out of range" in failure(ingot, plan, values=VALUES)


def test_rows_past_the_count_are_not_read_as_indices(ingot):
    """Beyond the count, the slice leaves indices that lie far outside."""
    indices = op.Slice(given([2, 1, 0, 1, 2, 99, -99, 99]), [0], count)
    np.testing.assert_array_equal(
        Model(op.Gather([7, 8, 9], indices)).run(ingot)[0], [9, 8, 7, 8, 9]
    )


REFUSED = {
    "two axes": op.Mul(op.Unsqueeze(positive, [1]), positive),
    "needs fixed sizes": op.Conv(op.Reshape(positive, [1, 1, -1]), noise(2, 1, 1)),
    "cannot work along an axis": op.LayerNormalization(positive, [1.0]),
    "only a mean of float32": op.ReduceMean(places),
    "only constant padding": op.Pad(positive, [1, 1], mode="edge"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_follow_a_count_is_refused(ingot, cause):
    message = Model(REFUSED[cause]).refusal(ingot)
    assert cause in message
    assert "up to [" in message


def test_state_has_a_fixed_length(ingot):
    model = Model(op.Identity(positive, to_name="next"))
    assert "depends on the data" in model.refusal(ingot, "--state=values=next")


def test_a_sequence_stacks_only_equal_lengths(ingot):
    plan = ingot.compile(Model(positive).save())
    (stack,) = ingot.run(plan, {"values": np.stack([VALUES, VALUES[::-1]])})
    np.testing.assert_array_equal(stack, [[3, 4, 5, 9, 6], [6, 9, 5, 4, 3]])
    assert "length 5 in run 0 and 3 in run 1" in failure(
        ingot, plan, values=np.stack([VALUES, -VALUES])
    )


def test_time_follows_the_count(ingot):
    """With a few rows of 20,000, a run skips nearly all of its arithmetic."""
    rows = op.Slice(given(noise(20000, 16), "rows"), [0], given([0], "count"))
    plan = ingot.compile(Model(op.ReduceMax(op.Erf(op.MatMul(rows, noise(16, 64))))).save())
    np.save("rows.npy", noise(20000, 16))

    def least_time(length):
        np.save("count.npy", [length])
        inputs = ["--input=rows=rows.npy", "--input=count=count.npy"]
        return ingot.json("bench", plan, *inputs, "--runs=10")["min_ms"]

    assert least_time(5) < least_time(20000) / 10


def counted_step(plan):
    return next(step for step in plan["steps"] if "bound" in step)


DAMAGE = {
    "count_outside": lambda plan: counted_step(plan).update(count=plan["arena_bytes"] - 7),
    "bound_does_not_divide": lambda plan: counted_step(plan).update(bound=3),
    "bound_of_a_whole_step": lambda plan: plan["steps"][-1].update(bound=1),
    "shape_outside": lambda plan: plan["outputs"][0].update(
        true_shape=plan["arena_bytes"] + 3 & ~3
    ),
    "shape_misaligned": lambda plan: plan["outputs"][0].update(true_shape=2),
    "no_such_axis": lambda plan: plan["outputs"][0].update(counted_axis=1),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_opening_proves_where_counts_lie(ingot, reseal, damage):
    # flatc writes no alignment above 32.
    Path("plan.fbs").write_text(SCHEMA.read_text().replace("force_align: 64", "force_align: 16"))
    flatc = ["flatc", "--size-prefixed", "--strict-json", "-I", SCHEMA.parent]
    subprocess.run(
        [*flatc, "--json", SCHEMA, "--", ingot.compile(Model(positive).save())], check=True
    )
    plan = json.loads(Path("model.json").read_text())
    assert plan["version"] == 5

    def written():
        Path("model.json").write_text(json.dumps(plan))
        subprocess.run([*flatc, "--binary", "plan.fbs", "model.json"], check=True)
        Path("model.plan").write_bytes(reseal(Path("model.plan").read_bytes() + bytes(4)))
        return "model.plan"

    ingot.call("inspect", written())
    DAMAGE[damage](plan)
    assert re.search("unsound count|length is unsound", ingot.refusal("inspect", written()))


def detector(image):
    hidden = op.Relu(op.Conv(given(image, "image"), noise(16, 3, 3, 3) / 4, pads=[1] * 4))
    hidden = op.Relu(op.Conv(hidden, noise(16, 16, 3, 3) / 8, pads=[1] * 4))
    maps = op.Reshape(op.Sigmoid(op.Conv(hidden, noise(5, 16, 1, 1))), [1, 5, -1])
    boxes = op.Transpose(op.Slice(maps, [0], [4], [1]), perm=[0, 2, 1])
    scores = op.Slice(maps, [4], [5], [1])
    # No box overlaps another by more than 1, so the scores alone decide.
    selected = op.NonMaxSuppression(boxes, scores, [20], [1.0], given([0.0], "threshold"))
    return Model(op.Mul(op.GatherND(scores, selected), 100.0))


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        (["--int8=samples"], "Int8Conv"),
        (["--int8=samples", "--int8-io"], "Int8Conv"),
        (["--float16", "--target=cortex-a55"], "Float16"),
    ],
)
def test_the_network_is_narrowed_and_its_detections_stay_float(ingot, options, kind):
    images = noise(16, 1, 3, 16, 16)
    model = detector(images[0])
    (expected,) = model.run(ingot)
    Path("samples").mkdir()
    np.save("samples/images.npy", images)
    plan = ingot.compile(model.save(), *options, "--constant=threshold=0")
    facts = ingot.json("inspect", plan)
    assert any(step["kind"].startswith(kind) for step in facts["steps"])
    image, port = images[0], facts["inputs"][0]
    if "scale" in port:
        image = np.clip(np.round(image / port["scale"]) + port["zero_point"], -128, 127).astype(
            np.int8
        )
    (got,) = ingot.run(plan, {"image": image})
    assert (got.shape, got.dtype) == ((20,), np.float32)
    np.testing.assert_allclose(got, expected, atol=2)
