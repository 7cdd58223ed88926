"""What the tests of firmware share: the host's answers, and the budgets that figures must keep."""

import json
import os
from pathlib import Path

import pytest

from platforms.measure.cortex_m import require_self_contained
from platforms.measure.reference import host_outputs, seeded_inputs
from platforms.measure.trial import BUILD, ROOT, call

BUDGETS = Path(__file__).with_name("budgets.json")
BOARD = ROOT / "platforms/cortex-m"


def compile_plan(words, plan, *options):
    call(BUILD / "ingot", "compile", *words, *options, "-o", plan)
    return plan, json.loads(call(BUILD / "ingot", "inspect", plan, "--json"))


def emulator_of(board):
    """The command that runs the image which follows it."""
    quiet = "-nic none -display none -monitor none -serial null"
    return f"qemu-system-arm -M {board} {quiet} -semihosting -kernel"


def run_firmware(*sources, flags="-mcpu=cortex-m4 -mfloat-abi=hard -Os", board="mps2-an386"):
    """Builds a program with one command, from the folder `out`. Its main() must return 0."""
    command = (
        f"arm-none-eabi-g++ {flags} -Wall -Wextra -Werror -fno-exceptions -ffunction-sections"
        " -Wl,--gc-sections --specs=nano.specs -nostartfiles -o image.elf"
        f" -DBOARD_{board.upper().replace('-', '_')} -I out"
    )
    layout = "-L", BOARD, "-T", BOARD / f"boards/{board}.ld"
    call(*command.split(), *BOARD.glob("*.cpp"), *sources, *layout)
    require_self_contained(Path("image.elf"))
    call(*emulator_of(board).split(), "image.elf")


class Case:
    """A network with its seeded input, and the answer from the host's own packing and schedule."""

    def __init__(self, network, folder, quantises=True):
        self.folder = folder
        self.words = network.save(folder, quantises)
        plan, facts = compile_plan(self.words, folder / "host.plan", "--target=portable")
        inputs = seeded_inputs(facts["inputs"])
        self.inputs = b"".join(values.tobytes() for values in inputs)
        self.expected = host_outputs(plan, facts["inputs"], inputs)
        self.outputs = b"".join(values.tobytes() for values in self.expected)

    def plan(self, target, *options):
        return compile_plan(self.words, self.folder / "core.plan", "--target", target, *options)


def hold(target, name, figures):
    """Figures may not pass their budgets. With INGOT_SET_BUDGETS=1, they set them, 2% higher."""
    triple = "aarch64-linux-gnu" if target.startswith("cortex-a") else "arm-none-eabi"
    compiler = "clang++-19" if target == "cortex-m55" else f"{triple}-g++"
    version = call(compiler, "-dumpversion" if "clang" in compiler else "-dumpfullversion").strip()
    budgets = json.loads(BUDGETS.read_text())
    if os.environ.get("INGOT_SET_BUDGETS"):
        mine = {"compiler": version, name: {key: n + n // 50 for key, n in figures.items()}}
        budgets[target] = {**budgets.get(target, {}), **mine}
        BUDGETS.write_text(json.dumps(budgets, indent=1, sort_keys=True) + "\n")
    if budgets[target]["compiler"] != version:
        pytest.skip(f"the budgets are for {compiler} {budgets[target]['compiler']}")
    most = budgets[target][name]
    over = [f"{key} {n} > {most[key]}" for key, n in figures.items() if n > most[key]]
    if over:
        pytest.fail(f"{', '.join(over)}; if that is meant, run again with INGOT_SET_BUDGETS=1")
