"""Recurrent layers, variables, control flow and custom operators, as further cases."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tests.tflite.cases import (
    CASES,
    Case,
    normal,
    quantised,
    register,
    sigmoid,
    symmetric,
    transposed_convolution,
)
from tests.tflite.writer import Graph, Node, computed, fed, flexbuffer, stored, variable

__all__ = ["CASES"]
RUNS = 3


def lstm_runs(x: Any, inputs: list[Any], clip: float) -> list[Any]:
    """`x` is [time, batch, n]; the inputs are the reals of the operator's later ones."""
    weights, recurrence, peepholes, biases = np.split(np.array(inputs, object), [4, 8, 11, 15])[:4]
    projection, norms = inputs[15], inputs[19:]
    hidden = np.zeros((x.shape[1], recurrence[1].shape[1]))
    cell, states = np.zeros((x.shape[1], len(weights[1]))), []

    def total(gate: int, row: Any) -> Any:
        sums = row @ weights[gate].T + hidden @ recurrence[gate].T
        if gate != 2 and peepholes[1] is not None:
            sums = sums + peepholes[min(gate, 2)] * cell
        if norms[1] is not None:
            sums = (sums - sums.mean(1)[:, None]) / sums.std(1)[:, None] * norms[gate]
        return sums + biases[gate]

    for row in np.concatenate([x] * RUNS):
        forget = sigmoid(total(1, row))
        admit = 1 - forget if weights[0] is None else sigmoid(total(0, row))
        cell = (forget * cell + admit * np.tanh(total(2, row))).clip(-clip, clip)
        hidden = sigmoid(total(3, row)) * np.tanh(cell)
        states.append(hidden := hidden if projection is None else hidden @ projection.T)
    return np.split(np.array(states), RUNS)


def lstm_inputs(*extras: str) -> list[Any]:
    outputs = 3 if "projection" in extras else 5
    inputs = [normal(5, 4) for _ in range(4)] + [normal(5, outputs) / 2 for _ in range(4)]
    inputs += [normal(5) if "peepholes" in extras else None for _ in range(3)]
    inputs += [normal(5) for _ in range(4)]
    inputs += [normal(3, 5) if "projection" in extras else None, None, None, None]
    inputs += [normal(5) if "norms" in extras else None for _ in range(4)]
    return [
        None if "coupled" in extras and n in (0, 4, 8, 11, 19) else w for n, w in enumerate(inputs)
    ]


