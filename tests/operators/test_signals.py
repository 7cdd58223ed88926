"""Transforms run as an FFT, and banks of filters as bands, with NumPy's values."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from sketch import Model, as_model, given, noise, op

TARGETS = ["--target=cortex-m4", "--target=avx2"]


def pairs(spectrum):
    return np.stack([spectrum.real, spectrum.imag], -1)


def check_steps(ingot, sketch, expected, *options):
    """Returns the kinds of the plan's steps."""
    model = as_model(sketch)
    plan = ingot.compile(model.save(), *options)
    for got, wanted in zip(ingot.run(plan, model.feeds), expected, strict=True):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, atol=3e-6 * np.abs(wanted).max())
    return [step["kind"] for step in ingot.json("inspect", plan)["steps"]]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("size", [16, 30, 45, 250, 256, 320, 400, 448, 480, 512, 1024])
def test_every_kind_of_transform(ingot, size, target):
    real, both = noise(2, size, 1), noise(2, size, 2)
    signal, numbers = real[..., 0], both[..., 0] + 1j * both[..., 1]
    half = size // 2 + 1
    transforms = [
        (op.DFT(given(real), onesided=1), pairs(np.fft.rfft(signal))),
        (op.DFT(given(real)), pairs(np.fft.fft(signal))),
        (op.DFT(given(real), inverse=1), pairs(np.fft.ifft(signal))),
        (op.DFT(given(both)), pairs(np.fft.fft(numbers))),
        (op.DFT(given(both), inverse=1), pairs(np.fft.ifft(numbers))),
        (
            op.DFT(given(both[:, :half]), size, inverse=1, onesided=1),
            np.fft.irfft(numbers[:, :half], size)[..., None],
        ),
        (op.DFT(real, onesided=1), pairs(np.fft.rfft(signal))),
    ]
    kinds = check_steps(ingot, *zip(*transforms, strict=True), target)
    if size >= 250 and size != 448:
        assert kinds.count("Fft") == 6


def test_a_short_transform_is_a_product_where_that_is_quicker(ingot):
    x = noise(9, 32, 1)
    case = op.DFT(given(x), onesided=1), [pairs(np.fft.rfft(x[..., 0]))]
    assert check_steps(ingot, *case, "--target=avx2") == ["Conv"]
    assert check_steps(ingot, *case, "--target=cortex-m4") == ["Fft"]


def spectrogram(size=400, hop=160):
    signal, window = noise(2, 900, 1), noise(size)
    frames = sliding_window_view(signal[..., 0], size, -1)[:, ::hop]
    return op.STFT(given(signal), hop, window, size), np.fft.rfft(frames * window)


def sum_of_squares(spectra):
    return op.ReduceSumSquare(spectra, [-1], keepdims=0)


def squares_of_parts(spectra):
    turned = op.Transpose(spectra, perm=[0, 2, 1, 3])
    parts = (op.Pow(op.Gather(turned, part, axis=3), 2.0) for part in (0, 1))
    return op.Transpose(op.Add(*parts), perm=[0, 2, 1])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("power", [sum_of_squares, squares_of_parts])
def test_framing_window_and_power_are_one_step(ingot, power, target):
    spectra, expected = spectrogram()
    assert check_steps(ingot, power(spectra), [np.abs(expected) ** 2], target) == ["Fft"]


def test_a_spectrum_that_is_needed_beside_its_power_is_computed_once(ingot):
    spectra, expected = spectrogram()
    wanted = [pairs(expected), np.abs(expected) ** 2]
    assert check_steps(ingot, [spectra, sum_of_squares(spectra)], wanted).count("Fft") == 1


def bank(inputs=257, filters=40):
    """Each column is a short run, and one is empty."""
    offsets = np.arange(inputs)[:, None] - 6 * np.arange(filters)
    inside = (offsets >= 0) & (offsets < np.arange(filters) % 23)
    return noise(inputs, filters) * inside


@pytest.mark.parametrize("target", ["--target=cortex-m4", "--target=sse2"])
def test_bands_give_what_the_whole_matrix_does(ingot, target):
    x, matrix, bias = noise(5, 257), bank(), noise(40)
    x[1, 100], x[2, 30], x[3, [60, 61]] = np.inf, np.nan, -np.inf
    model = Model(op.Gemm(given(x), matrix, bias))
    plan = ingot.compile(model.save(), target)
    assert [step["kind"] for step in ingot.json("inspect", plan)["steps"]] == ["Banded"]
    with np.errstate(invalid="ignore"):
        expected = (x[:, :, None] * matrix).sum(1) + bias
    np.testing.assert_allclose(ingot.run(plan, model.feeds)[0], expected, atol=1e-5)


def test_bands_take_an_activation_and_a_full_matrix_stays_whole(ingot):
    x, matrix, full = noise(3, 257), bank(), noise(40, 8)
    y = op.MatMul(op.Relu(op.MatMul(given(x), matrix)), full)
    expected = np.maximum(x @ matrix, 0) @ full
    assert check_steps(ingot, y, [expected], "--target=cortex-m4") == ["Banded", "Conv"]


def test_calibration_leaves_a_front_end_in_float(ingot, tmp_path):
    (tmp_path / "samples").mkdir()
    np.save(tmp_path / "samples/all.npy", noise(32, 1, 512, 1))
    power = sum_of_squares(op.STFT(given(noise(1, 512, 1)), 512, noise(512), 512))
    features = op.Log(op.Add(op.MatMul(power, np.abs(bank())), 1.0))
    model = Model(op.MatMul(features, noise(40, 8)))
    plan = ingot.compile(model.save(), "--target=cortex-m4", "--int8", tmp_path / "samples")
    kinds = [step["kind"] for step in ingot.json("inspect", plan)["steps"]]
    assert kinds[:2] == ["Fft", "Banded"]
    assert {"Int8Conv", "Int16Conv"} & set(kinds)


def fourier_filters(size):
    """Cosines and sines, under a window."""
    angles = 2 * np.pi * np.outer(np.arange(size // 2 + 1), np.arange(size)) / size
    return np.float32([np.cos(angles), np.sin(angles)] * np.hanning(size))


@pytest.mark.parametrize("form", ["joined", "apart", "mirrored", "product", "not quite"])
def test_a_fourier_basis_is_known_by_its_values(ingot, form):
    cosines, sines = fourier_filters(256)
    banks = [sines, cosines] if form == "apart" else [np.vstack([cosines, -sines])]
    if form == "mirrored":
        banks = [np.vstack([sines, cosines])]
    if form == "not quite":
        banks[0][200, 77] += 1e-3
    signal = given(noise(2, 1, 600))
    frames = sliding_window_view(np.pad(signal.values[:, 0], [(0, 0), (30, 10)]), 256, -1)[:, ::100]
    if form == "product":
        outputs, expected = op.MatMul(given(frames), banks[0].T), [frames @ banks[0].T]
    else:
        how = {"strides": [100], "pads": [30, 10]}
        outputs = [op.Conv(signal, each[:, None], each[:, 9], **how) for each in banks]
        expected = [(frames @ each.T + each[:, 9]).swapaxes(1, 2) for each in banks]
    kinds = check_steps(ingot, outputs, expected)
    assert (kinds.count("Fft"), kinds.count("Conv")) == ((0, 2) if form == "not quite" else (1, 0))
