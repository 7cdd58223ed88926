"""Files whose activations have 16 bits, against their definitions in NumPy."""

from typing import Any

import numpy as np
import pytest
from sketch import Model, Tensor, given, microsoft, noise, op
from test_quantised import Meaning, Operand, convolved, random_bytes, softmax, steps_of, weights

Array = np.ndarray
both_signs = pytest.mark.parametrize("kind", [np.int16, np.uint16])
each_width = pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int16, np.uint16])


def spanning(values: Array, kind: type) -> Meaning:
    """A little narrower than the values, so that some saturate."""
    low, high = min(values.min(), 0) * 0.93, max(values.max(), 0) * 0.93
    scale = (high - low) / (np.iinfo(kind).max - np.iinfo(kind).min)
    return Meaning(np.float32(scale), kind(round(-low / scale) + np.iinfo(kind).min))


def activation(kind: type, *shape: int) -> Operand:
    return Operand(random_bytes(kind, *shape), spanning(np.array([-2.0, 3.0]), kind))


def check_kinds(ingot: Any, real: Tensor, expected: Array, kind: type, step: str) -> None:
    """Rounded to that type, it is within a step, and comes from that kind of step and no float."""
    to = spanning(expected, kind)
    (got,) = Model(op.QuantizeLinear(real, *to), opset=21).run(ingot)
    assert got.dtype == kind
    np.testing.assert_allclose(got.astype(int), to.rounded(expected), atol=1)
    assert step in [each["kind"] for each in steps_of(ingot)]
    assert not any(each["float"] for each in steps_of(ingot))


@both_signs
@pytest.mark.parametrize("domain", [op, microsoft], ids=["standard", "microsoft"])
def test_rounding_is_exact_and_changes_no_sign(ingot: Any, kind: type, domain: Any) -> None:
    x = noise(4, 50)
    to = spanning(x, kind)
    moved = op.Reshape(op.Transpose(domain.QuantizeLinear(given(x), *to)), np.int64([-1]))
    (got,) = Model(domain.DequantizeLinear(moved, *to), opset=21).run(ingot)
    np.testing.assert_array_equal(got, np.float32(to.real(to.rounded(x))).T.ravel())
    kinds = [each["kind"] for each in steps_of(ingot)]
    assert kinds == ["Int16Quantise", "Copy", "Int16Dequantise"]


@both_signs
def test_ports_keep_their_type_and_their_meaning(ingot: Any, kind: type) -> None:
    x = activation(kind, 3, 9)
    to = spanning(x.real * 2, kind)
    model = Model(op.QuantizeLinear(x.dequantised(), *to), opset=21)
    (got,) = model.run(ingot, f"--external-input={x.bytes.name}")
    np.testing.assert_allclose(got.astype(int), to.rounded(x.real), atol=1)
    facts = ingot.json("inspect", "model.plan")
    for port, meaning in zip(facts["inputs"] + facts["outputs"], (x.meaning, to), strict=True):
        assert (port["type"], port["zero_point"]) == (kind.__name__, meaning.zero)
        assert port["scale"] == pytest.approx(meaning.scale)


@both_signs
@pytest.mark.parametrize("output", [np.uint8, np.int16, np.uint16])
def test_convolution(ingot: Any, kind: type, output: type) -> None:
    x, filters = activation(kind, 1, 6, 9, 11), weights("signed per channel", 5, 6, 3, 3)
    real = op.Conv(x.dequantised(), filters.dequantised(), pads=[1] * 4)
    check_kinds(ingot, real, convolved(x.real, filters.real), output, "Int16Conv")


@both_signs
def test_weights_of_16_bits_are_not_rounded_to_8(ingot: Any, kind: type) -> None:
    x = activation(kind, 7, 37)
    matrix = Operand(random_bytes(kind, 37, 5), x.meaning, is_weight=True)
    expected = x.real @ matrix.real
    to = spanning(expected, kind)
    product = op.MatMul(x.dequantised(), matrix.dequantised())
    (got,) = Model(op.QuantizeLinear(product, *to), opset=21).run(ingot)
    np.testing.assert_allclose(got.astype(int), to.rounded(expected), atol=1)


