"""Each operator gives what NumPy does; and where LiteRT is installed, so do its own kernels."""

import numpy as np
import pytest

from tests.tflite.stateful_cases import CASES
from tests.tflite.writer import save


def assert_agrees(runs, case):
    for got, expected in zip(runs, case.expected, strict=True):
        for ours, theirs in zip(got, expected, strict=True):
            assert ours.shape == theirs.shape
            np.testing.assert_allclose(np.float64(ours), np.float64(theirs), 2e-5, case.tolerance)


@pytest.mark.parametrize("name", CASES)
def test_ingot(ingot, name):
    case = CASES[name]
    graph, count = case.graphs[0], len(case.expected)
    plan = ingot.compile(save(*case.graphs))
    feeds = {graph.name(x): x.values if count == 1 else [x.values] * count for x in graph.inputs}
    outputs = ingot.run(plan, feeds)
    assert [y.dtype for y in outputs] == [y.values.dtype for y in graph.outputs]
    assert_agrees([outputs] if count == 1 else zip(*outputs, strict=True), case)
    if case.is_integer:
        assert not any(step["float"] for step in ingot.json("inspect", plan)["steps"])


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("CIRCULAR")])
def test_litert(name):
    litert = pytest.importorskip("ai_edge_litert.interpreter")
    case = CASES[name]
    # MediaPipe's operators have no reference kernels, and that of LRN leaves out one neighbour.
    has_reference = not name.startswith(("Convolution2D", "MaxUnpooling", "LOCAL_RESPONSE"))
    kernels = litert.OpResolverType.BUILTIN_REF if has_reference else litert.OpResolverType.AUTO
    interpreter = litert.Interpreter(save(*case.graphs), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    runs = []
    for _ in case.expected:
        for port, x in zip(interpreter.get_input_details(), case.graphs[0].inputs, strict=True):
            interpreter.set_tensor(port["index"], x.values)
        interpreter.invoke()
        runs.append([interpreter.get_tensor(y["index"]) for y in interpreter.get_output_details()])
    assert_agrees(runs, case)
