"""`run` and `bench` with one more leading axis on the inputs."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from onnx import TensorProto

random = np.random.default_rng(12)


@pytest.fixture
def adder(ingot: Any, save_model: Any) -> str:
    """A plan that adds x * gain to its state, and also gives that product."""
    nodes = [("Mul", ["x", "gain"], ["product"]), ("Add", ["product", "sum"], ["next"])]
    model = save_model(nodes, {"x": [1, 3], "gain": [], "sum": [1, 3]}, ["product", "next"])
    return str(ingot.compile(model, "--state", "sum=next"))


def command(plan: str, **feeds: Any) -> list[str]:
    for name, values in feeds.items():
        np.save(f"{name}.npy", values)
    return ["run", plan, *(f"--input={name}={name}.npy" for name in feeds), "--output-dir=out"]


def whole_numbers(*shape: int) -> np.ndarray:
    return random.integers(-9, 10, shape).astype(np.float32)


@pytest.mark.parametrize("length", [1, 3, 200_000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_state_is_carried_and_outputs_stacked(
    ingot: Any, adder: str, length: int, dtype: type
) -> None:
    x, gain = whole_numbers(length, 1, 3), whole_numbers(length)
    done = ingot.call(*command(adder, x=x.astype(dtype), gain=gain.astype(dtype)))
    assert done.stderr == ""
    assert f"output_1.npy: 'next' float32 [{length}, 1, 3]" in done.stdout
    products = x * gain[:, None, None]
    np.testing.assert_array_equal(np.load("out/output_0.npy"), products, strict=True)
    np.testing.assert_array_equal(np.load("out/output_1.npy"), products.cumsum(0), strict=True)


def test_state_without_the_axis_is_where_it_starts(ingot: Any, adder: str) -> None:
    x, start = whole_numbers(4, 1, 3), whole_numbers(1, 3)
    assert ingot.call(*command(adder, sum=start, x=x, gain=np.ones(4))).stderr == ""
    np.testing.assert_array_equal(np.load("out/output_1.npy"), start + x.cumsum(0))


def test_stacked_state_is_set_before_each_run(ingot: Any, adder: str) -> None:
    x, sums = whole_numbers(4, 1, 3), whole_numbers(4, 1, 3)
    _, got = ingot.run(adder, {"x": x, "gain": np.ones(4), "sum": sums})
    np.testing.assert_array_equal(got, x + sums)


def test_an_input_without_the_axis_is_repeated_with_a_note(ingot: Any, adder: str) -> None:
    x = whole_numbers(4, 1, 3)
    assert "note: input 'gain' is not stacked" in ingot.call(*command(adder, x=x, gain=2.0)).stderr
    np.testing.assert_array_equal(np.load("out/output_1.npy"), 2 * x.cumsum(0))


@pytest.mark.parametrize(
    ("x", "gain", "words"),
    [
        (np.ones((4, 1, 3)), np.ones(5), "got a sequence of 5, where input 'x' has one of 4"),
        (np.ones((4, 1, 3)), np.ones(1), "got a sequence of 1, where input 'x' has one of 4"),
        (np.ones((0, 1, 3)), np.ones(0), "x.npy: input 'x' is float32 [1, 3], but got a sequence"),
        (np.ones((4, 3)), np.ones(4), "got float64 [4, 3]; a sequence of runs has one more axis"),
        (np.ones((2, 4, 1, 3)), np.ones(4), "got float64 [2, 4, 1, 3]"),
        (np.ones((4, 1, 3), np.int32), np.ones(4), "got int32 [4, 1, 3]"),
    ],
)
def test_a_wrong_sequence_gets_one_line(
    ingot: Any, adder: str, x: np.ndarray, gain: np.ndarray, words: str
) -> None:
    (line,) = ingot.refusal(*command(adder, x=x, gain=gain)).splitlines()
    assert words in line
    assert not Path("out").exists()


def test_a_missing_input_is_blamed_on_no_run(ingot: Any, adder: str) -> None:
    message = ingot.refusal(*command(adder, x=np.ones((4, 1, 3))))
    assert message == "error: input 'gain' is float32 [], but was not given\n"


def test_a_run_that_fails_is_named(ingot: Any, save_model: Any) -> None:
    nodes = [("Gather", ["table", "at"], ["y"])]
    model = save_model(nodes, {"at": [1]}, ["y"], {"table": np.arange(5)}, kind=TensorProto.INT64)
    message = ingot.refusal(*command(ingot.compile(model), at=[[0], [4], [5], [1]]))
    assert message.startswith("error: run 2 of runs 0 to 3: ")
    assert not Path("out").exists()


def test_outputs_too_large_to_stack_are_refused(ingot: Any, save_model: Any) -> None:
    nodes = [("Expand", ["x", "shape"], ["y"])]
    model = save_model(nodes, {"x": [1]}, ["y"], {"shape": np.array([1 << 20])})
    assert "2 GiB" in ingot.refusal(*command(ingot.compile(model), x=np.ones((600, 1))))


@pytest.mark.parametrize(
    "options",
    [
        ["--optimize=memory"],
        ["--threads=2"],
        ["--external-input=image"],
        ["--frame"],
        ["--frame", "--camera-rows"],
    ],
)
def test_inputs_are_stacked_wherever_they_lie(ingot: Any, net: Any, options: list[str]) -> None:
    frames = random.integers(0, 256, (3, 1, 20, 24, 3), np.uint8)
    images = frames.transpose(0, 1, 4, 2, 3).astype(np.float32)
    plan = ingot.compile(net.model, *options)
    (stack,) = ingot.run(plan, {"image": frames if "--frame" in options else images})
    for got, image in zip(stack, images, strict=True):
        net.check([got], image)


def test_bench_goes_round_a_sequence(ingot: Any, save_model: Any) -> None:
    nodes = [("Gather", ["table", "at"], ["y"])]
    model = save_model(nodes, {"at": [1]}, ["y"], {"table": np.arange(5)}, kind=TensorProto.INT64)
    bench = "bench", ingot.compile(model), "--input=at.npy", "--runs=7"
    np.save("at.npy", [[0], [4], [1]])
    assert ingot.json(*bench, "--profile")["runs"] == 7
    np.save("at.npy", [[0], [4], [5]])
    assert "index" in ingot.refusal(*bench)
