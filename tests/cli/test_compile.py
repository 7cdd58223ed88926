import os
import resource
import shutil
from pathlib import Path

import numpy as np
import pytest


def test_the_summary_gives_tensors_and_sizes(ingot, net):
    summary = ingot.call("compile", net.model, "-o", "net.plan").stdout
    assert "'image' float32 [1, 3, 20, 24]" in summary
    assert "'scores' float32 [1, 5, 20, 24]" in summary
    assert f"arena   {ingot.json('inspect', 'net.plan')['arena_bytes']} bytes" in summary
    assert f"plan    {Path('net.plan').stat().st_size} bytes" in summary


def test_a_repair_is_noted_unless_strict(ingot, save_model):
    model = save_model([("Transpose", ["x"], ["y"], {"perm": [-1, 0, 1]})], {"x": [2, 3, 4]}, ["y"])
    assert "note: " in ingot.call("compile", model, "-o", "a.plan").stdout
    assert "perm" in ingot.refusal("compile", model, "-o", "a.plan", "--strict")


@pytest.mark.parametrize("words", [["--shape", "x=2x5"], ["--shape=x=2x5"], ["--shape=x=2,5"]])
def test_an_option_takes_one_value_in_either_spelling(ingot, negate, words):
    ingot.call("compile", *words, negate(["rows", "columns"]), "-o", "a.plan")
    assert ingot.json("inspect", "a.plan")["inputs"][0]["shape"] == [2, 5]


@pytest.mark.parametrize(("text", "shape"), [("", []), ("0x3", [0, 3])])
def test_a_shape_may_be_scalar_or_empty(ingot, negate, text, shape):
    plan = ingot.compile(negate(None), f"--shape=x={text}")
    (output,) = ingot.run(plan, {"x": np.ones(shape, np.float32)})
    assert list(output.shape) == shape
    assert (output == -1).all()


@pytest.mark.parametrize(("text", "value"), [("3", 3), ("-0.5", -0.5), ("b=1.npy", [1, 2])])
def test_a_constant_is_a_number_or_a_file(ingot, save_model, text, value):
    np.save("b=1.npy", [1.0, 2.0])
    model = save_model([("Add", ["a", "b"], ["y"])], {"a": [2], "b": [2]}, ["y"])
    (output,) = ingot.run(ingot.compile(model, "--constant", f"b={text}"), {"a": np.ones(2)})
    np.testing.assert_array_equal(output, np.ones(2) + value)


def test_outputs_may_be_chosen(ingot, net):
    plan = ingot.compile(net.model, "--output", "b", "--output", "a")
    after, before = ingot.run(plan, {"image": net.image})
    assert before.min() < 0
    np.testing.assert_allclose(after, np.maximum(before, 0), atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        "--optimize memory",
        "--arena-limit 1.5M",
        "--threads 3",
        "--external-input image",
        "--target portable",
        "--target cortex-m4",
        "--target aarch64",
    ],
)
def test_how_a_plan_is_laid_out_does_not_change_its_answer(ingot, net, options):
    net.check(ingot.run(ingot.compile(net.model, *options.split()), {"image": net.image}))


@pytest.mark.parametrize("options", [[], ["--camera-rows"], ["--external-input", "image"]])
def test_a_frame_is_swapped_shifted_and_scaled(ingot, net, options):
    frame = np.random.default_rng(2).integers(0, 256, (1, 20, 24, 3), np.uint8)
    flags = ["--frame", "--swap-rb", "--mean", "-4,117,123", "--scale", "0.01", *options]
    outputs = ingot.run(ingot.compile(net.model, *flags), {"image": frame})
    net.check(outputs, ((frame[..., ::-1] - [-4, 117, 123]) * 0.01).transpose(0, 3, 1, 2))


def test_an_arena_limit_that_cannot_be_met_is_refused(ingot, net):
    assert "arena" in ingot.refusal("compile", net.model, "-o", "a.plan", "--arena-limit", "1K")


@pytest.mark.parametrize(
    "options",
    [
        "--shape image",
        "--shape image=1x3x",
        "--shape image=1x-3",
        "--shape image=99999999999999999999",
        "--shape image=1 --shape image=2",
        "--constant image",
        "--constant image=",
        "--state image",
        "--state image=",
        "--mean 3",
        "--camera-rows",
        "--frame --mean 1,,2",
        "--frame --scale nan",
        "--target pentium",
        "--optimize size",
        "--arena-limit 12Q",
        "--arena-limit -1",
        "--threads 0",
        "--threads -1",
        "--threads 1000",
        "--unknown",
        "another.onnx",
    ],
)
def test_wrong_usage_is_status_2_and_names_the_word(ingot, net, options):
    done = ingot.call("compile", net.model, "-o", "a.plan", *options.split(), status=2)
    assert any(word in done.stderr.splitlines()[0] for word in options.split())
    assert not Path("a.plan").exists()


@pytest.mark.parametrize("words", [[], ["frobnicate"], ["compile"], ["compile", "a.onnx"], ["run"]])
def test_an_incomplete_command_is_status_2(ingot, words):
    assert "--help" in ingot.call(*words, status=2).stderr


def test_help_and_version(ingot):
    assert "compile" in ingot.call("--help").stdout
    assert "--arena-limit" in ingot.call("compile", "--help").stdout
    assert "portable" in ingot.call("--version").stdout


@pytest.mark.parametrize("contents", [None, b"", b"not a model"])
def test_a_bad_model_leaves_the_old_plan(ingot, contents):
    if contents is not None:
        Path("bad.onnx").write_bytes(contents)
    Path("a.plan").write_text("old")
    assert "bad.onnx" in ingot.refusal("compile", "bad.onnx", "-o", "a.plan")
    assert Path("a.plan").read_text() == "old"


def test_a_write_that_fails_leaves_the_old_plan_and_no_litter(ingot, net):
    def allow_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("a.plan").write_text("old")
    message = ingot.refusal("compile", net.model, "-o", "a.plan", preexec_fn=allow_small_files)
    assert "a.plan: cannot write" in message
    assert Path("a.plan").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.plan", net.model]


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
@pytest.mark.parametrize(
    ("fault", "status"), [("error=ENOSPC", 1), ("signal=INT", -2), ("signal=KILL", -9)]
)
def test_a_full_disk_or_an_interrupt_leaves_a_whole_plan(ingot, net, fault, status):
    new = Path(ingot.compile(net.model)).read_bytes()
    Path("model.plan").write_bytes(b"old")
    traced = ingot.under("strace", "-o", os.devnull, "-e", f"inject=fsync:{fault}")
    # LeakSanitizer cannot work under a tracer.
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    traced.call("compile", net.model, "-o", "model.plan", status=status, env=environment)
    # An interrupt waits for the file that is being written.
    assert Path("model.plan").read_bytes() == (new if fault == "signal=INT" else b"old")
    if fault != "signal=KILL":
        assert sorted(file.name for file in Path().iterdir()) == ["model.onnx", "model.plan"]


def test_the_plan_never_replaces_the_model(ingot, net):
    before = Path(net.model).read_bytes()
    Path("link").symlink_to(net.model)
    assert "would replace the input" in ingot.refusal("compile", net.model, "-o", "link")
    assert Path(net.model).read_bytes() == before
