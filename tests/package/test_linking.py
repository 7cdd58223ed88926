"""Exported folders beside other headers, other flags and other exports, without CMake."""

import re
from pathlib import Path

import pytest


@pytest.fixture
def export(ingot):
    def compile_and_export(model, *options, folder="out"):
        ingot.call("export", ingot.compile(model, *options), "-o", folder, "--name=model")
        return folder

    return compile_and_export


USES_EVERYTHING = """
#include <ingot/thread_pool.hpp>
#include <ingot/vision/orientation.hpp>
#include <ingot/vision/pyramid.hpp>
#include <ingot/vision/retinaface.hpp>
#include <ingot/vision/yunet.hpp>

#include "model.hpp"

float ENTRY(const ingot::Plan& plan, ingot::Span<std::byte> arena) {
  auto net = ingot::Interpreter<model::Kernels>::open(plan, arena);
  ingot::ThreadPool pool(2);
  ingot::RunOptions options{};
  options.executor = pool;
  float parts[2] = {};
  const auto task = [&](std::size_t part) { parts[part] = 1; };
  options.executor(2, task);
  const std::uint8_t grey = 2;
  ingot::vision::resample({&grey, {1, 1}, 1, 1}, {}, ingot::vision::pyramid::input_format({1, 1}),
                          net->input(model::x).data());
  if (!model::Ports::check(plan) || !net->run(options) || !net->falls_back()) return -1;
  return parts[0] + parts[1] + net->output(model::y)[0] + net->output(model::y)[1];
}
"""

CALLS_THE_OLDER = """
#include <cstdio>
int main() {
  alignas(ingot::arena_alignment) static std::byte arena[model::arena_bytes];
  float newer(const ingot::Plan& plan, ingot::Span<std::byte> arena);
  const auto plan = ingot::Plan::open(model::plan);
  std::printf("%.0f\\n", plan->threads() == 99 ? newer(*plan, arena) : older(*plan, arena));
}
"""


@pytest.mark.parametrize(
    "compiler",
    ["aarch64-linux-gnu-g++ -O2", "aarch64-linux-gnu-g++", "clang++-19 --target=aarch64-linux-gnu"],
)
def test_files_for_different_processors_share_no_code(shell, export, appender, compiler):
    export(appender(5), "--target=aarch64")
    Path("newer.cpp").write_text(USES_EVERYTHING.replace("ENTRY", "newer"))
    Path("older.cpp").write_text(USES_EVERYTHING.replace("ENTRY", "older") + CALLS_THE_OLDER)
    # xsimd's NEON headers would take most of the time.
    common = "-std=c++17", "-DINGOT_PORTABLE", "-Iout", "-c"
    functions = []
    # Both have the same kernels, but only the newer has LSE atomics.
    for name, flag in (("newer", "-march=armv8.1-a"), ("older", "-mcpu=cortex-a53")):
        shell(*compiler.split(), flag, *common, f"{name}.cpp")
        symbols = shell("aarch64-linux-gnu-nm", f"{name}.o")
        functions.append(set(re.findall(r" W (\w+)", symbols)))
    shared = functions[0] & functions[1]
    # Unoptimised, the standard library's small helpers, such as std::min, are not inlined.
    assert not [name for name in shared if re.match(r"_ZZ?NK?5(ingot|model)", name)]
    assert "-O2" not in compiler or not shared
    shell("aarch64-linux-gnu-g++", "-static", "-pthread", "newer.o", "older.o")
    assert shell("qemu-aarch64", "-cpu", "cortex-a53", "a.out") == "9\n"


ANSWERS = """
#include "model.cpp"
float ENTRY() {
  alignas(ingot::arena_alignment) static std::byte arena[model::arena_bytes];
  static ingot_net net;
  const auto open = &model_open;
  if (open(&net, arena, sizeof arena) != INGOT_OK || model_run(&net, nullptr) != INGOT_OK) return 0;
  return static_cast<float*>(model_output(&net, 0).data)[1];
}
"""


def test_two_exports_of_one_name_keep_their_own_plans(shell, export, appender):
    for number, name in enumerate(("one", "two"), 1):
        export(appender(number), folder=name)
        Path(f"{name}.cpp").write_text(ANSWERS.replace("ENTRY", name))
        shell("c++", "-std=c++17", "-I", name, "-c", f"{name}.cpp")
    Path("main.cpp").write_text(
        "float one(), two();\nint main() { return !(one() == 1 && two() == 2); }"
    )
    shell("c++", "main.cpp", "one.o", "two.o")
    shell("./a.out")
    # A caller without the header, such as dlsym(), still finds the functions.
    assert " model_open\n" in shell("nm", "one.o")


