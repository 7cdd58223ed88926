"""How `--int8` reads stacks of samples."""

import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

random = np.random.default_rng(8)


def plan_from(ingot: Any, model: str, folder: str, *stacks: np.ndarray) -> bytes:
    Path(folder).mkdir()
    for index, stack in enumerate(stacks):
        np.save(f"{folder}/{index:03}.npy", stack)
    return Path(ingot.compile(model, "--int8", folder)).read_bytes()


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f4", ">f4", ">f8"])
def test_stacks_and_single_samples_mix(ingot: Any, net: Any, order: Any, dtype: str) -> None:
    samples = random.random((40, *net.shape), np.float32)
    parts = samples[:17], samples[17], samples[18:39, 0], samples[39:]
    mixed = (np.array(part, dtype, order=order) for part in parts)
    assert plan_from(ingot, net.model, "mixed", *mixed) == plan_from(
        ingot, net.model, "single", *samples
    )


@pytest.fixture
def wide(save_model: Any) -> str:
    """A model that takes 256 KiB, and does little with it."""
    nodes = [("GlobalAveragePool", ["x"], ["mean"]), ("Conv", ["mean", "w"], ["y"])]
    weights = {"w": random.random((4, 4, 1, 1), np.float32)}
    return str(save_model(nodes, {"x": [1, 4, 128, 128]}, ["y"], weights))


def wide_samples(count: int) -> np.ndarray:
    return random.random((count, 4, 1, 1), np.float32) * random.random((128, 128), np.float32)


def test_a_long_stack_in_fortran_order_is_read_in_parts(ingot: Any, wide: str) -> None:
    samples = wide_samples(70)
    assert plan_from(ingot, wide, "f", np.asfortranarray(samples)) == plan_from(
        ingot, wide, "c", samples
    )


def test_a_stack_is_never_whole_in_memory(ingot: Any, wide: str) -> None:
    def peak_bytes(count: int) -> int:
        Path("samples").mkdir(exist_ok=True)
        # A child's peak starts at its parent's, so this process must not hold the stack either.
        with Path("samples/all.npy").open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (count, 4, 128, 128)}
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(wide_samples(1).tobytes() for _ in range(count))
        words = "compile", wide, "-o", "model.plan", "--int8", "samples"
        # AddressSanitizer otherwise holds on to what is freed.
        options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
        with subprocess.Popen(
            [*ingot.command, *words], env={**os.environ, "ASAN_OPTIONS": options}
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss * 1024

    few = peak_bytes(80)
    assert peak_bytes(800) - few < Path("samples/all.npy").stat().st_size / 4


def test_a_stack_that_is_cut_short_is_refused_before_any_run(ingot: Any, net: Any) -> None:
    Path("samples").mkdir()
    np.save("whole.npy", random.random((9, *net.shape), np.float32))
    Path("samples/all.npy").write_bytes(Path("whole.npy").read_bytes()[:-1])
    message = ingot.refusal("compile", net.model, "-o", "model.plan", "--int8", "samples")
    assert "samples/all.npy: the .npy file is cut short" in message
