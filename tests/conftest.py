"""Fixtures for the tests that drive programs as a user would. Each test has a folder of its own."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

BINARY = Path(os.environ.get("INGOT", Path(__file__).parents[1] / "build/ingot")).resolve()
SHARED = Path(os.environ.get("INGOT_SHARED", Path(__file__).resolve().parents[2] / "shared"))


class Program:
    def __init__(self, *command):
        self.command = command

    def call(self, *words, status=0, **options):
        """Runs the program and insists on its exit status."""
        words = [word if isinstance(word, bytes) else str(word) for word in words]
        done = subprocess.run(
            [*self.command, *words], capture_output=True, text=True, errors="replace", **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def refusal(self, *words, **options):
        """The message with which the program declines its input."""
        message = self.call(*words, status=1, **options).stderr
        assert message.startswith("error: ")
        return message


class Ingot(Program):
    def under(self, *emulator):
        return Ingot(*emulator, *self.command)

    def compile(self, model, *options):
        self.call("compile", model, "-o", "model.plan", *options)
        return "model.plan"

    def outputs(self, plan, *options):
        self.call("run", plan, *options, "--output-dir", "out")
        return [np.load(file) for file in sorted(Path("out").iterdir())]

    def run(self, plan, feeds, *options):
        for index, values in enumerate(feeds.values()):
            np.save(f"{index}.npy", values)
        inputs = [f"--input={name}={index}.npy" for index, name in enumerate(feeds)]
        return self.outputs(plan, *inputs, *options)

    def json(self, *words):
        return json.loads(self.call(*words, "--json").stdout)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ingot():
    return Ingot(BINARY)


@pytest.fixture
def example():
    """Finds the program that was built from examples/NAME."""
    return lambda name: Program(BINARY.parent / "examples" / name / name)


@pytest.fixture
def shared():
    """Finds a public model or photograph beside the project, or skips the test."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"{SHARED / name} is not there")
        return SHARED / name

    return find


@pytest.fixture
def reseal():
    """Mends the checksum of a plan's bytes."""

    def mend(plan):
        contents, checksum = bytes(plan[:-4]), 1
        for word in np.frombuffer(contents, "<u4").tolist():
            mixed = (checksum + word * 0x85EBCA77) % 2**32
            checksum = (mixed << 13 | mixed >> 19) * 0x9E3779B1 % 2**32
        return contents + checksum.to_bytes(4, "little")

    return mend


@pytest.fixture
def save_model():
    """Writes a model from nodes such as ("Add", ["a", "b"], ["sum"], {attributes})."""

    def save(nodes, inputs, outputs, constants=None, kind=TensorProto.FLOAT, path="model.onnx"):
        graph = helper.make_graph(
            [helper.make_node(*node[:3], **dict(*node[3:])) for node in nodes],
            "test",
            [helper.make_tensor_value_info(name, kind, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, kind, None) for name in outputs],
            [numpy_helper.from_array(values, name) for name, values in (constants or {}).items()],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)])
        Path(path).write_bytes(model.SerializeToString())
        return path

    return save


@pytest.fixture
def negate(save_model):
    """y = -x, for a shape and type."""
    return lambda shape, **options: save_model(
        [("Neg", ["x"], ["y"])], {"x": shape}, ["y"], **options
    )


@pytest.fixture
def dense(save_model):
    """y = x @ weights + bias, for any number of rows, with the weights in weights.bin."""

    def save(weights):
        nodes = [("MatMul", ["x", "w"], ["product"]), ("Add", ["product", "bias"], ["y"])]
        path = save_model(nodes, {"x": ["n", 2], "bias": [2]}, ["y"], {"w": np.float32(weights)})
        Path("weights.bin").unlink(missing_ok=True)
        external = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}
        onnx.save(onnx.load(path), path, **external)
        return path

    return save


class ConvNet:
    """Two padded 3x3 convolutions with a Relu between, and the same in NumPy."""

    shape = (1, 3, 20, 24)
    macs = 20 * 24 * 9 * (3 * 8 + 8 * 5)

    def __init__(self, save_model):
        random = np.random.default_rng(1)
        self.image = random.random(self.shape, np.float32)
        self.first = random.standard_normal((8, 3, 3, 3), np.float32)
        self.second = random.standard_normal((5, 8, 3, 3), np.float32)
        padded = {"pads": [1, 1, 1, 1]}
        nodes = [
            ("Conv", ["image", "first"], ["a"], {**padded, "name": "first"}),
            ("Relu", ["a"], ["b"]),
            ("Conv", ["b", "second"], ["scores"], {**padded, "name": "second"}),
        ]
        weights = {"first": self.first, "second": self.second}
        self.model = save_model(nodes, {"image": self.shape}, ["scores"], weights)

    def check(self, outputs, image=None):
        def convolve(planes, weights):
            padded = np.pad(planes.astype(float), [(0, 0), (0, 0), (1, 1), (1, 1)])
            windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
            return np.einsum("ncyxij,fcij->nfyx", windows, weights)

        hidden = np.maximum(convolve(self.image if image is None else image, self.first), 0)
        expected = convolve(hidden, self.second)
        (got,) = outputs
        np.testing.assert_allclose(got, expected, atol=1e-4 * np.abs(expected).max())


@pytest.fixture
def net(save_model):
    return ConvNet(save_model)
