"""Whatever the user's compiler and flags, the answers are right.

Each build of a short list is tried. With INGOT_EVERY_FLAG=1, so is each set of flags on each core.
"""

import itertools
import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from cases import Case, emulator_of
from delicate import Delicate
from networks import Network, pads

from platforms.measure.trial import BUILD, ROOT, call

BOARD = ROOT / "platforms/cortex-m"
INGOT = Path(os.environ.get("INGOT", BUILD / "ingot"))
PROGRAMS = Path(__file__).with_name("programs")
STRICT = "-std=c++17 -Wall -Wextra -Werror -fno-exceptions -fno-rtti"


@dataclass(frozen=True)
class Core:
    target: str
    triple: str
    flags: str
    emulator: str = ""
    board: str = ""


def x86(target, flags):
    return Core(target, "x86_64-linux-gnu", flags, "qemu-x86_64 -cpu max")


def aarch64(target, flags, cpu):
    emulator = f"qemu-aarch64 -cpu {cpu} -L /usr/aarch64-linux-gnu"
    return Core(target, "aarch64-linux-gnu", flags, emulator)


def cortex_m(target, flags, board="mps2-an386"):
    return Core(target, "arm-none-eabi", flags, emulator_of(board), board)


CORES = {
    "portable": Core("portable", f"{platform.machine()}-linux-gnu", "-DINGOT_PORTABLE"),
    "sse2": x86("sse2", ""),
    "avx2": x86("avx2", "-mavx2 -mfma"),
    "aarch64": aarch64("aarch64", "", "cortex-a72"),
    "a53": aarch64("cortex-a53", "-mcpu=cortex-a53", "cortex-a53"),
    "a55": aarch64("cortex-a55", "-mcpu=cortex-a55", "cortex-a76"),
    "a76": aarch64("cortex-a76", "-mcpu=cortex-a76", "cortex-a76"),
    "armv7": Core(
        "armv7", "arm-linux-gnueabihf", "-mfpu=neon-vfpv4", "qemu-arm -L /usr/arm-linux-gnueabihf"
    ),
    "m0": cortex_m("cortex-m0", "-mcpu=cortex-m0"),
    "m4": cortex_m("cortex-m4", "-mcpu=cortex-m4 -mfloat-abi=hard"),
    "m55": cortex_m("cortex-m55", "-mcpu=cortex-m55 -mfloat-abi=hard", "mps3-an547"),
}

GUARDED = "-fstack-protector-all -fno-omit-frame-pointer"
FLAGS = {
    "fastest": "-O3 -ffast-math -flto",
    "small": f"-Os -ffast-math {GUARDED}",
    "debug": f"-O0 -ffast-math {GUARDED}",
    "regrouped": "-O2 -fassociative-math -freciprocal-math -fno-signed-zeros -fno-trapping-math",
    "traced": "-Os -finstrument-functions -ffinite-math-only -ffp-contract=off",
}

SHORT_LIST = [
    "avx2-gcc-fastest",
    "sse2-clang-fastest",
    "a53-gcc-small",
    "a55-clang-debug",
    "m0-gcc-debug",
    "m4-gcc-traced",
    "m55-clang-small",
]
EVERY_BUILD = ["-".join(each) for each in itertools.product(CORES, ["gcc", "clang"], FLAGS)]


def compiler_for(core, family):
    gcc = [f"{core.triple}-g++", *core.flags.split()]
    if family == "gcc":
        return gcc
    clang = ["clang++-19", f"--target={core.triple}", *core.flags.split()]
    if not core.board:
        return clang
    # Clang brings no libraries for bare metal, so it takes GCC's headers.
    log = subprocess.run(
        [*gcc, "-xc++", "-E", "-v", os.devnull], capture_output=True, text=True
    ).stderr
    folders = [line.strip() for line in log.splitlines() if line.startswith(" /")]
    ours = [f"-isystem{each}" for each in folders if "arm-none-eabi/include" in each]
    return [*clang, "-fshort-enums", "-nostdlibinc", *ours]


def build_program(core, family, flags, folder):
    compiler = [*compiler_for(core, family), *flags.split()]
    if family == "clang" and core.triple.startswith("arm"):
        compiler.append("-fno-lto")  # GNU's linker for 32-bit ARM cannot take Clang's bitcode.
    source = [*STRICT.split(), "-I.", f"-I{BOARD}", PROGRAMS / "two_models.cpp"]
    if not core.board:
        call(*compiler, *source, "-o", "program", folder=folder)
        return
    call(*compiler, *source, "-c", folder=folder)
    support = PROGRAMS / "instrumentation.cpp", *BOARD.glob("*.cpp")
    board = f"-DBOARD_{core.board.upper().replace('-', '_')}"
    layout = (
        "--specs=nano.specs",
        "-nostartfiles",
        f"-L{BOARD}",
        f"-T{BOARD}/boards/{core.board}.ld",
    )
    gcc = *compiler_for(core, "gcc"), *STRICT.split(), "-Wl,--gc-sections,-z,noexecstack"
    call(
        *gcc,
        "-I.",
        f"-I{BOARD}",
        board,
        *support,
        "two_models.o",
        *layout,
        "-o",
        "program",
        folder=folder,
    )


@pytest.fixture(scope="module")
def floats():
    return Delicate()


@pytest.fixture(scope="module")
def integers(tmp_path_factory):
    """It takes each loop that is written in assembly."""
    network = Network("integers", 3, 7, 7).conv(10, (3, 3), **pads(1)).relu().depthwise(**pads(1))
    network.conv(32).mark().conv(32, (3, 3), **pads(1)).join("Add").then("GlobalAveragePool")
    return Case(network.conv(49), tmp_path_factory.mktemp("integers"))


@pytest.fixture(scope="module")
def outcomes(request, floats, integers, tmp_path_factory):
    """The folder of each build that was asked for, once it has run. They are built side by side."""

    def attempt(build, folder):
        name, family, flags = build.split("-")
        core = CORES[name]
        for model, words, inputs in [
            ("floats", [floats.save(folder / "floats.onnx")], b"".join(floats.inputs.values())),
            ("integers", integers.words, integers.inputs),
        ]:
            plan = folder / f"{model}.plan"
            call(INGOT, "compile", *words, "-o", plan, "--target", core.target)
            call(INGOT, "export", plan, "-o", folder, "--name", model)
            (folder / f"{model}.in").write_bytes(inputs)
        build_program(core, family, FLAGS[flags], folder)
        call("timeout", "60", *core.emulator.split(), "./program", folder=folder)
        return folder

    tests = [item for item in request.session.items if "outcomes" in item.fixturenames]
    builds = [item.callspec.params["build"] for item in tests]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield {each: pool.submit(attempt, each, tmp_path_factory.mktemp(each)) for each in builds}


@pytest.mark.parametrize("build", EVERY_BUILD if os.environ.get("INGOT_EVERY_FLAG") else SHORT_LIST)
def test_the_answers_are_right(build, outcomes, floats, integers):
    triple = CORES[build.split("-")[0]].triple
    if triple.startswith("x86") and not shutil.which(f"{triple}-g++"):
        pytest.skip("there is no compiler for x86 here")
    folder = outcomes[build].result()
    mistakes = floats.mistakes((folder / "floats.out").read_bytes())
    assert not mistakes, "; ".join(mistakes)
    assert (folder / "integers.out").read_bytes() == integers.outputs
