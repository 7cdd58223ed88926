"""Models whose lengths depend on the data, in the forms that exporters write.

Each takes the threshold `level`, which lets none, one, some or all of its rows through.
"""

import numpy as np
from onnx import TensorProto, helper
from sketch import Graph, Model, body, given, noise, op

FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64
END = np.iinfo(np.int64).max
ROWS = 12
LEVELS = {"none": 2.0, "one": 0.9, "some": 0.4, "all": -1.0}

level = given(0.5, "level")
scores = given(np.float32([3, 9, 1, 7, 11, 5, 0, 10, 2, 8, 4, 6]) / 12, "scores")
corners = noise(ROWS, 2) / 2
boxes = given(np.hstack([corners, corners + 0.8]), "boxes")
labels = given(np.int64([2, 0, 1, 2, 2, 0, 1, 1, 0, 2, 5, 1]), "labels")
cube = given(noise(2, ROWS, 3), "cube")
by_class = given((noise(2, 3, ROWS) + 1) / 2, "by_class")

mask = op.Greater(scores, level)
found = op.Transpose(op.NonZero(mask))
kept = op.Squeeze(found, [1])
rows, best, kinds = (op.GatherND(x, found) for x in (boxes, scores, labels))
middle = op.Gather(cube, kept, axis=1)
count = op.Shape(kept)
number = op.Squeeze(count)
batch = op.Unsqueeze(boxes, [0])
two_batches = op.Concat(batch, op.Mul(batch, batch), axis=0)


def joined(*sizes):
    return op.Concat(*sizes, axis=0)


def nms(corners, values, most=END, overlap=0.3):
    """As torchvision exports it."""
    selected = op.NonMaxSuppression(
        op.Unsqueeze(corners, [0]), op.Unsqueeze(values, [0, 1]), [most], [overlap]
    )
    return op.Squeeze(op.Gather(selected, [2], axis=1), [1])


def batched_nms():
    spread = op.Mul(op.Cast(kinds, to=FLOAT), op.Add(op.ReduceMax(rows, keepdims=0), 2.0))
    return Graph(nms(op.Add(rows, op.Unsqueeze(spread, [1])), best))


def branching(condition, then, otherwise):
    """The branches read the counted tensors from around them, as exporters have it."""
    result = op.If(condition, then_branch=then, else_branch=otherwise)
    outer = {tensor.name for tensor in Graph(rows, best, kinds, count).tensors}
    for attribute in result.node.attribute:
        graph = attribute.g
        nodes = [node for node in graph.node if node.output[0] not in outer]
        weights = [weight for weight in graph.initializer if weight.name not in outer]
        del graph.node[:], graph.initializer[:]
        graph.node.extend(nodes)
        graph.initializer.extend(weights)
    result.sources = [rows, best, kinds, count, *result.sources]
    return result


def padded_like_tensorflow():
    chosen = op.Cast(nms(rows, best, 5), to=INT32)
    spare = op.Sub(np.int32([5]), op.Cast(op.Shape(chosen), to=INT32))
    amounts = op.Unsqueeze(op.Cast(joined(np.int32([0]), spare), to=INT64), [0])
    pads = op.Reshape(op.Transpose(joined(amounts, np.zeros((1, 2), np.int64))), [-1])
    padded = op.Pad(op.Gather(rows, chosen), pads, -1.0)
    is_valid = op.Less(op.Range(0, 5, 1), op.Size(chosen))
    return op.Where(op.Unsqueeze(is_valid, [1]), padded, 9.0), op.Softmax(padded, axis=0)


def like_mmdeploy():
    selected = op.NonMaxSuppression(two_batches, by_class, [3], [0.4], op.Unsqueeze(level, [0]))
    image, label, box = (op.Gather(selected, column, axis=1) for column in range(3))
    places = op.Add(op.Mul(op.Add(op.Mul(image, 3), label), ROWS), box)
    values = op.Gather(op.Reshape(by_class, [-1, 1]), places)
    picked = op.Gather(op.Reshape(two_batches, [-1, 4]), op.Add(op.Mul(image, ROWS), box))
    every = op.Tile(op.Unsqueeze(op.Concat(picked, values, axis=1), [0]), [2, 1, 1])
    is_own = op.Unsqueeze(op.Equal(op.Unsqueeze(image, [0]), [[0], [1]]), [2])
    dets = op.Concat(op.Where(is_own, every, 0.0), np.zeros((2, 1, 5), np.float32), axis=1)
    k = op.Min(op.Gather(op.Shape(dets), [1]), [6])
    _, order = op.TopK(op.Gather(dets, 4, axis=2), k, axis=1, outputs=2)
    starts = op.Mul([[0], [1]], op.Gather(op.Shape(dets), 1))
    return op.Gather(op.Reshape(dets, [-1, 5]), op.Add(order, starts))


