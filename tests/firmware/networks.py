"""Small random networks that between them take every path through the Cortex-M kernels."""

import zlib
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

SMALL = ("--optimize", "memory")


class Network:
    """A model in the making. Each method appends a layer to `last`, and returns the network."""

    def __init__(
        self, name, channels, height, width, *flags, kind=TensorProto.FLOAT, input_name="x"
    ):
        self.name, self.flags, self.kind = name, flags, kind
        self.random = np.random.default_rng(zlib.crc32(name.encode()))
        self.shape = (1, channels, height, width)
        self.last, self.channels, self.output_kind = input_name, channels, kind
        self.input_name, self.outputs = input_name, []
        self.nodes, self.constants, self.marks = [], [], []

    def constant(self, values, dtype=np.float32):
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def then(self, operator, *others, **attributes):
        output = f"tensor{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [self.last, *others], [output], **attributes))
        self.last = output
        return self

    def conv(self, filters, size=(1, 1), group=1, **attributes):
        shape = (filters, self.channels // group, *size)
        weights = self.random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
        bias = self.random.standard_normal(filters) / 4
        self.channels = filters
        operands = self.constant(weights), self.constant(bias)
        return self.then("Conv", *operands, group=group, **attributes)

    def depthwise(self, size=(3, 3), **attributes):
        return self.conv(self.channels, size, self.channels, **attributes)

    def relu(self):
        return self.then("Relu")

    def mark(self):
        """Remembers the last tensor for `join`."""
        self.marks.append((self.last, self.channels))
        return self

    def join(self, operator):
        marked, channels = self.marks.pop()
        self.channels = max(self.channels, channels)
        return self.then(operator, marked)

    def beside(self):
        """Concatenates the marked tensor, so that each is a part of wider pixels."""
        marked, channels = self.marks.pop()
        self.channels += channels
        return self.then("Concat", marked, axis=1)

    def output(self, name):
        """Makes the last tensor an output, and goes back to the marked one."""
        self.nodes[-1].output[0] = name
        self.outputs.append(name)
        self.last, self.channels = self.marks.pop()

    def integer_conv(self, filters, size, group=1, factor=None, bounds=None, **attributes):
        """On bytes. Without a factor to requantise by, it gives its 32-bit sums."""
        shape = (filters, self.channels // group, *size)
        most = 127 if factor is None else max(1, int(1 / factor / np.sqrt(np.prod(shape[1:]))))
        weights = self.constant(self.random.integers(-most - 1, most + 1, shape), np.int8)
        zero = self.constant(3, np.int8)
        self.channels = filters
        if factor is None:
            self.output_kind = TensorProto.INT32
            return self.then("ConvInteger", weights, zero, group=group, **attributes)
        one = self.constant(1)
        factors = self.constant(factor * self.random.uniform(0.5, 1, filters))
        operands = one, zero, weights, factors, self.constant(np.zeros(filters), np.int8), one, zero
        self.then("QLinearConv", *operands, group=group, **attributes)
        if bounds:
            self.then("DequantizeLinear", one, zero).then("Clip", *map(self.constant, bounds))
            self.then("QuantizeLinear", one, zero)
        return self

    def save(self, folder: Path, quantises=True):
        """Writes the model, and returns the words with which to compile it."""
        if not self.outputs:
            # So that one network may be an update of another.
            self.last = self.nodes[-1].output[0] = "y"
        outputs = self.outputs or [self.last]
        graph = helper.make_graph(
            self.nodes,
            self.name,
            [helper.make_tensor_value_info(self.input_name, self.kind, self.shape)],
            [helper.make_tensor_value_info(name, self.output_kind, None) for name in outputs],
            self.constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)])
        path = folder / f"{self.name}.onnx"
        path.write_bytes(model.SerializeToString())
        if self.kind != TensorProto.FLOAT or not quantises:
            return [path, *self.flags]
        samples = folder / f"{self.name}_samples"
        samples.mkdir(exist_ok=True)
        random = np.random.default_rng(1)
        sample = random.standard_normal(self.shape, np.float32).clip(-2, 2)
        if "--frame" in self.flags:
            sample = random.integers(0, 256, np.take(self.shape, [0, 2, 3, 1]), np.uint8)
        if any(flag.startswith("--camera=") for flag in self.flags):
            Image.fromarray(sample[0].squeeze()).save(samples / "sample.png")
        else:
            np.save(samples / "sample.npy", sample)
        return [path, *self.flags, "--int8", samples, "--int8-io"]


def pads(size):
    return {"pads": [size] * 4}


def keyword_spotter(name="keyword_spotter", blocks=2, channels=64):
    """The layers of MLPerf Tiny's, with fewer blocks."""
    network = Network(name, 1, 49, 10)
    network.conv(channels, (10, 4), strides=[2, 2], pads=[4, 1, 5, 1]).relu()
    for _ in range(blocks):
        network.depthwise(**pads(1)).relu().conv(channels).relu()
    return network.then("GlobalAveragePool").conv(12).then("Flatten").then("Softmax")


