"""Portable kernels never run in silence, and no other kernels are taken for them."""

import re
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto


@pytest.fixture
def builds(ingot):
    names = ingot.call("--version").stdout.split("instruction sets:")[1].split()
    if names == ["portable"]:
        pytest.skip("this build has no tuned kernels")
    return names


@pytest.fixture(params=["float", "int8"])
def separable(request, save_model):
    """The words that compile a plain, a depthwise and a pointwise convolution."""
    random = np.random.default_rng(1)
    shapes = {"a": (16, 16, 3, 3), "b": (16, 1, 3, 3), "c": (32, 16, 1, 1)}
    nodes = [
        ("Conv", ["x", "a"], ["p"]),
        ("Conv", ["p", "b"], ["q"], {"group": 16}),
        ("Conv", ["q", "c"], ["y"]),
    ]
    weights = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    Path("samples").mkdir()
    np.save("samples/x.npy", random.random((1, 16, 18, 18), np.float32))
    model = save_model(nodes, {"x": [1, 16, 18, 18]}, ["y"], weights)
    return [model, *(["--int8", "samples"] if request.param == "int8" else [])]


def targets(ingot):
    return re.search(r"--target [^{]*{(.*?)}", ingot.call("compile", "--help").stdout)[1].split(",")


def fallbacks(ingot, *words):
    return [step["falls_back"] for step in ingot.json(*words)["steps"]]


def notes(ingot, plan, *options):
    """What run says, which must be what bench says."""
    options = plan, "--input", "samples/x.npy", *options
    said = ingot.call("run", *options, "--output-dir", "out").stderr
    assert ingot.call("bench", *options, "--runs", "3", "--json").stderr == said
    return said


def test_inspect_judges_a_plan_for_its_own_target(ingot, separable):
    for target in targets(ingot):
        plan = ingot.compile(*separable, "--target", target)
        assert not any(fallbacks(ingot, "inspect", plan)), target
    plan = ingot.compile(*separable, "--target", "cortex-m4")
    assert "(fallback)" not in ingot.call("inspect", plan).stdout
    assert "(fallback)" not in ingot.call("inspect", plan, "--html").stdout


@pytest.fixture
def relabel(reseal):
    """Names another target of the same length."""

    def change(plan, old, new):
        Path(plan).write_bytes(reseal(Path(plan).read_bytes().replace(old.encode(), new.encode())))
        return plan

    return change


def test_inspect_marks_a_packing_that_does_not_suit_the_target(ingot, separable, relabel):
    old, new = ("cortex-m4", "cortex-m0") if "--int8" in separable else ("avx2", "sse2")
    plan = relabel(ingot.compile(*separable, "--target", old), old, new)
    assert any(fallbacks(ingot, "inspect", plan))
    assert "(fallback)" in ingot.call("inspect", plan).stdout


def test_a_plan_for_this_cpu_runs_without_a_word(ingot, separable, builds):
    plan = ingot.compile(*separable)
    if ingot.json("inspect", plan)["target"] not in [name.replace("_", "-") for name in builds]:
        pytest.skip("this build leaves out the CPU's own instruction set")
    assert notes(ingot, plan) == ""


def test_a_plan_for_another_target_gets_one_note_whose_cure_works(ingot, separable, builds):
    plan = ingot.compile(*separable, "--target", "cortex-m4")
    assert any(fallbacks(ingot, "bench", plan, "--profile", "--runs=1"))
    assert any(fallbacks(ingot, "inspect", plan, "--isa", builds[-1]))
    said = notes(ingot, plan)
    assert said.count("portable kernels") == 1
    cure = re.search(r"try: compiling with (--target [\w-]+)", said)[1]
    assert notes(ingot, ingot.compile(*separable, *cure.split())) == ""


def test_asking_for_portable_kernels_gets_a_note(ingot, separable, builds):
    said = notes(ingot, ingot.compile(*separable), "--isa", "portable")
    assert said.count("portable kernels") == 1
    assert "leaving out --isa" in said


def test_products_in_float64_get_a_note(ingot, save_model, builds):
    nodes = [("MatMul", ["x", "w"], ["y"])]
    weights = {"w": np.random.default_rng(1).random((16, 16))}
    model = save_model(nodes, {"x": [4, 16]}, ["y"], weights, kind=TensorProto.DOUBLE)
    assert "--float32" in ingot.call("bench", ingot.compile(model), "--runs=1").stderr
    assert ingot.call("bench", ingot.compile(model, "--float32"), "--runs=1").stderr == ""
