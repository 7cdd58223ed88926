"""The exported headers beside other libraries, and on processors with no kernels of their own."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from platforms.measure.trial import ROOT, call

PROGRAM = """
#include "model.hpp"

alignas(ingot::arena_alignment) static std::byte arena[model::arena_bytes];

int main() {
  auto net = ingot::Interpreter<model::Kernels>::open(model::plan, arena);
  return net && net->run() ? 0 : 1;
}
"""


@pytest.fixture
def exported(ingot, net):
    ingot.call("export", ingot.compile(net.model, "--target=portable"), "-o", "out", "--name=model")
    Path("main.cpp").write_text(PROGRAM)
    return "-std=c++17", "-Iout", "-DINGOT_PORTABLE"


@pytest.mark.parametrize("ours_first", [True, False])
def test_another_flatbuffers_keeps_its_names(exported, ours_first):
    shutil.copytree("/usr/include/flatbuffers", "other/flatbuffers")
    base = Path("other/flatbuffers/base.h")
    base.write_text(re.sub(r"(#define FLATBUFFERS_VERSION_MAJOR) \d+", r"\1 99", base.read_text()))
    includes = ['#include "model.hpp"\n', '#include "flatbuffers/flatbuffers.h"\n']
    Path("both.cpp").write_text(
        "".join(includes if ours_first else includes[::-1])
        + "static_assert(FLATBUFFERS_VERSION_MAJOR == 99);\n"
        + "using namespace ingot;\nflatbuffers::FlatBufferBuilder* theirs;\n"
        + PROGRAM
    )
    call("g++", *exported, "-Iother", "-Wall", "-Werror", "both.cpp", "-o", "both")
    call("./both")


def test_every_macro_is_ours_or_the_standard_librarys(exported):
    text = call("g++", *exported, "-E", "-dD", "main.cpp")
    # Each piece starts with a line marker, which names the file that it comes from.
    ours = [piece for piece in re.split(r"\n# \d+ ", text) if piece.startswith('"out/')]
    macros = re.findall(r"^#define (\w+)", "\n".join(ours), re.MULTILINE)
    assert "INGOT_ISA" in macros
    assert [name for name in macros if not name.startswith("INGOT_")] == []


def test_an_arduino_needs_no_other_headers(exported):
    call("arm-none-eabi-g++", *exported, "-DARDUINO=10819", "-fsyntax-only", "main.cpp")


def test_portable_bare_metal_links_no_assert_or_stdio(exported):
    """The Cortex-R5 stands for any processor but the Cortex-M, such as a RISC-V."""
    flags = "-mcpu=cortex-r5 -Os -fno-exceptions -ffunction-sections -fdata-sections"
    linking = "--specs=nosys.specs -nostartfiles -Wl,--gc-sections,-e,main -o image.elf"
    call("arm-none-eabi-g++", *exported, *flags.split(), *linking.split(), "main.cpp")
    assert not re.findall(
        r".*(?:assert|printf|malloc|abort).*", call("arm-none-eabi-nm", "image.elf")
    )


@pytest.mark.parametrize(
    ("compiler", "expected"),
    [
        ("arm-linux-gnueabihf-g++", "portable"),
        ("arm-linux-gnueabihf-g++ -mfpu=neon", "armv7"),
        ("arm-none-eabi-g++ -mcpu=cortex-r5 -mthumb", "portable"),
        ("arm-none-eabi-g++ -mcpu=cortex-m4", "dsp"),
        ("arm-none-eabi-g++ -mcpu=cortex-m3", "thumb"),
    ],
)
def test_only_a_cortex_m_gets_its_kernels(exported, compiler, expected):
    Path("name.cpp").write_text('#include "ingot/detail/kernels/isa.hpp"\nINGOT_ISA\n')
    assert call(*compiler.split(), "-Iout", "-E", "-P", "name.cpp").split()[-1] == expected


def test_too_old_an_xsimd_is_named():
    config = Path("old/xsimd/config/xsimd_config.hpp").resolve()
    config.parent.mkdir(parents=True)
    parts = {"MAJOR": 7, "MINOR": 6, "PATCH": 0}
    config.write_text("".join(f"#define XSIMD_VERSION_{key} {n}\n" for key, n in parts.items()))
    command = "cmake", "-S", ROOT, "-B", "build", f"-DINGOT_XSIMD_DIR={config.parents[1]}"
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert re.search(r"needs xsimd 8\.1 or later.* holds 7\.6\.0", " ".join(done.stderr.split()))
