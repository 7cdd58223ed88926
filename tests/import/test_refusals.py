"""Models that cannot become a plan: the message names the cause, and its advice works."""

import re
import shlex

import pytest
from onnx import TensorProto, helper
from sketch import (
    Graph,
    Model,
    Tensor,
    as_model,
    body,
    check,
    function,
    given,
    local,
    microsoft,
    ml,
    noise,
    op,
    weight,
)

ROWS = noise(2, 3)
rows, image = given(ROWS, "rows"), given(noise(1, 3, 5, 7), "image")
FILTERS = noise(4, 3, 3, 3)


def short_of_data():
    tensor = TensorProto(data_type=TensorProto.FLOAT, dims=[3], raw_data=bytes(8))
    return weight(tensor, "bias")


def with_input_type(kind):
    def edit(model):
        model.graph.input[0].type.CopyFrom(kind)

    return Model(op.Identity(rows), edit=edit)


def writing_twice(model):
    model.graph.node.append(helper.make_node("Abs", ["rows"], ["y"], "second"))


def with_other_weight(model):
    model.graph.initializer.append(weight(noise(3), "bias").weight)


def looping_back(model):
    model.graph.node[0].input[1] = "y"


# The words that the message must hold, between bars, and the file.
REFUSALS = {
    "Conv 'stem'|1 channels|expect 3": op.Conv(given(noise(1, 1, 5, 5)), FILTERS, name="stem"),
    "channels must come first": op.Conv(given(noise(1, 5, 5, 3)), FILTERS),
    "window of 3|too small": op.Conv(given(noise(1, 3, 2, 9)), FILTERS),
    "kernel_shape [2, 2] contradicts": op.Conv(image, FILTERS, kernel_shape=[2, 2]),
    "contradict its auto_pad": op.Conv(image, FILTERS, auto_pad="VALID", pads=[1, 1, 1, 1]),
    "strides is 0": op.Conv(image, FILTERS, strides=[0, 1]),
    "attribute 'padding' is unknown": op.Conv(image, FILTERS, padding=1),
    "'mode' is 'area'|nearest, linear": op.Resize(image, None, [1, 1, 2.0, 2], mode="area"),
    "they disagree": op.Resize(image, None, [1, 1, 2.0, 2], [1, 3, 9, 9]),
    "'kernel_shape' is missing": op.MaxPool(image),
    "takes at most 1": op.Relu(rows, rows),
    "input number 2 is missing": op.Add(rows),
    "[2, 3] and [4] do not broadcast|'rows' float32 [2, 3]": op.Add(rows, noise(4)),
    "axis 2 is out of range": op.Softmax(rows, axis=2),
    "named twice": op.Transpose(rows, perm=[1, -1]),
    "more than one": op.Reshape(rows, [-1, -1]),
    "index 3 is out of range": op.Gather(rows, [0, 3], axis=1),
    "size is not 1": op.Squeeze(rows, [0]),
    "a step is 0": op.Slice(rows, [0], [2], [0], [0]),
    "does not split into 2": Model(*op.Split(rows, axis=1, outputs=2), opset=13),
    "training mode|model.eval()": op.Dropout(rows, 0.5, True),
    "RandomNormalLike|random": op.RandomNormalLike(rows),
    "local:Warp 'neck'|custom operator": local.Warp(rows, name="neck"),
    "opset 99 is newer than 27": Model(op.Relu(rows), opset=99),
    "no opset": Model(op.Relu(rows), edit=lambda m: m.ClearField("opset_import")),
    "no outputs": Model(op.Relu(rows), edit=lambda m: m.graph.ClearField("output")),
    "'lost' is missing": op.Add(rows, Tensor("lost")),
    "'y' is written twice|'second'": Model(op.Neg(rows, to_name="y"), edit=writing_twice),
    "two different initializers|'bias'": Model(
        op.Add(rows, weight(noise(3), "bias")), edit=with_other_weight
    ),
    "cycle|Add 'a' waits for Neg 'b'": Model(
        op.Neg(op.Add(rows, rows, name="a"), name="b", to_name="y"), edit=looping_back
    ),
    "'bias'|needs 12 bytes|holds 8": op.Add(rows, short_of_data()),
    "complex64": op.Cast(rows, to=TensorProto.COMPLEX64),
    "input 'rows' has the type string": with_input_type(
        helper.make_tensor_type_proto(TensorProto.STRING, [2])
    ),
    "input 'rows' has no shape|--shape rows=": with_input_type(
        helper.make_tensor_type_proto(TensorProto.FLOAT, None)
    ),
    "is a sequence": op.SequenceConstruct(rows),
    "sampling_ratio": op.RoiAlign(image, given(noise(1, 4)), [0]),
    "Add 'inner' in local:Block 'outer'": Model(
        local.Block(rows, image, name="outer"),
        functions=[function("Block", lambda a, b: (op.Add(a, b, name="inner"),))],
    ),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(ingot, words):
    message = as_model(REFUSALS[words]).refusal(ingot)
    assert message.startswith("error: model.onnx: ")
    for word in words.split("|"):
        assert word in message


def advice(message, flag):
    (line,) = re.findall(f"try: ({flag} .*)", message)
    return shlex.split(line)


def test_all_unsupported_nodes_are_listed_at_once(ingot):
    branch = Graph(microsoft.Tokenizer(rows, name="in_branch"))
    choice = op.If(True, then_branch=branch, else_branch=Graph(op.Neg(rows)))
    twice = local.Warp(local.Warp(op.Abs(rows), name="first"), name="second")
    functions = [function("Block", lambda x: (op.Bernoulli(x, name="in_function"),))]
    message = Model(twice, choice, local.Block(rows), functions=functions).refusal(ingot)
    assert "4 nodes are not supported" in message
    for name in ("first", "second", "in_branch", "in_function"):
        assert f"'{name}'" in message


def test_unsupported_nodes_are_listed_beside_another_fault(ingot):
    message = Model(local.Warp(op.Add(rows, noise(4)), name="neck")).refusal(ingot)
    assert "do not broadcast" in message
    assert "'neck'" in message


def test_an_unsupported_node_that_no_output_needs_is_harmless(ingot):
    dead = helper.make_node("Warp", ["rows", "absent"], ["unused"], domain="vendor")
    check(ingot, Model(op.Neg(rows), edit=lambda m: m.graph.node.append(dead)), -ROWS)


SCORES = noise(1, 1, 5)
flat = op.Neg(given(SCORES[0, 0]), to_name="it's $x:0")
DATA_DEPENDENT = {
    "Range": (op.Range(0.0, op.ReduceMax(flat, keepdims=0, to_name="a $b"), 1.0), -SCORES.min()),
    "Reshape": (op.Reshape(rows, op.ArgMax(rows, keepdims=0)), ROWS.argmax(0)),
    "Loop": (
        op.Loop(None, True, flat, body=body(lambda i, go, x: (op.Less(op.ReduceSum(x), 9.0), x))),
        -SCORES[0, 0],
    ),
    "LinearClassifier": (
        ml.LinearClassifier(
            rows,
            outputs=2,
            coefficients=[1.0, 0, 0, 0, 1, 0],
            classlabels_strings=["cat", "dog"],
        ),
        ROWS[:, :2],
    ),
}


@pytest.mark.parametrize("operator", DATA_DEPENDENT)
def test_the_advised_outputs_end_the_graph_before_what_a_plan_cannot_hold(ingot, operator):
    sketch, before = DATA_DEPENDENT[operator]
    model = as_model(sketch)
    check(ingot, model, before, *advice(model.refusal(ingot), "--output"))


def test_a_branch_on_a_setting_advises_fixing_it(ingot):
    branches = {"then_branch": Graph(op.Transpose(rows)), "else_branch": Graph(op.Neg(rows))}
    model = Model(op.If(op.Equal(given(16000, "rate"), 16000), **branches))
    assert advice(model.refusal(ingot), "--constant") == ["--constant", "rate=VALUE"]
    del model.feeds["rate"]
    check(ingot, model, ROWS.T, "--constant", "rate=16000")
    check(ingot, model, -ROWS, "--constant", "rate=8000")


def test_every_open_size_is_asked_for_at_once(ingot):
    camera = given(noise(1, 3, 4, 4), "camera", ["batch", 3, "height", "width"])
    model = Model(op.Neg(camera), op.Neg(given(noise(1, 9), "audio", [1, "samples"])))
    message = model.refusal(ingot)
    assert "[batch, 3, height, width]" in message
    flags = re.findall("try: --shape (.*)", message)
    assert flags == ["camera=1x3x640x640", "audio=1x100"]
    ingot.compile(model.save(), *(f"--shape={flag}" for flag in flags))


def test_a_name_stays_text_in_a_message(ingot):
    message = Model(local.Warp(rows, name="a\nb\x1b[2J" + "c" * 5000)).refusal(ingot)
    assert r"'a\x0ab\x1b[2Jccc" in message
    assert len(message) < 500
