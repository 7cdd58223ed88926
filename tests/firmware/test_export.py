"""The folder that `ingot export` writes, used with nothing but a compiler."""

from pathlib import Path

import pytest
from cases import Case, run_firmware
from networks import cameras, keyword_spotter

from platforms.measure.trial import call

PROGRAM = """
#include <string.h>
#include "spotter.h"

static const unsigned char input[] = {%s};
static const unsigned char expected[] = {%s};
static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char arena[SPOTTER_ARENA_BYTES];
static ingot_net net;

#define CHECK(condition) if (!(condition)) return 1

int main(void) {
  CHECK(spotter_run(&net, NULL) != INGOT_OK && strstr(net.error, "no plan is open"));
  CHECK(spotter_open(&net, arena, sizeof arena - 1) == INGOT_BAD_MEMORY);
  CHECK(spotter_open(&net, arena, sizeof arena) == INGOT_OK);
  const ingot_tensor x = spotter_input(&net, SPOTTER_INPUT_X);
  CHECK(x.type == INGOT_INT8 && x.bytes == sizeof input && x.scale > 0 && x.rank == 4);
  CHECK(spotter_input(&net, 1).name == NULL);
  memcpy(x.data, input, sizeof input);
  CHECK(spotter_run(&net, NULL) == INGOT_OK);
  return memcmp(spotter_output(&net, 0).data, expected, sizeof expected);
}
"""


@pytest.mark.parametrize(
    ("target", "board", "flags"),
    [
        ("cortex-m4", "mps2-an386", "-mcpu=cortex-m4 -mfloat-abi=hard -O2"),
        ("cortex-m4", "mps2-an386", "-mcpu=cortex-m4 -O0"),
        ("cortex-m0", "mps2-an386", "-mcpu=cortex-m3 -Og"),
        ("cortex-m55", "mps3-an547", "-mcpu=cortex-m55 -mfloat-abi=hard -Os"),
    ],
)
def test_one_command_builds_firmware_in_c(ingot, tmp_path, target, board, flags):
    case = Case(keyword_spotter(blocks=1, channels=10), tmp_path)
    ingot.call("export", case.plan(target)[0], "-o", "out", "--name", "spotter")
    arrays = (",".join(map(str, values)) for values in (case.inputs, case.outputs))
    Path("main.c").write_text(PROGRAM % tuple(arrays))
    run_firmware("out/spotter.cpp", "-xc", "main.c", flags=flags, board=board)


CAMERA_PROGRAM = """
#include <string.h>
#include "door.h"

static const unsigned char frame[] = {%s};
static const unsigned char expected[] = {%s};
static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char arena[DOOR_ARENA_BYTES];
static unsigned char chroma[18][64];
static ingot_net net;

#define CHECK(condition) if (!(condition)) return __LINE__

int main(void) {
  const ingot_plane planes[] = {{frame, 62 * 36, 0}, {chroma, sizeof chroma, 64}, {frame, 1, 0}};
  ingot_box area = {0, 0, 21, 7};
  for (int row = 0; row < 18; ++row) memcpy(chroma[row], frame + (36 + row) * 62, 62);
  CHECK(door_set_frame(&net, 0, planes, 2) != INGOT_OK);
  CHECK(door_open(&net, arena, sizeof arena) == INGOT_OK);
  CHECK(door_set_frame(&net, 0, planes, 1) == INGOT_WRONG_TENSOR && strstr(net.error, "plane 1"));
  CHECK(door_set_frame(&net, 0, planes, 3) == INGOT_WRONG_TENSOR);
  CHECK(door_set_frame(&net, 0, planes, 2) == INGOT_OK && door_run(&net, NULL) == INGOT_OK);
  CHECK(door_to_frame(&net, 1, &area) == INGOT_UNKNOWN_TENSOR);
  CHECK(door_to_frame(&net, 0, &area) == INGOT_OK);
  CHECK((int)(area.right + 0.5F) == 62 && (int)(area.bottom + 0.5F) == 21);
  return memcmp(door_output(&net, 0).data, expected, sizeof expected);
}
"""


def test_c_gives_a_frame_in_planes_and_maps_boxes_back(ingot, tmp_path):
    case = Case(next(cameras()), tmp_path)
    ingot.call("export", case.plan("cortex-m4")[0], "-o", "out", "--name", "door")
    arrays = (",".join(map(str, values)) for values in (case.inputs, case.outputs))
    Path("main.c").write_text(CAMERA_PROGRAM % tuple(arrays))
    call("c++", "-DINGOT_PORTABLE", "-Iout", "out/door.cpp", "-xc", "main.c", "-o", "door")
    call("./door")


