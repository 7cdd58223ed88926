"""ONNX Runtime's own operators."""

import numpy as np
import references as ref
from sketch import given, microsoft, noise, op


def activations():
    x, bias, skip, weights = 3 * noise(2, 3, 8), noise(8), noise(2, 3, 8), noise(8, 8)
    yield microsoft.Gelu(given(x)), ref.gelu(x)
    yield microsoft.BiasGelu(given(x), bias), ref.gelu(x + bias)
    yield microsoft.FastGelu(given(x), bias), ref.tanh_gelu(x + bias)
    yield microsoft.GemmFastGelu(given(x), weights, bias), ref.tanh_gelu(x @ weights + bias)
    yield microsoft.QuickGelu(given(x)), x * ref.sigmoid(1.702 * x)
    yield microsoft.BiasAdd(given(x), bias, given(skip)), x + bias + skip
    values, gates = np.split(x + bias, 2, -1)
    yield microsoft.BiasSplitGelu(given(x), bias), values * ref.gelu(gates)


def movement():
    x = noise(2, 5, 4)
    yield microsoft.ExpandDims(given(x), np.int32(-2)), x[:, :, None]
    yield microsoft.Trilu(given(x), -1, upper=0), np.tril(x, -1)
    yield microsoft.GatherND(given(x), given([[1, 4], [0, 2]])), x[[1, 0], [4, 2]]
    yield op.Add(given([0, 0, 1]), microsoft.Range(2, 9, 3)), np.array([2, 5, 9])
    unfolded = np.lib.stride_tricks.sliding_window_view(x, 3, 1)[:, ::2]
    yield microsoft.UnfoldTensor(given(x), dim=1, size=3, step=2), unfolded
    grid = 1.2 * noise(1, 3, 2, 2)
    y, across = (grid[0, ..., 1] + 1) * 2.5 - 0.5, (grid[0, ..., 0] + 1) * 2 - 0.5
    yield microsoft.GridSample(given(x[None]), given(grid)), ref.bilinear(x, y, across)[None]
    # So many channels are read a pixel at a time, and fewer plane by plane.
    deep = noise(9, 5, 4)
    yield microsoft.GridSample(given(deep[None]), given(grid)), ref.bilinear(deep, y, across)[None]


def products():
    a, b, c = noise(3, 4), noise(5, 4), noise(5)
    sums = 0.5 * a @ b.T + 2 * c
    leaky = {"activation": "LeakyRelu", "activation_alpha": 0.2}
    fused = microsoft.FusedGemm(given(a), b, c, alpha=0.5, beta=2.0, transB=1, **leaky)
    yield fused, np.maximum(sums, 0.2 * sums)
    yield microsoft.TransposeMatMul(given(a.T), given(b), transA=1, transB=1), a @ b.T
    left, right = noise(3, 2, 4), noise(2, 5, 4)
    batched = microsoft.FusedMatMul(given(left), given(right), alpha=0.5, transBatchA=1, transB=1)
    yield batched, 0.5 * left.swapaxes(0, 1) @ right.swapaxes(1, 2)
    squares = ((a[:, None] - b) ** 2).sum(2)
    yield microsoft.CDist(given(a), b, metric="sqeuclidean"), squares
    yield microsoft.CDist(given(a), b, metric="euclidean"), np.sqrt(squares)

    x, weights, skip = noise(1, 3, 4, 6), noise(5, 3, 3, 3), noise(1, 5, 4, 6)
    sums = ref.conv(x, weights, 1) + c[:, None, None]
    clip = {"activation": "Clip", "activation_params": [-0.5, 1.0], "pads": [1] * 4}
    yield (
        microsoft.FusedConv(given(x), weights, c, given(skip), **clip),
        (sums + skip).clip(-0.5, 1),
    )
    x, weights, sums = (np.moveaxis(each, 1, 3) for each in (x, weights, sums))
    yield microsoft.NhwcConv(given(x), weights, c, pads=[1] * 4), sums
    weights, skip = np.moveaxis(weights, 3, 1), np.moveaxis(skip, 1, 3)
    yield (
        microsoft.NhwcFusedConv(given(x), weights, c, given(skip), **clip),
        (sums + skip).clip(-0.5, 1),
    )


