"""Stores today's schema, and plans of every kind of step with their inputs and outputs.

usage: python3 -m tests.format.freeze INGOT FOLDER

Run it once for each new version of the format. A folder that has been released never changes.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from tests.fuzz.plan_seeds import SCHEMA, write_seeds

# Between them they have every way of packing weights.
TARGETS = ["avx2", "avx512", "armv7", "aarch64", "aarch64-dotprod"]
TARGETS += ["cortex-m0", "cortex-m4", "cortex-m55", "portable"]


def seeded(port, random):
    kind = np.dtype(port["type"])
    if kind.kind == "f":
        return (random.integers(-64, 64, port["shape"]) / 32).astype(kind)
    # Wider integers serve as indices and divisors.
    low, high = (0, 256) if kind.itemsize == 1 else (1, 5)
    return random.integers(low, high, port["shape"]).astype(kind)


def record(ingot, plan):
    """Moves the plan to a folder of its name, with its inputs and what it makes of them."""
    folder = plan.with_suffix("")
    folder.mkdir()
    plan = plan.rename(folder / "model.plan")
    facts = json.loads(subprocess.check_output([ingot, "inspect", plan, "--json"]))
    random = np.random.default_rng(1)
    inputs = []
    for port in facts["inputs"]:
        if port["source"] != "state":
            file = folder / f"input_{port['name']}.npy"
            np.save(file, seeded(port, random))
            inputs.append(f"--input={port['name']}={file}")
    command = [ingot, "run", plan, *inputs, "--isa=portable", "--output-dir", folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def freeze(ingot, folder):
    folder.mkdir()
    for schema in SCHEMA.parent.rglob("*.fbs"):
        copy = folder / schema.relative_to(SCHEMA.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(schema, copy)
    with tempfile.TemporaryDirectory() as work:
        write_seeds(ingot, Path(work), TARGETS)
        for plan in sorted(Path(work).glob("*.plan")):
            record(ingot, plan)
        with tarfile.open(folder / "plans.tar.xz", "w:xz") as archive:
            archive.add(work, ".", filter=anonymous)


if __name__ == "__main__":
    freeze(sys.argv[1], Path(sys.argv[2]))
