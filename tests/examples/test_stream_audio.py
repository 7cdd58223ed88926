import struct
import wave
from pathlib import Path

import numpy as np
import pytest

WINDOW = 8
RATE = 100


@pytest.fixture
def model(save_model):
    """A level meter: the next level is half the last, plus the sum of the window."""
    nodes = [
        ("ReduceSum", ["audio"], ["sum"]),
        ("Mul", ["level", "half"], ["decayed"]),
        ("Add", ["sum", "decayed"], ["next_level"]),
    ]
    inputs = {"audio": [1, WINDOW], "level": [1, 1]}
    return save_model(nodes, inputs, ["next_level"], {"half": np.array(0.5, np.float32)})


@pytest.fixture
def plan(ingot, model):
    return ingot.compile(model, "--state", "level=next_level")


@pytest.fixture
def stream_audio(example):
    return example("stream_audio")


def record(path, samples, width=2):
    with wave.open(path, "wb") as file:
        file.setparams((samples.shape[1], width, RATE, 0, "NONE", ""))
        file.writeframes(samples.astype(f"<i{width}").tobytes())
    return path


def levels(samples, hop):
    padded = np.pad(samples, (WINDOW - hop, hop))
    level, rows = 0, []
    for start in range(0, len(samples), hop):
        level = level / 2 + padded[start : start + WINDOW].sum()
        rows.append((start / RATE, level))
    return rows


@pytest.mark.parametrize(("channels", "hop"), [(1, WINDOW), (2, 3)])
def test_state_carries_on_within_a_file_and_not_beyond(stream_audio, plan, channels, hop):
    samples = np.random.default_rng(1).integers(-32768, 32768, (43, channels))
    file = record("sound.wav", samples)
    printed = stream_audio.call(plan, file, file, "--hop", hop).stdout.splitlines()
    expected = levels(samples.mean(axis=1) / 32768, hop)
    np.testing.assert_allclose(np.loadtxt(printed), expected * 2, atol=1e-4)


def test_floats_are_found_past_other_chunks_in_a_recording_that_was_cut_off(stream_audio, plan):
    samples = np.linspace(-1, 1, 20, dtype="<f4")
    Path("float.wav").write_bytes(
        struct.pack("<4sI4s", b"RIFF", 0, b"WAVE")
        + struct.pack("<4sIHHIIHH", b"fmt ", 16, 3, 1, RATE, 4 * RATE, 4, 32)
        + struct.pack("<4sI4s", b"LIST", 3, b"odd")
        + struct.pack("<4sI", b"data", 0xFFFFFFFF)
        + samples.tobytes()
    )
    printed = stream_audio.call(plan, "float.wav").stdout.splitlines()
    np.testing.assert_allclose(np.loadtxt(printed), levels(samples, WINDOW), atol=1e-4)


def test_bad_input_is_refused(ingot, stream_audio, model, plan):
    sound = record("sound.wav", np.zeros((4, 1)))
    Path("short.wav").write_bytes(Path(sound).read_bytes()[:30])
    assert "No such file" in stream_audio.refusal(plan, "absent.wav")
    assert "not a WAV file" in stream_audio.refusal(plan, model)
    assert "ends before" in stream_audio.refusal(plan, "short.wav")
    assert "8 bits" in stream_audio.refusal(plan, record("bytes.wav", np.zeros((4, 1)), width=1))
    assert "--hop" in stream_audio.refusal(plan, sound, "--hop", WINDOW + 1)
    assert "not an Ingot plan" in stream_audio.refusal(model, sound)
    assert "--state" in stream_audio.refusal(ingot.compile(model), sound)


@pytest.mark.parametrize("options", [[], ["--int8-io"]])
def test_integer_ports_are_converted_by_their_scales(ingot, stream_audio, save_model, options):
    nodes = [
        ("MatMul", ["audio", "ones"], ["sum"]),
        ("MatMul", ["level", "half"], ["decayed"]),
        ("Add", ["sum", "decayed"], ["next_level"]),
    ]
    constants = {"ones": np.ones((WINDOW, 1), np.float32), "half": np.float32([[0.5]])}
    model = save_model(nodes, {"audio": [1, WINDOW], "level": [1, 1]}, ["next_level"], constants)
    samples = np.random.default_rng(2).integers(-32768, 32768, (400 * WINDOW, 1))
    Path("samples").mkdir()
    np.save("samples/all.npy", samples.reshape(-1, 1, WINDOW) / 32768)
    plan = ingot.compile(model, "--state=level=next_level", "--int8=samples", *options)
    printed = stream_audio.call(plan, record("sound.wav", samples[: 20 * WINDOW])).stdout
    expected = levels(samples[: 20 * WINDOW, 0] / 32768, WINDOW)
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=0.15)