def normalisation():
    x, skip, scale, shift, bias = noise(2, 3, 8), noise(2, 3, 8), noise(8), noise(8), noise(8)
    total = x + skip + bias
    centred = microsoft.SkipLayerNormalization(
        given(x), given(skip), scale, shift, bias, epsilon=0.1
    )
    yield centred, ref.layer_norm(total, epsilon=0.1) * scale + shift
    plain = microsoft.SkipSimplifiedLayerNormalization(
        given(x), given(skip), scale, bias, epsilon=0.1
    )
    yield plain, ref.rms_norm(total, epsilon=0.1) * scale

    image = noise(2, 3, 2, 8)
    normal = np.moveaxis(ref.group_norm(np.moveaxis(image, 3, 1), 2, scale, shift), 1, 3)
    grouped = microsoft.GroupNorm(given(image), scale, shift, groups=2, activation=1)
    yield grouped, normal * ref.sigmoid(normal)

    words, parts, mask = np.int32(
        [[[4, 0, 2], [1, 1, 3]], [[0, 1, 1], [0, 0, 1]], [[1, 1, 1], [1, 1, 0]]]
    )
    tables = noise(5, 8), noise(4, 8), noise(2, 8)
    total = tables[0][words] + tables[1][:3] + tables[2][parts]
    embedded = microsoft.EmbedLayerNormalization(
        given(words), given(parts), *tables, scale, shift, given(mask), outputs=2
    )
    yield embedded, (ref.layer_norm(total, epsilon=1e-12) * scale + shift, mask.sum(1))


def attention():
    x, weights, bias = noise(2, 3, 8), noise(8, 24), noise(24)
    q, k, v = (ref.to_heads(part, 2) for part in np.split(x @ weights + bias, 3, -1))
    ordered = microsoft.Attention(given(x), weights, bias, num_heads=2, unidirectional=1)
    yield ordered, ref.from_heads(ref.attention(q, k, v, ref.causal(3)))

    mask = np.int32([[1, 1, 1], [1, 0, 1]])
    expected = ref.from_heads(ref.attention(q, k, v, -10000 * (1 - mask[:, None, None])))
    yield microsoft.Attention(given(x), weights, bias, given(mask), num_heads=2), expected
    parts = map(given, np.split(x @ weights, 3, -1))
    yield microsoft.MultiHeadAttention(*parts, bias, given(mask), num_heads=2), expected

    angles, positions = 3 * noise(7, 2), np.array([[0, 1, 2], [6, 3, 4]])
    tables = np.cos(angles), np.sin(angles)
    turned = ref.rotate(ref.to_heads(x, 2), *(table[positions] for table in tables), False)
    yield microsoft.RotaryEmbedding(given(x), given(positions), *tables), ref.from_heads(turned)


# Scales and zero points, chosen so that no result lies near a tie.
A, B, Y = ((np.float32(s), np.uint8(z)) for s, z in ((0.0213, 120), (0.0171, 131), (0.0437, 110)))
UNIT = np.float32(1 / 256), np.uint8(0)


