"""The pieces that random graphs are made of. Each continues from one tensor and gives another."""

import math
from collections.abc import Callable
from typing import Any

from .graph import Graph, Unfit

Pattern = Callable[[Graph, str], str]
PATTERNS: list[Pattern] = []
CHANNELS = (1, 2, 3, 4, 5, 8, 12, 16, 17, 24, 32, 40, 64)


def pattern(weight: int) -> Callable[[Pattern], Pattern]:
    def register(function: Pattern) -> Pattern:
        PATTERNS.extend([function] * weight)
        return function

    return register


def any_axis(g: Graph, x: str) -> int:
    rank = len(g.shape(x, 1))
    return 1 if rank > 1 and g.chance(0.4) else g.random.randrange(-rank, rank)


def divisor(g: Graph, size: int) -> int:
    return g.random.choice([each for each in range(1, size + 1) if size % each == 0])


def window(g: Graph, kernel: list[int]) -> dict[str, Any]:
    chosen: dict[str, Any] = {
        "kernel_shape": kernel,
        "strides": g.several(len(kernel), 1, 1, 1, 2, 2, 3),
    }
    if g.chance():
        chosen["pads"] = [size // 2 for size in kernel] * 2
    elif g.chance():
        chosen["pads"] = [g.random.randrange(size) for size in kernel * 2]
    if g.chance(0.15):
        chosen["dilations"] = g.several(len(kernel), 1, 2, 3)
    return chosen


@pattern(14)
def convolution(g: Graph, x: str) -> str:
    _, channels, *image = g.shape(x, 3, 5)
    groups = g.pick(1, 1, 1, channels, channels, divisor(g, channels))
    filters = g.pick(channels, g.pick(*CHANNELS) if groups == 1 else groups * g.pick(1, 1, 2, 3))
    kernel = g.several(len(image), 1, 1, 1, 2, 3, 3, 3, 3, 5, 7)
    spread = 1 / math.sqrt(channels // groups * math.prod(kernel))
    inputs = [g.weights(filters, channels // groups, *kernel, spread=spread), g.weights(filters)]
    y = g.add("Conv", x, *inputs[: g.pick(1, 2, 2)], group=groups, **window(g, kernel))
    for follower in (batch_norm, residual, activation):
        y = follower(g, y) if g.chance(0.35) else y
    return y


@pattern(1)
def transposed_convolution(g: Graph, x: str) -> str:
    _, channels, *image = g.shape(x, 3, 5)
    groups, filters = divisor(g, channels), g.pick(1, 2, 3, 8)
    kernel = g.several(len(image), 1, 2, 3, 4)
    chosen = window(g, kernel)
    extra = [g.random.randrange(stride) for stride in chosen["strides"]]
    inputs = (g.weights(channels, filters, *kernel, spread=0.3), g.weights(filters * groups))
    return g.add("ConvTranspose", x, *inputs, group=groups, output_padding=extra, **chosen)


@pattern(3)
def pool(g: Graph, x: str) -> str:
    image = g.shape(x, 3, 5)[2:]
    chosen = window(g, [min(size, g.pick(2, 2, 3, 3, 5, 99)) for size in image])
    ceil_mode = g.pick(0, 1)
    pads = chosen.get("pads", [0] * 2 * len(image))
    for axis, dilation in enumerate(chosen.get("dilations", [])):
        reach = (chosen["kernel_shape"][axis] - 1) * dilation + 1
        # ONNX gives such a window no place. ONNX Runtime rounds toward zero, and gives it one.
        if reach > image[axis] + sum(pads[axis :: len(image)]) and not ceil_mode:
            raise Unfit
    if g.chance():
        return g.add("MaxPool", x, ceil_mode=ceil_mode, **chosen)
    return g.add("AveragePool", x, ceil_mode=ceil_mode, count_include_pad=g.pick(0, 1), **chosen)


@pattern(2)
def batch_norm(g: Graph, x: str) -> str:
    channels = g.shape(x, 2)[1]
    variance = g.constant(g.numbers.uniform(0.5, 2, channels))
    return g.add("BatchNormalization", x, *(g.weights(channels) for _ in range(3)), variance)


@pattern(4)
def activation(g: Graph, x: str) -> str:
    def six(y: str) -> str:
        return g.add("Clip", y, g.constant(0), g.constant(6))

    def gelu() -> str:
        erf = g.add("Erf", g.add("Div", x, g.constant(g.pick(math.sqrt(2), math.sqrt(2), 1.3))))
        return g.add("Mul", g.add("Mul", x, g.add("Add", erf, g.constant(1))), g.constant(0.5))

    plain = ("Sigmoid", "Tanh", "HardSwish", "HardSigmoid", "Elu", "Softplus", "Neg", "Abs", "Mish")
    forms: list[Callable[[], str]] = [
        *[lambda: g.add("Relu", x)] * 3,
        *[lambda: g.add(g.pick(*plain), x)] * 2,
        lambda: g.add("LeakyRelu", x, alpha=g.pick(0.1, -0.5, 1.5)),
        lambda: g.add("PRelu", x, broadcast_weights(g, x)),
        lambda: g.add("Clip", x, g.pick("", g.constant(-0.5), g.constant(0.3)), g.constant(1)),
        lambda: g.add("Mul", g.pick(x, g.peer(x)), g.add(g.pick("Sigmoid", "HardSigmoid"), x)),
        lambda: g.add("Div", g.add("Mul", x, six(g.add("Add", x, g.constant(3)))), g.constant(6)),
        gelu,
    ]
    return g.random.choice(forms)()


def broadcast_weights(g: Graph, x: str) -> str:
    shape = g.shape(x)
    kept = g.pick({1}, {1}, {len(shape) - 1}, set(), {g.pick(0, 1, 2, 3), g.pick(0, 1, 2, 3)})
    sizes = [size if axis in kept else 1 for axis, size in enumerate(shape)]
    while sizes[:1] == [1] and g.chance():
        sizes.pop(0)
    return g.constant(g.numbers.uniform(0.5, 1.5, sizes) * g.numbers.choice([-1, 1, 1], sizes))


@pattern(4)
def with_constant(g: Graph, x: str) -> str:
    kind = g.pick("Add", "Add", "Sub", "Mul", "Mul", "Div", "Max", "Min")
    other = broadcast_weights(g, x) if g.chance(0.9) else g.constant(g.pick(0, 1))
    return g.add(kind, x, other) if kind == "Div" or g.chance() else g.add(kind, other, x)


@pattern(4)
def residual(g: Graph, x: str) -> str:
    kind = g.pick("Add", "Add", "Add", "Sub", "Mul", "Max", "Sum")
    return g.add(kind, *g.random.sample([x, g.peer(x)], 2))


@pattern(1)
def squeeze_and_excite(g: Graph, x: str) -> str:
    channels = g.shape(x, 4, 4)[1]
    pooled = g.add(g.pick("GlobalAveragePool", "GlobalAveragePool", "GlobalMaxPool"), x)
    gate = g.add("Conv", pooled, g.weights(channels, channels, 1, 1, spread=0.3))
    return g.add("Mul", x, g.add("Sigmoid", gate))


@pattern(3)
def pad(g: Graph, x: str) -> str:
    rank = len(g.shape(x, 1))
    first, mode = g.pick(0, 2, 2, 2), g.pick("constant", "constant", "constant", "reflect", "edge")
    choices = (0, 1, 1, 2, -1) if mode == "constant" and g.chance(0.3) else (0, 1, 1, 2)
    amounts = [g.pick(*choices) if axis % rank >= first else 0 for axis in range(2 * rank)]
    y = g.add("Pad", x, g.integers(amounts), g.constant(g.pick(0, 0, 0.5)), mode=mode)
    return g.random.choice([convolution, convolution, pool, activation])(g, y)


@pattern(3)
def concat(g: Graph, x: str) -> str:
    parts = [x, *(g.peer(x) for _ in range(g.pick(1, 1, 2)))]
    if g.chance() and len(shape := g.shape(x)) == 4:
        parts[1:] = [
            g.add("Conv", part, g.weights(g.pick(*CHANNELS), shape[1], 1, 1)) for part in parts[1:]
        ]
        return g.add("Concat", *g.random.sample(parts, len(parts)), axis=1)
    return g.add("Concat", *parts, axis=any_axis(g, x))


@pattern(2)
def split(g: Graph, x: str) -> str:
    count = g.pick(2, 2, 3)
    return g.random.choice(g.add_all(count, "Split", x, axis=any_axis(g, x), num_outputs=count))


@pattern(2)
def select_along_axis(g: Graph, x: str) -> str:
    axis = any_axis(g, x)
    size = g.shape(x)[axis]
    if g.chance(0.3):
        return g.add(
            "Gather", x, g.integers(g.numbers.integers(-size, size, g.pick((), 3))), axis=axis
        )
    step = g.pick(1, 1, 1, 2, -1)
    start, end = g.random.randrange(size), g.pick(1000, -1, size // 2 + 1) if step > 0 else -1000
    return g.add("Slice", x, *(g.integers([each]) for each in (start, end, axis, step)))


@pattern(3)
def transpose(g: Graph, x: str) -> str:
    rank = len(g.shape(x, 2))
    usual = ([0, *range(2, rank), 1], [0, rank - 1, *range(1, rank - 1)])
    perm = g.pick(*usual, g.random.sample(range(rank), rank))
    y = g.add("Transpose", x, perm=perm)
    if g.chance():
        return y
    y = g.random.choice([activation, with_constant, concat, dense, normalise])(g, y)
    return g.add("Transpose", y, perm=[perm.index(axis) for axis in range(rank)])


@pattern(3)
def reshape(g: Graph, x: str) -> str:
    shape = g.shape(x, 1)
    axis = g.random.randrange(len(shape))
    factor = divisor(g, shape[axis])
    cut = [*shape[:axis], factor, -1, *shape[axis + 1 :]]
    merged = [*shape[:axis], -1, *shape[axis + g.pick(2, 9) :]]
    if g.chance(0.3):
        perm = [*range(axis), axis + 1, axis, *range(axis + 2, len(cut))]
        shuffled = g.add("Transpose", g.add("Reshape", x, g.integers(cut)), perm=perm)
        return g.add("Reshape", shuffled, g.integers(shape))
    return g.add("Reshape", x, g.integers(cut if len(shape) < g.pick(4, 4, 5) else merged))


@pattern(2)
def resize(g: Graph, x: str) -> str:
    shape = g.shape(x, 3, 4)
    if len(shape) == 4 and g.chance(0.2):
        return g.add("DepthToSpace", x, blocksize=2, mode=g.pick("DCR", "CRD"))
    if len(shape) == 4 and g.chance(0.2):
        return g.add("SpaceToDepth", x, blocksize=2)
    sizes = [
        *shape[:2],
        *(g.pick(2 * size, 2 * size, size // 2 + 1, size + 3) for size in shape[2:]),
    ]
    return g.add(
        "Resize",
        *(x, "", "", g.integers(sizes)),
        mode=g.pick("nearest", "nearest", "linear", "linear", "cubic"),
        coordinate_transformation_mode=g.pick("half_pixel", "asymmetric", "align_corners"),
        nearest_mode=g.pick("floor", "round_prefer_floor"),
    )


@pattern(2)
def dense(g: Graph, x: str) -> str:
    shape, width = g.shape(x, 1), g.pick(*CHANNELS)
    spread = 1 / math.sqrt(shape[-1])
    if len(shape) == 2 and g.chance():
        weights = g.weights(width, shape[-1], spread=spread)
        return g.add("Gemm", x, weights, g.weights(width), transB=1, alpha=g.pick(1.0, 0.5))
    if len(shape) > 1 and g.chance(0.2):
        return g.add("MatMul", g.weights(width, shape[-2], spread=0.3), x)
    if len(shape) > 1 and g.chance(0.2):
        perm = [*range(len(shape) - 2), len(shape) - 1, len(shape) - 2]
        return g.add("MatMul", x, g.add("Transpose", g.peer(x), perm=perm))
    return with_constant(g, g.add("MatMul", x, g.weights(shape[-1], width, spread=spread)))


@pattern(2)
def reduce(g: Graph, x: str) -> str:
    rank = len(g.shape(x, 1))
    axes = g.pick([any_axis(g, x)], list(range(min(2, rank - 1), rank)))
    keep = g.pick(0, 1)
    y = g.add(
        g.pick("ReduceMean", "ReduceMean", "ReduceMax", "ReduceSum"),
        x,
        g.integers(axes),
        keepdims=keep,
    )
    return g.add("Sub", x, y) if keep and g.chance() else y


@pattern(2)
def normalise(g: Graph, x: str) -> str:
    shape = g.shape(x, 2)
    # A large epsilon keeps rounding from being magnified where a row is nearly constant.
    if g.chance(0.3):
        return g.add(g.pick("Softmax", "LogSoftmax"), x, axis=any_axis(g, x))
    if g.chance(0.3):
        return g.add(
            "InstanceNormalization", x, g.weights(shape[1]), g.weights(shape[1]), epsilon=0.1
        )
    if g.chance():
        return g.add(
            "LayerNormalization", x, g.weights(shape[-1]), g.weights(shape[-1]), epsilon=0.1
        )
    axes = g.integers([g.pick(-1, -1, 1)])
    centred = g.add("Sub", x, g.add("ReduceMean", x, axes)) if g.chance(0.7) else x
    variance = g.add("ReduceMean", g.add("Pow", centred, g.constant(2)), axes)
    return g.add("Div", centred, g.add("Sqrt", g.add("Add", variance, g.constant(0.1))))


@pattern(1)
def recurrent(g: Graph, x: str) -> str:
    _, batch, features = g.shape(x, 3, 3)
    kind, gates = g.pick(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    direction, ways = g.pick(("forward", 1), ("reverse", 1), ("bidirectional", 2))
    size = g.pick(1, 5, 16, 20)
    weights = [g.weights(ways, gates * size, width, spread=0.2) for width in (features, size)]
    inputs = (*weights, g.weights(ways, 2 * gates * size), "", g.weights(ways, batch, size))
    extra = {"linear_before_reset": g.pick(0, 1)} if kind == "GRU" else {}
    return g.random.choice(
        g.add_all(2, kind, x, *inputs, hidden_size=size, direction=direction, **extra)
    )
