"""ONNX's own cases, as Debian's libonnx-testdata ships them."""

import subprocess
from pathlib import Path

import pytest

SUITES = Path("/usr/share/libonnx-testdata/data")
# What passes of release 1.12. Raise these as more does.
PASSES = {"node": 0, "pytorch-converted": 0, "pytorch-operator": 0}


@pytest.mark.skipif(not SUITES.exists(), reason="libonnx-testdata is not installed")
@pytest.mark.parametrize("suite", PASSES)
def test_cases_pass_or_are_refused(ingot, suite):
    command = [*ingot.command, "verify", SUITES / suite]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    *verdicts, totals = done.stdout.splitlines()
    assert totals.endswith(f"of {len(verdicts)}"), done.stderr
    assert [line for line in verdicts if line.startswith("wrong")] == []
    assert sum(line.startswith("pass") for line in verdicts) >= PASSES[suite]