def some_bytes(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def quantised():
    a, b = some_bytes(1, 2, 4, 3), some_bytes(1, 2, 3, 4).reshape(1, 2, 4, 3)
    x, y = ref.dequantise(a, *A), ref.dequantise(b, *B)
    real = 3 * noise(2, 5)
    yield microsoft.QuantizeLinear(given(real), *A), ref.quantise(real, *A)
    yield microsoft.DequantizeLinear(given(a), *A), x
    yield microsoft.QLinearSigmoid(given(a), *A, *UNIT), ref.quantise(ref.sigmoid(x), *UNIT)
    shares = microsoft.QLinearSoftmax(given(a), *A, *UNIT, axis=-1, opset=13)
    yield shares, ref.quantise(ref.softmax(x), *UNIT)

    weights = (some_bytes(3, 2, 2, 2) // 4).astype(np.int8) - 32
    mask = a > 99
    for tensor, expected in (
        (microsoft.QLinearAdd(given(a), *A, given(b), *B, *Y), x + y),
        (microsoft.QLinearMul(given(a), *A, given(b), *B, *Y), x * y),
        (microsoft.QLinearLeakyRelu(given(a), *A, *Y, alpha=0.3), np.maximum(x, 0.3 * x)),
        (microsoft.QLinearWhere(given(mask), given(a), *A, b, *B, *Y), np.where(mask, x, y)),
        (microsoft.QLinearConcat(*Y, given(a), *A, b, *B, axis=1), np.concatenate([x, y], 1)),
        (
            microsoft.QLinearAveragePool(given(a), *A, *Y, kernel_shape=[2, 2]),
            ref.windows(x, (2, 2)).mean((4, 5)),
        ),
        (
            microsoft.QLinearGlobalAveragePool(given(a), *A, *Y, channels_last=1),
            x.mean((1, 2), keepdims=True),
        ),
        (
            microsoft.QLinearConv(given(a), *A, weights, B[0], np.int8(0), *Y),
            ref.conv(x, weights * float(B[0])),
        ),
    ):
        yield tensor, ref.quantise(expected, *Y)


def quantised_products():
    a, b, bias = some_bytes(3, 4), some_bytes(4, 5), noise(5)
    # These span 255 steps, so that quantising their real values again loses nothing.
    a[0, :2] = 0, 255
    product = ref.dequantise(a, *A) @ ref.dequantise(b, *B)
    yield microsoft.MatMulIntegerToFloat(given(a), b, A[0], B[0], A[1], B[1], bias), product + bias
    sums = np.int32(1000 * bias)
    expected = ref.quantise(product + sums * A[0] * B[0], *Y)
    yield microsoft.QGemm(given(a), *A, b, *B, sums, *Y), expected

    x = np.float32(ref.dequantise(a, *A))
    yield microsoft.DynamicQuantizeMatMul(given(x), b, *B, bias), x @ ref.dequantise(b, *B) + bias

    weights, recurrent, biases = some_bytes(1, 4, 8), some_bytes(1, 2, 8), noise(1, 16)
    gates = x @ ref.dequantise(weights[0], *B) + biases[0, :8] + biases[0, 8:]
    inward, outward, _, candidate = np.split(gates, 4, -1)
    hidden = ref.sigmoid(outward) * np.tanh(ref.sigmoid(inward) * np.tanh(candidate))
    scales = [np.array([each]) for each in B] * 2
    absent = [None] * 4
    cell = microsoft.DynamicQuantizeLSTM(
        given(x[None]), weights, recurrent, biases, *absent, *scales, hidden_size=2
    )
    yield cell, hidden[None, None]


def saved_quantised():
    for kind in (np.int8, np.uint8):
        x = (noise(2, 5, 6, 3) * 127).astype(np.int8).astype(kind)
        padded = np.pad(x, [(0, 0), (0, 1), (1, 1), (0, 0)], "edge")
        window = {"kernel_shape": [2, 2], "strides": [2, 2], "pads": [0, 1, 0, 1], "ceil_mode": 1}
        yield (
            microsoft.NhwcMaxPool(given(x), **window),
            padded.reshape(2, 3, 2, 4, 2, 3).max((2, 4)),
        )

    packed, scales, x = np.arange(48, dtype=np.uint8).reshape(3, 16) * 5, noise(3, 1), noise(2, 32)
    real = (np.stack([packed % 16, packed // 16], 2).reshape(3, 32) - 8.0) * scales
    sizes = {"K": 32, "N": 3, "block_size": 32}
    yield microsoft.MatMulNBits(given(x), packed[:, None], scales, **sizes), x @ real.T
    yield microsoft.GatherBlockQuantized(packed, given([2, 0]), scales, block_size=32), real[[2, 0]]


FAMILIES = (
    activations,
    movement,
    products,
    normalisation,
    attention,
    quantised,
    quantised_products,
    saved_quantised,
)
