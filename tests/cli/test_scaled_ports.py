"""Inputs and outputs whose integers stand for real numbers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

SCALE = 0.25


@pytest.fixture
def adder(save_model: Any) -> Callable[[type, int], str]:
    """next = x + sum, where `sum` and `next` are integers of that type, with that zero point."""

    def save(dtype: type, zero_point: int) -> str:
        nodes = [
            ("DequantizeLinear", ["sum", "scale", "zero"], ["real"]),
            ("Add", ["x", "real"], ["total"]),
            ("QuantizeLinear", ["total", "scale", "zero"], ["next"]),
        ]
        constants = {"scale": np.array(SCALE, np.float32), "zero": np.array(zero_point, dtype)}
        path = save_model(nodes, {"x": [6], "sum": [6]}, ["next"], constants)
        model = onnx.load(path)
        model.opset_import[0].version = 21
        for port in model.graph.input[1], model.graph.output[0]:
            port.type.tensor_type.elem_type = numpy_helper.from_array(constants["zero"]).data_type
        Path(path).write_bytes(model.SerializeToString())
        return str(path)

    return save


KINDS = [(np.int8, 0), (np.int16, 0), (np.int16, -300), (np.uint16, 40_000)]


@pytest.mark.parametrize(("dtype", "zero_point"), KINDS)
@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_floats_for_state_are_quantised_by_its_scale(
    ingot: Any, adder: Any, dtype: type, zero_point: int, real: type
) -> None:
    plan = ingot.compile(adder(dtype, zero_point), "--state", "sum=next")
    start = np.array([1, 0.125, 0.375, 1e9, -np.inf, np.nan], real)
    (got,) = ingot.run(plan, {"x": np.zeros(6), "sum": start})
    limits = np.iinfo(dtype)
    expected = [zero_point + 4, zero_point, zero_point + 2, limits.max, limits.min, zero_point]
    np.testing.assert_array_equal(got, np.array(expected, dtype), strict=True)
    np.testing.assert_array_equal(ingot.run(plan, {"x": np.zeros(6), "sum": got})[0], got)


def test_floats_for_another_quantised_input_are_refused(ingot: Any, adder: Any) -> None:
    np.save("zeros.npy", np.zeros(6, np.float32))
    inputs = "--input=x=zeros.npy", "--input=sum=zeros.npy"
    message = ingot.refusal("run", ingot.compile(adder(np.int16, 0)), *inputs, "--output-dir=out")
    assert "input 'sum' is int16 [6], but got float32 [6]" in message


@pytest.mark.parametrize(("dtype", "zero_point"), KINDS[1:])
def test_every_command_tells_of_a_16_bit_port(
    ingot: Any, adder: Any, dtype: type, zero_point: int
) -> None:
    plan = ingot.compile(adder(dtype, zero_point))
    name = np.dtype(dtype).name
    words = f"{name} [6], scale 0.25, zero point {zero_point}"
    assert ingot.call("inspect", plan).stdout.count(words) == 2
    assert words in ingot.call("inspect", plan, "--html", "--profile").stdout
    port = ingot.json("inspect", plan)["outputs"][0]
    assert (port["type"], port["scale"], port["zero_point"]) == (name, SCALE, zero_point)
    assert ingot.json("bench", plan, "--runs=2")["runs"] == 2

    np.save("x.npy", np.zeros(6))
    np.save("sum.npy", np.zeros(6, dtype))
    inputs = "--input=x=x.npy", "--input=sum=sum.npy"
    assert words in ingot.call("run", plan, *inputs, "--output-dir=out").stdout

    ingot.call("export", plan, "-o", "exported", "--model-only")
    declaration = f"ingot::Output<std::{name}_t> next{{0, 6, 2.50000000e-01F, {zero_point},"
    assert declaration in Path("exported/model.hpp").read_text()
    assert words in Path("exported/model.h").read_text()


def test_the_summary_tells_16_bit_steps_from_float_ones(ingot: Any, save_model: Any) -> None:
    def rounded(name: str, zero: str) -> list[tuple[str, list[str], list[str]]]:
        return [
            ("QuantizeLinear", [name, "scale", zero], [f"{name}_q"]),
            ("DequantizeLinear", [f"{name}_q", "scale", zero], [f"{name}_r"]),
        ]

    nodes = [
        ("DequantizeLinear", ["w", "scale"], ["w_r"]),
        *rounded("x", "narrow"),
        ("MatMul", ["x_r", "w_r"], ["a"]),
        *rounded("a", "narrow"),
        ("MatMul", ["a_r", "w_r"], ["b"]),
        *rounded("b", "wide"),
    ]
    constants = {
        "scale": np.array(SCALE, np.float32),
        "narrow": np.array(0, np.int8),
        "wide": np.array(0, np.int16),
        "w": np.arange(1, 17, dtype=np.int8).reshape(4, 4),
    }
    model = onnx.load(save_model(nodes, {"x": [1, 4]}, ["b_r"], constants))
    model.opset_import[0].CopyFrom(helper.make_opsetid("", 21))
    Path("model.onnx").write_bytes(model.SerializeToString())
    summary = ingot.call("compile", "model.onnx", "-o", "model.plan").stdout
    assert "int16   steps 2, with 16 MACs\nfloat   steps 0, 3, with 0 MACs\n" in summary
    steps = ingot.json("inspect", "model.plan")["steps"]
    assert [step["float"] for step in steps] == [True, False, False, True]
    assert [step["int16"] for step in steps] == [False, False, True, False]
    page = ingot.call("inspect", "model.plan", "--html").stdout
    assert [page.count(f"<rect class='{each}'") for each in ("int8", "int16", "float")] == [1, 1, 2]


@pytest.mark.parametrize("options", [["--int8-io"], ["--state=sum=next"]])
def test_verify_compares_what_the_integers_stand_for(
    ingot: Any, save_model: Any, options: list[str]
) -> None:
    random = np.random.default_rng(2)
    weights = random.random((6, 6), np.float32) / 12
    nodes = [("Add", ["x", "sum"], ["total"]), ("MatMul", ["total", "w"], ["next"])]
    Path("case/test_data_set_0").mkdir(parents=True)
    save_model(
        nodes, {"x": [1, 6], "sum": [1, 6]}, ["next"], {"w": weights}, path="case/model.onnx"
    )
    is_state = "--int8-io" not in options
    for folder in ["samples"] if is_state else ["samples/x", "samples/sum"]:
        Path(folder).mkdir(parents=True)
        np.save(f"{folder}/all.npy", random.random((64, 1, 6), np.float32))

    x, start = np.full((1, 6), 0.5, np.float32), np.full((1, 6), 0.125, np.float32)
    command = "verify", "case", "--int8=samples", *options, "--atol=0.01"
    for error, status in (0, 0), (0.03, 1):
        tensors = {"input_0": x, "input_1": start, "output_0": (x + start) @ weights + error}
        for name, values in tensors.items():
            contents = numpy_helper.from_array(values).SerializeToString()
            Path(f"case/test_data_set_0/{name}.pb").write_bytes(contents)
        printed = ingot.call(*command, status=status).stdout
    assert "6 of 6 values differ" in printed
