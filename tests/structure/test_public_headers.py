"""Each public header can be read and used alone, and its enums have the schema's numbers."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

HEADERS = Path(__file__).parents[2] / "include/ingot"
PUBLIC = sorted([*HEADERS.glob("*.h"), *HEADERS.glob("*.hpp"), *HEADERS.glob("vision/*.hpp")])


def example_in(header):
    """The indented lines of the comment that opens it."""
    opening = header.read_text().partition("\n#")[0]
    return "\n".join(re.findall(r"^(?://| \*)     (.*)", opening, re.MULTILINE))


def test_each_has_an_example_that_needs_no_other_header(ingot, net):
    ingot.call("export", ingot.compile(net.model), "-o", "out")

    def complaint(header):
        example = example_in(header)
        source = f'#include "ingot/{header.relative_to(HEADERS)}"\n{example}\n'
        language = ["-xc"] if header.suffix == ".h" else ["-xc++", "-std=c++17"]
        command = ["c++", *language, "-DINGOT_PORTABLE", "-Iout", "-fsyntax-only", "-"]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        if not example:
            return f"{header.name} has no example"
        return done.stderr if done.returncode else ""

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        assert "".join(pool.map(complaint, PUBLIC)) == ""


@pytest.mark.parametrize(
    ("header", "enum", "schema", "declaration"),
    [
        ("type.hpp", "Type", "detail/format/tensor.fbs", "enum Type"),
        ("tensor.hpp", "Source", "detail/format/tensor.fbs", "enum Source"),
        ("kernels.hpp", "Kernel", "plan.fbs", "union Op"),
    ],
)
def test_an_enum_is_the_schemas_with_each_value_explained(header, enum, schema, declaration):
    stored = re.search(rf"{declaration}\b[^{{]*{{(.*?)}}", (HEADERS / schema).read_text(), re.S)[1]
    written = re.search(
        rf"enum class {enum} .*?{{(.*?)\n}};", (HEADERS / header).read_text(), re.S
    )[1]
    explained = re.findall(r"^  (\w+)( = \d+)?, +///< ", written, re.MULTILINE)
    # A union's 0 stands for none.
    first = " = 1" if declaration.startswith("union") else ""
    names = re.findall(r"\w+", stored)
    assert explained == [(name, "" if index else first) for index, name in enumerate(names)]
