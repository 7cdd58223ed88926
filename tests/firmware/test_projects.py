"""One exported folder with two models, their self-tests and profiles, in a user's own builds."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cases import compile_plan, emulator_of
from networks import SMALL, Network
from onnx import TensorProto, helper, numpy_helper

from platforms.measure.cortex_m import require_self_contained
from platforms.measure.trial import BUILD, ROOT, call

LAUNCHER = shutil.which("ccache") or ""


def save_meter(path):
    """Floats with state, an external input, and an output whose length depends on the data."""
    nodes = [
        helper.make_node("Add", ["x", "last"], ["total"]),
        helper.make_node("Mul", ["total", "half"], ["next"]),
        helper.make_node("Greater", ["total", "half"], ["is_loud"]),
        helper.make_node("NonZero", ["is_loud"], ["loud"]),
    ]
    kinds = {"total": TensorProto.FLOAT, "next": TensorProto.FLOAT, "loud": TensorProto.INT64}
    graph = helper.make_graph(
        nodes,
        "meter",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [16]) for name in ("x", "last")],
        [helper.make_tensor_value_info(name, kind, None) for name, kind in kinds.items()],
        [numpy_helper.from_array(np.float32(0.5), "half")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)])
    path.write_bytes(model.SerializeToString())
    return [path, "--state=last=next", "--external-input=x"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects") / "project"
    shutil.copytree(Path(__file__).with_name("project"), folder)
    door = Network("door", 3, 12, 8, "--frame", "--camera-rows", "--scale=1/255", *SMALL)
    door.conv(8, (3, 3)).relu().conv(4, (10, 6))
    for name, words, options in [
        ("door", door.save(folder), []),
        ("meter", save_meter(folder / "meter.onnx"), ["--model-only"]),
    ]:
        plan, _ = compile_plan(words, folder / f"{name}.plan", "--target=cortex-m4")
        options += ["--self-test", "--profile", "--section=.weights"]
        call(BUILD / "ingot", "export", plan, "-o", folder / "models", *options)
    return folder


@pytest.fixture(scope="module")
def log(project):
    """What the firmware that Make builds prints on an emulated Cortex-M4."""
    call("make", f"BOARD={ROOT}/platforms/cortex-m", f"LAUNCHER={LAUNCHER}", folder=project)
    words = [*emulator_of("mps2-an386").split(), project / "main.elf"]
    return subprocess.run(words, capture_output=True, text=True, check=True).stderr


def outcomes(log):
    return dict(line.split(": ", 1) for line in log.splitlines() if ": " in line)


def test_a_board_passes_its_self_tests_and_is_left_as_it_was(log):
    said = outcomes(log)
    assert (said["door"], said["meter"], said["after"]) == ("passed",) * 3
    assert said["state and binding"] == "right"
    assert said["unopened"] == "no plan is open"


def test_a_failure_names_the_output_and_the_element(log):
    pattern = r"self-test: output 'y' has -128 at element 3, but the desk had -?\d+"
    assert re.fullmatch(pattern, outcomes(log)["spoilt"])


def test_plans_lie_in_their_section_and_only_what_is_called_is_linked(project, log):
    def symbols(image):
        require_self_contained(project / image)
        return call("arm-none-eabi-nm", "--demangle", project / image)

    placed = r"^2000\w+ \w (\w+)::.*literal$"
    assert sorted(re.findall(placed, symbols("main.elf"), re.M)) == ["door", "meter"]
    assert re.findall(placed, symbols("plain.elf"), re.M) == ["meter"]
    added = r"self_test|stored_\d|profile"
    assert re.search(added, symbols("main.elf"))
    assert not re.search(added, symbols("plain.elf"))


def test_a_profile_outlasts_wraps_and_leaves_out_the_hooks(ingot, project, log):
    assert outcomes(log)["hooks"] == "not counted"
    Path("log").write_text(log)
    words = "inspect", project / "door.plan", "--profile", "log"
    report = ingot.json(*words)
    cycles = [step["cycles"] for step in report["steps"]]
    assert all(count > 0 and count % 7 == 0 for count in cycles)
    assert report["profile"] == {"runs": 2, "cycles": sum(cycles)}
    table = ingot.call(*words).stdout
    assert f"{sum(cycles)} cycles on the board, as the mean of 2 runs" in table
    assert list(map(int, re.findall(r" (\d+) +[\d.]+% ", table))) == cycles
    page = ingot.call(*words, "--html").stdout
    assert ">Cycles<" in page and all(f"title='{count}'" in page for count in cycles)


def records(log):
    return [line for line in log.splitlines() if line.startswith("ingot-profile")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_is_read_as_terminals_capture_it(ingot, project, log, encoding):
    lines = records(log)
    lines = [*lines[-2:], "ingot-profile begin 1 1 1;", *lines, *lines[:2]]
    noisy = [f"12:00:01.250 -> \x1b[32m{line}\x1b[0m\r\n<inf> wifi: up ✓\r\n" for line in lines]
    Path("noisy").write_bytes("".join(noisy).encode(encoding))
    Path("clean").write_text(log)
    words = "inspect", project / "door.plan", "--json", "--profile"
    done = ingot.call(*words, "noisy")
    assert done.stdout == ingot.call(*words, "clean").stdout
    assert "an earlier one is shown" in done.stderr


def test_a_profile_that_cannot_be_trusted_is_refused(ingot, project, log):
    first, step, *rest = lines = records(log)
    for plan, text, cause in [
        ("meter", lines, "of another plan"),
        ("door", lines[:2], "cut short, after 1 of"),
        ("door", [first, step[:-2]], "cut short or damaged at step 0"),
        ("door", lines[:-1], "cut short"),
        ("door", lines[1:], "lacks its first line"),
        ("door", [first, *rest], "cut short or damaged at step 0"),
        ("door", [first, step.replace(";", "0;"), *rest], "do not match the check"),
        ("door", ["booting"], "holds no profile"),
    ]:
        Path("log").write_text("\n".join(text))
        assert cause in ingot.refusal("inspect", project / f"{plan}.plan", "--profile", "log")


CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(app CXX)
add_subdirectory(models)
add_executable(app main.cpp)
target_compile_definitions(app PRIVATE INGOT_PORTABLE)
target_compile_options(app PRIVATE -Wall -Wextra -Werror)
target_link_libraries(app PRIVATE ingot::meter)
"""

