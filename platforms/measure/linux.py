"""Targets that run Linux, under QEMU's user mode with a plugin that counts."""

from collections import Counter

from .trial import MeasureError, Outcome, Trial, build, call, targets_of

TARGETS = targets_of("linux")
RUN_ENDS = -2  # as in platforms/linux/marks.hpp


def emulate(trial: Trial) -> Outcome:
    plugin = build(None, "count_instructions") / "platforms/linux/libcount_instructions.so"
    folder = build(trial.target, "measured_run") / "platforms/linux"
    emulator = (folder / "emulator.txt").read_text().split()
    inputs, outputs = trial.work / "inputs.bin", trial.work / "outputs.bin"
    inputs.write_bytes(trial.inputs)

    options = ["--profile"] if trial.profile else []
    log = call(
        *emulator, "-plugin", plugin, folder / "measured_run", trial.plan, inputs, outputs, *options
    )
    runs: list[int] = []
    steps: Counter[int] = Counter()
    for line in log.splitlines():
        mark, instructions = map(int, line.split())
        if mark == RUN_ENDS:
            runs.append(instructions)
        elif mark >= 0:
            steps[mark] += instructions
    if not runs:
        raise MeasureError("the counting plugin saw no run")
    return Outcome(outputs.read_bytes(), {"instructions": runs[0]}, steps)
