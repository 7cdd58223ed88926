"""What a TFLite file holds besides its operators, and the files that are refused."""

from pathlib import Path

import numpy as np
import pytest
from onnx import numpy_helper

from tests.tflite.writer import Graph, Node, computed, document, fed, flatc, save, stored

ONES = np.ones((1, 2), np.float32)


def negation(x=None, **fields):
    return Graph(Node("NEG", [x or fed(ONES)], [computed((1, 2), **fields)]))


def addition(weight):
    return Graph(Node("ADD", [fed(ONES), weight], [computed((1, 2))]))


def write(contents):
    Path("model.tflite").write_bytes(contents)
    return "model.tflite"


def refusal(ingot, model, *options):
    return ingot.refusal("compile", model, "-o", "model.plan", *options)


def test_the_content_decides_the_format(ingot):
    model = ingot.json("inspect", save(negation(), path="model.onnx"))
    assert (model["operators"], model["opsets"]) == ({"NEG": 1}, {"tflite": 3})


def test_verify_finds_a_tflite_case(ingot):
    Path("case/test_data_set_0").mkdir(parents=True)
    save(negation(), path="case/model.tflite")
    for name, values in ("input", ONES), ("output", -ONES):
        stored_tensor = numpy_helper.from_array(values).SerializeToString()
        Path(f"case/test_data_set_0/{name}_0.pb").write_bytes(stored_tensor)
    assert "1 pass" in ingot.call("verify", ".").stdout


def test_ports_keep_their_names_and_meanings(ingot):
    a, b = fed(np.uint8([[1, 2]]), 0.5, 3, name=""), fed(np.uint8([[3, 4]]), 0.5, 3, name="")
    y = computed((2, 2), np.uint8, 0.5, 3, name="")
    plan = ingot.compile(save(Graph(Node("CONCATENATION", [a, b], [y]))))
    ports = ingot.json("inspect", plan)
    found = [(x["name"], x["scale"], x["zero_point"]) for x in ports["inputs"] + ports["outputs"]]
    assert found == [("", 0.5, 3), ("#1", 0.5, 3), ("", 0.5, 3)]
    assert ingot.run(plan, {"": a.values, "#1": b.values})[0].tolist() == [[1, 2], [3, 4]]


def test_options_name_the_files_tensors(ingot):
    x, gain = fed(ONES, name="x", signature=[-1, -1]), fed(np.float32(0), name="gain")
    product = computed((1, 2), name="product")
    model = save(Graph(Node("MUL", [x, gain], [product]), Node("UNIQUE", [product], [computed(2)])))
    assert "try: --output product" in refusal(ingot, model)
    plan = ingot.compile(model, "--shape=x=2x1", "--constant=gain=3", "--output=product")
    assert ingot.run(plan, {"x": ONES.T})[0].tolist() == [[3], [3]]


def test_a_default_shape_that_does_not_work_is_blamed(ingot):
    x = fed(np.float32([[1]]), name="x", signature=[-1, -1])
    model = save(Graph(Node("RESHAPE", [x, [2, 2]], [computed((2, 2))])))
    assert "try: --shape x=" in refusal(ingot, model)
    assert "try: --shape" not in refusal(ingot, model, "--shape=x=1x3")


def test_a_scale_that_is_ignored_is_noted(ingot):
    node = Node("RESHAPE", [fed(np.int8([[1]]), 0.5), [1]], [computed(1, np.int8, 2.0)])
    assert "keeps the integers" in ingot.call("inspect", save(Graph(node))).stdout


def test_weights_may_lie_behind_the_flatbuffer(ingot):
    model = document(addition(ONES))
    model["buffers"][1] = {"offset": 1000, "size": 8}
    whole = flatc(model).ljust(1000, b"\0") + np.float32([2, 3]).tobytes()
    plan = ingot.compile(write(whole + b"PK\x03\x04 and the labels"))
    assert ingot.run(plan, {"t0": ONES})[0].tolist() == [[3, 4]]
    assert "truncated" in refusal(ingot, write(whole[:-1]))


