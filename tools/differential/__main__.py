"""Compares Ingot with ONNX Runtime on seeded random graphs. It needs onnx and onnxruntime.

Usage, from the project's root: python -m tools.differential --seeds 0 2000
"""

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .graph import Graph, Unfit
from .patterns import CHANNELS, PATTERNS

TARGETS = ("avx512", "avx2", "sse2", "aarch64", "armv7", "cortex-m4", "portable")
TOLERANCE = 3e-4


@dataclass
class Trial:
    graph: Graph
    outputs: list[str]
    feeds: dict[str, Any]
    options: list[str]


def add_frame(g: Graph, options: list[str]) -> tuple[str, Any]:
    """Adds an image input, and returns it with the bytes that stand for it."""
    channels = g.pick(1, 3, 3, 4)
    frame = g.numbers.integers(0, 256, (1, *g.several(2, 7, 16, 24, 33, 48), channels), np.uint8)
    mean = g.numbers.integers(0, 128, channels)
    scale = g.numbers.uniform(0.005, 0.02, channels).astype(np.float32)
    swap = channels == 3 and g.chance()
    options += [
        "--frame",
        f"--mean={','.join(map(str, mean))}",
        f"--scale={','.join(map(str, scale))}",
    ]
    options += ["--swap-rb"] * swap
    image = ((frame[..., ::-1] if swap else frame) - mean) * scale
    return g.input(image.transpose(0, 3, 1, 2)), frame


def add_tensor(g: Graph) -> tuple[str, Any]:
    image = g.several(g.pick(0, 1, 2, 2, 2, 2, 2, 2, 3), 1, 3, 6, 8, 13, 16, 21)
    name = g.input(g.numbers.standard_normal((g.pick(1, 1, 1, 1, 2, 3), g.pick(*CHANNELS), *image)))
    return name, g.values[name]


def draw(seed: int) -> Trial:
    g = Graph(seed)
    options = ["--optimize", g.pick("speed", "memory"), f"--threads={g.pick(1, 1, 1, 2, 3)}"]
    options += [f"--target={g.pick(*TARGETS)}"] * g.chance(0.3)
    name, fed = add_frame(g, options) if g.chance(0.3) else add_tensor(g)
    if g.chance(0.2):
        options.append(
            "--camera-rows" if fed.dtype == np.uint8 and g.chance() else f"--external-input={name}"
        )
    ends = [name]
    for _ in range(g.pick(2, 4, 8, 12, 20)):
        start = ends[-1] if g.chance(0.8) else g.random.choice(ends)
        with contextlib.suppress(Unfit):
            ends.append(g.random.choice(PATTERNS)(g, start))
    read = {each for node in g.nodes for each in node.input}
    inner = [each for node in g.nodes for each in node.output if g.chance(0.04)]
    outputs = sorted({ends[-1], *inner, *(end for end in ends if end not in read)})
    return Trial(g, outputs, {name: fed}, options)


def fault_of(trial: Trial, ingot: Path, folder: Path) -> str:
    g = trial.graph
    (folder / "model.onnx").write_bytes(
        g.model(g.nodes, g.inputs, trial.outputs).SerializeToString()
    )
    for name, values in trial.feeds.items():
        np.save(folder / f"{name}.npy", values)
    inputs = [f"--input={name}={name}.npy" for name in trial.feeds]
    for words in (
        ["compile", "model.onnx", "-o", "model.plan", *trial.options],
        ["run", "model.plan", *inputs, "--output-dir", "."],
    ):
        done = subprocess.run(
            [ingot, *words], cwd=folder, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            return f"{words[0]} ended with {done.returncode}: {done.stderr.strip()}"
    for index, name in enumerate(trial.outputs):
        got, expected = np.load(folder / f"output_{index}.npy"), g.values[name]
        if got.shape != expected.shape:
            return f"{name} has shape {got.shape}, not {expected.shape}"
        error = np.abs(got - expected).max() / max(np.abs(expected).max(), 1)
        if not error <= TOLERANCE:
            return f"{name} is off by {error:.2g} of its largest value"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 500), metavar=("FIRST", "END"))
    parser.add_argument("--ingot", type=Path, default=Path("build/ingot"))
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep each graph that differs"
    )
    arguments = parser.parse_args()
    seeds, faults = range(*arguments.seeds), 0
    for seed in seeds:
        trial = draw(seed)
        with tempfile.TemporaryDirectory() as work:
            if fault := fault_of(trial, arguments.ingot.resolve(), Path(work)):
                faults += 1
                print(f"seed {seed}, {' '.join(trial.options)}: {fault}", flush=True)
                if arguments.keep:
                    shutil.copytree(work, arguments.keep / str(seed), dirs_exist_ok=True)
    print(f"{faults} of {len(seeds)} graphs differ")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
