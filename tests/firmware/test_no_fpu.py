"""A calibrated recurrent model runs on integers alone, and gives the host's bytes on each core."""

import re
from pathlib import Path

import numpy as np
import pytest
from cases import Case
from networks import Network
from onnx import TensorProto, helper

from platforms.measure.cortex_m import PROGRAMS, Firmware
from platforms.measure.trial import call

TIMES, FEATURES, UNITS = 5, 12, 20
STATES = ("hidden", "cell", "memory")
# The run-time library's arithmetic and comparisons of float and double, and conversions to them.
SOFT_FLOAT = re.compile(r"__aeabi_(c?[fd]\w+|u?[il]2[fd])")


class Listener(Network):
    """An LSTM and a GRU that carry state, then a normalisation and attention."""

    def __init__(self) -> None:
        super().__init__("listener", FEATURES, TIMES, 1)
        self.recur("LSTM", 4, FEATURES, STATES[:2])
        self.recur("GRU", 3, UNITS, STATES[2:], linear_before_reset=1)
        self.then("Reshape", self.constant([TIMES, UNITS], np.int64))
        values = self.then("LayerNormalization", self.noise(UNITS), self.noise(UNITS)).last
        keys = self.then("MatMul", self.noise(UNITS, UNITS)).then("Transpose").last
        self.last = values
        self.then("MatMul", keys).then("Softmax").then("MatMul", values)
        self.then("MatMul", self.noise(UNITS, 9))

    def noise(self, *shape: int) -> str:
        return self.constant(self.random.uniform(-0.4, 0.4, shape))

    def recur(
        self, operator: str, gates: int, inputs: int, states: tuple[str, ...], **attributes: int
    ) -> None:
        weights = [self.noise(1, gates * UNITS, size) for size in (inputs, UNITS)]
        bias = self.noise(1, 2 * gates * UNITS)
        self.then(operator, *weights, bias, "", *states, hidden_size=UNITS, **attributes)
        self.nodes[-1].output.extend(f"next_{state}" for state in states)
        self.then("Squeeze", self.constant([1], np.int64))

    def save(self, folder: Path, quantises: bool = True) -> list[str | Path]:
        shapes = {"x": (TIMES, 1, FEATURES), **dict.fromkeys(STATES, (1, 1, UNITS))}
        outputs = self.last, *(f"next_{state}" for state in STATES)
        graph = helper.make_graph(
            self.nodes,
            self.name,
            [helper.make_tensor_value_info(name, self.kind, shapes[name]) for name in shapes],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        path = folder / "listener.onnx"
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
        path.write_bytes(model.SerializeToString())
        (folder / "samples").mkdir()
        samples = self.random.uniform(-2, 2, (48, *shapes["x"]))
        np.save(folder / "samples/x.npy", samples.astype(np.float32))
        carried = [f"--state={state}=next_{state}" for state in STATES]
        return [path, *carried, *(["--int8", folder / "samples", "--int8-io"] * quantises)]


@pytest.fixture(scope="module")
def listener(tmp_path_factory: pytest.TempPathFactory) -> Case:
    return Case(Listener(), tmp_path_factory.mktemp("listener"))


@pytest.mark.parametrize("core", ["cortex-m0", "cortex-m4", "cortex-m55"])
def test_a_recurrent_model_needs_no_float(listener: Case, core: str, tmp_path: Path) -> None:
    plan, facts = listener.plan(core)
    kinds = [step["kind"] for step in facts["steps"]]
    assert [kinds.count(f"Int16{kind}") for kind in ("Recurrent", "Normalise", "MatMul")] == [
        2,
        1,
        2,
    ]
    assert not any(step["float"] for step in facts["steps"])
    assert len(np.unique(listener.expected[0])) > 10

    firmware = Firmware(core, plan, tmp_path)
    assert firmware.run(listener.inputs).outputs == listener.outputs
    image = firmware.link("smallest", PROGRAMS / "smallest.cpp")
    symbols = call("arm-none-eabi-nm", "--just-symbols", image).split()
    assert list(filter(SOFT_FLOAT.fullmatch, symbols)) == []
