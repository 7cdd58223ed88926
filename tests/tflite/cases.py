"""One small model for each operator, with what NumPy says that it gives."""

from dataclasses import dataclass
from math import erf
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tests.tflite.writer import Graph, Node, Tensor, as_tensor, computed, fed, stored

RANDOM = np.random.default_rng(1)


@dataclass
class Case:
    """Every run feeds the same inputs; `expected` has each run's outputs."""

    graphs: list[Graph]
    expected: list[list[np.ndarray]]
    tolerance: float = 2e-5
    is_integer: bool = False


CASES: dict[str, Case] = {}


def normal(*shape: int) -> np.ndarray:
    return np.float32(RANDOM.normal(size=shape))


def register(name: str, case: Case) -> None:
    CASES[f"{name}_{sum(each.rpartition('_')[0] == name for each in CASES)}"] = case


def latest() -> Case:
    return CASES[next(reversed(CASES))]


def quantised(values: np.ndarray, dtype: Any, role: str, span: Any = None) -> Tensor:
    """As TFLite's converter would, for the range of `span` or of the values."""
    span = values if span is None else span
    low, high, limits = min(span.min(), 0), max(span.max(), 0), np.iinfo(dtype)
    scale = max(-low, high) / 32767 if dtype == np.int16 else (high - low) / 255
    zero = 0 if dtype == np.int16 else int(limits.min - round(low / scale))
    return Tensor(
        dtype(np.clip(np.rint(values / scale) + zero, limits.min, limits.max)), role, scale, zero
    )


def symmetric(weights: np.ndarray, axis: int | None, most: int = 127) -> Tensor:
    others = tuple(each for each in range(weights.ndim) if each != axis)
    scale = abs(weights).max(others, keepdims=True) / most
    whole = np.rint(weights / scale).astype(np.int8 if most < 128 else np.int16)
    return stored(whole, scale.item() if axis is None else scale.ravel(), 0, axis or 0)


def add(kind: str, inputs: list[Any], formula: Any, **options: dict[str, Any]) -> None:
    """The formula takes the reals that the inputs stand for, and gives one output or a list."""
    tensors = [as_tensor(each) for each in inputs]
    results = formula(*[each and each.real() for each in tensors])
    results = [np.asarray(y) for y in (results if isinstance(results, list) else [results])]
    narrow = {"float64": np.float32, "int64": np.int32}
    outputs = [computed(y.shape, narrow.get(y.dtype.name, y.dtype)) for y in results]
    register(kind, Case([Graph(Node(kind, tensors, outputs, options))], [results]))


def add_rounded(kind: str, inputs: list[Any], formula: Any, like: Any, **options: Any) -> None:
    """`like` is the output's type, or a tensor whose encoding it has."""
    tensors = [as_tensor(each) for each in inputs]
    real = formula(*[each and each.real() for each in tensors])
    y = like if isinstance(like, Tensor) else quantised(real, like, "computed")
    y = computed(real.shape, y.values.dtype, y.scale, y.zero_point)
    limits = np.iinfo(y.values.dtype)
    steps = np.clip(real / y.scale + y.zero_point, limits.min, limits.max)
    graph = Graph(Node(kind, tensors, [y], options))
    register(f"{kind}_{limits.dtype}", Case([graph], [[steps]], 4 if limits.bits > 8 else 1, True))


