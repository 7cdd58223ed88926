"""Trains a small network to hear the keys of a telephone, and records a number being dialled.

The model takes a window of samples, as it was trained. It knows nothing of streaming.
"""

import argparse
import wave
from pathlib import Path

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import TensorProto, helper, numpy_helper

KEYS = "123456789*0#"
NUMBER = "5550123#"
# In hertz. Each key sounds the tone of its row and that of its column.
ROW_TONES = (697, 770, 852, 941)
COLUMN_TONES = (1209, 1336, 1477)
RATE = 8000

FRAME, STEP, FRAMES = 256, 128, 8
WINDOW = FRAME + (FRAMES - 1) * STEP
BANDS, TAPS, FILTERS = 24, 3, 24
FLOOR = 1e-2

random = np.random.default_rng(0)


def tones(key: str, count: int, loudness: float) -> np.ndarray:
    row, column = divmod(KEYS.index(key), len(COLUMN_TONES))
    pitches = np.array([ROW_TONES[row], COLUMN_TONES[column]]) * random.uniform(0.99, 1.01, 2)
    turns = np.outer(np.arange(count) / RATE, pitches) + random.random(2)
    return np.sin(2 * np.pi * turns) @ (loudness * random.uniform(0.6, 1, 2))


def example(label: int) -> np.ndarray:
    """A window that a key fills for the most part; or for label 0, one that none does."""
    samples = random.normal(0, 10 ** random.uniform(-4, -1.5), WINDOW)
    share = random.uniform(0.7, 1.2) if label else random.uniform(-0.3, 0.4)
    count = int(WINDOW * np.clip(share, 0, 1))
    key = KEYS[label - 1] if label else random.choice(list(KEYS))
    samples[:count] += tones(key, count, 10 ** random.uniform(-1.3, -0.35))
    return samples[:: random.choice([-1, 1])]


def mel_filters() -> np.ndarray:
    """Triangles from 600 to 1,700 Hz, as [bins, bands]."""
    bins = np.log1p(np.fft.rfftfreq(FRAME, 1 / RATE) / 700)
    lowest, highest = np.log1p([600 / 700, 1700 / 700]).tolist()
    corners, spacing = np.linspace(lowest, highest, BANDS + 2, retstep=True)
    return np.asarray(np.maximum(1 - np.abs(bins[:, None] - corners[1:-1]) / spacing, 0))


def log_mel(windows: np.ndarray) -> np.ndarray:
    frames = sliding_window_view(windows, FRAME, axis=1)[:, ::STEP]
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME + 1)[:-1])) ** 2
    return np.asarray(np.log(power @ mel_filters() + FLOOR))


def train() -> dict[str, np.ndarray]:
    """A convolution along time, a mean and a dense layer, by gradient descent with momentum."""
    labels = np.maximum(random.integers(-4, len(KEYS) + 1, 3000), 0)
    patches = sliding_window_view(log_mel(np.array([*map(example, labels)])), TAPS, axis=1)
    patches = patches.reshape(len(labels), -1, BANDS * TAPS)
    weights = {
        "filters": random.normal(0, 0.03, (FILTERS, BANDS * TAPS)),
        "filter_bias": np.zeros(FILTERS),
        "dense": random.normal(0, 0.1, (FILTERS, len(KEYS) + 1)),
        "dense_bias": np.zeros(len(KEYS) + 1),
    }
    velocities = dict.fromkeys(weights, 0.0)
    for rate in np.linspace(0.02, 0, 1500):
        batch = random.integers(len(labels), size=32)
        hidden = np.maximum(patches[batch] @ weights["filters"].T + weights["filter_bias"], 0)
        logits = hidden.mean(1) @ weights["dense"] + weights["dense_bias"]
        odds = np.exp(logits - logits.max(1, keepdims=True))
        error = odds / odds.sum(1, keepdims=True) - np.eye(len(KEYS) + 1)[labels[batch]]
        inner = (error @ weights["dense"].T)[:, None] * (hidden > 0) / hidden.shape[1]
        gradients = {
            "filters": np.tensordot(inner, patches[batch], ([0, 1], [0, 1])),
            "filter_bias": inner.sum((0, 1)),
            "dense": hidden.mean(1).T @ error,
            "dense_bias": error.sum(0),
        }
        for name, gradient in gradients.items():
            velocities[name] = 0.9 * velocities[name] - rate * gradient / len(batch)
            weights[name] += velocities[name]
    return weights | {"filters": weights["filters"].reshape(FILTERS, BANDS, TAPS)}


def as_model(weights: dict[str, np.ndarray]) -> onnx.ModelProto:
    node = helper.make_node
    nodes = [
        node("HannWindow", ["frame"], ["hann"]),
        node("STFT", ["pcm", "step", "hann", "frame"], ["spectra"]),
        node("ReduceSumSquare", ["spectra"], ["power"], axes=[-1], keepdims=0),
        node("MatMul", ["power", "mel_filters"], ["mel"]),
        node("Add", ["mel", "floor"], ["raised"]),
        node("Log", ["raised"], ["log_mel"]),
        node("Transpose", ["log_mel"], ["bands"], perm=[0, 2, 1]),
        node("Conv", ["bands", "filters", "filter_bias"], ["sums"]),
        node("Relu", ["sums"], ["hidden"]),
        node("ReduceMean", ["hidden"], ["mean"], axes=[2], keepdims=0),
        node("Gemm", ["mean", "dense", "dense_bias"], ["logits"]),
        node("Softmax", ["logits"], ["scores"]),
    ]
    reals = weights | {"mel_filters": mel_filters(), "floor": np.array(FLOOR)}
    constants = {name: values.astype(np.float32) for name, values in reals.items()}
    constants |= {"frame": np.array(FRAME, np.int64), "step": np.array(STEP, np.int64)}
    graph = helper.make_graph(
        nodes,
        "keypad",
        [helper.make_tensor_value_info("pcm", TensorProto.FLOAT, [1, WINDOW, 1])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, len(KEYS) + 1])],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])


def record(path: Path) -> None:
    pause = np.zeros(RATE // 5)
    samples = np.concatenate([np.r_[tones(key, RATE // 5, 0.25), pause] for key in NUMBER])
    samples += random.normal(0, 0.01, len(samples))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    onnx.save(as_model(train()), str(folder / "keypad.onnx"))
    record(folder / "dialling.wav")
    (folder / "labels.txt").write_text("nothing\n" + "".join(f"key {key}\n" for key in KEYS))


if __name__ == "__main__":
    main()
