"""--stream: a plan that is fed hops gives what the window model's plan gives."""

from pathlib import Path

import numpy as np
import pytest
from sketch import Model, as_model, given, noise, op


def signal(*shape, name="x"):
    return given(noise(*shape), name)


def conv(x, channels, filters, *size, group=1, **attributes):
    weights = noise(filters, channels // group, *size)
    weights /= np.sqrt(weights[0].size)
    return op.Tanh(op.Conv(x, 2 * weights, noise(filters) / 4, group=group, **attributes))


def part(x, axis, start, end=2**31, step=1):
    return op.Slice(x, [start], [end], [axis], [step])


def dense(x, inputs):
    return op.MatMul(op.Flatten(x), noise(inputs, 3) / np.float32(np.sqrt(inputs)))


def dilated_residuals():
    x = conv(signal(1, 5, 37), 5, 8, 3)
    x = op.Add(conv(x, 8, 8, 3, dilations=[2], group=8), part(x, 2, 2, -2))
    x = op.Add(conv(x, 8, 8, 2, dilations=[5], group=2), part(x, 2, 5))
    return op.ReduceMean(x, [2])


def causal(ending):
    x = conv(signal(1, 3, 40), 3, 8, 1)
    x = op.Add(x, conv(x, 8, 8, 3, pads=[2, 0]))
    x = op.Add(x, part(conv(x, 8, 8, 3, pads=[4, 4], dilations=[2]), 2, 0, -4))
    return ending(conv(op.Pad(x, [0, 0, 3, 0, 0, 0], 0.5), 8, 8, 2, dilations=[3]))


def separable(shape):
    x = conv(signal(*shape), 1, 8, 5, 4, strides=[2, 2], auto_pad="SAME_UPPER")
    x = conv(conv(x, 8, 8, 3, 3, group=8, pads=[1] * 4), 8, 8, 1, 1)
    return dense(op.GlobalAveragePool(x), 8)


def pooled():
    x = op.MaxPool(conv(signal(1, 4, 47), 4, 8, 3), kernel_shape=[3], strides=[2], pads=[1, 1])
    x = op.AveragePool(conv(x, 8, 8, 2), kernel_shape=[3])
    x = op.AveragePool(conv(x, 8, 8, 1), kernel_shape=[3], pads=[1, 1])
    return dense(x, 8 * 20)


def per_frame():
    x = op.LayerNormalization(op.MatMul(signal(1, 20, 6), noise(6, 16)), noise(16), noise(16))
    gate, value = op.Split(x, axis=2, num_outputs=2, outputs=2)
    x = op.Concat(op.Mul(op.Softmax(gate), value), op.ReduceMax(x, [2]), axis=2)
    x = conv(op.Transpose(x, perm=[0, 2, 1]), 9, 4, 4)
    return x, op.ReduceMax(x, [2])


def log_spectrum():
    x = op.Unsqueeze(op.Pad(signal(1, 400), [0, 16, 0, 16], mode="reflect"), [2])
    power = op.ReduceSumSquare(op.STFT(x, 12, op.HannWindow(32), 32), [-1], keepdims=0)
    bands = op.Log(op.Add(op.MatMul(power, np.abs(noise(17, 6))), 0.1))
    return op.ReduceMean(conv(op.Transpose(bands, perm=[0, 2, 1]), 6, 8, 3), [2])


def regrouped():
    x = op.Transpose(op.Reshape(signal(1, 120), [1, 30, 4]), perm=[0, 2, 1])
    x = op.Resize(conv(part(x, 2, 1, step=2), 4, 8, 3), None, [1.0, 1.0, 2.0], mode="linear")
    return conv(op.ConvTranspose(x, noise(8, 4, 4), strides=[2]), 4, 2, 3)


def dealt_into_batches():
    """As TensorFlow spells causal dilation, with SpaceToBatchND and BatchToSpaceND."""
    x = signal(1, 29, 8)
    for phases, spare in (2, 1), (4, 3):
        padded = op.Pad(x, [0, 2 * phases, 0, 0, spare, 0])
        dealt = op.Transpose(op.Reshape(padded, [1, -1, phases, 8]), perm=[2, 0, 1, 3])
        planes = op.Transpose(op.Reshape(dealt, [phases, 1, -1, 8]), perm=[0, 3, 1, 2])
        sums = op.Transpose(op.Conv(planes, noise(8, 8, 1, 3) / 3), perm=[0, 2, 3, 1])
        joined = op.Transpose(op.Reshape(sums, [phases, 1, -1, 8]), perm=[1, 2, 0, 3])
        x = op.Relu(op.Add(part(op.Reshape(joined, [1, -1, 8]), 1, 0, 29), noise(8)))
    return op.Gather(x, -1, axis=1)


def at_most(values):
    return op.ReduceMax(values, [2])


# The model, its axis, a hop, and how many times fewer MACs a run takes at least.
CASES = {
    "dilated": (dilated_residuals, 2, 1, 25),
    "dilated, uneven hop": (dilated_residuals, 2, 5, 5),
    "dilated, long hop": (dilated_residuals, 2, 31, 1),
    "causal, last frame": (lambda: causal(lambda x: op.Gather(x, -1, axis=2)), 2, 1, 35),
    "causal, early frame": (lambda: causal(lambda x: op.Gather(x, 14, axis=2)), 2, 3, 12),
    "causal, maximum": (lambda: causal(at_most), -1, 3, 4),
    "same, time down": (lambda: separable([1, 1, 49, 10]), 2, 2, 4),
    "same, time across": (lambda: separable([1, 1, 10, 48]), 3, 10, 2),
    "batches": (dealt_into_batches, 1, 1, 25),
    "pooled": (pooled, 2, 2, 4),
    "per frame": (per_frame, 1, 3, 5),
    "spectrum": (log_spectrum, 1, 24, 4),
    "regrouped": (regrouped, 1, 8, 2),
}


def pieces(values, axis, size, hop):
    """A stack of the `size` positions that end at each hop. Zeros precede the values."""
    values = np.concatenate([0 * values.take([0] * size, axis), values], axis)
    ends = range(size + hop, values.shape[axis] + 1, hop)
    return np.stack([values.take(range(end - size, end), axis) for end in ends])


def recording(model, name, axis, hop, runs=6):
    """The windows of some noise, and its hops."""
    shape = list(model.feeds[name].shape)
    window, shape[axis] = shape[axis], (shape[axis] // hop + runs) * hop
    values = noise(*shape)
    return pieces(values, axis, window, hop), pieces(values, axis, hop, hop)


def compare(ingot, model, streams, *options, tolerance=1e-5):
    """Returns the window plan's MACs over the streaming plan's."""
    recordings = {name: recording(model, name, *stream) for name, stream in streams.items()}
    flags = [f"--stream={name}={axis}:{hop}" for name, (axis, hop) in streams.items()]
    results, macs = [], []
    for side, more in enumerate([[], flags]):
        plan = ingot.compile(model.save(), *options, *more)
        results.append(ingot.run(plan, {name: both[side] for name, both in recordings.items()}))
        macs.append(ingot.json("inspect", plan)["macs"])
    for expected, got in zip(*results, strict=True):
        assert len(np.unique(expected, axis=0)) > 1
        np.testing.assert_allclose(got, expected, 10 * tolerance, tolerance)
    return macs[0] / macs[1]


def save_samples(values):
    Path("samples").mkdir(exist_ok=True)
    np.save("samples/all.npy", values)
    return "--int8=samples"


@pytest.mark.parametrize("name", CASES)
def test_hops_give_the_windows_outputs(ingot, name):
    make, axis, hop, saving = CASES[name]
    assert compare(ingot, as_model(make()), {"x": (axis, hop)}) >= saving


@pytest.mark.parametrize("quality", ["--no-promotion", "--quality=55"])
@pytest.mark.parametrize(
    "name", ["dilated", "causal, maximum", "same, time down", "pooled", "batches"]
)
def test_integers_are_the_same_bytes(ingot, name, quality):
    make, axis, hop, saving = CASES[name]
    model = as_model(make())
    int8 = save_samples(recording(model, "x", axis, hop)[0][-6:])
    options = [int8, quality, "--insist", "--target=cortex-m4"]
    assert compare(ingot, model, {"x": (axis, hop)}, *options, tolerance=0) >= saving


def test_two_inputs_stream_at_their_own_rates(ingot):
    fast = conv(signal(1, 2, 32, name="fast"), 2, 4, 2, strides=[2])
    model = Model(conv(op.Add(fast, signal(1, 4, 16, name="slow")), 4, 4, 3))
    assert compare(ingot, model, {"fast": (2, 4), "slow": (2, 2)}) > 6


def test_a_single_frame_only_keeps_its_samples(ingot):
    model = Model(op.STFT(signal(1, 64, 1), 40, op.HannWindow(64), 64))
    assert compare(ingot, model, {"x": (1, 40)}) == 1


def test_calibration_joins_hops_into_windows(ingot):
    model = Model(dilated_residuals())
    windows, hops = recording(model, "x", 2, 5)
    plans = [
        Path(ingot.compile(model.save(), "--stream=2:5", save_samples(samples))).read_bytes()
        for samples in (windows[7:], hops)
    ]
    assert plans[0] == plans[1]
    few = save_samples(noise(7, 1, 5, 5))
    assert "takes 8 hops, but the samples are only 7" in model.refusal(ingot, "--stream=2:5", few)


def recurrent(x, channels):
    sequence = op.Transpose(x, perm=[2, 0, 1])
    return op.GRU(
        sequence, noise(1, 96, channels), noise(1, 96, 32) / 8, hidden_size=32, name="culprit"
    )


def strided(x):
    return conv(conv(x, 4, 8, 3, strides=[2], name="culprit"), 8, 8, 3, strides=[3])


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        (strided, "has a stride of 2, but its input advances by 1 a run"),
        (strided, "try: a hop of 6, or a multiple"),
        (lambda x: recurrent(x, 1), "is recurrent"),
        (lambda x: conv(op.Softmax(x, name="culprit"), 4, 8, 3), "reads the whole window"),
        (lambda x: conv(op.Add(x, noise(40), name="culprit"), 4, 8, 3), "constant that differs"),
        (lambda x: conv(op.Mul(x, signal(1, name="gain"), name="culprit"), 4, 8, 3), "not slide"),
        (lambda x: conv(x, 4, 8, 3, dilations=[20], pads=[20, 20], name="culprit"), "edges"),
    ],
)
def test_what_leaves_nothing_to_save_is_refused_by_name(ingot, layers, cause):
    x = signal(1, 1 if "recurrent" in cause else 4, 40)
    message = Model(layers(x)).refusal(ingot, "--stream=x=2:1")
    assert "layer 'culprit'" in message
    assert cause in message


