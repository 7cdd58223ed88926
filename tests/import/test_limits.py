"""Small files that ask for too much. Each is refused under a cap on memory, not by that cap."""

import functools
import resource
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from sketch import Graph, Model, Tensor, as_model, body, function, given, local, noise, op

x, image = given(noise(4)), given(noise(1, 1, 4, 4))
MILLION = 10**6


def shaped(*shape):
    return given(0.0, shape=shape)


def repeated(times, step, start):
    return functools.reduce(lambda value, _: step(value), range(times), start)


def loop(turns, start, step):
    return op.Loop(turns, None, start, body=body(lambda _, go, value: (go, step(value))))


def calling(depth, definition):
    """Functions F0, F1, ... of which each is `definition` of the one before."""
    functions = [function("F0", lambda a: (op.Sin(a),))]
    for level in range(1, depth + 1):
        inner = functools.partial(definition, getattr(local, f"F{level - 1}"))
        functions.append(function(f"F{level}", (lambda f: lambda a: (f(a),))(inner)))
    return Model(getattr(local, f"F{depth}")(x), functions=functions)


def with_sparse_weight(model):
    values, indices = numpy_helper.from_array(noise(1), "w"), numpy_helper.from_array(np.int64([0]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2**29]))


GREEDY = {
    "a vast input": op.Neg(shaped(MILLION, MILLION)),
    "sizes that overflow": op.Neg(shaped(2**32, 2**32)),
    "too many axes": op.Unsqueeze(x, list(range(16))),
    "a vast weight": op.Add(x, TensorProto(data_type=1, dims=[MILLION, MILLION])),
    "a vast sparse weight": Model(op.Add(x, Tensor("w")), edit=with_sparse_weight),
    "a vast constant": op.ConstantOfShape([MILLION, MILLION]),
    "large weights": op.Conv(shaped(1, 2**13, 1, 1), op.ConstantOfShape([2**14, 2**13, 1, 1])),
    "many constants": loop(9999, noise(2**15), lambda a: op.Add(a, 1.0)),
    "a constant that doubles": loop(60, [1.0], lambda a: op.Concat(a, a, axis=0)),
    "a tensor that doubles": loop(60, x, lambda a: op.Concat(a, a, axis=0)),
    "a costly constant": op.MatMul(*[op.ConstantOfShape(s) for s in ([200, 9999], [9999, 200])]),
    "a vast broadcast": op.Add(shaped(MILLION, 1), shaped(MILLION)),
    "vast tiling": op.Tile(x, [2**40]),
    "vast padding": op.Pad(x, [0, 2**28], mode="reflect"),
    "a vast range": op.Range(0, 2**60, 1),
    "a long range": op.Range(0, 2**29, 1),
    "vast resizing": op.Resize(image, None, [1, 1, 1e6, 1e6]),
    "long resizing": op.Resize(image, None, [1, 1, 1, 1e7], mode="cubic"),
    "a vast depth": op.OneHot(given([1]), 2**40, [0.0, 1.0]),
    "a vast stride": op.ConvTranspose(image, noise(1, 1, 2, 2), strides=[MILLION, MILLION]),
    "a vast window": op.MaxPool(image, kernel_shape=[1, 2**29], pads=[0, 2**28] * 2),
    "a vast transform": op.DFT(given(noise(1, 4, 1)), 99991),
    "a long equation": op.Einsum(x, equation="i" + " " * 2000),
    "a long loop": loop(2**62, x, op.Sin),
    "an endless loop": op.Loop(None, True, x, body=body(lambda _, go, a: (go, op.Sin(a)))),
    "loops in loops": loop(9999, x, lambda a: loop(9999, a, op.Sin)),
    "idle loops in loops": loop(9999, x, lambda a: loop(9999, a, lambda b: b)),
    "folded loops in loops": loop(9999, [1.0], lambda a: loop(9999, a, op.Sin)),
    "a long unrolled layer": op.RNN(shaped(MILLION, 1, 1), *noise(2, 1, 1, 1), clip=1.0),
    "a long sequence": op.ConcatFromSequence(op.SplitToSequence(shaped(MILLION)), axis=0),
    "recursion": Model(local.F(x), functions=[function("F", lambda a: (local.F(a),))]),
    "deep calls": calling(70, lambda inner, a: inner(a)),
    "calls that double": calling(50, lambda inner, a: inner(inner(a))),
    "a vast arena": [op.Neg(shaped(2**28)) for _ in range(8)],
}
# These are within the limits, however much the plan will then need.
LARGE = {
    "a large fill": op.ConstantOfShape([2**27]),
    "many fills": loop(9999, op.ConstantOfShape([2**20]), op.Neg),
    "a long vector": op.Relu(shaped(2**27)),
    "a tall image": op.Conv(op.Relu(shaped(1, 1, 2**25, 1)), noise(1, 1, 3, 1)),
    "a large batch": op.Conv(shaped(2**22, 1, 3, 3), noise(1, 1, 2, 2)),
    "many matrices": op.MatMul(shaped(2**11, 1, 1, 2), shaped(2**11, 2, 1)),
}