IN_CPP = r"""
#include <cstdio>
#include <cstring>
#include "meter.hpp"

alignas(ingot::arena_alignment) static std::byte arena[meter::arena_bytes];

int main() {
  auto net = ingot::Interpreter<meter::Kernels>::open(meter::plan, arena);
  constexpr std::size_t steps = std::size(meter::Profile().cycles);
  for (const float error : {0.0F, 1e-5F, 1e-2F, __builtin_nanf("")}) {
    const auto spoil = [&](std::size_t step) {
      const_cast<float&>(net->output(meter::total)[5]) += step + 1 == steps ? error : 0;
    };
    ingot::RunOptions options;
    options.after_step = spoil;
    std::printf("%g: %s\n", error, meter::self_test(*net, options).error().message());
  }
  alignas(float) const std::byte sample[64] = {};
  alignas(ingot::plan_alignment) std::byte copy[meter::plan.size()];
  std::memcpy(copy, meter::plan.data(), sizeof copy);
  meter::Profile profile;
  std::uint32_t now = 0xFFFFFF00;
  const auto read = [](void* at) { return *static_cast<std::uint32_t*>(at) += 100; };
  const ingot_counter counter{read, &now, 0};
  const bool ran = net->bind_input("x", sample) && meter::run_profiled(*net, counter, profile);
  auto update = ingot::Interpreter<meter::Kernels>::open(copy, arena);
  std::printf("update: %s\n", meter::run_profiled(*update, counter, profile).error().message());
  meter::write_profile(profile, [](char letter) { std::putchar(letter); });
  return ran ? 0 : 1;
}
"""


def test_cmake_and_clang_build_the_folder_for_cpp(ingot, project):
    Path("models").symlink_to(project / "models")
    Path("CMakeLists.txt").write_text(CMAKE_LISTS)
    Path("main.cpp").write_text(IN_CPP)
    compiler = "-DCMAKE_CXX_COMPILER=clang++-19", f"-DCMAKE_CXX_COMPILER_LAUNCHER={LAUNCHER}"
    call("cmake", "-GNinja", "-S.", "-Bbuild", *compiler)
    call("cmake", "--build", "build")
    assert ".weights" in call("readelf", "--sections", "build/app")
    Path("log").write_text(call("build/app"))
    said = outcomes(Path("log").read_text())
    assert said["0"] == said["1e-05"] == ""
    assert re.match(r"self-test: output 'total' has 0x\w{8} at element 5, but", said["0.01"])
    assert "has 0x7fc00000 at element 5" in said["nan"]
    assert said["update"] == "only the plan that is linked in can be profiled"
    steps = ingot.json("inspect", project / "meter.plan", "--profile=log")["steps"]
    assert {step["cycles"] for step in steps} == {100}


def test_every_manifest_has_both_models(project):
    folder = project / "models"
    library = json.loads((folder / "library.json").read_text())
    assert library["build"]["srcFilter"] == ["-<*>", "+<door.cpp>", "+<meter.cpp>"]
    assert "includes=door.h,meter.h\n" in (folder / "library.properties").read_text()
    assert "ITEMS door meter)" in (folder / "zephyr/CMakeLists.txt").read_text()
    assert "name: models\n" in (folder / "zephyr/module.yml").read_text()