def windows(x: np.ndarray, size: Any, stride: int, dilation: int = 1, fill: float = 0) -> Any:
    """[batch, y, x, channels, tap y, tap x], with SAME padding."""
    extents = [(each - 1) * dilation + 1 for each in size]
    pads = [
        max(-(-n // stride) * stride - stride + e - n, 0)
        for n, e in zip(x.shape[1:3], extents, strict=True)
    ]
    x = np.pad(x, [(0, 0), *[(p // 2, p - p // 2) for p in pads], (0, 0)], constant_values=fill)
    taps = sliding_window_view(x, extents, (1, 2))
    return taps[:, ::stride, ::stride, :, ::dilation, ::dilation]


def transposed_convolution(x: np.ndarray, w: np.ndarray, size: Any, before: int) -> np.ndarray:
    y = np.zeros((len(x), x.shape[1] * 2 + 3, x.shape[2] * 2 + 3, len(w)))
    for i, j in np.ndindex(*w.shape[1:3]):
        y[:, i::2, j::2][:, : x.shape[1], : x.shape[2]] += x @ w[:, i, j].T
    return y[:, before : before + size[0], before : before + size[1]]


def softmax(x: np.ndarray) -> np.ndarray:
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def add_filters() -> None:
    def conv(x: Any, w: Any, b: Any) -> Any:
        return np.clip(np.einsum("nyxcij,fijc->nyxf", windows(x, (3, 2), 2), w) + b, 0, 6)

    def depthwise(x: Any, w: Any, b: Any) -> Any:
        return np.einsum("nyxcij,ijc->nyxc", windows(x, (3, 3), 1, 2).repeat(2, 3), w[0]) + b

    def dense(x: Any, w: Any, b: Any) -> Any:
        return np.maximum(x.reshape(-1, 12) @ w.T + b, 0)

    halving = {"stride_x": 2, "stride_y": 2}
    dilated = {"stride_x": 1, "stride_y": 1, "dilation_x": 2, "dilation_y": 2}
    layers = [
        ("CONV_2D", conv, (5, 3, 2, 4), 0, {"Conv2D": halving | {"activation": "RELU6"}}),
        ("DEPTHWISE_CONV_2D", depthwise, (1, 3, 3, 8), 3, {"DepthwiseConv2D": dilated}),
        ("FULLY_CONNECTED", dense, (5, 12), 0, {"FullyConnected": {"activation": "RELU"}}),
    ]
    x = normal(2, 6, 7, 4)
    for kind, formula, shape, axis, options in layers:
        w, b = normal(*shape), normal(shape[axis])
        add(kind, [fed(x), w, b], formula, **options)
        add(kind, [fed(x), fed(w), fed(b)], formula, **options)
        for dtype, sums in (np.int8, np.int32), (np.uint8, np.int32), (np.int16, np.int64):
            image = quantised(x, dtype, "input")
            weights = quantised(w, dtype, "weight") if dtype == np.uint8 else symmetric(w, axis)
            units = weights.scale * image.scale
            bias = stored(sums(b / units), units)
            add_rounded(kind, [image, weights, bias], formula, dtype, **options)
            # No integer step has both dilation and weights of nine bits.
            latest().is_integer = not (dtype == np.uint8 and formula is depthwise)
        # A hybrid depthwise layer always has a scale for each filter.
        for weights in [symmetric(w, axis), symmetric(w, None)][: 1 if axis else 2]:
            add(kind, [fed(x), weights, b], formula, **options)
            latest().tolerance = 0.2

    nibbles = symmetric(normal(5, 12), 0, most=7)
    pairs = nibbles.values.view(np.uint8).reshape(-1, 2) & 15
    nibbles.fields = {"type": "INT4", "data": (pairs[:, 0] | pairs[:, 1] << 4).tobytes()}
    inputs = [quantised(x, np.int8, "input"), nibbles, None]
    add_rounded("FULLY_CONNECTED", inputs, lambda x, w, _: x.reshape(-1, 12) @ w.T, np.int8)
    keeping = {"FullyConnected": {"keep_rank": True}}
    add("FULLY_CONNECTED", [fed(x), normal(3, 4), None], lambda x, w, _: x @ w.T, **keeping)
    turning = {"BatchMatMul": {"transpose_right": True}}
    add("BATCH_MATMUL", [fed(x), fed(x[0])], lambda a, b: a @ b.swapaxes(1, 2), **turning)
    for padding, size, before in (
        ("SAME", (12, 14), 0),
        ("SAME", (11, 13), 1),
        ("VALID", (13, 15), 0),
    ):
        add(
            "TRANSPOSE_CONV",
            [[2, *size, 3], normal(3, 3, 3, 4), fed(x), normal(3)],
            lambda _, w, x, b, size=size, pad=before: transposed_convolution(x, w, size, pad) + b,
            TransposeConv=halving | {"padding": padding},
        )
    add(
        "CONV_3D",
        [fed(x[None]), normal(2, 1, 1, 4, 3), None],
        lambda x, w, _: x[:, :1] @ w[0, 0, 0] + x[:, 1:] @ w[1, 0, 0],
        Conv3D={"padding": "VALID", "stride_x": 1, "stride_y": 1, "stride_z": 1},
    )


def add_images() -> None:
    def bilinear(x: Any, places: Any) -> Any:
        for axis, outputs in (1, 9), (2, 5):
            inputs = np.arange(x.shape[axis])
            at = places(np.arange(outputs), len(inputs), outputs)
            x = np.apply_along_axis(lambda row, a=at, i=inputs: np.interp(a, i, row), axis, x)
        return x

    def nearest(x: Any, places: Any) -> Any:
        rows, columns = (np.int32(places(np.arange(m), n, m)) for n, m in ((6, 9), (8, 5)))
        return x[:, rows][:, :, columns]

    x = normal(1, 6, 8, 4)
    byte_image = quantised(x, np.int8, "input")
    pool = {"Pool2D": {"stride_x": 2, "stride_y": 2, "width": 3, "height": 3}}
    for kind, formula in {
        "MAX_POOL_2D": lambda x: np.nanmax(windows(x, (3, 3), 2, fill=np.nan), (4, 5)),
        "AVERAGE_POOL_2D": lambda x: np.nanmean(windows(x, (3, 3), 2, fill=np.nan), (4, 5)),
    }.items():
        add(kind, [fed(x)], formula, **pool)
        for image in (quantised(x, dtype, "input") for dtype in (np.int8, np.uint8, np.int16)):
            add_rounded(kind, [image], formula, image, **pool)
    pairs = np.int8([[-128, -127], [-1, 0], [0, 1], [2, 3], [126, 127], [-9, -9]])
    halving = {"Pool2D": {"stride_x": 2, "stride_y": 1, "width": 2, "height": 1}}
    for ties in pairs.reshape(1, 1, 12, 1), pairs.T.reshape(1, 1, 2, 6):
        means = np.int8([-128, -1, 1, 3, 127, -9]).reshape(1, 1, -1, ties.shape[3])
        y = computed(means.shape, np.int8, 0.1, -100)
        node = Node("AVERAGE_POOL_2D", [fed(ties, 0.1, -100)], [y], halving)
        register("AVERAGE_POOL_2D_ties", Case([Graph(node)], [[means]], 0, True))
    add("L2_POOL_2D", [fed(x)], lambda x: np.sqrt(formula(x * x)), **pool)
    for options, blended, picked in [
        ({}, lambda i, n, m: i * n / m, lambda i, n, m: i * n / m),
        (
            {"align_corners": True},
            lambda i, n, m: i * (n - 1) / (m - 1),
            lambda i, n, m: i * (n - 1) / (m - 1) + 0.5,
        ),
        (
            {"half_pixel_centres": True},
            lambda i, n, m: (i + 0.5) * n / m - 0.5,
            lambda i, n, m: (i + 0.5) * n / m,
        ),
    ]:
        blend, pick = (
            (lambda x, _, p=blended: bilinear(x, p)),
            (lambda x, _, p=picked: nearest(x, p)),
        )
        add("RESIZE_BILINEAR", [fed(x), [9, 5]], blend, ResizeBilinear=options)
        add("RESIZE_NEAREST_NEIGHBOR", [fed(x), [9, 5]], pick, ResizeNearestNeighbor=options)
    add_rounded("RESIZE_BILINEAR", [byte_image, [9, 5]], blend, byte_image, ResizeBilinear=options)

    blocks = x.reshape(1, 3, 2, 4, 2, 4)
    deep = blocks.swapaxes(2, 3).reshape(1, 3, 4, 16)
    add("SPACE_TO_DEPTH", [fed(x)], lambda _: deep, SpaceToDepth={"block_size": 2})
    add("DEPTH_TO_SPACE", [fed(deep)], lambda _: x, DepthToSpace={"block_size": 2})
    margins = [[1, 1], [0, 1]]
    whole = np.pad(x[0], [*margins, [0, 0]])
    batch = np.stack([whole[i::2, j::3] for i, j in np.ndindex(2, 3)])
    add("SPACE_TO_BATCH_ND", [fed(x), [2, 3], margins], lambda *_: batch)
    add("BATCH_TO_SPACE_ND", [fed(batch), [2, 3], margins], lambda *_: x)
    near = abs(np.arange(4) - np.arange(4)[:, None]) <= 1
    add(
        "LOCAL_RESPONSE_NORMALIZATION",
        [fed(x)],
        lambda x: x / (2 + 0.5 * (x * x) @ near) ** 0.75,
        LocalResponseNormalization={"radius": 1, "bias": 2, "alpha": 0.5, "beta": 0.75},
    )


def add_arithmetic() -> None:
    x, y = normal(2, 3, 4) * 3, normal(3, 1)
    for kind, formula in {
        **{"ABS": abs, "CEIL": np.ceil, "COS": np.cos, "FLOOR": np.floor, "NEG": np.negative},
        **{"ROUND": np.rint, "SIGN": np.sign, "SIN": np.sin, "SQUARE": np.square, "EXP": np.exp},
        "ELU": lambda x: np.where(x > 0, x, np.expm1(x)),
        "GELU": lambda x: x * (1 + np.vectorize(erf)(x / 2**0.5)) / 2,
        "LOG_SOFTMAX": lambda x: np.log(softmax(x)),
        "RELU_0_TO_1": lambda x: x.clip(0, 1),
        "RELU_N1_TO_1": lambda x: x.clip(-1, 1),
        "L2_NORMALIZATION": lambda x: x / np.linalg.norm(x, axis=-1, keepdims=True),
        "ZEROS_LIKE": np.zeros_like,
    }.items():
        add(kind, [fed(x)], formula)
    for kind, formula in {"LOG": np.log, "SQRT": np.sqrt, "RSQRT": lambda x: x**-0.5}.items():
        add(kind, [fed(abs(x))], formula)
    shares, halves = computed((), np.int8, 1 / 256, -128), computed((), np.int8, 1 / 128, 0)
    for kind, formula, like, options in [
        ("RELU", lambda x: x.clip(0), np.int8, {}),
        ("RELU6", lambda x: x.clip(0, 6), np.int8, {}),
        ("HARD_SWISH", lambda x: x * (x + 3).clip(0, 6) / 6, np.int8, {}),
        ("LEAKY_RELU", lambda x: np.maximum(x, x / 4), np.int8, {"LeakyRelu": {"alpha": 0.25}}),
        ("LOGISTIC", sigmoid, shares, {}),
        ("TANH", np.tanh, halves, {}),
        ("SOFTMAX", lambda x: softmax(x / 2), shares, {"Softmax": {"beta": 0.5}}),
    ]:
        add(kind, [fed(x)], formula, **options)
        add_rounded(kind, [quantised(x, np.int8, "input")], formula, like, **options)
    for kind, formula in {
        **{"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply},
        "PRELU": lambda x, slope: np.where(x < 0, x * slope, x),
        "SQUARED_DIFFERENCE": lambda a, b: (a - b) ** 2,
    }.items():
        add(kind, [fed(x), fed(y)], formula)
        for role in "input", "weight":
            inputs = [quantised(x, np.int8, "input"), quantised(y, np.int8, role)]
            add_rounded(kind, inputs, formula, np.int8)
            latest().is_integer = kind != "SQUARED_DIFFERENCE"
    for kind, formula in {"MAXIMUM": np.maximum, "MINIMUM": np.minimum}.items():
        add(kind, [fed(x), fed(y)], formula)
        inputs = [quantised(x, np.int8, "input"), quantised(y, np.int8, "input", x)]
        add_rounded(kind, inputs, formula, inputs[0])
    add("ADD", [fed(x), fed(y)], lambda a, b: (a + b).clip(0), Add={"activation": "RELU"})
    add("DIV", [fed(x), fed(y)], np.divide)
    add("ADD_N", [fed(x), fed(x * x), fed(x)], lambda *terms: sum(terms))
    add("POW", [fed(abs(x)), fed(y)], np.power)
    add("ATAN2", [fed(x), fed(x[::-1])], np.arctan2)
    whole, divisors = np.int32(x * 2), np.int32([[-3], [2], [5]])
    for kind, formula in {
        **{"EQUAL": np.equal, "NOT_EQUAL": np.not_equal, "LESS": np.less, "GREATER": np.greater},
        **{"LESS_EQUAL": np.less_equal, "GREATER_EQUAL": np.greater_equal},
        **{"FLOOR_DIV": np.floor_divide, "FLOOR_MOD": np.mod, "BITWISE_XOR": np.bitwise_xor},
    }.items():
        add(kind, [fed(whole), fed(divisors)], formula)
    add("FLOOR_DIV", [fed(x), fed(y)], np.floor_divide)
    add("FLOOR_MOD", [fed(x), fed(y)], np.mod)
    add("LOGICAL_AND", [fed(x > 0), fed(y > 0)], np.logical_and)
    add("LOGICAL_OR", [fed(x > 0), fed(y > 0)], np.logical_or)
    add("LOGICAL_NOT", [fed(x > 0)], np.logical_not)
    add("SELECT", [fed([True, False]), fed(x), fed(-x)], lambda _, a, b: np.stack([a[0], b[1]]))
    add("SELECT_V2", [fed(x > 0), fed(x), fed(y)], np.where)
    add("CAST", [fed(x)], np.int32)
    add("CAST", [fed(np.uint8([0, 200]), 0.5, 128)], lambda _: np.float32([0, 200]))
    add("DEQUANTIZE", [quantised(x, np.uint8, "input")], lambda x: x)
    add_rounded("QUANTIZE", [quantised(x, np.uint8, "input")], lambda x: x, np.int8)
    rounding = {"FakeQuant": {"min": -1.1, "max": 2.65, "bits": 4}}
    add("FAKE_QUANT", [fed(x)], lambda x: np.rint(x.clip(-1, 2.75) * 4) / 4, **rounding)


def add_reductions() -> None:
    x = normal(2, 3, 4)
    for kind, formula in {
        **{"MEAN": np.mean, "SUM": np.sum, "REDUCE_PROD": np.prod},
        **{"REDUCE_MAX": np.max, "REDUCE_MIN": np.min},
    }.items():
        add(kind, [fed(x), [0, -1, 0]], lambda x, _, f=formula: f(x, (0, 2)))
    add("REDUCE_ANY", [fed(x > 1), 1], lambda x, _: x.any(1)[:, None], Reducer={"keep_axes": True})
    add("REDUCE_ALL", [fed(x < 1), [1]], lambda x, _: x.all(1))
    image = quantised(normal(1, 3, 4, 5), np.int8, "input")
    add_rounded("MEAN", [image, [1, 2]], lambda x, _: x.mean((1, 2)), np.int8)
    add_rounded("REDUCE_MAX", [image, [1]], lambda x, _: x.max(1), image)
    add("ARG_MAX", [fed(x), 1], np.argmax, ArgMax={"type": "INT32"})
    add("ARG_MIN", [fed(x), -1], np.argmin, ArgMin={"type": "INT32"})
    add("CUMSUM", [fed(x), 1], lambda x, _: x.cumsum(1) - x, Cumsum={"exclusive": True})
    add("TOPK_V2", [fed(x), 2], lambda x, _: [-np.sort(-x)[..., :2], np.argsort(-x)[..., :2]])
    for lengths, shape in ([1, 16], (3, 1, 12)), ([4, 8], (2, 5, 8)):
        signal = normal(*shape)
        bins = np.fft.rfft2(signal, lengths)
        spectrum, flat = computed(bins.shape, np.complex64), computed(bins.size, np.complex64)
        parts = {"COMPLEX_ABS": abs(bins), "REAL": bins.real, "IMAG": bins.imag}
        last = [Node(kind, [flat], [computed(bins.size)]) for kind in parts]
        graph = Graph(
            Node("RFFT2D", [fed(signal), lengths], [spectrum]),
            Node("RESHAPE", [spectrum, [-1]], [flat]),
            *last,
            outputs=[node.outputs[0] for node in last],
        )
        register("RFFT2D", Case([graph], [[part.ravel() for part in parts.values()]]))


def add_movement() -> None:
    x = normal(2, 3, 4)
    pads = [[0, 0], [2, 1], [1, 3]]
    add("RESHAPE", [fed(x), [4, -1]], np.reshape)
    add("RESHAPE", [fed(x)], lambda x: x.reshape(6, 4), Reshape={"shape": [6, -1]})
    add("SQUEEZE", [fed(x[:1, :, :1])], lambda x: x[..., 0], Squeeze={"axes": [-1]})
    add("EXPAND_DIMS", [fed(x), -1], lambda x, _: x[..., None])
    add("TRANSPOSE", [fed(x), [2, 0, 1]], np.transpose)
    add("BROADCAST_TO", [fed(x[:, :1]), [2, 2, 5, 4]], np.broadcast_to)
    add("BROADCAST_ARGS", [[2, 1], [4, 1, 3]], lambda *_: [np.int32([4, 2, 3])])
    add("TILE", [fed(x), [2, 1, 3]], np.tile)
    add("REVERSE_V2", [fed(x), [1]], lambda x, _: x[:, ::-1])
    add("PAD", [fed(x), pads], np.pad)
    add("PADV2", [fed(x), pads, np.float32(2)], lambda x, p, v: np.pad(x, p, constant_values=v))
    for mode in "reflect", "symmetric":
        mirror = {"is_symmetric": mode == "symmetric"}
        add("MIRROR_PAD", [fed(x), pads], lambda x, p, m=mode: np.pad(x, p, m), MirrorPad=mirror)
    joining = {"Concatenation": {"axis": -2}}
    add("CONCATENATION", [fed(x), x[:, :1]], lambda *parts: np.hstack(parts), **joining)
    first, second = quantised(x, np.uint8, "input"), quantised(x / 2, np.uint8, "input")
    add_rounded("CONCATENATION", [first, second], lambda *parts: np.hstack(parts), first, **joining)
    add_rounded("PAD", [first, pads], np.pad, first)
    add(
        "PACK", [fed(x), fed(-x)], lambda *parts: np.stack(parts, -1), Pack={"count": 2, "axis": -1}
    )
    add("UNPACK", [fed(x)], lambda x: list(x.swapaxes(0, 1)), Unpack={"count": 3, "axis": 1})
    add("SPLIT", [2, fed(x)], lambda _, x: np.split(x, 2, 2), Split={"count": 2})
    add("SPLIT_V", [fed(x), [-1, 1], -1], lambda x, *_: np.split(x, [3], 2), SplitV={"count": 2})
    add("SHAPE", [fed(x)], lambda x: np.int32(x.shape), Shape={"type": "INT32"})
    add("RANK", [fed(x)], np.ndim)
    add("FILL", [[2, 3], fed(np.float32(1.5))], np.full)
    add("RANGE", [7, -2, -3], np.arange)


def add_indexing() -> None:
    x = normal(3, 4, 5)
    for begin, end, steps, masks, index in [
        ([1, -1, 0], [3, 0, 9], [1, -2, 2], {}, np.s_[1:3, -1:0:-2, :9:2]),
        ([1, 1], [0, 0], [-1, -1], {"begin_mask": 1, "end_mask": 3}, np.s_[::-1, 1::-1]),
        ([-1, 0, 2], [0, 2, 3], [1, 1, 1], {"shrink_mask": 5}, np.s_[-1, :2, 2]),
        (
            [0, 1, 0],
            [0, 3, 0],
            [1] * 3,
            {"ellipsis_mask": 1, "new_axis_mask": 4},
            np.s_[..., 1:3, None],
        ),
    ]:
        add(
            "STRIDED_SLICE",
            [fed(x), begin, end, steps],
            lambda x, *_, i=index: x[i],
            StridedSlice=masks,
        )
    row = [fed(np.int32([2])), fed(np.int32([3])), [1]]
    add("STRIDED_SLICE", [fed(x), *row], lambda x, *_: x[2], StridedSlice={"shrink_mask": 1})
    for start in np.int32([1, 0, 2]), fed(np.int32([1, 0, 2])):
        add("SLICE", [fed(x), start, [2, -1, 1]], lambda x, *_: x[1:, :, 2:3])
        changed = x.copy()
        changed[1:2, :, 1:] = 7
        block = fed(np.full((1, 4, 4), 7, np.float32))
        add("DYNAMIC_UPDATE_SLICE", [fed(x), block, start], lambda *_, y=changed: y)
    picks = fed(np.int32([[2, 0], [1, 1], [0, 2]]))
    add("GATHER", [fed(x), picks], lambda x, i: x[:, i], Gather={"axis": 1})
    add(
        "GATHER",
        [fed(x), picks],
        lambda x, i: np.stack([rows[:, at] for rows, at in zip(x, i, strict=True)]),
        Gather={"axis": 2, "batch_axes": 1},
    )
    add("GATHER_ND", [fed(x), picks], lambda x, i: x[tuple(i.T)])
    for table in x[0], symmetric(x[0], None), symmetric(x[0], 0):
        add("EMBEDDING_LOOKUP", [fed(np.int32([3, 0])), table], lambda i, table: table[i])
    hot = [fed(np.int32([2, -1, 0])), 3, np.float32(5), np.float32(1)]
    add("ONE_HOT", hot, lambda i, *_: 1.0 + 4 * (i[:, None] == [0, 1, 2]), OneHot={"axis": -1})
    places, values = fed(np.int32([[2], [0], [2]])), fed(np.float32([1, 2, 4]))
    add("SCATTER_ND", [places, values, [4]], lambda *_: np.float32([2, 0, 5, 0]))
    inputs = [picks, [3, 3], values, np.float32(0)]
    add("SPARSE_TO_DENSE", inputs, lambda *_: np.fliplr(np.diag([4.0, 2, 1])), SparseToDense={})
    add(
        "REVERSE_SEQUENCE",
        [fed(x), fed(np.int32([2, 5, 0]))],
        lambda x, _: np.stack([x[0][:, [1, 0, 2, 3, 4]], x[1, :, ::-1], x[2]]),
        ReverseSequence={"time_axis": 2, "batch_axis": 0},
    )
    found, picked = computed((1, 3), np.int64), computed(1)
    signal = fed(x)
    graph = Graph(
        Node("WHERE", [fed(x > 1)], [found]),
        Node("GATHER_ND", [signal, found], [picked]),
        outputs=[found, picked],
    )
    register("WHERE", Case([graph], [[np.argwhere(x > 1), x[x > 1]]]))


for family in add_filters, add_images, add_arithmetic, add_reductions, add_movement, add_indexing:
    family()
