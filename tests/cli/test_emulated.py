"""The one binary on older x86 CPUs, where an instruction from a later set would be fatal."""

import platform
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="this is not an x86 build")


@pytest.mark.parametrize(("cpu", "best"), [("Nehalem", "sse2"), ("Haswell", "avx2")])
def test_an_older_cpu_compiles_and_runs(ingot, net, cpu, best):
    older = ingot.under("qemu-x86_64", "-cpu", cpu)
    plan = older.compile(net.model)
    facts = older.json("inspect", plan)
    assert facts["target"] == facts["instruction_set"] == best
    net.check(older.run(plan, {"image": net.image}))

    emulated = Path(plan).read_bytes()
    assert Path(ingot.compile(net.model, "--target", best)).read_bytes() == emulated


def test_an_older_cpu_runs_a_newer_plan_but_not_newer_kernels(ingot, net):
    older = ingot.under("qemu-x86_64", "-cpu", "Nehalem")
    plan = ingot.compile(net.model, "--target", "avx512")
    net.check(older.run(plan, {"image": net.image}))
    assert "cannot run 'avx2'" in older.refusal("bench", plan, "--isa", "avx2")