def assigned_columns():
    """rows[:, 1:3] = values, as PyTorch exports it."""
    grid = joined(count, [2])
    ys = op.Expand(op.Unsqueeze(op.Range(0, number, 1), [1]), grid)
    xs = op.Expand([[1, 2]], grid)
    places = op.Concat(op.Unsqueeze(ys, [2]), op.Unsqueeze(xs, [2]), axis=2)
    return op.ScatterND(rows, places, op.Neg(op.Slice(rows, [0], [2], [1])))


def like_ultralytics():
    """It keeps the columns for masks and angles even where there are none."""
    extra = op.GatherND(op.Slice(boxes, [4], [END], [1]), found)
    shifted = op.Add(op.Slice(rows, [0], [4], [1]), op.Reshape(op.Cast(kinds, to=FLOAT), [-1, 1]))
    spread = op.Concat(shifted, op.Slice(rows, [4], [END], [1]), axis=-1)
    keep = op.Slice(nms(spread, best), [0], [7], [0])
    columns = (rows, op.Reshape(best, [-1, 1]), op.Neg(extra))
    dets = op.Concat(*(op.Gather(x, keep) for x in columns), axis=-1)
    amounts = joined([0, 0, 0], op.Sub([7], op.Gather(op.Shape(dets), [0])))
    pairs = op.Slice(op.Reshape(amounts, [-1, 2]), [-1], [-END], [0], [-1])
    padded = op.Pad(dets, op.Reshape(op.Transpose(pairs), [-1]))
    return op.ScatterND(np.zeros((1, 7, 5), np.float32), [[0]], op.Unsqueeze(padded, [0]))


def like_combined_nms():
    """tf2onnx pads the scores of each image, and sorts them."""
    selected = op.NonMaxSuppression(two_batches, by_class, [2], [0.4], op.Unsqueeze(level, [0]))
    owners = op.Gather(np.eye(2, dtype=np.float32), op.Gather(selected, 0, axis=1), axis=1)
    values = op.GatherND(by_class, selected)
    spare = op.Cast(op.Relu(op.Cast(op.Sub([5], op.Shape(values)), to=FLOAT)), to=INT64)
    padded = op.Pad(op.Mul(owners, values), joined([0, 0, 0], spare), -1.0)
    top, order = op.TopK(padded, [5], axis=1, outputs=2)
    classes = op.Pad(op.Gather(selected, 1, axis=1), joined([0], spare))
    return top, op.Where(op.Greater(top, 0.0), op.Gather(classes, order), -1)


def ranked_within_images():
    """tf2onnx numbers each image's boxes with a running count, and scatters them into its row."""
    selected = op.NonMaxSuppression(two_batches, by_class, [2], [0.4], op.Unsqueeze(level, [0]))
    images = op.Slice(selected, [0], [1], [1])
    owners = op.Gather(np.eye(2, dtype=np.int64), op.Squeeze(images, [1]))
    ranks = op.GatherND(op.CumSum(owners, 0, exclusive=1), images, batch_dims=1)
    places = op.Concat(images, op.Unsqueeze(ranks, [1]), axis=1)
    return op.ScatterND(np.zeros((2, 6), np.float32), places, op.GatherND(by_class, selected))


def padded_or_clipped():
    """As TensorFlow's detection models have it."""
    zeros = op.ConstantOfShape(joined(op.Sub([5], count), [4]))
    clipped = Graph(op.Gather(rows, np.arange(5)))
    return branching(op.Greater(op.Squeeze(count), 5), clipped, Graph(joined(rows, zeros)))


def doubled_twice():
    turn = body(lambda _, go, x: (op.Identity(go), op.Concat(x, x, axis=0)))
    result = op.Loop(2, True, best, body=turn)
    ports = result.node.attribute[0].g.input
    for port, kind in zip(ports, (INT64, TensorProto.BOOL), strict=False):
        port.CopyFrom(helper.make_tensor_value_info(port.name, kind, []))
    return result


def expanded_like_pytorch():
    shape = joined(count, [-1])
    return op.Expand(boxes_first, op.Where(op.Equal(shape, -1), [1, 1], shape))


boxes_first = op.Slice(boxes, [0], [1], [0])
is_empty = op.Equal(op.Size(rows), 0)
no_rows = Graph(op.ConstantOfShape([0], value=np.int64([0])))
at_most_three = op.ReduceMin(joined([3], count))
thresholds = op.Unsqueeze(level, [0])
elements = op.Expand(op.Reshape(kept, [1, -1, 1]), joined([2], count, [3]))
with_extra = op.Concat(best, [0.25], axis=0)
offset = op.Unsqueeze(op.Min(number, 8), [0])

