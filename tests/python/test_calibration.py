"""ingot.compile with int8=, its report, and sequences of runs."""

import dataclasses
import pickle
from pathlib import Path
from typing import Any

import ingot as module
import numpy as np
import pytest

random = np.random.default_rng(4)


@pytest.fixture
def samples(net: Any) -> np.ndarray:
    stack = random.random((40, *net.shape), np.float32)
    Path("samples").mkdir()
    np.save("samples/all.npy", stack)
    return stack


@pytest.mark.filterwarnings("ignore::ingot.CalibrationWarning")
@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({}, ""),
        ({"quality": 44.5}, "--quality 44.5dB"),
        ({"quality": 60, "no_promotion": True}, "--quality 60 --no-promotion"),
        ({"insist": True, "keep_float": "first"}, "--insist --keep-float first"),
    ],
)
def test_the_plan_is_the_commands_however_the_samples_come(
    ingot: Any, net: Any, samples: np.ndarray, arguments: dict[str, Any], options: str
) -> None:
    def through_one_buffer() -> Any:
        buffer = np.empty(net.shape, np.float32)
        for sample in samples:
            buffer[...] = sample
            yield {"image": buffer}

    expected = Path(ingot.compile(net.model, "--int8=samples", *options.split())).read_bytes()
    for given in "samples", samples, list(samples), through_one_buffer():
        assert bytes(module.compile(net.model, int8=given, **arguments)) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"quality": 30}, "given with quality"),
        ({"no_promotion": True}, "given with no_promotion"),
        ({"insist": True}, "given with insist"),
        ({"int8": "samples", "quality": 0}, "decibels above 0"),
        ({"int8": "samples", "quality": float("nan")}, "decibels above 0"),
        ({"int8": "samples", "quality": float("inf")}, "decibels above 0"),
        ({"int8": "samples", "quality": True}, "decibels above 0"),
        ({"int8": "samples", "quality": "30"}, "decibels above 0"),
        ({"int8": "samples", "progress": True}, "a function"),
    ],
)
def test_a_wrong_argument_is_named(net: Any, arguments: dict[str, Any], words: str) -> None:
    with pytest.raises(module.Error, match=words):
        module.compile(net.model, **arguments)


def test_progress_is_told_only_to_a_function(net: Any, samples: np.ndarray, capfd: Any) -> None:
    calls: list[tuple[str, int, int]] = []
    module.compile(net.model, int8=samples, progress=lambda *call: calls.append(call))
    assert len(calls) >= len(samples)
    assert all(stage and done <= total for stage, done, total in calls)
    assert calls[-1][1] == calls[-1][2]
    module.compile(net.model, int8=samples)
    assert capfd.readouterr() == ("", "")

    def interrupt(*_: object) -> None:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        module.compile(net.model, int8=samples, progress=interrupt)


@pytest.mark.filterwarnings("ignore::ingot.CalibrationWarning")
def test_the_report_is_the_commands_and_outlasts_a_file(
    ingot: Any, net: Any, samples: np.ndarray
) -> None:
    plan = module.compile(net.model, int8=samples, quality=44.5)
    plan.save("saved.plan")
    expected = ingot.json("inspect", "saved.plan")["calibration"]
    for promotion in expected["promotions"]:
        promotion["dtype"] = np.dtype(promotion.pop("type"))
    for copy in plan, module.Plan.load("saved.plan"), pickle.loads(pickle.dumps(plan)):
        fields = dataclasses.asdict(copy.report)
        fields["warnings"] = tuple(text.splitlines()[0] for text in fields["warnings"])
        assert fields.keys() == expected.keys()
        for key, value in fields.items():
            wanted = expected[key]
            pairs = (
                zip(value, wanted, strict=True) if isinstance(value, tuple) else [(value, wanted)]
            )
            assert all(ours == pytest.approx(theirs, abs=1e-3) for ours, theirs in pairs), key
        assert copy.output_decibels["scores"] > 35
        assert {"first", "second"} >= copy.layer_decibels.keys() != set()


def test_a_float_plan_has_no_report(net: Any) -> None:
    plan = module.compile(net.model)
    assert (plan.report, plan.output_decibels, plan.layer_decibels) == (None, {}, {})


@pytest.fixture
def adder(save_model: Any) -> str:
    nodes = [("Add", ["x", "sum"], ["total"]), ("MatMul", ["total", "w"], ["next"])]
    weights = {"w": np.eye(2, dtype=np.float32) / 2}
    return str(save_model(nodes, {"x": [1, 2], "sum": [1, 2]}, ["next"], weights))


def test_a_sequence_is_its_runs_in_turn(adder: str) -> None:
    plan = module.compile(adder, states={"sum": "next"})
    x = random.random((9, 1, 2), np.float32)
    expected = np.stack([plan.run({"x": each})["next"] for each in x])
    plan.reset_state()
    parts = [plan.run_sequence({"x": part})["next"] for part in (x[:1], x[1:])]
    np.testing.assert_array_equal(np.concatenate(parts), expected, strict=True)
    restarted = plan.run_sequence({"x": x[3:].tolist(), "sum": expected[2]})["next"]
    np.testing.assert_array_equal(restarted, expected[3:])
    with pytest.raises(module.Error, match="one more leading axis"):
        plan.run_sequence({"x": x[0]})
    with pytest.raises(module.Error, match="sequence of 2, where input 'sum' has one of 9"):
        plan.run_sequence({"x": x[:2], "sum": expected})


def test_a_doubt_is_a_warning(net: Any, samples: np.ndarray) -> None:
    with pytest.warns(module.CalibrationWarning) as caught:
        plan = module.compile(net.model, int8=samples, quality=90, no_promotion=True)
    assert tuple(str(warning.message) for warning in caught) == plan.report.warnings
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("ignore::ingot.CalibrationWarning")
def test_floats_for_quantised_state_are_scaled(adder: str) -> None:
    samples = 4 * random.random((64, 1, 2))
    plan = module.compile(adder, states={"sum": "next"}, int8=samples, int8_io=True)
    (output,) = plan.outputs
    assert (output.dtype, output.zero_point) == (np.int16, 0)
    zeros = np.full((1, 2), plan.inputs[0].zero_point, np.int8)
    for start in [[1.0, 2.0]], np.float32([[1, 2]]):
        for got in (
            plan.run({"x": zeros, "sum": start})["next"],
            plan.run_sequence({"x": zeros[None], "sum": start})["next"][0],
        ):
            np.testing.assert_allclose(got * output.scale, [[0.5, 1]], atol=0.03)
    levels = plan.run({"x": zeros, "sum": [[1, 2]]})["next"]
    np.testing.assert_allclose(levels * output.scale, 0, atol=0.03)