def test_a_vector_has_its_scales_along_its_only_axis(ingot):
    weight, floats = stored(np.int8([2, 3]), np.float32([1, 10]), 0, 3), computed(2)
    model = save(Graph(Node("DEQUANTIZE", [weight], [floats]), *addition(floats).nodes))
    assert "read quantisation axis 3 of a vector as 0" in refusal(ingot, model, "--strict")
    assert ingot.run(ingot.compile(model), {"t2": ONES})[0].tolist() == [[3, 31]]


def test_so_has_one_that_was_converted_to_onnx(ingot, save_model):
    nodes = [("DequantizeLinear", ["w", "s"], ["b"], {"axis": 3}), ("Add", ["x", "b"], ["y"])]
    constants = {"w": np.int32([2, 3]), "s": np.float32([1, 10])}
    model = save_model(nodes, {"x": [1, 2]}, ["y"], constants)
    assert "read quantisation axis 3 of a vector as 0" in refusal(ingot, model, "--strict")
    assert ingot.run(ingot.compile(model), {"x": ONES})[0].tolist() == [[3, 31]]


def test_unsupported_operators_are_all_listed_with_their_causes(ingot):
    causes = {"edgetpu-custom-op": "Edge TPU", "ethos-u": "Ethos-U", "FlexErf": "SELECT_TF_OPS"}
    causes |= {"NEG": "custom operator"}
    nodes = [Node(name, [computed(1)], [computed(1)], b"") for name in causes]
    message = refusal(ingot, save(Graph(*nodes, outputs=[node.outputs[0] for node in nodes])))
    assert all(cause in message for cause in ["4 nodes", *causes.values()])


def looping(condition, body):
    subgraphs = {"While": {"condition_subgraph": condition, "body_subgraph": body}}
    return Graph(Node("WHILE", [fed(ONES)], [computed((1, 2))], subgraphs))


def sparse(shape, segments):
    kinds = {"is_sparse": True, "segments_type": "IntIndices", "segments": {"values": segments}}
    return stored(ONES, shape=shape, sparsity={"order": [0], "levels": [kinds]})


ALWAYS = Graph(Node("LESS", [0, 1], [computed((), bool)]), inputs=[fed(ONES)])
DAMAGED = {
    "refers to subgraph 7": [looping(7, 7)],
    "recursive": [looping(0, 0)],
    "limit": [looping(n + 1, n + 1) for n in range(40)] + [negation()],
    "has not ended": [looping(1, 2), ALWAYS, negation()],
    "only 3 bytes": [addition(stored(ONES, data=b"123"))],
    "sparse layout": [addition(sparse([2], [0, 9]))],
    "does not fit its shape": [addition(stored(np.float32(1), sparsity={}))],
    "sparse tensors would pass the limit": [addition(sparse([2**28], [0, 0]))],
    "negative size": [addition(stored(ONES, shape=[-2]))],
    "is missing": [negation(computed((1, 2)))],
    "the zero point 300": [negation(fed(np.int8([1]), 1.0, 300))],
    "the scale -1": [negation(fed(np.int8([1]), -1.0))],
    "the type string": [negation(fed(ONES, type="STRING"))],
    "options of another": [Graph(Node("ADD", [fed(ONES), ONES], [computed(2)], {"Mul": {}}))],
    "options are damaged": [
        Graph(Node("CIRCULAR_BUFFER", [fed(ONES)], [computed(2)], b"\xff" * 9))
    ],
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_or_greedy_file_is_refused(ingot, cause):
    assert cause in refusal(ingot, save(*DAMAGED[cause]))


def test_a_truncated_file_is_refused(ingot):
    whole = flatc(document(negation()))
    for size in 8, len(whole) // 2, len(whole) - 8:
        assert "damaged or truncated" in refusal(ingot, write(whole[:size]))


@pytest.mark.parametrize(
    "name", ["mlperf_kws_int8", "arm_ds_cnn_int16", "dtln_lstm_int8", "mww_okay_nabu_v2"]
)
def test_public_quantised_models_have_no_float_step(ingot, shared, name):
    plan = ingot.compile(shared(f"models/tflite/{name}.tflite"), "--target=cortex-m4")
    assert not any(step["float"] for step in ingot.json("inspect", plan)["steps"])
