"""Bare-metal targets, as firmware on one of QEMU's boards, whose timer counts the instructions."""

import re
import shutil
from pathlib import Path

from .trace import plugin_options
from .trial import BUILD, ROOT, MeasureError, Outcome, Trial, build, call, targets_of

TARGETS = targets_of("cortex-m")
PROGRAMS = ROOT / "platforms/cortex-m/measure"

# The heap, operator new and delete but for their placement forms, and exception support.
FORBIDDEN = re.compile(
    r"_?(malloc|calloc|sbrk)(_r)?|_Zn[wa](?!jPv).*|_Zd[la](?!PvS_).*|__cxa_.*|__gxx_.*|_Unwind_.*"
)


def require_self_contained(image: Path) -> None:
    symbols = call("arm-none-eabi-nm", "--just-symbols", image).split()
    if found := [symbol for symbol in symbols if FORBIDDEN.fullmatch(symbol)]:
        raise MeasureError(f"the image links {', '.join(found)}")


def flash_bytes(image: Path) -> int:
    text, data = call("arm-none-eabi-size", image).splitlines()[1].split()[:2]
    return int(text) + int(data)


class Firmware:
    """A plan, exported to a folder where programs are then linked with it and run."""

    def __init__(self, target: str, plan: Path, folder: Path, name: str = "model") -> None:
        self.commands = build(target, "ingot_board") / "platforms/cortex-m"
        self.folder = folder
        self.plan_bytes = plan.stat().st_size
        call(BUILD / "ingot", "export", plan, "-o", folder, f"--name={name}", "--model-only")

    def call(self, command: str, *words: str | Path) -> str:
        start = (self.commands / f"{command}.txt").read_text().splitlines()
        return call(*start, *words, folder=self.folder)

    def link(self, name: str, source: Path, *flags: str, uses_model: bool = True) -> Path:
        model = ["model.o"] if uses_model else []
        if uses_model and not (self.folder / "model.o").exists():
            self.call("compile", "-I.", "-c", "model.cpp")
        self.call("compile", "-I.", *flags, "-c", source, "-o", f"{name}.o")
        self.call("link", f"{name}.o", *model, "-o", f"{name}.elf")
        require_self_contained(self.folder / f"{name}.elf")
        return self.folder / f"{name}.elf"

    def engine_bytes(self) -> int:
        smallest = self.link("smallest", PROGRAMS / "smallest.cpp")
        empty = self.link("empty", PROGRAMS / "smallest.cpp", "-DWITHOUT_ENGINE")
        return flash_bytes(smallest) - flash_bytes(empty) - self.plan_bytes

    def measured_image(self) -> Path:
        image = self.folder / "measured.elf"
        return image if image.exists() else self.link("measured", PROGRAMS / "measured_run.cpp")

    def run(self, inputs: bytes, other_plan: Path | None = None, traces: bool = False) -> Outcome:
        """Runs the plan that is linked in, or another that the image loads."""
        image = self.measured_image()
        (self.folder / "inputs.bin").write_bytes(inputs)
        (self.folder / "plan.bin").unlink(missing_ok=True)
        if other_plan:
            shutil.copy(other_plan, self.folder / "plan.bin")
        log = self.call("emulate", image, *(plugin_options() if traces else ()))
        counts = dict(line.split() for line in log.splitlines())
        figures = {key: int(count) for key, count in counts.items() if not key.isdigit()}
        steps = {int(key): int(count) for key, count in counts.items() if key.isdigit()}
        return Outcome((self.folder / "outputs.bin").read_bytes(), figures, steps)


def emulate(trial: Trial) -> Outcome:
    firmware = Firmware(trial.target, trial.plan, trial.work)
    outcome = firmware.run(trial.inputs, traces=trial.core is not None)
    outcome.figures["engine_bytes"] = firmware.engine_bytes()
    # Kept for reading with objdump or nm.
    shutil.copy(trial.work / "smallest.elf", BUILD / trial.target / "measured.elf")
    return outcome