def add_lstms() -> None:
    kind, x = "UNIDIRECTIONAL_SEQUENCE_LSTM", normal(4, 2, 4)
    options = {"activation": "TANH", "cell_clip": 0.75}
    for extras in (), ("coupled",), ("peepholes", "projection"), ("norms", "coupled"):
        inputs = lstm_inputs(*extras)
        runs = lstm_runs(x, inputs, 0.75)
        inputs[17:19] = variable(runs[0].shape[1:]), variable((2, 5))
        y = computed(runs[0].swapaxes(0, 1).shape)
        node = Node(
            kind, [fed(x.swapaxes(0, 1)), *inputs], [y], {"UnidirectionalSequenceLSTM": options}
        )
        register(kind, Case([Graph(node)], [[run.swapaxes(0, 1)] for run in runs]))

    inputs = lstm_inputs()
    runs = lstm_runs(x[:1], inputs, 0.75)
    inputs[17:19] = variable((2, 5)), variable((2, 5))
    node = Node("LSTM", [fed(x[0]), *inputs], [computed((2, 5))], {"LSTM": options})
    register("LSTM", Case([Graph(node)], [list(run) for run in runs]))

    ways = lstm_inputs(), lstm_inputs()
    runs = zip(lstm_runs(x, ways[0], 0.75), lstm_runs(x[::-1], ways[1], 0.75), strict=True)
    inputs = [
        fed(x),
        *ways[0][:17],
        *ways[1][:17],
        *[variable((2, 5)) for _ in range(4)],
        *[None] * 9,
    ]
    merging = {"BidirectionalSequenceLSTM": options | {"merge_outputs": True}}
    node = Node("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, [computed((4, 2, 10))], merging)
    register(node.kind, Case([Graph(node)], [[np.dstack([a, b[::-1]])] for a, b in runs]))

    signal, inputs = quantised(x, np.int8, "input"), lstm_inputs()
    inputs[:8] = [symmetric(w, None) for w in inputs[:8]]
    units = [w.scale * signal.scale for w in inputs[:4]]
    inputs[11:15] = [
        stored(np.int32(b / unit), unit) for b, unit in zip(inputs[11:15], units, strict=True)
    ]
    runs = lstm_runs(signal.real(), [each and each.real() for each in inputs], 0.75)
    hidden = np.int8, 1 / 128, 3
    inputs[17:19] = variable((2, 5), *hidden), variable((2, 5), np.int16, 2**-12)
    options = {"UnidirectionalSequenceLSTM": options | {"time_major": True}}
    inner = [computed(0) for _ in range(4)] + [computed(0, *hidden)]
    node = Node(kind, [signal, *inputs], [computed((4, 2, 5), *hidden)], options, inner)
    register(f"{kind}_int8", Case([Graph(node)], [[run * 128 + 3] for run in runs], 2, True))


def add_rnns() -> None:
    x, weights, recurrence, bias = normal(3, 2, 4), normal(5, 4), normal(5, 5) / 3, normal(5)
    for name, activation in ("TANH", np.tanh), ("RELU", lambda x: x.clip(0)):
        for kind, table, rows in (
            ("RNN", "RNN", x[0]),
            ("UNIDIRECTIONAL_SEQUENCE_RNN", "SequenceRNN", x),
        ):
            states = [np.zeros((2, 5))]
            for row in [*rows.reshape(-1, 2, 4)] * RUNS:
                states.append(activation(row @ weights.T + states[-1] @ recurrence.T + bias))
            runs = np.reshape(states[1:], (RUNS, 1, *rows.shape[:-1], 5))
            options = {"activation": name} | ({"time_major": True} if rows is x else {})
            inputs = [fed(rows), weights, recurrence, bias, variable((2, 5))]
            node = Node(kind, inputs, [computed(runs[0, 0].shape)], {table: options})
            register(kind, Case([Graph(node)], [list(run) for run in runs]))


def add_svdfs() -> None:
    def runs_of(x: Any, features: Any, taps: Any, bias: Any) -> list[Any]:
        sums = [x @ features.T * taps[:, -count:].sum(1) for count in range(1, RUNS + 1)]
        return [(each.reshape(2, 3, 2).sum(2) + bias).clip(0) for each in sums]

    x, features, taps, bias = normal(2, 4), normal(6, 4), normal(6, 2), normal(3)
    options = {"SVDF": {"rank": 2, "activation": "RELU"}}
    runs = runs_of(x, features, taps, bias)
    node = Node(
        "SVDF", [fed(x), features, taps, bias, variable((2, 12))], [computed((2, 3))], options
    )
    register("SVDF", Case([Graph(node)], [[run] for run in runs]))

    inputs = [
        quantised(x, np.int8, "input"),
        symmetric(features, None),
        symmetric(taps, None, 20000),
    ]
    inputs.append(stored(np.int32(bias / inputs[2].scale * 1000), inputs[2].scale / 1000))
    runs = runs_of(*[each.real() for each in inputs])
    scale = np.max(runs) / 255
    y = computed((2, 3), np.int8, scale, -128)
    node = Node("SVDF", [*inputs, variable((2, 12), np.int16, 1 / 1000)], [y], options)
    register("SVDF_int8", Case([Graph(node)], [[run / scale - 128] for run in runs], 1, True))


def handle() -> Node:
    return Node("VAR_HANDLE", [], [computed((), type="RESOURCE")], {"VarHandle": {"name": "total"}})


def accumulate(x: Any) -> list[Node]:
    """Adds to the variable, and ends with the node that gives the new sum."""
    found, old, new = handle(), computed(3), computed(3)
    return [
        found,
        Node("READ_VARIABLE", found.outputs, [old]),
        Node("ADD", [old, x], [new]),
        Node("ASSIGN_VARIABLE", [*found.outputs, new], []),
        Node("READ_VARIABLE", found.outputs, [computed(3)]),
    ]


def add_control_flow() -> None:
    x, first, found = normal(3), normal(3), handle()
    setup = Graph(found, Node("ASSIGN_VARIABLE", [*found.outputs, first], []))
    once = Node("CALL_ONCE", [], [], {"CallOnce": {"subgraph": 1}})
    sums = [[first + x * run] for run in range(1, RUNS + 1)]
    register("CALL_ONCE", Case([Graph(once, *accumulate(fed(x))), setup], sums))

    for truth in True, False:
        branches = {"If": {"then_subgraph": 2, "else_subgraph": 3}}
        choice = Node("IF", [fed([truth]), fed(x)], [computed(3)], branches)
        after = accumulate(np.float32([0, 0, 0]))
        graphs = [Graph(once, choice, *after, outputs=choice.outputs + after[-1].outputs), setup]
        graphs += [Graph(*accumulate(fed(x))), Graph(Node("NEG", [fed(x)], [computed(3)]))]
        register("IF", Case(graphs, [run * 2 if truth else [-x, first] for run in sums]))

    # It doubles a number at most five times, and only while that is below a limit.
    def carried() -> list[Any]:
        return [fed(np.int32(0)), fed(np.float32(0))]

    for limit, result in (1000, 96), (20, 24):
        (turn, value), flags = carried(), [computed((), bool) for _ in range(3)]
        condition = Graph(
            Node("LESS", [turn, 5], flags[:1]),
            Node("LESS", [value, np.float32(limit)], flags[1:2]),
            Node("LOGICAL_AND", flags[:2], flags[2:]),
        )
        (turn, value), results = carried(), [computed((), np.int32), computed(())]
        steps = Node("ADD", [turn, 1], results[:1]), Node("ADD", [value, value], results[1:])
        subgraphs = {"While": {"condition_subgraph": 1, "body_subgraph": 2}}
        loop = Node(
            "WHILE", [0, fed(np.float32(3))], [computed((), np.int32), computed(())], subgraphs
        )
        expected = [np.int32(np.log2(result / 3)), np.float32(result)]
        register(
            "WHILE", Case([Graph(loop), condition, Graph(*steps, outputs=results)], [expected])
        )


def add_detection() -> None:
    # The second box is nearly the first, and the last one scores too little.
    anchors = np.float32([[1, 1, 2, 2], [1, 1.1, 2, 2], [5, 5, 2, 4], [9, 9, 2, 2]])
    changes = np.zeros((1, 4, 4), np.float32)
    changes[0, 2] = 5, 0, 0, 5 * np.log(2)
    corners = np.float32([[0, 0, 2, 2], [0, 0.1, 2, 2.1], [5, 1, 7, 9], [8, 8, 10, 10]])
    scores = np.float32([[[1, 0.9, 0.1], [1, 0.6, 0.8], [1, 0.2, 0.25], [1, 0.1, 0.2]]])
    options = {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0, "num_classes": 2}
    options |= {
        "nms_score_threshold": 0.25,
        "nms_iou_threshold": 0.5,
        "max_classes_per_detection": 1,
    }
    for is_regular, most, boxes, classes in (
        (False, 2, [0, 2], [0, 1]),
        (True, 5, [0, 1, 2], [0, 1, 1]),
    ):
        lists = corners[boxes], np.float32(classes), scores[0, boxes, np.add(classes, 1)]
        expected = [np.insert(rows, [len(rows)] * (most - len(rows)), 0, 0)[None] for rows in lists]
        expected.append(np.float32([len(boxes)]))
        node = Node(
            "TFLite_Detection_PostProcess",
            [fed(changes), fed(scores), anchors],
            [computed(()) for _ in expected],
            flexbuffer(use_regular_nms=is_regular, max_detections=most, **options),
        )
        register(node.kind, Case([Graph(node)], [expected]))

    inputs = [fed(corners), fed(scores[0, :, 2]), 4, np.float32(0.5), np.float32(0.2)]
    kept, best, count = np.int32([1, 2, 0, 0]), np.float32([0.8, 0.25, 0, 0]), np.int32(2)
    for version, sigma, expected in (
        (4, [], [kept, count]),
        (5, [np.float32(0)], [kept, best, count]),
    ):
        outputs = [computed(y.shape, y.dtype) for y in expected]
        node = Node(f"NON_MAX_SUPPRESSION_V{version}", inputs + sigma, outputs)
        register(node.kind, Case([Graph(node)], [expected]))


def add_mediapipe() -> None:
    x, weights, bias = normal(1, 4, 6, 3), normal(2, 4, 4, 3), normal(2)
    y = transposed_convolution(x, weights, (8, 12), 1) + bias
    options = np.int32([1, 2, 2]).tobytes()
    node = Node("Convolution2DTransposeBias", [fed(x), weights, bias], [computed(y.shape)], options)
    register(node.kind, Case([Graph(node)], [[y]]))

    largest = x.reshape(1, 2, 2, 3, 2, 3).max((2, 4))
    options = np.int32([2, 2, 2, 2, 2, 0, 0, 0, 0, 0]).tobytes()
    pooled = [computed(largest.shape), computed(largest.shape)]
    graph = Graph(
        Node("MaxPoolingWithArgmax2D", [fed(x)], pooled, options),
        Node("MaxUnpooling2D", pooled, [computed(x.shape)], options),
    )
    register("MaxUnpooling2D", Case([graph], [[x * (x == largest.repeat(2, 1).repeat(2, 2))]]))


def add_circular_buffer() -> None:
    row = fed(np.int8([[[[1, 2]]]]), 1.0, -5)
    outputs = [variable((1, 2, 1, 2), np.int8, 1.0, -5), computed(1, bool)]
    graph = Graph(Node("CIRCULAR_BUFFER", [row], outputs, flexbuffer(cycles_max=2)))
    runs = [([-5, -5, 1, 2], False), ([1, 2, 1, 2], True), ([1, 2, 1, 2], False)]
    expected = [[np.reshape(rows, (1, 2, 1, 2)), np.array([is_ready])] for rows, is_ready in runs]
    register("CIRCULAR_BUFFER", Case([graph], expected))


def add_sparse_weights() -> None:
    def level(segments: list[int], indices: list[int]) -> dict[str, Any]:
        kinds = {"segments_type": "IntIndices", "indices_type": "IntIndices", "is_sparse": True}
        return kinds | {"segments": {"values": segments}, "indices": {"values": indices}}

    dense = np.float16([[0, 0, 1, 2], [0, 0, 0, 0], [3, 0, 4, 5]])
    rows = {"order": [0, 1], "levels": [{"size": 3}, level([0, 2, 2, 5], [2, 3, 0, 2, 3])]}
    pairs = [{"size": 3}, level([0, 1, 1, 3], [1, 0, 1]), {"size": 2}]
    blocks = {"order": [0, 1, 2], "block_axes": [1], "levels": pairs}
    for sparsity, values in (rows, [1, 2, 3, 4, 5]), (blocks, [1, 2, 3, 0, 4, 5]):
        weights = stored(dense, sparsity=sparsity, data=np.float16(values).tobytes())
        halves, floats, x = computed((3, 4), np.float16), computed((3, 4)), normal(4)
        graph = Graph(
            Node("DENSIFY", [weights], [halves]),
            Node("DEQUANTIZE", [halves], [floats]),
            Node("MUL", [floats, fed(x)], [computed((3, 4))]),
        )
        register("DENSIFY", Case([graph], [[dense * x]]))


def add_audio() -> None:
    x = normal(130, 2)
    frames = sliding_window_view(x.T, 50, 1)[:, ::40] * np.hanning(51)[:-1]
    magnitudes = abs(np.fft.rfft(frames, 64))
    for is_squared in False, True:
        options = flexbuffer(window_size=50, stride=40, magnitude_squared=is_squared)
        spectrogram = Node("AudioSpectrogram", [fed(x)], [computed(magnitudes.shape)], options)
        expected = magnitudes ** (1 + is_squared)
        register(spectrogram.kind, Case([Graph(spectrogram)], [[expected]]))

    # Bins are 125 Hz apart. The one just above the lower limit is left out.
    mels, peaks = np.log(700 + 125 * np.arange(3, 33)), np.linspace(*np.log([900, 4400]), 8)
    triangles = np.array([np.interp(mels, peaks, row) for row in np.eye(8)[1:-1]])
    cosines = np.cos(np.outer(np.arange(6) + 0.5, np.arange(4)) * np.pi / 6) / 3**0.5
    y = np.log(magnitudes[..., 3:] @ triangles.T) @ cosines
    limits = {"lower_frequency_limit": 200, "upper_frequency_limit": 3700}
    options = flexbuffer(filterbank_channel_count=6, dct_coefficient_count=4, **limits)
    node = Node("Mfcc", [*spectrogram.outputs, [8000]], [computed(y.shape)], options)
    register(node.kind, Case([Graph(spectrogram, node)], [[y]]))


def add_ignored_scales() -> None:
    x = fed(np.int8([-90, -3, 8, 70]).reshape(1, 1, 1, 4), 0.05, -60)
    for kind, other, y, options in (
        ("RESHAPE", [4], x.values.ravel(), None),
        ("MAXIMUM", stored(np.int8([5]), 0.5, 1), x.values.clip(5), None),
        ("RESIZE_BILINEAR", [1, 2], x.values.repeat(2, 2), {"ResizeBilinear": {}}),
    ):
        node = Node(kind, [x, other], [computed(y.shape, np.int8, 0.04, 7)], options)
        register(f"{kind}_scales", Case([Graph(node)], [[y]], 0))


add_lstms()
add_rnns()
add_svdfs()
add_control_flow()
add_detection()
add_mediapipe()
add_circular_buffer()
add_sparse_weights()
add_audio()
add_ignored_scales()