NAMES = [
    "*/ #error escaped /*",
    "line\n#error escaped",
    "ends in a backslash\\",
    "trigraph??/",
    '"quoted" @literal@ {}',
    "class",
    "plan",
    "arena_bytes",
    "errno",
    "EOF",
    "NULL",
    "9 lives",
    "a.b",
    "a/b",
    "a_b_2",
    "A:B",
    "__reserved",
    "Ελληνικά\u202e",
    "顔",
    "x" * 300 + "1",
    "x" * 300 + "2",
]


def test_a_models_names_are_harmless(ingot, save_model):
    nodes = [("Neg", ["int"], [name]) for name in NAMES]
    plan = ingot.compile(save_model(nodes, {"int": [2]}, NAMES), "--target=cortex-m4")
    Path(plan).rename("main.plan")
    assert "main_model.hpp" in ingot.call("export", "main.plan", "-o", "out").stdout
    ingot.call("export", "main.plan", "-o", "out", "--name=second", "--model-only")

    header = Path("out/main_model.h").read_text("ascii")
    assert header.count("#define MAIN_MODEL_OUTPUT_") == len(NAMES)
    libc = "#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n"
    Path("use.c").write_text(f'{libc}#include "main_model.h"\n#include "second.h"\n')
    Path("use.cpp").write_text(
        f'{libc}#include "main_model.hpp"\n#include "second.hpp"\n'
        "static_assert(main_model::int_input.size == 2 && second::class_output.index == 5);\n"
        "static_assert(main_model::a_b.index == 12 && main_model::a_b_2.index == 13);\n"
    )
    strict = [
        "-mcpu=cortex-m4",
        "-fsyntax-only",
        "-trigraphs",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-Iout",
    ]
    call("arm-none-eabi-gcc", *strict, "-std=c99", "-pedantic", "use.c")
    call("arm-none-eabi-g++", *strict, "use.cpp")


@pytest.mark.parametrize("name", ["two words", "class", "../up", "main", "Upper"])
def test_an_unusable_name_is_refused(ingot, negate, name):
    plan = ingot.compile(negate([2]))
    assert "--name" in ingot.call("export", plan, "-o", "out", "--name", name, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(("target", "has_xsimd"), [("cortex-m4", False), ("avx2", True)])
def test_the_folder_has_the_licences_of_its_headers(ingot, negate, target, has_xsimd):
    ingot.call("export", ingot.compile(negate([2]), "--target", target), "-o", "out")
    assert "FlatBuffers" in Path("out/NOTICE.md").read_text()
    assert "Apache License" in Path("out/licences/Apache-2.0.txt").read_text()
    assert Path("out/xsimd").exists() == Path("out/licences/BSD-3-Clause.txt").exists() == has_xsimd


def test_plans_that_one_header_cannot_serve_are_refused(ingot, negate):
    def plan(name, target, shape=(2,)):
        return Path(ingot.compile(negate(list(shape)), "--target", target)).rename(name)

    first = plan("first", "cortex-a53")
    for other, cause in [
        (plan("again", "cortex-a53"), "two of the plans are for 'cortex-a53'"),
        (plan("small", "cortex-m4"), "only plans for AArch64"),
        (plan("longer", "cortex-a55", [3]), "differ in the shape of input 'x'"),
    ]:
        assert cause in ingot.refusal("export", first, other, "-o", "out")
    assert not Path("out").exists()


def test_a_fleets_arena_holds_its_largest_plan(ingot, net):
    small = Path(ingot.compile(net.model, "--target=cortex-a53", "--optimize=memory")).rename(
        "small"
    )
    large = ingot.compile(net.model, "--target=cortex-a76")
    sizes = [ingot.json("inspect", plan)["arena_bytes"] for plan in (small, large)]
    assert sizes[0] < sizes[1]
    for plans in ((small, large), (large, small)):
        ingot.call("export", *plans, "-o", "out", "--name=model", "--model-only")
        header = Path("out/model.h").read_text()
        assert f"MODEL_ARENA_BYTES {sizes[1]}\n" in header
        assert 'A run may overwrite "image"' in header