CASES = {
    "non_zero": (op.NonZero(mask), op.NonZero(op.Greater(cube, level))),
    "non_zero_of_counted": (op.NonZero(op.Less(rows, 0.2)), op.NonZero(op.Less(middle, 0.0))),
    "mask": (rows, best, kinds, middle),
    "compress": (op.Compress(cube, mask, axis=1), op.Compress(cube, mask)),
    "compress_of_counted": op.Compress(rows, op.Less(best, 0.7), axis=0),
    "unique": op.Unique(kinds, outputs=4),
    "unique_as_met": op.Unique(kinds, sorted=0, outputs=4),
    "unique_of_fixed": op.Unique(op.Floor(op.Mul(cube, op.Mul(level, 3.0))), outputs=4),
    "unique_rows": op.Unique(op.Floor(op.Mul(op.Abs(cube), level)), axis=1, outputs=4),
    "suppress": op.NonMaxSuppression(two_batches, by_class, [4], [0.3], thresholds),
    "suppress_centred": op.NonMaxSuppression(
        two_batches, by_class, [END], [0.1], thresholds, center_point_box=1
    ),
    "suppress_as_inputs_say": op.NonMaxSuppression(
        two_batches, by_class, count, op.Clip(thresholds, 0.0, 1.0)
    ),
    "suppress_counted_batches": op.NonMaxSuppression(
        op.Gather(two_batches, kept, axis=1), op.Gather(by_class, kept, axis=2), [3], [0.2]
    ),
    "torchvision_nms": op.Gather(rows, nms(rows, best)),
    "torchvision_batched_nms": branching(is_empty, no_rows, batched_nms()),
    "tensorflow_padding": padded_like_tensorflow(),
    "tensorflow_combined_nms": like_combined_nms(),
    "tensorflow_pad_or_clip": padded_or_clipped(),
    "ultralytics": like_ultralytics(),
    "mmdeploy": like_mmdeploy(),
    "first_unless_empty": branching(
        is_empty, Graph(op.Neg(np.ones(4, np.float32))), Graph(op.Gather(rows, 0))
    ),
    "shape": (op.Shape(middle), op.Size(middle), op.Shape(middle, start=2)),
    "fixed_size_from_shape": op.Reshape(cube, joined(op.Shape(middle, start=2), [-1])),
    "reshape": (op.Reshape(rows, [-1]), op.Reshape(rows, [-1, 2]), op.Reshape(rows, [1, -1, 2, 2])),
    "reshape_behind_an_axis": [op.Reshape(middle, to) for to in ([-1, 3], [2, -1], [3, -1, 2])],
    "reshape_to_count": op.Reshape(rows, joined(count, [2, 2]), allowzero=1),
    "reshape_with_both": op.Reshape(op.Unsqueeze(with_extra, [1]), joined(op.Add(count, 1), [-1])),
    "reshape_of_fixed": op.Reshape(boxes_first, joined(op.Max(op.Div(count, 12), [1]), [4])),
    "flatten": (op.Flatten(middle, axis=2), op.Flatten(middle, axis=1)),
    "transpose": [op.Transpose(middle, perm=to) for to in ([1, 2, 0], [2, 0, 1], [2, 1, 0])],
    "cast": [op.Cast(op.Mul(rows, 9.0), to=to) for to in (INT32, TensorProto.FLOAT16)],
    "arithmetic": (
        op.Sigmoid(middle),
        op.Mul(middle, op.Unsqueeze(best, [1])),
        op.Clip(op.Add(op.Unsqueeze(rows, [1]), boxes), 0.0, 1.0),
        op.Add(op.Reshape(rows, [-1, 1, 2, 2]), noise(3, 1, 2)),
        op.Where(op.Less(best, 0.6), kinds, -1),
    ),
    "two_equal_masks": op.Add(best, op.Compress(scores, op.Less(level, scores))),
    "expand": (op.Expand(middle, [2, 1, 1, 1]), expanded_like_pytorch()),
    "fill": op.ConstantOfShape(joined([2], count, [3]), value=np.float32([7])),
    "range": (op.Range(0, number, 1), op.Range(number, 1, -2), op.Range(number, 20, 3)),
    "range_of_floats": op.Range(0.0, op.Cast(number, to=FLOAT), 1.0),
    "range_of_a_sum": op.Range(0, op.ReduceSum(op.Cast(mask, to=INT64), keepdims=0), 1),
    "tile": (op.Tile(middle, [2, 1, 2]), op.Tile(middle, [1, 3, 1]), op.Tile([1, 2], count)),
    "split": (*op.Split(rows, [1, 3], axis=1, outputs=2), *op.Split(middle, [1, 1], outputs=2)),
    "split_by_counts": op.Split(
        joined(best, with_extra), joined(count, op.Add(count, 1)), outputs=2
    ),
    "concat_along": (joined(rows, boxes, rows), op.Concat(cube, middle, axis=1)),
    "concat_across": (op.Concat(rows, rows, axis=1), op.Concat(middle, op.Neg(middle), axis=0)),
    "slice": [
        op.Slice(middle, *bounds)
        for bounds in (
            ([0], [3], [1]),
            ([2], [END], [1]),
            ([-2], [END], [1]),
            ([1], [-1], [1], [2]),
            ([-1], [-END], [1], [-1]),
            ([1, 2], [2, 0], [0, 2], [1, -1]),
        )
    ],
    "slice_by_count": (op.Slice(boxes, [0], count), op.Slice(cube, count, [END], [1])),
    "window": op.Slice(cube, offset, op.Add(offset, 4), [1]),
    "pad": (op.Pad(rows, [1, 0, 2, 1], 5.0), op.Pad(with_extra, [-1, 0])),
    "pad_or_crop": op.Pad(rows, joined([0, 0], op.Sub([5], count), [0])),
    "reduce_across": (
        op.ReduceSum(middle, [0, 2]),
        op.ReduceMean(rows, [1], keepdims=0),
        op.ArgMax(middle, axis=2),
        op.ReduceMean(op.Mul(op.Transpose(op.NonZero(op.Less(rows, 0.2))), 2), [1]),
        op.CumSum(rows, 1),
        op.Softmax(rows),
    ),
    "reduce_along": (op.ReduceSum(middle, [1]), op.ReduceSum(kinds), op.CumSum(middle, 1)),
    "running_sums": [
        op.CumSum(middle, axis, exclusive=exclusive, reverse=reverse)
        for axis in (1, 2)
        for exclusive, reverse in ((0, 1), (1, 0), (1, 1))
    ],
    "ranked_within_images": ranked_within_images(),
    "reduce_to_extremes": (op.ReduceMax(rows, [0]), op.ReduceMin(middle), op.ReduceProd(best)),
    "reduce_one_more": (op.ReduceMean(with_extra), op.ArgMin(with_extra), op.Softmax(with_extra)),
    "products": (
        op.MatMul(rows, noise(4, 5)),
        op.MatMul(middle, noise(2, 3, 2)),
        op.MatMul(noise(2, 4), op.Transpose(rows)),
        op.Gemm(rows, noise(3, 4), noise(3), transB=1),
    ),
    "product_along": op.MatMul(op.Unsqueeze(with_extra, [0]), joined(rows, boxes_first)),
    "top_k": op.TopK(best, at_most_three, outputs=2),
    "top_k_by_count": op.TopK(cube, count, axis=1, largest=0, outputs=2),
    "top_k_across": op.TopK(rows, [2], outputs=2),
    "gather_from_the_end": op.Gather(with_extra, [-1, 0]),
    "gather_across": op.Gather(middle, [[2, 0], [1, 1]], axis=2),
    "gather_nd_across": op.GatherND(middle, [[1], [0], [1]]),
    "gather_elements": op.GatherElements(cube, elements, axis=1),
    "gather_elements_across": op.GatherElements(rows, op.ArgMax(rows, axis=1), axis=1),
    "gather_nd_of_batches": op.GatherND(cube, op.Slice(elements, [0], [1], [2]), batch_dims=1),
    "gather_nd_of_counted": op.GatherND(middle, op.Transpose(op.NonZero(op.Less(middle, 0.0)))),
    "scatter": op.ScatterND(boxes, found, op.Neg(rows)),
    "scatter_sums": op.ScatterElements(np.zeros(6, np.float32), kinds, best, reduction="add"),
    "scatter_columns": assigned_columns(),
    "one_hot": op.OneHot(kinds, 6, [0.0, 1.0]),
    "quantised": op.DequantizeLinear(
        op.QuantizeLinear(rows, 0.01, np.uint8(99)), 0.01, np.uint8(99)
    ),
    "loop": doubled_twice(),
    **{
        f"region_{mode}": op.Resize(
            cube,
            op.Add(op.Mul([0.0, 0.11, -0.07, 0.0, 0.13, -0.1], level), [0, 0.1, 0.2, 1, 0.8, 0.9]),
            None,
            [2, 5, 4],
            mode=mode,
            coordinate_transformation_mode="tf_crop_and_resize",
            extrapolation_value=7.0,
        )
        for mode in ("nearest", "linear")
    },
}


def model_of(name):
    outputs = CASES[name]
    return Model(*outputs) if isinstance(outputs, tuple | list) else Model(outputs)
