"""Every operator gives right values, in a case here or in one of ONNX's own."""

import re
from pathlib import Path

import learning_cases
import microsoft_cases
import onnx
import pytest
import standard_cases
from sketch import as_model, check

ROOT = Path(__file__).parents[2]
SUITES = Path("/usr/share/libonnx-testdata/data")

CASES = [
    (as_model(sketch), expected)
    for module in (standard_cases, microsoft_cases, learning_cases)
    for family in module.FAMILIES
    for sketch, expected in family()
]


def operators_of(model):
    names = (f"{node.domain}:{node.op_type}".lstrip(":") for node in model.graph.node)
    return list(dict.fromkeys(names))


@pytest.mark.parametrize(
    ("model", "expected"), CASES, ids=["+".join(operators_of(model.proto)) for model, _ in CASES]
)
def test_values(ingot, model, expected):
    check(ingot, model, expected)


@pytest.mark.skipif(not SUITES.exists(), reason="libonnx-testdata is not installed")
def test_every_operator_has_a_case():
    page = (ROOT / "docs/operators.md").read_text()
    listed = set(re.findall(r"^\| (\S+) \| \d", page, re.MULTILINE))
    assert len(listed) >= 260
    passing = (ROOT / "tests/cli/onnx_cases.txt").read_text().split()
    models = [onnx.load(str(SUITES / case / "model.onnx")) for case in passing]
    models += [model.proto for model, _ in CASES]
    tested = {name for model in models for name in operators_of(model)}
    assert listed - tested == set()
