"""Writes small plans with every kind of step, in every kind of schedule.

usage: plan_seeds.py FOLDER INGOT TARGET... [--large]
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

SCHEMA = Path(__file__).parents[2] / "include/ingot/plan.fbs"
SAME = {"pads": [1, 1, 1, 1]}


class Net:
    """`net.Relu(x)` adds that operator. With `int8`, `net.q(x)` rounds x as a quantiser would."""

    def __init__(self, side, int8=False):
        self.side, self.int8 = side, int8
        self.nodes, self.inputs, self.constants = [], [], []
        self.random = np.random.default_rng(0)

    def input(self, *shape, kind=TensorProto.FLOAT):
        self.inputs.append(helper.make_tensor_value_info(f"x{len(self.inputs)}", kind, shape))
        return self.inputs[-1].name

    def image(self, channels):
        """Channels first, for an input that is channels last."""
        pixels = self.input(1, self.side, self.side + 1, channels)
        return self.q(self.Transpose(pixels, perm=[0, 3, 1, 2]))

    def planes(self):
        return self.q(self.input(1, 3, self.side, self.side + 1))

    def noise(self, *shape):
        return self.random.uniform(-1, 1, shape).astype(np.float32)

    def name(self, value):
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.array(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __getattr__(self, operator):
        def add(*inputs, outputs=1, **attributes):
            names = [f"t{len(self.nodes)}_{index}" for index in range(outputs)]
            self.nodes.append(
                helper.make_node(operator, map(self.name, inputs), names, **attributes)
            )
            return names[0] if outputs == 1 else names

        return add

    def q(self, x, scale=0.05, kind=np.int8):
        if not self.int8:
            return x
        step = (np.float32(scale), kind(-3))
        return self.DequantizeLinear(self.QuantizeLinear(x, *step), *step)

    def conv(self, x, *shape, kind=np.int8, **attributes):
        weights = self.noise(*shape)
        if self.int8:
            integers = (weights * 127).astype(np.int8)
            weights = self.DequantizeLinear(integers, np.float32(0.01), np.int8(0))
        return self.q(self.Conv(x, weights, self.noise(shape[0]), **attributes), kind=kind)

    def last(self, x):
        return self.Transpose(x, perm=[0, 2, 3, 1])

    def model(self, outputs):
        described = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "seed", self.inputs, described, self.constants)
        opsets = [helper.make_opsetid("", 16), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, opset_imports=opsets)


def resize(net, x, mode):
    return net.q(net.Resize(x, "", np.float32([1, 1, 2, 2]), mode=mode))


def residual(net):
    x = net.q(net.Relu(net.conv(net.planes(), 8, 3, 3, 3, **SAME)))
    y = net.conv(net.conv(x, 8, 1, 3, 3, group=8, **SAME), 8, 8, 1, 1)
    return net.q(net.Add(x, y))


def branches(net):
    x = net.conv(net.planes(), 4, 3, 3, 3, strides=[2, 2], **SAME)
    pooled = net.q(net.MaxPool(x, kernel_shape=[3, 3], **SAME))
    joined = net.q(net.Concat(net.conv(x, 5, 4, 1, 1), pooled, axis=1))
    return net.q(net.GlobalAveragePool(resize(net, joined, "nearest")))


def halves(net):
    """Every kind of step that computes in float16."""
    x = net.conv(net.planes(), 16, 3, 3, 3, **SAME)
    y = net.conv(net.conv(x, 19, 16, 3, 3, **SAME), 19, 1, 3, 3, group=19, **SAME)
    y = net.HardSwish(net.MaxPool(y, kernel_shape=[2, 2], strides=[2, 2]))
    y = net.Max(net.conv(y, 19, 19, 1, 1), y)
    return net.conv(y, 9, 19, 5, 5, strides=[2, 2], pads=[2] * 4)


def recurrent(net, operator, gates, **attributes):
    weights = (net.noise(1, gates * 5, 3), net.noise(1, gates * 5, 5), net.noise(1, gates * 10))
    return getattr(net, operator)(net.input(4, 2, 3), *weights, hidden_size=5, **attributes)


def wide(net, x, scale=0.0002):
    """Rounds x to 16 bits."""
    step = (np.float32(scale), np.int16(5))
    return net.DequantizeLinear(net.QuantizeLinear(x, *step), *step)


def mixed_elements(net):
    """The elementwise steps of 16 bits, with bytes among their operands."""
    x = wide(net, net.image(19))
    gate = net.HardSigmoid(net.Mul(x, np.abs(net.noise(19, 1, 1))), alpha=1 / 6)
    y = net.q(net.Mul(x, gate))
    y = wide(net, net.Sqrt(net.Add(net.Mul(x, x), net.Mul(y, y))))
    y = wide(net, net.Add(wide(net, net.Tanh(y)), net.image(1)))
    return wide(net, net.Softmax(wide(net, net.PRelu(y, net.noise(19, 1, 1))), axis=1))


def mixed_images(net):
    """Those that pool, resize and move."""
    x = wide(net, net.MaxPool(wide(net, net.image(5)), kernel_shape=[2, 2], strides=[2, 2]))
    x = wide(net, net.Resize(x, "", np.float32([1, 1, 2, 2]), mode="linear"))
    x = wide(net, net.AveragePool(x, kernel_shape=[3, 3], **SAME))
    means = wide(net, net.GlobalAveragePool(resize(net, x, "nearest")))
    return wide(net, net.ScatterElements(means, [[[[3]]]], net.input(1, 1, 1, 1), axis=1))


def wide_convolutions(net):
    """From bytes to 16 bits and back, through each method."""
    x = net.image(3)
    for shape, attributes in (
        ((18, 3, 3, 3), {"strides": [2, 2], **SAME}),
        ((18, 1, 3, 3), {"group": 18, **SAME}),
        ((10, 9, 1, 1), {"group": 2}),
    ):
        x = net.conv(x, *shape, kind=np.int16, **attributes)
    return net.conv(x, 10, 1, 5, 5, group=10, pads=[2] * 4)


def doubles(net, *shape):
    return net.input(*shape, kind=TensorProto.DOUBLE)


def support_vectors(net):
    vectors = {"support_vectors": net.noise(19 * 5), "coefficients": net.noise(19), "rho": [0.5]}
    kernel = {"kernel_type": "RBF", "kernel_params": [0.25, 0.0, 0.0], "n_supports": 19}
    return net.SVMRegressor(net.input(3, 5), domain="ai.onnx.ml", **vectors, **kernel)


def power_spectrum(net):
    spectra = net.STFT(net.input(2, 400, 1), np.int64(70), net.noise(240), np.int64(240))
    return net.ReduceSumSquare(spectra, axes=[-1], keepdims=0)


def bands(net):
    """So deep that every target does better without the zeros."""
    matrix = np.zeros((512, 3), np.float32)
    matrix[:5, 0], matrix[-19:, 2] = net.noise(5), net.noise(19)
    return net.MatMul(net.input(4, 512), matrix)


def stumps(net, x):
    nodes = {
        "treeids": [0, 0, 0, 1, 1, 1],
        "nodeids": [0, 1, 2] * 2,
        "featureids": [0, 0, 0, 2, 0, 0],
    }
    nodes |= {"modes": ["BRANCH_LEQ", "LEAF", "LEAF"] * 2, "values": net.noise(6)}
    nodes |= {"truenodeids": [1, 0, 0] * 2, "falsenodeids": [2, 0, 0] * 2}
    leaves = {"treeids": [0, 0, 1, 1], "nodeids": [1, 2, 1, 1], "ids": [0, 1, 1, 2]}
    lists = {f"nodes_{name}": each for name, each in nodes.items()}
    lists |= {f"class_{name}": each for name, each in leaves.items()}
    lists |= {"class_weights": net.noise(4), "classlabels_int64s": [4, 5, 6]}
    return net.TreeEnsembleClassifier(x, domain="ai.onnx.ml", outputs=2, **lists)


def integers(net, *shape):
    return net.input(*shape, kind=TensorProto.INT32)


def indices(net, *shape):
    return net.input(*shape, kind=TensorProto.INT64)


# Each is compiled in float and in int8.
def masked_rows(net):
    """Every kind of step that takes a count, after a mask that noise or zeros leave true."""
    x = net.input(net.side, 3)
    found = net.Transpose(net.NonZero(net.Not(net.Less(net.input(net.side), np.float32(0)))))
    rows = net.GatherND(x, found)
    both = net.Concat(rows, net.Softmax(rows), axis=0)
    best = net.TopK(both, net.Gather(net.Shape(rows), [0]), axis=0, outputs=2)[0]
    sums = net.ScatterND(x, found, net.CumSum(best, np.int64(0)), reduction="add")
    turned = net.Transpose(net.Concat(rows, best, axis=1))
    return [sums, turned, net.Reshape(turned, [-1]), net.ArgMax(both), net.ReduceMax(both)]


def suppression(net):
    """Of all the boxes, and of as many as the first finds."""
    boxes, scores = net.input(2, net.side, 4), net.input(2, 3, net.side)
    first = net.NonMaxSuppression(boxes, scores, [3], np.float32([0.5]), np.float32([-1]))
    kept = net.Gather(first, np.int64(2), axis=1)
    fewer = net.Gather(boxes, kept, axis=1), net.Gather(scores, kept, axis=2)
    return [first, net.NonMaxSuppression(*fewer, [2], net.input(1), center_point_box=1)]


LAYERS = {
    "pointwise": lambda n: n.conv(n.image(9), 19, 9, 1, 1),
    "wide": lambda n: n.conv(n.image(4), 70, 4, 1, 1),
    "dense": lambda n: n.conv(n.image(5), 7, 5, 3, 3, strides=[2, 2], **SAME),
    "deep": lambda n: n.conv(n.image(16), 16, 16, 3, 3, **SAME),
    "grouped": lambda n: n.conv(n.image(4), 6, 2, 2, 3, group=2, dilations=[2, 1], **SAME),
    "depthwise": lambda n: n.conv(n.image(19), 19, 1, 3, 3, group=19, **SAME),
    "strided": lambda n: n.conv(n.image(16), 16, 1, 3, 3, group=16, strides=[2, 2], **SAME),
    "five": lambda n: n.conv(n.image(8), 8, 1, 5, 5, group=8, pads=[2] * 4),
    "prelu": lambda n: n.q(n.PRelu(n.conv(n.image(3), 5, 3, 1, 1), n.noise(5, 1, 1))),
    "swish": lambda n: n.q(n.HardSwish(n.conv(n.image(3), 5, 3, 1, 1))),
    "maximum": lambda n: n.q(n.MaxPool(n.image(18), kernel_shape=[2, 2], strides=[2, 2])),
    "average": lambda n: n.q(n.AveragePool(n.image(5), kernel_shape=[3, 3], **SAME)),
    "global": lambda n: n.q(n.GlobalAveragePool(n.image(18))),
    "nearest": lambda n: resize(n, n.image(5), "nearest"),
    "linear": lambda n: resize(n, n.image(5), "linear"),
    "sigmoid": lambda n: n.q(n.Sigmoid(n.image(5))),
    "add": lambda n: n.q(n.Add(n.image(5), n.image(5)), 0.1),
    "multiply": lambda n: n.q(n.Mul(n.image(5), n.image(1))),
    "product": lambda n: n.q(n.MatMul(n.image(2), n.Transpose(n.image(1), perm=[0, 1, 3, 2]))),
    "layer_norm": lambda n: n.q(n.LayerNormalization(n.image(3), n.noise(n.side + 1))),
    "softmax": lambda n: n.q(n.Softmax(n.image(19), axis=1), 1 / 256),
}
# Likewise, and in each of the schedules.
NETWORKS = {"residual": residual, "branches": branches}
SCHEDULES = {
    "speed": "",
    "memory": "--optimize memory",
    "threads": "--threads 3",
    "shared_rings": "--threads 2 --optimize memory",
    "frame": "--frame --mean 124,116,104 --scale 0.03 --external-input x0",
    "camera": "--frame --camera-rows --optimize memory",
}
CAMERAS = {
    "nv12": "nv12:44x26 --external-input x0 --threads 2",
    "i420": "i420:36x50 --fit crop --camera-rows",
    "yuyv": "yuyv:34x40 --rotate 90",
    "rgb565": "rgb565be:41x9 --mirror --fit stretch --camera-rows",
    "bgra": "bgra:9x7 --rotate 180 --external-input x0",
}
OTHERS = {
    "product": lambda n: n.MatMul(n.input(2, n.side, 5), n.input(5, 19)),
    "integer_product": lambda n: n.MatMulInteger(
        n.input(3, 5, kind=TensorProto.UINT8), np.ones((5, 4), np.int8)
    ),
    "paired_bias": lambda n: n.MatMulInteger(
        n.input(2, 35, kind=TensorProto.UINT8), (n.noise(35, 18) * 127).astype(np.int8)
    ),
    "integer_binary": lambda n: n.Div(integers(n, 3, 5), n.Neg(integers(n, 5))),
    "power": lambda n: n.Pow(n.input(3, 5), n.input(3, 1)),
    "select": lambda n: n.Where(n.Less(n.input(3, 5), n.input(5)), n.input(3, 5), n.input(1)),
    "convert": lambda n: n.Cast(n.input(3, 5), to=TensorProto.INT16),
    "half": lambda n: n.Cast(n.input(3, 5), to=TensorProto.FLOAT16),
    "mean": lambda n: n.ReduceMean(n.input(3, 5, 18), axes=[1]),
    "argmax": lambda n: n.ArgMax(integers(n, 3, 19), axis=1),
    "cumulate": lambda n: n.CumSum(n.input(3, 5, 2), np.int64(1)),
    "normalise": lambda n: n.InstanceNormalization(n.input(1, 2, 19), n.noise(2), n.noise(2)),
    "top": lambda n: n.TopK(n.input(3, 19), [4], outputs=2),
    "transpose": lambda n: n.Transpose(n.input(2, 3, 4, 5), perm=[3, 1, 0, 2]),
    "pad": lambda n: n.Pad(n.Slice(n.input(4, 9), [8], [0], [1], [-2]), [1, 0, 1, 2]),
    "gather": lambda n: n.Gather(n.input(2, 5, 3), indices(n, 4), axis=1),
    "elements": lambda n: n.GatherElements(n.input(2, 5, 3), integers(n, 2, 4, 3), axis=1),
    "scatter": lambda n: n.ScatterElements(
        n.input(2, 5), indices(n, 2, 3), n.input(2, 3), axis=1, reduction="add"
    ),
    "float64": lambda n: n.Softmax(n.MatMul(doubles(n, 2, n.side, 5), doubles(n, 5, 19))),
    "float64_scatter": lambda n: n.ScatterElements(
        doubles(n, 2, 5), indices(n, 2, 3), doubles(n, 2, 3), axis=1, reduction="add"
    ),
    "int32_product": lambda n: n.MatMul(integers(n, 3, 5), integers(n, 5, 19)),
    "distance": support_vectors,
    "power_spectrum": power_spectrum,
    "bands": bands,
    "inverse_fft": lambda n: n.DFT(n.input(2, 135, 2), inverse=1),
    "trees": lambda n: stumps(n, n.input(2, 3)),
    "float64_trees": lambda n: stumps(n, doubles(n, 2, 3)),
    "masked_rows": masked_rows,
    "suppression": suppression,
    "lstm": lambda n: recurrent(n, "LSTM", 4, outputs=3),
    "gru": lambda n: recurrent(n, "GRU", 3, linear_before_reset=1, direction="reverse"),
    "rnn": lambda n: recurrent(n, "RNN", 1),
}


def recipes(side):
    """Names, models and the options to compile them with."""
    threads = "--threads 2"
    for int8, prefix in ((False, "float"), (True, "int8")):
        for name, build in LAYERS.items():
            net = Net(side, int8)
            yield f"{prefix}_{name}", net.model([net.last(build(net))]), threads
        for name, build in NETWORKS.items():
            net = Net(2 * side, int8)
            model = net.model([net.last(build(net))])
            for schedule, options in SCHEDULES.items():
                yield f"{prefix}_{name}_{schedule}", model, options
    for build in (mixed_elements, mixed_images):
        for schedule in ("speed", "shared_rings"):
            net = Net(side, int8=True)
            yield (
                f"{build.__name__}_{schedule}",
                net.model([net.last(build(net))]),
                SCHEDULES[schedule],
            )
    for name, build in OTHERS.items():
        net = Net(side)
        outputs = build(net)
        yield name, net.model([outputs] if isinstance(outputs, str) else outputs), threads
    for name, camera in CAMERAS.items():
        net = Net(3 * side)
        model = net.model([net.Conv(net.planes(), net.noise(2, 3, 3, 3))])
        yield f"camera_{name}", model, f"--frame --optimize memory --camera={camera}"
    net = Net(16, int8=True)
    flat = net.Flatten(net.last(net.conv(net.image(1), 6, 1, 3, 3)))
    weights = net.DequantizeLinear((net.noise(1260, 5) * 127).astype(np.int8), np.float32(0.01))
    yield "dense_by_rows", net.model([net.q(net.MatMul(flat, weights))]), "--optimize memory"
    net = Net(side)
    yield "lowered_bound", net.model(masked_rows(net)), f"--max-length {side - 1}"
    net = Net(side)
    total = net.Add(net.input(5), net.input(5))
    yield "state", net.model([total, net.Neg(total)]), f"--state x1={total}"
    regions = "--region fast=128 --region slow=1M --state-apart"
    yield "state_apart", net.model([total, net.Neg(total)]), f"--state x1={total} {regions}"
    for name, camera in {"rows": "", "camera": "--camera rgb565:12x9"}.items():
        net = Net(side)
        options = f"--frame --camera-rows {camera} {regions}"
        yield f"pushed_{name}", net.model([net.Neg(net.planes())]), options
    for schedule in ("speed", "shared_rings", "frame"):
        net = Net(2 * side, int8=True)
        model = net.model([net.last(wide_convolutions(net))])
        yield f"int16_convolutions_{schedule}", model, SCHEDULES[schedule]
    net = Net(2 * side)
    yield "winograd", net.model([net.last(LAYERS["deep"](net))]), threads
    for schedule, options in SCHEDULES.items():
        net = Net(2 * side)
        # Unscaled bytes would overflow.
        scaled = options.replace("--camera-rows", "--camera-rows --scale 0.004")
        yield f"float16_{schedule}", net.model([net.last(halves(net))]), f"--float16 {scaled}"


def calibrated_recipes(side, folder):
    """Only calibration makes a recurrent layer integer. The folder is for its samples."""
    np.save(folder / "samples.npy", Net(side).noise(24, 4, 2, 3))
    cells = {
        "lstm": ("LSTM", 4, {"outputs": 3}),
        "gru": ("GRU", 3, {}),
        "linear_gru": ("GRU", 3, {"linear_before_reset": 1, "direction": "reverse"}),
        "rnn": ("RNN", 1, {}),
    }
    for name, (operator, gates, attributes) in cells.items():
        net = Net(side)
        outputs = recurrent(net, operator, gates, **attributes)
        model = net.model([outputs] if isinstance(outputs, str) else outputs)
        yield f"int16_{name}", model, f"--int8 {folder} --int8-io"
        if name == "linear_gru":
            yield f"projecting_{name}", model, f"--int8 {folder} --int8-io --optimize memory"


def write_seeds(ingot, folder, targets, side=6):
    """Fails if the schema has a kind of step that no seed holds."""
    union = re.search(r"union Op \{(.*?)\}", SCHEMA.read_text(), re.DOTALL)[1]
    missing = set(re.findall(r"\w+", union))
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.NamedTemporaryFile(suffix=".onnx") as file,
        tempfile.TemporaryDirectory() as samples,
    ):
        for name, model, options in (*recipes(side), *calibrated_recipes(side, Path(samples))):
            Path(file.name).write_bytes(model.SerializeToString())
            only = ["cortex-m4"] if name == "dense_by_rows" else targets
            for target in ["cortex-a55"] if "--float16" in options else only:
                plan = folder / f"{name}_{target}.plan"
                command = [ingot, "compile", file.name, "-o", plan, "--target", target]
                subprocess.run([*command, *options.split()], check=True, stdout=subprocess.DEVNULL)
                facts = json.loads(subprocess.check_output([ingot, "inspect", plan, "--json"]))
                missing -= {step["kind"] for step in facts["steps"]}
    assert not missing, f"no seed holds {sorted(missing)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("ingot")
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--large", action="store_true", help="enough work for threads to share")
    given = parser.parse_args()
    write_seeds(given.ingot, given.folder, given.targets, 48 if given.large else 6)
