"""The steps between convolutions, in every mix of 8 and 16 bits, on Cortex-M."""

import itertools
import re

import numpy as np
import pytest
from cases import Case
from networks import SMALL, Network, pads
from onnx import TensorProto

from platforms.measure.cortex_m import Firmware
from platforms.measure.trial import call

# Beyond one block on the stack, and no multiple of any vector.
CHANNELS = 71


class Mixed(Network):
    """Each layer reads the input, and gives an output of its own."""

    def __init__(self):
        super().__init__("mixed", CHANNELS, 4, 5, kind=TensorProto.INT16)
        self.output_kind = TensorProto.UNDEFINED
        self.wide = self.then("DequantizeLinear", *self.meaning(np.int16)).last

    def meaning(self, kind, size=4):
        most = np.iinfo(kind).max
        zero_point = self.random.choice([0, most // 9])
        return self.constant(size / most), self.constant(zero_point, kind)

    def rounded(self, kind):
        meaning = self.meaning(kind)
        return self.then("QuantizeLinear", *meaning).then("DequantizeLinear", *meaning)

    def start(self, kind):
        self.last = self.wide
        return self.rounded(kind)

    def finish(self, kind, size):
        self.mark().then("QuantizeLinear", *self.meaning(kind, size))
        self.output(f"y{len(self.outputs)}")

    def per_channel(self, low, high):
        return self.constant(self.random.uniform(low, high, (CHANNELS, 1, 1)))


def mixed_network():
    net = Mixed()
    for first, second, result in itertools.product([np.int8, np.int16], repeat=3):
        other = net.start(second).then("Tanh").rounded(second).last
        means = net.start(second).then("GlobalAveragePool").rounded(second).last
        column = net.start(second).then("ReduceMean", axes=[1]).rounded(second).last
        net.start(first).then("Add", other).relu().finish(result, 5)
        net.start(first).then("Mul", means).finish(result, 3)
        net.start(first).then("Min", column).finish(result, 4)
        net.start(first).mark().then("Mul", net.per_channel(0.1, 6))
        net.then("HardSigmoid", alpha=1 / 6).join("Mul").finish(result, 4)
        squares = net.start(first).mark().join("Mul").last
        net.last = other
        net.mark().join("Mul").then("Add", squares).then("Sqrt").finish(result, 5)
    for first, result in [(np.int8, np.int16), (np.int16, np.int8), (np.int16, np.int16)]:
        doubled = net.constant([]), net.constant([1, 1, 2, 2])
        net.start(first).then("PRelu", net.per_channel(-1, 1)).finish(result, 4)
        net.start(first).then("HardSwish").finish(result, 4)
        net.start(first).then("HardSigmoid").finish(result, 2)
        net.start(first).then("MaxPool", kernel_shape=[3, 3], **pads(1)).finish(result, 4)
        net.start(first).then("AveragePool", kernel_shape=[3, 3], **pads(1)).finish(result, 3)
        net.start(first).then("Resize", *doubled, mode="linear").finish(result, 4)
        net.start(first).then("Resize", *doubled).finish(result, 4)
        net.start(first).then("Softmax", axis=1).finish(result, 0.2)
        places = net.constant(np.full((1, CHANNELS, 1, 5), 2), np.int64)
        row = net.start(first).then("ReduceMax", axes=[2]).last
        net.start(first).then("ScatterElements", places, row, axis=2).finish(result, 4)
    return net


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return Case(mixed_network(), tmp_path_factory.mktemp("mixed"))


@pytest.mark.parametrize("core", ["cortex-m0", "cortex-m4", "cortex-m55"])
def test_mixed_widths_give_the_hosts_bytes_with_no_float(case, core, tmp_path):
    plan, facts = case.plan(core, *SMALL)
    assert not [step["kind"] for step in facts["steps"] if step.get("float")]
    firmware = Firmware(core, plan, tmp_path)
    assert firmware.run(case.inputs).outputs == case.outputs
    symbols = call("arm-none-eabi-nm", firmware.measured_image())
    assert not re.findall(r"__aeabi_(?:[fd]|u?[il]2[fd])\w*", symbols)
