"""Includes run one way, as docs/architecture.md draws them."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INTERPRETER = ROOT / "include/ingot"
COMPILER = ROOT / "tools/compiler"

# A file may include those of its own line and of earlier ones. Each word starts some paths.
LAYERS = {
    INTERPRETER: [
        "detail/config/",
        "c_types.h span.hpp status.hpp type.hpp tensor.hpp run_options.hpp"
        " frame.hpp region.hpp vision/geometry.hpp",
        "detail/base/",
        "detail/format/",
        "plan.hpp",
        "detail/catalogue/",
        "detail/kernels/",
        "detail/steps/",
        "detail/run/",
        "detail/exported/",
        "kernels.hpp interpreter.hpp run.hpp thread_pool.hpp ingot.hpp",
        "vision/",
    ],
    COMPILER: [
        "aligned_bytes. limits. refusal. target.",
        # Folding evaluates through this header, whose source comes last.
        "graph/ evaluate.hpp",
        "options. camera. frame. ports.",
        "import/common/ import/import.hpp",
        "import/onnx/",
        "import/tflite/",
        "import/read_model. import/import.cpp",
        "optimise/",
        "quantise/",
        "stream/",
        "float16/",
        "program/",
        "lower/",
        "schedule/",
        "arena/",
        "write/",
        "compile. compile_file. evaluate.cpp",
    ],
}


def sources(root):
    return sorted(path for path in root.rglob("*") if path.suffix in (".h", ".hpp", ".cpp"))


def includes(path):
    """The project's own headers that a file may include, in any build."""
    text = path.read_text()
    named = re.findall(r'^#\s*include "(\w+)/(.*)"', text, re.MULTILINE)
    found = [{"ingot": INTERPRETER, "compiler": COMPILER}[top] / rest for top, rest in named]
    for name in re.findall(r"^#include INGOT_FOLDER\((.*)\)", text, re.MULTILINE):
        found += [each for each in INTERPRETER.glob(f"detail/kernels/*/{name}") if each != path]
    # The build makes the rest.
    return [each for each in found if not re.search(r"_generated|/flatbuffers/", str(each))]


def layer_of(root, path):
    name = str(path.relative_to(root))
    return next(n for n, line in enumerate(LAYERS[root]) if name.startswith(tuple(line.split())))


def reached_from(path):
    seen, pending = set(), [path]
    while pending:
        new = set(includes(pending.pop())) - seen
        seen |= new
        pending += new
    return seen


@pytest.mark.parametrize("root", LAYERS, ids=lambda root: root.name)
def test_no_include_points_to_a_later_layer(root):
    backwards = [
        f"{path.relative_to(root)} includes {header}"
        for path in sources(root)
        for header in includes(path)
        if (
            layer_of(root, header) > layer_of(root, path)
            if header.is_relative_to(root)
            else root == INTERPRETER
        )
    ]
    assert backwards == []


@pytest.mark.parametrize("root", LAYERS, ids=lambda root: root.name)
def test_no_header_includes_itself_by_way_of_others(root):
    graph = {path: includes(path) for path in sources(root)}
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)


def test_the_compiler_reaches_kernels_only_to_fold_constants():
    kernels = INTERPRETER / "detail/kernels"
    reaching = [
        path.name
        for path in sources(COMPILER)
        if any(header.is_relative_to(kernels) for header in reached_from(path))
    ]
    assert reaching == ["evaluate.cpp"]


def test_only_kernels_ask_which_instruction_set_they_have():
    asks = re.compile(
        r"^#\s*(el)?if.*(__(SSE|AVX|ARM|aarch64|arm|x86)|INGOT_(XSIMD|AVX|SSE|A[AR]))", re.M
    )
    asking = [
        str(path.relative_to(ROOT / "include/ingot/detail"))
        for path in sources(INTERPRETER) + sources(COMPILER)
        if asks.search(path.read_text()) and "kernels" not in path.relative_to(ROOT).parts
    ]
    # One needs a class of registers, and the other names each build for the linker.
    assert asking == ["base/ieee.hpp", "config/build.hpp"]


def test_the_top_holds_only_what_is_public():
    folders = {str(path.parent.relative_to(INTERPRETER)) for path in sources(INTERPRETER)}
    assert {folder for folder in folders if not folder.startswith("detail/")} == {".", "vision"}
