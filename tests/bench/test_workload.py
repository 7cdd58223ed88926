"""The parts of tools/bench that decide whether a race is fair. The peers are not needed."""

import numpy as np
import onnx
import pytest

from tools.bench.workload import agree, prepare


def test_outputs_agree_in_any_order_and_either_layout_but_not_if_one_value_is_off():
    planes = np.random.default_rng(1).random((1, 3, 4, 5), np.float32)
    scores = np.float32([[0.25, 0.75]])
    assert agree([scores[0], np.moveaxis(planes, 1, -1)], [planes, scores])
    assert not agree([planes], [planes, scores])
    assert not agree([planes, scores + np.float32([0, 0.01])], [planes, scores])
    assert not agree([planes, scores * np.nan], [planes, scores])


def test_every_engine_gets_fixed_shapes(negate, tmp_path):
    model = negate(["batch", 3, "side"])
    with pytest.raises(SystemExit, match="give a shape for 'x'"):
        prepare(model, tmp_path / "open", 1, tmp_path)
    work = prepare(f"{model}:1x3x8", tmp_path / "fixed", 1, tmp_path)
    axes = onnx.load(str(work.onnx_file)).graph.input[0].type.tensor_type.shape.dim
    assert [axis.dim_value for axis in axes] == [1, 3, 8]
    assert work.feeds["x"].shape == (1, 3, 8)
