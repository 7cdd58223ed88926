"""`compile --int8`: calibration, its report, its options and its refusals."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image

random = np.random.default_rng(6)


def fill(folder: str, shape: tuple[int, ...], count: int = 4) -> str:
    Path(folder).mkdir(parents=True)
    for index in range(count):
        np.save(f"{folder}/{index}.npy", random.random(shape, np.float32))
    return folder


def decibels(got: np.ndarray, expected: np.ndarray) -> float:
    return float(10 * np.log10(np.square(expected).sum() / np.square(got - expected).sum()))


def convolutions(ingot: Any) -> dict[str, str]:
    steps = ingot.json("inspect", "model.plan")["steps"]
    return {step["name"]: step["kind"] for step in steps if step["macs"]}


def figures_in(report: str) -> list[tuple[str, float]]:
    return [(name, float(value)) for value, name in re.findall(r"(\S+) dB +(\S+)", report)]


@pytest.fixture
def samples(net: Any) -> str:
    return fill("samples", net.shape)


def test_shows_progress_and_reports_the_true_error(ingot: Any, net: Any, samples: str) -> None:
    def results(plan: str) -> np.ndarray:
        files = sorted(Path(samples).iterdir())
        return np.stack([ingot.outputs(plan, "--input", file)[0] for file in files])

    expected = results(ingot.compile(net.model))
    done = ingot.call("compile", net.model, "-o", "model.plan", "--int8", samples)
    assert re.match(r"[\w ]+: \d+ of \d+\n", done.stderr)
    assert convolutions(ingot) == {"first": "Int8Conv", "second": "Int8Conv"}
    (output, reported), *layers = figures_in(done.stdout)
    assert output == "scores"
    assert reported == pytest.approx(decibels(results("model.plan"), expected), abs=0.06)
    assert reported > 35
    assert sorted(name for name, _ in layers) == ["first", "second"]


def lopsided(save_model: Any, activation: str) -> tuple[str, ...]:
    """The command to compile three layers, of which b has huge weights for a tiny channel of a."""
    weights = {
        name: np.random.default_rng(ord(name)).normal(0, 0.4, (8, 8, 1, 1)) for name in "abc"
    }
    weights["a"][0] = np.abs(weights["a"][0]) / 100
    weights["b"][:, 0] *= 100
    nodes = [
        ("Conv", ["x", "a"], ["p"], {"name": "a"}),
        (activation, ["p"], ["q"], {"name": "f"}),
        ("Conv", ["q", "b"], ["r"], {"name": "b"}),
        ("Relu", ["r"], ["s"]),
        ("Conv", ["s", "c"], ["y"], {"name": "c"}),
    ]
    constants = {name: values.astype(np.float32) for name, values in weights.items()}
    model = save_model(nodes, {"x": [1, 8, 9, 9]}, ["y"], constants)
    return "compile", model, "-o", "model.plan", "--int8", fill("samples", (1, 8, 9, 9))


def test_names_the_costliest_layers_and_sparing_them_helps(ingot: Any, save_model: Any) -> None:
    command = *lopsided(save_model, "Tanh"), "--no-promotion", "--insist"
    (_, before), *layers = figures_in(ingot.call(*command).stdout)
    worst = [name for name, _ in layers[:2]]
    assert worst == ["b", "a"]
    spared = ingot.call(*command, *(f"--keep-float={name}" for name in worst))
    (_, after), *layers = figures_in(spared.stdout)
    assert after > before + 15
    assert [name for name, _ in layers] == ["c"]
    assert convolutions(ingot) == {"a": "Conv", "b": "Conv", "c": "Int8Conv"}


@pytest.mark.parametrize("activation", ["Relu", "LeakyRelu"])
def test_a_tiny_channel_is_stretched(ingot: Any, save_model: Any, activation: str) -> None:
    (_, output), *_ = figures_in(ingot.call(*lopsided(save_model, activation)).stdout)
    assert output > 35


def test_keeping_every_layer_gives_the_float_result(ingot: Any, net: Any, samples: str) -> None:
    plan = ingot.compile(net.model, "--int8", samples, "--keep-float=first", "--keep-float=second")
    net.check(ingot.run(plan, {"image": net.image}))
    assert "left to quantise" in ingot.json("inspect", plan)["notes"][0]


def test_int8_io_leaves_no_float(ingot: Any, net: Any, samples: str) -> None:
    (expected,) = ingot.run(ingot.compile(net.model, "--int8", samples), {"image": net.image})
    plan = ingot.compile(net.model, "--int8", samples, "--int8-io")
    report = ingot.json("inspect", plan)
    assert not any(step["float"] for step in report["steps"])
    (image,), (scores,) = report["inputs"], report["outputs"]
    steps = np.rint(net.image / np.float32(image["scale"])) + image["zero_point"]
    (got,) = ingot.run(plan, {"image": steps.clip(-128, 127).astype(np.int8)})
    assert got.dtype == np.int8
    real = (got.astype(int) - scores["zero_point"]) * scores["scale"]
    np.testing.assert_allclose(real, expected, rtol=1e-6)


def test_pictures_of_any_size_calibrate_a_frame(ingot: Any, net: Any) -> None:
    Path("pictures").mkdir()
    for name, size in {"a.png": (20, 24), "b.JPG": (31, 17), "c.bmp": (20, 24)}.items():
        Image.fromarray(random.integers(0, 256, (*size, 3), np.uint8)).save(f"pictures/{name}")
    Path("pictures/labels.txt").write_text("passed over")
    Path("pictures/._a.png").write_text("passed over")
    options = "--frame", "--mean=104,117,123", "--scale=0.01", "--swap-rb"
    feeds = {"image": random.integers(0, 256, (1, 20, 24, 3), np.uint8)}
    (expected,) = ingot.run(ingot.compile(net.model, *options), feeds)
    (got,) = ingot.run(ingot.compile(net.model, *options, "--int8", "pictures"), feeds)
    assert decibels(got, expected) > 30
    assert convolutions(ingot) == {"first": "Int8Conv", "second": "Int8Conv"}

    done = ingot.call("compile", net.model, "-o", "model.plan", "--int8", "pictures")
    assert "fed as RGB from 0 to 255" in done.stderr


def test_a_stack_is_the_same_as_its_samples(ingot: Any, net: Any, samples: str) -> None:
    expected = Path(ingot.compile(net.model, "--int8", samples)).read_bytes()
    Path("stack").mkdir()
    parts = [np.load(file) for file in sorted(Path(samples).iterdir())]
    np.save("stack/all.npy", np.concatenate(parts).astype(np.float64))
    assert Path(ingot.compile(net.model, "--int8", "stack")).read_bytes() == expected


def test_each_of_several_inputs_has_a_subfolder(ingot: Any, save_model: Any) -> None:
    nodes = [("Add", ["a", "b"], ["sum"]), ("MatMul", ["sum", "w"], ["y"], {"name": "dense"})]
    weights = {"w": random.standard_normal((6, 5), np.float32)}
    model = save_model(nodes, {"a": [1, 6], "b": [1, 6]}, ["y"], weights)
    command = "compile", model, "-o", "model.plan", "--int8", "samples"
    fill("samples/a", (1, 6))
    assert "needs a subfolder for input 'b'" in ingot.refusal(*command)
    fill("samples/1", (1, 6), count=3)
    assert "4 samples for input 'a', but 3 for 'b'" in ingot.refusal(*command)
    np.save("samples/1/3.npy", np.zeros((1, 6), np.float32))
    ingot.call(*command)
    assert convolutions(ingot) == {"dense": "Int8Conv"}


def saving(values: np.ndarray) -> Callable[[Path], None]:
    return lambda path: np.save(path, values)


BAD_SAMPLES: dict[str, tuple[str, Callable[[Path], object], str]] = {
    "shape": ("x.npy", saving(np.zeros((1, 20, 24, 3), np.float32)), "got float32 [1, 20, 24, 3]"),
    "type": ("x.npy", saving(np.zeros((1, 3, 20, 24), np.int32)), "got int32"),
    "empty stack": ("x.npy", saving(np.zeros((0, 3, 20, 24), np.float32)), "[0, 3, 20, 24]"),
    "NaN": ("x.npy", saving(np.full((1, 3, 20, 24), np.nan, np.float32)), "NaN"),
    "overflow": ("x.npy", saving(np.full((1, 3, 20, 24), 1e300)), "infinity"),
    "not an array": ("x.npy", lambda path: path.write_text("1, 2, 3"), "not a .npy"),
    "not a picture": ("x.png", lambda path: path.write_text("<html>"), "picture"),
    "a folder": ("x.png", Path.mkdir, "directory"),
}


@pytest.mark.parametrize("case", BAD_SAMPLES)
def test_a_bad_sample_is_named(ingot: Any, net: Any, samples: str, case: str) -> None:
    name, write, cause = BAD_SAMPLES[case]
    write(Path(samples, name))
    done = ingot.call("compile", net.model, "-o", "model.plan", "--int8", samples, status=1)
    error = done.stderr[done.stderr.index("error: ") :]
    assert f"samples/{name}" in error
    assert cause in error
    assert not Path("model.plan").exists()


def test_refusals_name_their_cause(ingot: Any, net: Any, samples: str, save_model: Any) -> None:
    def refusal(*options: str, model: str = net.model) -> str:
        return ingot.refusal("compile", model, "-o", "model.plan", *options)

    assert "absent: No such file" in refusal("--int8", "absent")
    assert "0.npy: Not a directory" in refusal("--int8", "samples/0.npy")
    assert "holds no .npy, PNG" in refusal("--int8", fill("empty", (), count=0))
    assert "no layer is named 'third'" in refusal("--int8", samples, "--keep-float", "third")
    assert "the model is not quantised" in refusal("--int8-io")
    ingot.call("compile", net.model, "-o", "model.plan", "--keep-float", "first", status=2)

    Image.new("RGB", (4, 4)).save("empty/picture.png")
    vector = save_model([("Neg", ["x"], ["y"])], {"x": [7]}, ["y"], path="vector.onnx")
    assert "which is no image" in refusal("--int8", "empty", model=vector)


def test_samples_that_say_nothing_are_refused(ingot: Any, net: Any) -> None:
    Path("blank").mkdir()
    np.save("blank/zeros.npy", np.zeros(net.shape, np.float32))
    done = ingot.call("compile", net.model, "-o", "model.plan", "--int8", "blank", status=1)
    assert "every input is zero in every sample" in done.stderr


def test_dead_channels_go_unless_they_are_kept(ingot: Any, save_model: Any) -> None:
    first = random.standard_normal((16, 4, 1, 1), np.float32)
    first[4:] = 0
    constants = {
        "first": first,
        "bias": random.standard_normal(16, np.float32),
        "second": random.standard_normal((8, 16, 1, 1), np.float32),
    }
    nodes = [
        ("Conv", ["x", "first", "bias"], ["a"]),
        ("Relu", ["a"], ["b"]),
        ("Conv", ["b", "second"], ["y"]),
    ]
    model = save_model(nodes, {"x": [1, 4, 5, 5]}, ["y"], constants)
    options = "--int8", fill("samples", (1, 4, 5, 5))
    feeds = {"x": random.random((1, 4, 5, 5), np.float32)}
    expected = ingot.run(ingot.compile(model, *options, "--keep-channels"), feeds)
    assert ingot.json("inspect", "model.plan")["macs"] == 25 * 16 * (4 + 8)
    np.testing.assert_array_equal(ingot.run(ingot.compile(model, *options), feeds), expected)
    assert ingot.json("inspect", "model.plan")["macs"] == 25 * 4 * (4 + 8)
