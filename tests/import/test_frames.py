"""--frame, where the model's input is quantised."""

import numpy as np
import pytest
from onnx import TensorProto
from sketch import Model, given, op

FRAME = np.uint8(np.arange(16 * 16 * 3) * 7 % 256).reshape(1, 16, 16, 3)
PLANES = FRAME.transpose(0, 3, 1, 2).astype(np.float64)


def quantised(kind, scale, zero_point):
    image = given(np.zeros(PLANES.shape, kind), "image")
    return op.DequantizeLinear(image, np.float32(scale), kind(zero_point))


def rounded(scale, zero_point, kind=np.int8):
    meaning = np.float32(scale), kind(zero_point)
    image = given(np.zeros(PLANES.shape, np.float32), "image")
    return op.DequantizeLinear(op.QuantizeLinear(image, *meaning), *meaning)


def plain(kind):
    return op.Cast(given(np.zeros(PLANES.shape, kind), "image"), to=TensorProto.FLOAT)


def seen(ingot, tensor, *options):
    plan = ingot.compile(Model(tensor, opset=21).save(), "--frame", *options)
    return ingot.run(plan, {"image": FRAME})[0]


SPANS = {
    "int8": (quantised(np.int8, 1 / 255, -128), PLANES / 255),
    "int8 about zero": (quantised(np.int8, 1 / 128, 0), PLANES / 128 - 1),
    "uint8": (quantised(np.uint8, 1 / 128, 128), PLANES / 128 - 1),
    "int16": (quantised(np.int16, 1 / 65535, -32768), PLANES / 255),
    "uint16": (quantised(np.uint16, 1 / 65535, 0), PLANES / 255),
    "floats that are rounded to 16 bits": (rounded(1 / 65535, 0, np.uint16), PLANES / 255),
    "int8 of no scale": (plain(np.int8), PLANES - 128),
    "floats that are rounded at once": (rounded(1 / 255, -128), PLANES / 255),
    # These hold 0 to 255, so a byte is taken at its word.
    "floats that are rounded coarsely": (rounded(2, 0), np.minimum(np.round(PLANES / 2), 127) * 2),
    "int16 of no scale": (plain(np.int16), PLANES),
}


@pytest.mark.parametrize("case", SPANS)
def test_bytes_span_the_range(ingot, case):
    tensor, expected = SPANS[case]
    np.testing.assert_allclose(seen(ingot, tensor), expected, atol=1e-6)
    np.testing.assert_allclose(seen(ingot, tensor, "--swap-rb"), expected[:, ::-1], atol=1e-6)


@pytest.mark.parametrize(
    "tensor",
    [
        quantised(np.int8, 0.02, -14),
        quantised(np.uint8, 0.02, 114),
        quantised(np.int16, 1e-4, 0),
        quantised(np.uint16, 1e-4, 30000),
        rounded(0.02, -14),
        rounded(1e-4, 30000, np.uint16),
    ],
)
def test_a_mean_and_scale_give_real_values(ingot, tensor):
    got = seen(ingot, tensor, "--mean=124,116,104", "--scale=0.017")
    expected = (PLANES - np.reshape([124, 116, 104], (3, 1, 1))) * 0.017
    np.testing.assert_allclose(got, expected, atol=0.0101)


@pytest.mark.parametrize(
    ("tensor", "options", "fault"),
    [
        (quantised(np.int8, 1 / 255, -128), ["--scale=1"], "saturate"),
        (quantised(np.int8, 1 / 255, -128), ["--mean=128"], "saturate"),
        (quantised(np.uint8, 1 / 255, 0), ["--mean=127.5", "--scale=0.0078"], "saturate"),
        (quantised(np.int8, 1, -128), ["--scale=0.0039"], "shades"),
        (rounded(1 / 255, -128), ["--mean=104,117,123"], "saturate"),
        (plain(np.uint8), ["--scale=0.0039"], "shades"),
    ],
)
def test_a_range_that_does_not_fit_is_refused(ingot, tensor, options, fault):
    message = Model(tensor).refusal(ingot, "--frame", *options)
    assert fault in message
    assert "'image'" in message