def test_what_precedes_an_obstacle_still_streams(ingot):
    model = Model(recurrent(conv(signal(1, 64, 30), 64, 32, 9), 32))
    assert compare(ingot, model, {"x": (2, 1)}) > 4
    said = ingot.call("compile", model.save(), "-o", "model.plan", "--stream=x=2:1").stdout
    assert "layer 'culprit' is recurrent" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--stream=y=1:1"], "no input is named 'y'"),
        (["--stream=x=2:1"], "with nothing along axis 2"),
        (["--stream=x=1:0"], "is from 1 to 8, not 0"),
        (["--stream=x=1:9"], "is from 1 to 8, not 9"),
        (["--stream=x=1:1", "--stream=x=0:1"], "given twice"),
        (["--stream=x=1:1", "--state=x=y"], "carries state in 'x'"),
    ],
)
def test_a_stream_must_fit_its_input(ingot, options, cause):
    assert cause in Model(op.Neg(signal(1, 8), to_name="y")).refusal(ingot, *options)


@pytest.mark.parametrize("text", ["x=1", "x=1:", "x=a:1", "x=1:1.5", "x=1:1:1"])
def test_a_malformed_stream_is_a_usage_error(ingot, text):
    model = Model(op.Neg(signal(1, 8))).save()
    said = ingot.call("compile", model, "-o", "model.plan", "--stream", text, status=2).stderr
    assert "NAME=AXIS:HOP" in said
