"""Lengths that depend on the data give what fixed ones do, and what ONNX Runtime does."""

import numpy as np
import pytest
from counted_cases import CASES, LEVELS, model_of


def run_at_each_level(ingot, model, *options):
    plan = ingot.compile(model.save(), *options)
    for level in LEVELS.values():
        feeds = {**model.feeds, "level": np.float32(level)}
        yield feeds, ingot.run(plan, feeds)


def require_equal(outputs, expected):
    for got, wanted in zip(outputs, expected, strict=True):
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_values_are_those_of_known_inputs(ingot, name):
    """With every input fixed, the handlers for fixed shapes compute all of it."""
    model = model_of(name)
    runs = list(run_at_each_level(ingot, model))
    frugal_runs = list(run_at_each_level(ingot, model, "--optimize=memory", "--threads=2"))
    for (feeds, outputs), (_, frugal) in zip(runs, frugal_runs, strict=True):
        for key, values in feeds.items():
            np.save(f"{key}.npy", values)
        plan = ingot.compile(model.save(), *(f"--constant={key}={key}.npy" for key in feeds))
        require_equal(outputs, ingot.outputs(plan))
        require_equal(frugal, outputs)


@pytest.mark.parametrize("name", CASES)
def test_values_are_those_of_onnx_runtime(ingot, name):
    runtime = pytest.importorskip("onnxruntime")
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    model = model_of(name)
    session = runtime.InferenceSession(model.proto.SerializeToString(), options)
    for feeds, outputs in run_at_each_level(ingot, model):
        arrays = {key: np.asarray(values) for key, values in feeds.items()}
        require_equal(outputs, session.run(None, arrays))
