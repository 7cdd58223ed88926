"""What passes between `make measure` and the code for one family of targets."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


class MeasureError(Exception):
    """The measurement cannot be made, or cannot be trusted."""


@dataclass(frozen=True)
class Trial:
    target: str
    plan: Path
    inputs: bytes  # of every input, in order
    work: Path  # a folder that lasts as long as the trial
    profile: bool
    core: str | None = None  # whose cycles will be estimated, from a trace that is left in `work`


@dataclass(frozen=True)
class Outcome:
    outputs: bytes  # of every output, in order
    figures: dict[str, int]  # at least "instructions"
    step_instructions: dict[int, int] = field(default_factory=dict)


def call(*words: str | Path, folder: Path | None = None) -> str:
    """Runs a command and returns what it prints."""
    done = subprocess.run(
        words,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        said = f"{done.stdout}{done.stderr}".strip()
        raise MeasureError(f"{Path(words[0]).name} ended with status {done.returncode}:\n{said}")
    return done.stdout


def targets_of(family: str) -> tuple[str, ...]:
    """The folders of platforms/ whose toolchain files build on that of `family`."""
    files = sorted(ROOT.glob("platforms/*/toolchain.cmake"))
    return tuple(file.parent.name for file in files if f"/../{family}/" in file.read_text())


def build(platform: str | None, target: str) -> Path:
    """Builds one CMake target, for a folder of platforms/ or for the host; returns the folder."""
    folder = BUILD / platform if platform else BUILD
    toolchain = ROOT / f"platforms/{platform}/toolchain.cmake"
    preset: tuple[str | Path, ...] = (
        ("cross", "-B", folder, "--toolchain", toolchain) if platform else ("default",)
    )
    if not (folder / "cmake_install.cmake").exists():
        # As the Makefile does, which would otherwise compile the kernels again.
        call("cmake", "-S", ROOT, "--preset", *preset, "-DCMAKE_UNITY_BUILD=ON")
    call("cmake", "--build", folder, "--target", target)
    return folder
