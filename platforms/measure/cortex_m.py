"""Bare-metal targets, as firmware on one of QEMU's boards, whose timer counts the instructions."""

import re
import shutil
from pathlib import Path

from .trial import BUILD, ROOT, MeasureError, Outcome, Trial, build, call

TARGETS = ("cortex-m0", "cortex-m4", "cortex-m7", "cortex-m33", "cortex-m55")
PROGRAMS = ROOT / "platforms/cortex-m/measure"

# The heap, operator new and delete, and the support for exceptions.
FORBIDDEN = re.compile(
    r"_?(malloc|calloc|sbrk)(_r)?|_Z(nw|na|dl|da).*|__cxa_.*|__gxx_.*|_Unwind_.*"
)


def require_self_contained(image: Path) -> None:
    symbols = call("arm-none-eabi-nm", "--just-symbols", image).split()
    if found := [symbol for symbol in symbols if FORBIDDEN.fullmatch(symbol)]:
        raise MeasureError(f"the image links {', '.join(found)}")


def flash_bytes(image: Path) -> int:
    text, data = call("arm-none-eabi-size", image).splitlines()[1].split()[:2]
    return int(text) + int(data)


class Firmware:
    """A plan, exported and compiled once in a folder, where programs are then linked with it."""

    def __init__(self, target: str, plan: Path, folder: Path) -> None:
        self.commands = build(target, "ingot_board") / "platforms/cortex-m"
        self.folder = folder
        call(BUILD / "ingot", "export", plan, "-o", folder, "--name=model", "--model-only")
        self.call("compile", "-I.", "-c", "model.cpp")

    def call(self, command: str, *words: str | Path) -> str:
        start = (self.commands / f"{command}.txt").read_text().splitlines()
        return call(*start, *words, folder=self.folder)

    def link(self, name: str, source: Path, *flags: str) -> Path:
        self.call("compile", "-I.", *flags, "-c", source, "-o", f"{name}.o")
        self.call("link", f"{name}.o", "model.o", "-o", f"{name}.elf")
        require_self_contained(self.folder / f"{name}.elf")
        return self.folder / f"{name}.elf"


def emulate(trial: Trial) -> Outcome:
    firmware = Firmware(trial.target, trial.plan, trial.work)
    image = firmware.link("measured", PROGRAMS / "measured_run.cpp")
    smallest = firmware.link("smallest", PROGRAMS / "smallest.cpp")
    empty = firmware.link("empty", PROGRAMS / "smallest.cpp", "-DWITHOUT_ENGINE")
    # Kept for reading with objdump or nm.
    shutil.copy(smallest, BUILD / trial.target / "measured.elf")

    (trial.work / "inputs.bin").write_bytes(trial.inputs)
    counts = dict(line.split() for line in firmware.call("emulate", image).splitlines())
    figures = {key: int(count) for key, count in counts.items() if not key.isdigit()}
    steps = {int(key): int(count) for key, count in counts.items() if key.isdigit()}
    engine = flash_bytes(smallest) - flash_bytes(empty) - trial.plan.stat().st_size
    outputs = (trial.work / "outputs.bin").read_bytes()
    return Outcome(outputs, {**figures, "engine_bytes": engine}, steps)
