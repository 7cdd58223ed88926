"""What `ingot export` writes and leaves alone. tests/firmware builds and runs it."""

import re
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto


@pytest.fixture
def plan(ingot, negate):
    return ingot.compile(negate([2]), "--target=cortex-m4")


def test_the_users_files_are_kept(ingot, plan):
    mine = ["CMakeLists.txt", "NOTICE.md", "library.json", "zephyr/Kconfig", "main.cpp"]
    Path("out/zephyr").mkdir(parents=True)
    for name in mine:
        Path("out", name).write_text("mine")
    for name in ("first", "second"):
        said = ingot.call("export", plan, "-o", "out", "--name", name).stderr
        assert sorted(re.findall(r"kept out/(\S+),", said)) == mine[:-1]
    assert {Path("out", name).read_text() for name in mine} == {"mine"}
    assert "INGOT_MODELS := first second\n" in Path("out/ingot.mk").read_text()


def test_a_source_file_of_the_models_name_is_not_replaced(ingot, plan):
    Path("model.cpp").write_text("mine")
    assert "model.cpp is there already" in ingot.refusal("export", plan, "-o", ".")
    assert Path("model.cpp").read_text() == "mine" and not Path("model.h").exists()


def test_a_model_alone_brings_no_manifests(ingot, plan):
    ingot.call("export", plan, "-o", "out", "--model-only")
    assert {path.stem for path in Path("out").iterdir()} == {"model"}


def test_a_folders_name_stays_text(ingot, plan):
    ingot.call("export", plan, "-o", 'My "nets"\n$(x)/')
    assert "name=my_nets_x\n" in Path('My "nets"\n$(x)/library.properties').read_text()


@pytest.mark.parametrize("name", ["", ".", 'a")]] int x;', '.a,"aw"', "a\nb", "1a", ".bss.w"])
def test_an_unusable_section_is_refused(ingot, plan, name):
    assert "--section" in ingot.call("export", plan, "-oout", "--section", name, status=2).stderr
    assert not Path("out").exists()


def self_test(ingot, plan, *options):
    ingot.call("export", plan, "-o", "out", "--model-only", "--self-test", *options)
    return Path("out/model.hpp").read_text()


def literal(values):
    return "".join(f"\\x{byte:02x}" for byte in values.tobytes())


def test_a_self_test_stores_every_run_of_the_users_input(ingot, plan):
    runs = np.float32([[1, -20], [300, 4]])
    np.save("x.npy", runs)
    header = self_test(ingot, plan, "--input=x.npy")
    assert all(literal(run) in header and literal(-run) in header for run in runs)
    assert '"y" must be within 0.3.' in header
    assert "be within 30." in self_test(ingot, plan, "--input=x.npy", "--tolerance=0.1")


def test_integer_steps_have_no_tolerance(ingot, negate):
    header = self_test(ingot, ingot.compile(negate([2], kind=TensorProto.INT8)))
    assert '"y" must have the same bytes' in header and "is_near" not in header


def test_an_input_that_cannot_run_or_tests_little_is_named(ingot, save_model):
    nodes = [("Greater", ["x", "two"], ["above"]), ("Compress", ["x", "above"], ["y"])]
    model = save_model(nodes, {"x": [4]}, ["y"], {"two": np.float32(2)})
    words = "export", ingot.compile(model, "--max-length=2"), "-o", "out", "--self-test"
    np.save("x.npy", np.float32([3, 4, 5, 6]))
    assert "the self-test's input cannot be run" in ingot.refusal(*words, "--input=x.npy")
    assert "leaves output 'y' empty" in ingot.call(*words, "--model-only").stderr


def test_a_bare_profile_option_may_precede_the_plan(ingot, plan):
    ingot.call("inspect", "--html", "--profile", plan, "-o", "page.html")
    assert ">Time<" in Path("page.html").read_text()
    assert "--html" in ingot.call("inspect", plan, "--profile", status=2).stderr
    assert "FILE is required" in ingot.call("inspect", status=2).stderr
