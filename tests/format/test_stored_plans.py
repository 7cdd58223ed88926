"""What a released compiler wrote must open, and give the same outputs, in every later build."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
SCHEMA = HERE.parents[1] / "include/ingot/plan.fbs"

pytestmark = pytest.mark.parametrize("version", [f"version_{number}" for number in range(1, 7)])


# A plan holds no names, but flatc compares them. These are a stored schema's, and today's.
RENAMED = {"Pace": "Schedule", "Region": "Scratch", "Rescale": "Requantise", "Span1d": "Axis"}
RENAMED |= {"pace": "schedule", "rescale": "requantise", "patch": "output_side"}


def flattened(schema):
    """The schema with those that it includes, in one namespace and with today's names."""
    text = re.sub(r"^namespace .*", "", schema.read_text(), flags=re.MULTILINE)
    text = re.sub(r'include "(.*)";', lambda found: flattened(schema.parent / found[1]), text)
    return re.sub(r"\w+", lambda word: RENAMED.get(word[0], word[0]), text)


def conforms(text, version):
    Path("released.fbs").write_text(flattened(HERE / version / "plan.fbs"))
    Path("plan.fbs").write_text(text)
    command = ["flatc", "--conform", "released.fbs", "plan.fbs"]
    return subprocess.run(command, check=False).returncode == 0


def structs(text):
    bare = re.sub(r"//.*|\s", "", text)
    return dict(re.findall(r"struct(\w+)\{(.*?)\}", bare))


def test_the_schema_has_only_grown(version):
    assert conforms(flattened(SCHEMA), version)


def test_no_struct_has_changed(version):
    """A longer struct passes flatc's check, but would be read past its end in a stored plan."""
    released = structs(flattened(HERE / version / "plan.fbs"))
    assert "Operand" in released
    assert released.items() <= structs(flattened(SCHEMA)).items()


@pytest.mark.parametrize(
    ("text", "changed"),
    [("table Plan {", "table Plan { first:uint;"), ("Float32, Int8,", "Int8, Float32,")],
)
def test_what_moved_would_be_noticed(version, text, changed):
    assert not conforms(flattened(SCHEMA).replace(text, changed), version)


@pytest.fixture(scope="module")
def passed():
    """The files of the cases that have passed. Half of a version's are those of the one before."""
    return set()


def test_stored_plans_give_their_outputs(ingot, version, passed):
    shutil.unpack_archive(HERE / version / "plans.tar.xz", "stored")
    cases = sorted(Path("stored").iterdir())
    assert cases
    for case in cases:
        contents = tuple((file.name, file.read_bytes()) for file in sorted(case.iterdir()))
        if contents in passed:
            continue
        inputs = [f"--input={file.stem[6:]}={file}" for file in case.glob("input_*.npy")]
        expected = [np.load(file) for file in sorted(case.glob("output_*.npy"))]
        # Any one int8 step is exact, and these plans have nothing else.
        # The float32 layer before float16 ones may round otherwise, and they then do too.
        tolerance = {"int8": 0, "float16": 3e-3}.get(case.name.split("_")[0], 1e-4)
        got = ingot.outputs(case / "model.plan", *inputs)
        shutil.rmtree("out")
        for values, wanted in zip(got, expected, strict=True):
            assert (values.dtype, values.shape) == (wanted.dtype, wanted.shape), case.name
            if wanted.dtype.kind == "f":
                limit = tolerance * np.abs(wanted[np.isfinite(wanted)]).max()
                np.testing.assert_allclose(values, wanted, tolerance, limit, err_msg=case.name)
            else:
                np.testing.assert_array_equal(values, wanted, err_msg=case.name)
        passed.add(contents)
