"""The ways in which exporters rewrite and read a part of a streaming model's cache."""

import numpy as np
import pytest
import references as ref
from sketch import Model, check, given, noise, op

SHAPE = (2, 3, 5, 4)


@pytest.mark.parametrize(
    "part",
    [
        np.s_[:, :, 1:3],
        np.s_[1:, :2, 2:, 1:2],
        np.s_[:, 1:2],
        np.s_[:, :, ::2],
        np.s_[:, ::-1, 1:3],
        np.s_[:, [0, 2, 1]],
    ],
)
def test_scatter_nd_assigns_to_a_slice(ingot, part):
    cache = noise(*SHAPE)
    indices = np.stack([each[part] for each in np.indices(SHAPE[: len(part)])], -1)
    expected = cache.copy()
    expected[part] = fresh = noise(*cache[part].shape) + 9
    check(ingot, Model(op.ScatterND(given(cache), indices, given(fresh))), expected)


def test_a_dilated_window_reads_its_rows_of_a_cache(ingot):
    cache, fresh, weights = noise(1, 6, 9, 7), noise(1, 6, 1, 7), noise(6, 1, 3, 3)
    window = {"dilations": [4, 1], "strides": [2, 1], "group": 6}
    model = Model(op.Conv(op.Concat(given(cache), given(fresh), axis=2), weights, **window))
    check(ingot, model, ref.conv(cache[:, :, ::4], weights, groups=6))