@pytest.fixture
def capped(ingot):
    """Options that give a command 1 GB, and enough processor time only if it does not run away."""
    is_sanitized = b"__asan_init" in Path(ingot.command[0]).read_bytes()

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (300 if is_sanitized else 10,) * 2)
        if not is_sanitized:  # AddressSanitizer reserves terabytes.
            resource.setrlimit(resource.RLIMIT_AS, (10**9,) * 2)

    return {"preexec_fn": cap}


@pytest.mark.parametrize("wish", GREEDY)
def test_a_greedy_file_runs_into_a_stated_limit(ingot, capped, wish):
    assert "limit" in as_model(GREEDY[wish]).refusal(ingot, **capped)


def test_a_vast_border_is_refused_before_any_of_it_is_made(ingot, capped):
    model = Model(op.Pad(given(noise(32, 4)), [0, 2**24, 0, 1], mode="edge"))
    assert f"[32, {2**24 + 5}] is beyond the limit" in model.refusal(ingot, **capped)


@pytest.mark.parametrize("goal", ["speed", "memory"])
@pytest.mark.parametrize("wish", LARGE)
def test_large_tensors_do_not_make_compiling_costly(ingot, capped, wish, goal):
    model = as_model(LARGE[wish]).save()
    report = ingot.call("inspect", model, "--optimize", goal, **capped).stdout
    assert "it compiles" in report or "limit" in report


def test_subgraphs_nest_only_so_deeply(ingot, capped):
    def wrap(inner):
        return op.If(True, then_branch=Graph(inner), else_branch=Graph(x))

    np.testing.assert_array_equal(Model(repeated(20, wrap, op.Neg(x))).run(ingot), [-x.values])


def test_a_file_beyond_two_gibibytes_is_not_read(ingot, capped):
    with Path("model.onnx").open("wb") as file:
        file.truncate(2**31)
    assert "limit" in ingot.refusal("compile", "model.onnx", "-o", "model.plan", **capped)


def test_a_file_has_only_so_many_nodes(ingot, capped):
    model = Model(op.Neg(x))
    model.proto.graph.MergeFromString(b"\x0a\x00" * 500_000)
    assert "more nodes than the limit" in model.refusal(ingot, **capped)


def test_thousands_of_tensors_may_be_live_together(ingot, capped):
    """As in a U-Net, each step on the way back reads one from the way there."""
    count = 12_000
    model = Model(given(np.int32([1, 2]), "up0"))
    nodes = model.proto.graph.node
    for index in range(count):
        nodes.append(helper.make_node("Add", [f"up{index}", "up0"], [f"up{index + 1}"]))
    nodes.append(helper.make_node("Identity", [f"up{count}"], [f"down{count}"]))
    for index in reversed(range(count)):
        nodes.append(helper.make_node("Add", [f"down{index + 1}", f"up{index}"], [f"down{index}"]))
    model.proto.graph.output[0].name = "down0"
    ingot.call("compile", model.save(), "-o", "model.plan", **capped)
    total = (count + 1) * (count + 2) // 2
    np.testing.assert_array_equal(ingot.run("model.plan", model.feeds), [[total, 2 * total]])
