"""Compiles a model for a target, runs it under QEMU, and ends with a line of figures in JSON."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import cortex_m, linux
from .reference import host_outputs, require_agreement, seeded_inputs
from .trial import BUILD, MeasureError, Outcome, Trial, call

# A family of targets is a module with its TARGETS and a function that emulates a trial.
EMULATORS: dict[str, Callable[[Trial], Outcome]] = {
    target: family.emulate for family in (linux, cortex_m) for target in family.TARGETS
}


def shapes_of(operands: Sequence[dict[str, Any]]) -> str:
    return " ".join("x".join(map(str, each["shape"])) for each in operands if not each["constant"])


def print_profile(steps: Sequence[dict[str, Any]], instructions: Mapping[int, int]) -> None:
    total = max(sum(instructions.values()), 1)
    print("step  instructions   share  MACs each  kind, shapes and name")
    for index, step in enumerate(steps):
        count = instructions.get(index, 0)
        rate = f"{step['macs'] / count:.2f}" if step["macs"] and count else ""
        kind = f"{step['kind']} {step['detail']}"
        shapes = f"{shapes_of(step['inputs'])} -> {shapes_of(step['outputs'])}"
        figures = f"{index:4}  {count:12}  {count / total:6.1%}  {rate:>9}"
        print(f"{figures}  {kind:30}  {shapes:30}  {step['name']!r}")


def measure(target: str, model: Path, flags: Sequence[str], profile: bool, work: Path) -> None:
    plan = work / "model.plan"
    print(call(BUILD / "ingot", "compile", model, "-o", plan, "--target", target, *flags), end="")
    facts = json.loads(call(BUILD / "ingot", "inspect", plan, "--json"))
    inputs = seeded_inputs(facts["inputs"])
    expected = host_outputs(plan, facts["inputs"], inputs)

    input_bytes = b"".join(values.tobytes() for values in inputs)
    outcome = EMULATORS[target](Trial(target, plan, input_bytes, work, profile))
    if profile:
        print_profile(facts["steps"], outcome.step_instructions)
    require_agreement(outcome.outputs, expected)
    sizes = {key: facts[key] for key in ("arena_bytes", "plan_bytes", "macs")}
    print(json.dumps({"target": target, **outcome.figures, **sizes}))


def main() -> None:
    parser = argparse.ArgumentParser(prog="measure", description=__doc__)
    parser.add_argument("--profile", action="store_true", help="count each step as well")
    parser.add_argument("target", choices=EMULATORS)
    parser.add_argument("model", type=Path)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="options for `ingot compile`")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as work:
            measure(
                arguments.target, arguments.model, arguments.flags, arguments.profile, Path(work)
            )
    except (MeasureError, OSError) as error:
        sys.exit(f"error: {error}")


main()