# As X11's, Windows', Arduino's and the C library's headers define them.
MACROS = {
    "Status": "int",
    "Bool": "int",
    "None": "0L",
    "Success": "0",
    "True": "1",
    "False": "0",
    "Always": "2",
    "Complex": "0",
    "near": "",
    "far": "",
    "IN": "",
    "OUT": "",
    "OPTIONAL": "",
    "ERROR": "0",
    "small": "char",
    "interface": "struct",
    "min(a, b)": "((a) < (b) ? (a) : (b))",
    "max(a, b)": "((a) > (b) ? (a) : (b))",
    "MIN(a, b)": "((a) < (b) ? (a) : (b))",
    "MAX(a, b)": "((a) > (b) ? (a) : (b))",
    "abs(x)": "((x) > 0 ? (x) : -(x))",
    "round(x)": "((x) >= 0 ? (long)((x) + 0.5) : (long)((x) - 0.5))",
    "sq(x)": "((x) * (x))",
    "word(...)": "makeWord(__VA_ARGS__)",
    "bit(b)": "(1UL << (b))",
    "F(text)": "(text)",
    "B0": "0",
    "B1": "1",
    "PI": "3.14159",
    "INPUT": "0",
    "OUTPUT": "1",
    "DEFAULT": "1",
    "HIGH": "1",
    "LOW": "0",
    "ARDUINO": "10819",
}


def public_headers(folder):
    found = [*Path(folder).glob("ingot/*.hpp"), *Path(folder).glob("ingot/vision/*.hpp")]
    return [str(path.relative_to(folder)) for path in sorted(found)] + ["model.hpp", "model.cpp"]


@pytest.mark.parametrize("compiler", ["c++ -O2", "arm-none-eabi-g++ -Os -mcpu=cortex-m4"])
def test_the_headers_bear_other_libraries_macros(shell, export, save_model, compiler):
    nodes = [("Identity", ["near"], ["small"])]
    headers = public_headers(export(save_model(nodes, {"near": [1]}, ["small"]), "--target=sse2"))
    if "arm" in compiler:
        headers.remove("ingot/thread_pool.hpp")
    defines = [f"#define {macro} {text}".strip() for macro, text in MACROS.items()]
    includes = [f'#include "{header}"' for header in headers]
    Path("use.cpp").write_text("\n".join([*defines, *includes, ""]))
    command = (*compiler.split(), "-std=c++17", "-Iout", "use.cpp")
    shell(*command, "-Wall", "-Wextra", "-Werror", "-fsyntax-only")
    left = shell(*command, "-E", "-dM").replace(" ", "").splitlines()
    assert not [line for line in defines if line.replace(" ", "") not in left]


def test_each_public_header_hides_them_for_itself(export, appender):
    for header in public_headers(export(appender(1))):
        text = Path("out", header).read_text()
        if header != "ingot/ingot.hpp":
            assert "prologue.hpp" in text, header
            assert text.endswith('#include "ingot/detail/config/epilogue.hpp"\n'), header


@pytest.mark.parametrize("standard", ["c++11", "c++14"])
def test_an_older_standard_gets_one_error(shell, export, appender, standard):
    headers = public_headers(export(appender(1)))
    Path("use.cpp").write_text("".join(f'#include "{header}"\n' for header in headers))
    said = shell("c++", f"-std={standard}", "-Iout", "-fsyntax-only", "use.cpp", succeeds=False)
    [error] = re.findall(r": (?:error|warning): .*", said)
    assert "C++17" in error


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("-O2 -mcpu=cortex-m4", None),
        ("-O2 -mcpu=cortex-m0", "with --target cortex-m0, or build with -mcpu=cortex-m4"),
        ("-O2 -mcpu=cortex-a7 -mfpu=vfpv3 -mfloat-abi=hard", "-mfpu=neon"),
        ("-mcpu=cortex-m4", "-O2 or -Os"),
    ],
)
def test_a_slow_build_is_told_the_cure(shell, export, net, flags, advice):
    export(net.model, "--target=cortex-m4")
    text = shell("arm-none-eabi-g++", *flags.split(), "-std=c++17", "-Iout", "-E", "out/model.cpp")
    said = [line.replace('" "', "") for line in text.splitlines() if "#pragma message" in line]
    assert [advice in line for line in said] == ([True] if advice else [])