@each_width
@pytest.mark.parametrize("other", [np.uint8, np.uint16])
def test_product_of_two_activations(ingot: Any, kind: type, other: type) -> None:
    a, b = activation(kind, 2, 3, 7, 37), activation(other, 3, 37, 5)
    real = op.MatMul(a.dequantised(), b.dequantised())
    check_kinds(ingot, real, a.real @ b.real, kind, "Int16MatMul")


@each_width
def test_layer_normalisation(ingot: Any, kind: type) -> None:
    x, scale, bias = activation(kind, 2, 7, 37), noise(37), noise(37)
    centred = x.real - x.real.mean(-1, keepdims=True)
    expected = centred / np.sqrt(x.real.var(-1, keepdims=True) + 0.1) * scale + bias
    real = op.LayerNormalization(x.dequantised(), scale, bias, epsilon=0.1)
    check_kinds(ingot, real, expected, kind, "Int16Normalise")


def test_widths_may_change_between_layers(ingot: Any) -> None:
    x = activation(np.uint8, 4, 30)
    wide = spanning(x.real, np.uint16)
    widened = op.DequantizeLinear(op.QuantizeLinear(x.dequantised(), *wide), *wide)
    expected = softmax(wide.real(wide.rounded(x.real)))
    check_kinds(ingot, op.Softmax(widened), expected, np.uint8, "Int16Softmax")


def test_int16_io_takes_the_scales_of_the_model(ingot: Any) -> None:
    x = noise(4, 30)
    to = spanning(x, np.int16)
    rounded = op.DequantizeLinear(op.QuantizeLinear(given(x, "x"), *to), *to)
    result = op.DequantizeLinear(op.QuantizeLinear(op.Tanh(rounded), *to), *to)
    plan = ingot.compile(Model(result, opset=21).save(), "--int16-io")
    (got,) = ingot.run(plan, {"x": to.rounded(x)})
    assert got.dtype == np.int16
    np.testing.assert_allclose(to.real(got), np.tanh(to.real(to.rounded(x))), atol=2 * to.scale)


def test_ports_become_integers_only_of_the_type_that_the_model_rounds_to(ingot: Any) -> None:
    x = noise(4, 50)
    to = spanning(x, np.int16)
    rounded = op.DequantizeLinear(op.QuantizeLinear(given(x), *to), *to)
    model = Model(op.DequantizeLinear(op.QuantizeLinear(op.Tanh(rounded), *to), *to), opset=21)
    for option, kind in ("--int16-io", "int16"), ("--int8-io", "float32"):
        plan = ingot.json("inspect", ingot.compile(model.save(), option))
        assert [port["type"] for port in plan["inputs"] + plan["outputs"]] == [kind, kind]
    assert "stays float, as the model rounds it to int16" in plan["notes"][0]


def test_slopes_that_a_file_leaves_in_float_become_integers(ingot: Any) -> None:
    x = activation(np.int8, 1, 6, 5, 5)
    slopes = noise(6, 1, 1) / 3
    expected = np.where(x.real < 0, x.real * slopes, x.real)
    check_kinds(ingot, op.PRelu(x.dequantised(), slopes), expected, np.int8, "Int16Binary")


@each_width
def test_a_constant_that_16_bits_cannot_hold_is_added_in_float(ingot: Any, kind: type) -> None:
    x = activation(kind, 5, 3)
    mask = np.float32([-1e5, 0.3, 1.1])
    to = spanning(x.real, kind)
    (got,) = Model(op.QuantizeLinear(op.Add(x.dequantised(), mask), *to), opset=21).run(ingot)
    np.testing.assert_allclose(got.astype(int), to.rounded(x.real + mask), atol=1)


def test_such_slopes_give_the_bytes_that_float_would_for_nearly_every_input(ingot: Any) -> None:
    every = np.repeat(np.arange(-128, 128, dtype=np.int8)[:, None], 400, axis=1)
    x = Operand(every, spanning(np.array([-2.0, 3.0]), np.int8))
    slopes = np.random.default_rng(3).uniform(-0.5, 0.5, 400).astype(np.float32)
    expected = np.where(x.real < 0, x.real * slopes, x.real)
    to = spanning(expected, np.int8)
    (got,) = Model(op.QuantizeLinear(op.PRelu(x.dequantised(), slopes), *to), opset=21).run(ingot)
    assert (got != to.rounded(expected)).sum() <= 4
