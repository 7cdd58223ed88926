"""Small networks that between them take every path through the convolutions of 16 bits."""

import numpy as np
from networks import Network, pads
from onnx import TensorProto

KINDS = {np.int8: TensorProto.INT8, np.int16: TensorProto.INT16}


class WideNetwork(Network):
    """It reads bytes, and each layer gives integers whose range means about -4 to 4."""

    def __init__(self, name, channels, height, width, *flags):
        super().__init__(name, channels, height, width, *flags, kind=TensorProto.INT8)
        self.meaning = self.constant(1 / 64), self.constant(3, np.int8)

    def layer(self, filters, size=(1, 1), group=1, to=np.int16, zero=0, bounds=None, **attributes):
        shape = (filters, self.channels // group, *size)
        steps = self.constant(self.random.integers(-127, 128, shape), np.int8)
        scale = self.constant(1 / 70 / np.sqrt(np.prod(shape[1:])))
        image, self.last = self.then("DequantizeLinear", *self.meaning).last, steps
        weights, self.last = self.then("DequantizeLinear", scale).last, image
        bias = self.constant(self.random.standard_normal(filters) / 4)
        self.then("Conv", weights, bias, group=group, **attributes)
        if bounds:
            self.then("Clip", *map(self.constant, bounds))
        self.meaning = self.constant(4 / np.iinfo(to).max), self.constant(zero, to)
        self.channels, self.output_kind = filters, KINDS[to]
        return self.then("QuantizeLinear", *self.meaning)

    def slide(self, size=(3, 3), **how):
        return self.layer(self.channels, size, self.channels, **how)


# Each rounding has a path of its own on some core.
RELU = {"bounds": (0, 9)}
OFFSET = {"zero": -1234}
CLAMPED = {"bounds": (-1, 2), "zero": 777}
BYTES = {"to": np.int8, "zero": -5}


def wide_convolutions():
    tails = WideNetwork("wide_tails", 1, 5, 7)
    for filters, how in zip(
        (2, 3, 8, 15, 34, 65), ({}, OFFSET, RELU, CLAMPED, {}, BYTES), strict=True
    ):
        tails.layer(filters, **how)
    yield tails.layer(17, **RELU).layer(6)
    dense = WideNetwork("wide_dense", 70, 1, 3).layer(128).layer(131, **RELU)
    yield dense.layer(33, **BYTES).layer(900).layer(45, **OFFSET)
    windows = WideNetwork("wide_windows", 3, 23, 37).layer(5, (3, 3), **pads(1))
    windows.layer(8, (1, 5), **pads(2)).layer(7, (4, 1), strides=[1, 2], **RELU)
    windows.layer(16, (2, 3), dilations=[3, 2], pads=[4, 3, 0, 1]).layer(8, strides=[2, 2])
    yield windows.layer(4, (3, 3), strides=[2, 1], **pads(4), **BYTES)
    groups = WideNetwork("wide_groups", 6, 9, 5).layer(24, (3, 3), 3, **pads(1)).layer(15, group=3)
    yield groups.layer(30, (3, 3), 15, **pads(1)).layer(10, (2, 2), 2)


def wide_depthwise_convolutions():
    streams = WideNetwork("wide_streams", 10, 13, 75).slide(**pads(1)).slide(**pads(1), **RELU)
    streams.slide(pads=[0, 2, 1, 0], **OFFSET).slide(strides=[2, 2], **pads(1)).slide(**pads(3))
    yield streams.slide(strides=[1, 7], **CLAMPED).slide(strides=[2, 1], **pads(1))
    tails = WideNetwork("wide_depthwise_tails", 8, 7, 9).slide(**pads(1))
    for channels in (7, 2, 13, 40):
        tails.layer(channels).slide(**pads(1))
    yield tails.slide(**pads(1), **BYTES).slide((2, 2)).layer(3, **BYTES).slide(**pads(1))
    windows = WideNetwork("wide_depthwise_windows", 9, 20, 22).slide((1, 7), pads=[0, 6, 0, 0])
    windows.slide((5, 5), **pads(2)).slide((4, 4), **pads(2)).slide(dilations=[2, 3], **pads(3))
    yield windows.slide((5, 5), strides=[2, 2], **pads(2), **BYTES)


def wide_keyword_spotter():
    network = WideNetwork("wide_keyword_spotter", 1, 49, 10)
    network.layer(64, (10, 4), strides=[2, 2], pads=[4, 1, 5, 1], **RELU)
    for _ in range(2):
        network.slide(**pads(1), **RELU).layer(64, **RELU)
    return network


def every_wide_network():
    return [wide_keyword_spotter(), *wide_convolutions(), *wide_depthwise_convolutions()]
