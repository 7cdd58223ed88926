"""Integers of 2 and 4 bits, and scales for each block, against their definitions in NumPy."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from onnx import TensorProto
from sketch import Model, Tensor, check, given, microsoft, noise, op, weight

Array = np.ndarray
random = np.random.default_rng(7)

# ONNX's number for each type, its bits, and its lowest value.
TYPES = {"uint4": (21, 4, 0), "int4": (22, 4, -8), "uint2": (25, 2, 0), "int2": (26, 2, -2)}
each_type = pytest.mark.parametrize("kind", TYPES)


def levels(kind: str, *shape: int) -> Array:
    _, bits, lowest = TYPES[kind]
    return random.integers(lowest, lowest + 2**bits, shape)


def packed(values: Array, bits: int) -> Array:
    """Along the last axis, with the first value in the lowest bits."""
    padding = [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % (8 // bits))]
    fields = np.pad(values % 2**bits, padding).reshape(*values.shape[:-1], -1, 8 // bits)
    return (fields << np.arange(0, 8, bits)).sum(-1).astype(np.uint8)


def narrow(kind: str, values: Any, place: str = "raw_data") -> Tensor:
    code, bits, _ = TYPES[kind]
    data = packed(np.ravel(values), bits)
    tensor = TensorProto(dims=np.shape(values))
    # Older releases of ONNX know no such type, but keep its number.
    tensor.MergeFromString(bytes([0x10, code]))
    if place == "raw_data":
        tensor.raw_data = data.tobytes()
    elif place == "int32_data":
        tensor.int32_data.extend(data.tolist())
    else:
        Path(place).write_bytes(data.tobytes())
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=place)
        tensor.external_data.add(key="length", value=str(data.size))
    return weight(tensor)


def scales(*shape: int) -> Array:
    return random.uniform(0.05, 0.2, shape).astype(np.float32)


def spread(parameter: Array, axis: int, block: int, size: int) -> Array:
    return np.take(parameter, np.arange(size) // block, axis)


def latest(*outputs: Tensor) -> Model:
    return Model(*outputs, opset=25)


@each_type
@pytest.mark.parametrize("place", ["raw_data", "int32_data", "weights.bin"])
def test_an_odd_count_is_read_from_every_place(ingot: Any, kind: str, place: str) -> None:
    values, x = levels(kind, 3, 7), noise(3, 7)
    real = op.Cast(narrow(kind, values, place), to=TensorProto.FLOAT)
    check(ingot, latest(op.Add(given(x), real)), x + values, "--strict")


def test_too_few_bytes_are_refused(ingot: Any) -> None:
    tensor = narrow("int4", levels("int4", 5))
    tensor.weight.raw_data = bytes(2)
    message = latest(op.Add(given(noise(5)), op.Cast(tensor, to=1))).refusal(ingot)
    assert "[5] of int4 needs 3 bytes" in message


@each_type
def test_a_cast_keeps_the_low_bits(ingot: Any, kind: str) -> None:
    code, bits, lowest = TYPES[kind]
    whole = np.arange(-300, 300, dtype=np.int32)
    wrapped = (whole - lowest) % 2**bits + lowest
    casts = op.Cast(given(whole), to=code), op.CastLike(given(whole - 0.25), narrow(kind, 0))
    check(ingot, latest(*(op.Cast(x, to=TensorProto.INT32) for x in casts)), (wrapped, wrapped))


def test_a_narrow_output_is_given_in_bytes(ingot: Any) -> None:
    model = latest(op.QuantizeLinear(given([-99.0, 3, 99]), 1.0, output_dtype=TYPES["int4"][0]))
    done = ingot.call("compile", model.save(), "-o", "model.plan")
    assert "4-bit integers takes a whole int8" in done.stdout + done.stderr
    check(ingot, model, np.int8([-8, 3, 7]))


@each_type
def test_rounding_saturates_at_the_type_of_the_zero_point(ingot: Any, kind: str) -> None:
    _, bits, lowest = TYPES[kind]
    x, scale = noise(200) * 3, np.float32(0.13)
    meaning = scale, op.Reshape(narrow(kind, [1]), np.int64([]))
    rounded = op.DequantizeLinear(op.QuantizeLinear(given(x), *meaning), *meaning)
    steps = np.clip(np.rint(x / scale) + 1, lowest, lowest + 2**bits - 1)
    check(ingot, latest(rounded), (steps - 1) * scale)


@each_type
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_blocks_lie_along_any_axis_and_the_last_may_be_short(
    ingot: Any, kind: str, axis: int
) -> None:
    _, bits, lowest = TYPES[kind]
    x = noise(7, 9, 5) * 2
    shape = list(x.shape)
    shape[axis] = -(-shape[axis] // 4)
    scale, zero = scales(*shape), levels(kind, *shape)
    meaning, blocks = (scale, narrow(kind, zero)), {"axis": axis, "block_size": 4}
    rounded = op.QuantizeLinear(given(x), *meaning, **blocks)
    scale, zero = (spread(each, axis, 4, x.shape[axis]) for each in (scale, zero))
    steps = np.clip(np.rint(x / scale) + zero, lowest, lowest + 2**bits - 1)
    check(ingot, latest(op.DequantizeLinear(rounded, *meaning, **blocks)), (steps - zero) * scale)


@each_type
def test_a_layer_with_one_scale_for_each_filter_is_integer(ingot: Any, kind: str) -> None:
    x = random.integers(-128, 128, (3, 21)).astype(np.int8)
    matrix, scale, zero = levels(kind, 21, 5), scales(5), levels(kind, 5)
    real = op.DequantizeLinear(narrow(kind, matrix), scale, narrow(kind, zero), axis=1)
    product = op.MatMul(op.DequantizeLinear(given(x), 0.01), real)
    (got,) = latest(op.QuantizeLinear(product, 0.1, np.int8(0))).run(ingot)
    expected = np.clip(x * 0.1 @ ((matrix - zero) * scale), -128, 127)
    np.testing.assert_allclose(got, expected, atol=0.501)
    assert [step["kind"] for step in ingot.json("inspect", "model.plan")["steps"]] == ["Int8Conv"]


class BlockedMatrix:
    """The weights of a MatMulNBits, with a depth that ends within a block."""

    filters, depth, block, blocks = 96, 70, 32, 3

    def __init__(self, bits: int, zero_points: str = "none", is_shuffled: bool = False) -> None:
        shape = self.filters, self.blocks
        whole = random.integers(0, 2**bits, (*shape, self.block))
        scale = scales(*shape) / np.float32(2**bits)
        zero, stored_zero = np.full(shape, 2 ** (bits - 1)), None
        if zero_points == "packed":
            zero = random.integers(0, 2**bits, shape)
            stored_zero = packed(zero, bits).ravel()
        elif zero_points == "float":
            zero = stored_zero = random.uniform(0, 2**bits, shape).astype(np.float32)
        groups = np.arange(self.depth, dtype=np.int32) // self.block
        groups = random.permutation(groups) if is_shuffled else groups
        centred = whole.reshape(self.filters, -1)[:, : self.depth] - zero[:, groups]
        self.real = (centred * scale[:, groups]).T
        self.inputs = [packed(whole, bits), scale, stored_zero, groups if is_shuffled else None]
        self.attributes = {"K": self.depth, "N": self.filters, "bits": bits, "block_size": 32}

    def product(self, x: Array, bias: Array | None = None) -> Tensor:
        return microsoft.MatMulNBits(given(x, "x"), *self.inputs, bias, **self.attributes)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("zero_points", ["none", "packed", "float"])
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_matmul_nbits(ingot: Any, bits: int, zero_points: str, is_shuffled: bool) -> None:
    matrix = BlockedMatrix(bits, zero_points, is_shuffled)
    x, bias = noise(2, 3, matrix.depth), noise(matrix.filters)
    check(ingot, matrix.product(x, bias), x @ matrix.real + bias, "--strict")
    assert [step["kind"] for step in ingot.json("inspect", "model.plan")["steps"]] == ["Conv"]


def test_matmul_nbits_can_be_calibrated(ingot: Any) -> None:
    matrix = BlockedMatrix(4)
    Path("samples").mkdir()
    np.save("samples/x.npy", noise(64, 4, matrix.depth))
    x = noise(4, matrix.depth)
    (got,) = Model(matrix.product(x)).run(ingot, "--int8", "samples")
    assert np.linalg.norm(got - x @ matrix.real) < 0.05 * np.linalg.norm(got)
    steps = ingot.json("inspect", "model.plan")["steps"]
    assert [step["float"] for step in steps if step["macs"]] == [False]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bits": 3}, "have 3 bits"),
        ({"N": 95}, "call for 95 x 48"),
        ({"block_size": 0}, "block_size is 0"),
        ({"weight_prepacked": 1}, "packed for one GPU"),
    ],
)
def test_matmul_nbits_that_does_not_fit_is_refused(
    ingot: Any, change: dict[str, int], cause: str
) -> None:
    matrix = BlockedMatrix(4)
    matrix.attributes |= change
    assert cause in Model(matrix.product(noise(1, matrix.depth))).refusal(ingot)


INDICES = np.int64([[4, -1, 0], [2, 40, -41]])


def picked(table: Array, axis: int) -> Array:
    """Zeros stand for an index that is out of range."""
    size = table.shape[axis]
    padded = np.concatenate([table, np.zeros_like(np.take(table, [0], axis))], axis)
    return np.take(padded, np.where(np.abs(INDICES) < size, INDICES % size, size), axis)


@pytest.mark.parametrize("kind", ["int4", "uint4"])
@pytest.mark.parametrize("gather_axis", [0, 1])
@pytest.mark.parametrize("quantize_axis", [0, 1])
def test_gather_from_blocks(ingot: Any, kind: str, gather_axis: int, quantize_axis: int) -> None:
    table, shape = levels(kind, 35, 35), ((3, 35), (35, 3))[quantize_axis]
    scale, zero = scales(*shape), levels(kind, *shape)
    axes = {"gather_axis": gather_axis, "quantize_axis": quantize_axis, "block_size": 16}
    rows = microsoft.GatherBlockQuantized(
        narrow(kind, table), given(INDICES), scale, narrow(kind, zero), **axes
    )
    scale, zero = (spread(each, quantize_axis, 16, 35) for each in (scale, zero))
    check(ingot, rows, picked((table - zero) * scale, gather_axis))


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("has_zero_points", [False, True])
def test_gather_from_packed_bytes(ingot: Any, bits: int, has_zero_points: bool) -> None:
    table, scale = random.integers(0, 2**bits, (9, 48)), scales(9, 3)
    zero = random.integers(0, 2**bits, (9, 3)) if has_zero_points else np.full((9, 3), 2**bits // 2)
    inputs = packed(table, bits), given(INDICES), scale, packed(zero, bits)
    rows = microsoft.GatherBlockQuantized(*inputs[: 3 + has_zero_points], bits=bits, block_size=16)
    check(ingot, rows, picked((table - spread(zero, 1, 16, 48)) * spread(scale, 1, 16, 48), 0))