def yunet_stand_in():
    """YuNet's input and outputs, with few layers between."""
    network = Network("yunet_stand_in", 3, 320, 320, input_name="input")
    network.conv(8, (3, 3), strides=[2, 2], **pads(1)).relu().depthwise(**pads(1))
    network.then("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    for stride in (8, 16, 32):
        network.depthwise(strides=[2, 2], **pads(1)).conv(8).relu()
        for head, values in {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}.items():
            network.mark().conv(values).then("Transpose", perm=[0, 2, 3, 1])
            network.output(f"{head}_{stride}")
    return network


def residual_network():
    network = Network("residual", 3, 16, 16).conv(16, (3, 3), **pads(1)).relu().mark()
    network.conv(16, (3, 3), **pads(1)).relu().conv(16, (3, 3), **pads(1)).join("Add").relu()
    return network.then("MaxPool", kernel_shape=[2, 2], strides=[2, 2]).conv(32)


def convolutions():
    tails = Network("tails", 1, 5, 7)
    for filters in (2, 3, 5, 7, 15, 16, 17, 18, 19, 33, 34, 36, 49, 6):
        tails.conv(filters)
    yield tails
    dense = Network("dense", 70, 1, 1)
    for filters in (1 + 64, 16, 15, 14, 17, 3, 9):
        dense.conv(filters)
    yield dense
    few = Network("few_pixels", 32, 3, 1)
    for filters in (33, 38, 43, 48, 17):
        few.conv(filters)
    yield few
    windows = Network("windows", 3, 23, 37).conv(5, (3, 3), **pads(1)).conv(6, (1, 5), **pads(2))
    windows.conv(7, (4, 1), strides=[1, 2]).conv(9, (2, 3), dilations=[3, 2], pads=[4, 3, 0, 1])
    yield (
        windows.conv(18, strides=[2, 1])
        .conv(4, (3, 3), strides=[2, 3], **pads(4))
        .conv(3, **pads(1))
    )
    narrow = Network("narrow", 4, 19, 3).conv(6, (3, 3), **pads(1)).conv(5, (3, 2))
    yield narrow.conv(8, (2, 2)).conv(7, (3, 5), pads=[1, 2, 1, 2])
    groups = Network("groups", 6, 9, 10).conv(9, (3, 3), 3, **pads(1)).conv(15, group=3)
    yield groups.conv(30, (3, 3), 15, **pads(1)).conv(10, (2, 2), 2)
    frame = ("--frame", "--mean", "104,117,123", "--scale", "0.02")
    yield Network("frame", 3, 15, 21, *frame).conv(9, (3, 3), strides=[2, 2], **pads(1)).conv(4)
    yield Network("lent", 3, 6, 7, *frame, "--external-input", "x").conv(5).conv(4)
    yield Network("camera", 3, 24, 14, *frame, "--camera-rows").conv(6, (5, 5), **pads(2)).conv(2)


def winograd_convolutions():
    """Odd rows, rows that end within a tile, blocks of each size, parts of pixels, and rings."""
    shapes = Network("winograd_shapes", 8, 7, 9).conv(20, (3, 3), **pads(1)).conv(28, (3, 3))
    shapes.conv(72, (3, 3), pads=[3, 0, 0, 3]).conv(100, (3, 3), pads=[0, 0, 1, 0])
    yield shapes.conv(19, (3, 3), pads=[0, 0, 1, 0])
    parts = Network("winograd_parts", 12, 6, 8).conv(12).relu().mark()
    yield parts.conv(16, (3, 3), **pads(1)).relu().beside().conv(5)
    rings = Network("winograd_rings", 3, 40, 16, "--frame", "--camera-rows", "--arena-limit=14K")
    rings.conv(16, (3, 3), **pads(1)).conv(16, (3, 3), **pads(1)).conv(16, (3, 3), **pads(1))
    yield rings.conv(2, (3, 3), strides=[2, 2])


def depthwise_convolutions():
    streams = Network("depthwise_streams", 8, 61, 13).depthwise().depthwise(**pads(3))
    streams.depthwise(pads=[0, 2, 1, 0]).depthwise(strides=[1, 2], pads=[1, 0, 1, 3])
    streams.depthwise(strides=[3, 1], pads=[2, 0, 0, 1]).depthwise(strides=[1, 2], **pads(1))
    yield streams.depthwise(**pads(4)).depthwise(strides=[1, 2]).depthwise(strides=[1, 3])
    tails = Network("depthwise_tails", 8, 9, 11).depthwise(**pads(1))
    for channels in (7, 6, 5, 3, 2, 13):
        tails.conv(channels).then("Tanh").depthwise(**pads(1))
    yield tails
    windows = Network("depthwise_windows", 6, 33, 30).depthwise((5, 5), **pads(2))
    windows.depthwise((1, 7), pads=[0, 6, 0, 0]).depthwise((4, 1)).depthwise((2, 2), **pads(3))
    windows.depthwise((7, 7), **pads(3)).depthwise(dilations=[2, 3], **pads(3))
    windows.depthwise((3, 2), dilations=[1, 2], strides=[2, 3]).depthwise((2, 1), strides=[1, 2])
    yield windows.depthwise(dilations=[1, 7], pads=[1, 7, 1, 7])
    lines = Network("depthwise_lines", 8, 44, 21).depthwise((1, 6), strides=[1, 5]).relu()
    lines.depthwise((5, 1)).depthwise((3, 1), dilations=[4, 1], strides=[2, 1])
    yield lines.depthwise((1, 2), dilations=[1, 2]).depthwise((14, 1))
    wide = Network("depthwise_wide", 9, 8, 150).depthwise(**pads(1))
    yield wide.depthwise(strides=[2, 2], pads=[0, 0, 1, 1]).depthwise((1, 67), pads=[0, 60, 0, 70])
    parts = Network("parts", 5, 12, 9).conv(5).relu().mark().depthwise(**pads(1)).relu().beside()
    yield parts.mark().conv(3, (3, 3), **pads(1)).beside().conv(4)


def other_steps():
    sums = Network("elementwise", 7, 9, 5).mark().conv(7).join("Add").mark().conv(7).join("Sub")
    sums.mark().conv(7).relu().join("Mul").mark().then("GlobalAveragePool").join("Add").relu()
    sums.then("PRelu", sums.constant(np.linspace(-1, 1, 7).reshape(7, 1, 1)))
    yield sums.mark().conv(1).then("Sigmoid").join("Mul").mark().conv(1).join("Add").conv(7)
    pools = Network("pools", 3, 20, 22).conv(71).then("MaxPool", kernel_shape=[3, 3], **pads(1))
    pools.then("AveragePool", kernel_shape=[3, 2], strides=[2, 2], pads=[1, 1, 1, 0]).conv(6)
    pools.then("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    doubled = pools.constant([1, 1, 2, 2])
    yield pools.then("Resize", "", doubled, mode="linear").then("Resize", "", doubled)
    yield Network("means", 37, 5, 7).relu().conv(37).then("GlobalAveragePool")


def requantisations():
    def on_bytes(name, channels):
        return Network(name, channels, 7, 9, kind=TensorProto.INT8)

    for name, how in {
        "boosted": {"factor": 0.6},
        "clamped": {"factor": 0.004, "bounds": (-20, 70)},
    }.items():
        yield on_bytes(name, 5).integer_conv(7, (1, 1), **how)
        yield on_bytes(f"{name}_depthwise", 7).integer_conv(7, (3, 3), 7, **how, **pads(1))
        yield on_bytes(f"{name}_winograd", 24).integer_conv(17, (3, 3), **how, **pads(1))
        yield Network(f"{name}_dense", 35, 1, 3, kind=TensorProto.INT8).integer_conv(
            45, (1, 1), **how
        )
    # Weights of the whole range, whose sums take the most bits.
    yield on_bytes("full_winograd", 24).integer_conv(18, (3, 3), factor=0.00053, **pads(1))
    yield Network("dense_sums", 50, 2, 1, kind=TensorProto.INT8).integer_conv(23, (1, 1))
    added = on_bytes("clamped_sum", 5)
    scale = added.constant(1), added.constant(3, np.int8)
    added.then("DequantizeLinear", *scale).mark().then("QuantizeLinear", *scale)
    added.integer_conv(5, (1, 1), factor=0.004).then("DequantizeLinear", *scale).join("Add")
    added.then("Clip", added.constant(-90), added.constant(70))
    yield added.then("QuantizeLinear", *scale)
    yield on_bytes("sums", 6).integer_conv(14, (3, 3), 2, **pads(1))


def cameras():
    """Each way of blending: by rows, fields and planes; few taps and many; turned, and in rows."""
    for name, channels, camera in [
        ("nv12", 3, "nv12:62x36 --external-input=x"),
        ("i420", 3, "i420:44x90 --camera-rows --fit=crop --bt709"),
        ("uyvy", 3, "uyvy:54x70 --rotate=270 --full-range"),
        ("luma", 1, "yuyv:200x150 --camera-rows"),
        ("rgb565", 3, "rgb565:141x50 --mirror --fit=stretch"),
        ("rgb565be", 1, "rgb565be:45x33 --camera-rows"),
        ("bgra", 3, "bgra:13x11 --rotate=180"),
    ]:
        flags = "--frame", "--mean=128", "--scale=0.02", *f"--camera={camera}".split()
        yield Network(f"camera_{name}", channels, 18, 21, *flags).conv(5, (2, 2))


def every_network():
    return [
        keyword_spotter(),
        residual_network(),
        *convolutions(),
        *winograd_convolutions(),
        *depthwise_convolutions(),
        *other_steps(),
        *requantisations(),
    ]
