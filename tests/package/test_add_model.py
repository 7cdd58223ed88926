"""What ingot_add_model makes of a project's flags, build type and libraries."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.tflite.writer import Graph, Node, computed, fed, save

ON_X86 = pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2")

IN_CPP = """
#include "model.hpp"
extern "C" float NAME_in_cpp() {
  alignas(ingot::arena_alignment) static std::byte arena[model::arena_bytes];
  auto net = ingot::Interpreter<model::Kernels>::open(model::plan, arena);
  return net->run() ? net->output(model::y)[1] : -1;
}
"""

IN_C = """
#include <stdio.h>
#include "model.h"
void NAME_in_c(void) {
  static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char arena[MODEL_ARENA_BYTES];
  static ingot_net net;
  if (model_open(&net, arena, sizeof arena) == INGOT_OK && model_run(&net, NULL) == INGOT_OK) {
    printf("%g REPORT\\n", ((float*)model_output(&net, 0).data)[1] ARGUMENTS);
  }
}
"""
PLAIN_C = IN_C.replace(" REPORT", "").replace(" ARGUMENTS", "")
ASKING_C = IN_C.replace("REPORT", "%s %d").replace(
    " ARGUMENTS", ", model_instruction_set(), model_falls_back(&net)"
)


def target_of(header):
    return re.search('for the target "(.*)"', Path(header).read_text())[1]


def optimisation_of(shell, source):
    """The last -O of a source file that was compiled with -frecord-gcc-switches."""
    [built] = [*Path("build").rglob(f"{source}.o"), *Path("build").rglob(f"{source}.obj")]
    return re.findall(r" (-O\w*)", shell("readelf", "-p", ".GCC.command.line", built))[-1]


@ON_X86
def test_the_target_follows_from_flags_wherever_they_come_from(configure, shell, appender, ingot):
    options = "target_compile_options(NAME PRIVATE {})".format
    native = ingot.json("inspect", ingot.compile(appender(1)))["target"]
    cases = [
        ("sse2", options("-fno-math-errno -fno-omit-frame-pointer -flto -Werror")),
        ("avx2", "target_link_libraries(NAME PRIVATE board)"),
        ("avx2", options('"$<$<COMPILE_LANGUAGE:CXX>:-mavx2;-mfma>"')),
        ("sse2", options("$<$<CONFIG:Debug>:-march=x86-64-v3>")),
        ("avx2", options('"SHELL:-mavx2 -mfma"')),
        ("avx2", 'set_target_properties(NAME PROPERTIES COMPILE_FLAGS "-mavx2 -mfma")'),
        ("portable", "target_compile_definitions(NAME PRIVATE $<1:INGOT_PORTABLE>)"),
        (native, options("-march=native")),
    ]
    text = """
        add_library(cpu INTERFACE)
        target_compile_options(cpu INTERFACE -mavx2 -mfma)
        add_library(board INTERFACE)
        target_link_libraries(board INTERFACE cpu)
    """
    Path("empty.cpp").touch()
    for index, (_, line) in enumerate(cases):
        lines = f"add_library(NAME empty.cpp)\ningot_add_model(NAME MODEL model.onnx)\n{line}\n"
        text += lines.replace("NAME", f"user{index}")
    configure(text, "-DCMAKE_BUILD_TYPE=Release")
    headers = [f"ingot_models/user{index}/model.hpp" for index in range(len(cases))]
    shell("ninja", "-Cbuild", *headers)
    assert [target_of(f"build/{header}") for header in headers] == [case[0] for case in cases]


@ON_X86
def test_each_configuration_has_its_own_plan(configure, shell, appender):
    appender(1)
    Path("empty.cpp").touch()
    text = "add_library(user empty.cpp)\ningot_add_model(user MODEL model.onnx)"
    configure(text, "-DCMAKE_CXX_FLAGS_RELEASE=-mavx2 -mfma", generator="Ninja Multi-Config")
    for configuration, target in (("Debug", "sse2"), ("Release", "avx2")):
        header = f"ingot_models/user/{configuration}/model.hpp"
        shell("ninja", "-Cbuild", "-f", f"build-{configuration}.ninja", header)
        assert target_of(f"build/{header}") == target


def test_libraries_keep_their_own_models_of_one_name(configure, shell, appender):
    libraries = {"one": "STATIC", "two": "STATIC", "three": "SHARED"}
    text, calls = "add_compile_options(-frecord-gcc-switches -Wall -Wextra -Werror)\n", ""
    for number, (name, kind) in enumerate(libraries.items(), 1):
        appender(number, f"{name}.onnx")
        Path(f"{name}.cpp").write_text(IN_CPP.replace("NAME", name))
        Path(f"{name}_c.c").write_text(PLAIN_C.replace("NAME", name))
        text += f"add_library({name} {kind} {name}.cpp {name}_c.c)\n"
        text += f"ingot_add_model({name} MODEL {name}.onnx NAME model C_INTERFACE)\n"
        calls += f"float {name}_in_cpp(void); void {name}_in_c(void);\n"
        calls += f'printf("%g\\n", {name}_in_cpp()); {name}_in_c();\n'
    Path("main.c").write_text(f"#include <stdio.h>\nint main(void) {{\n{calls}}}\n")
    text += "add_executable(app main.c)\ntarget_link_libraries(app one two three)"
    configure(text, generator="Unix Makefiles")
    assert "pragma" not in shell("cmake", "--build", "build", "--parallel", "2")
    assert shell("build/app").split() == ["1", "1", "2", "2", "3", "3"]

    # There is no build type, yet the kernels are optimised, and are in no other file.
    with_kernels = [
        built.name
        for built in Path("build/CMakeFiles/one.dir").rglob("*.o")
        if "Step<" in shell("nm", "-C", built)
    ]
    assert with_kernels == ["model.kernels.cpp.o"]
    assert optimisation_of(shell, "one/model.kernels.cpp") == "-O2"


def cross(system, triple, flags=""):
    return [
        f"-DCMAKE_SYSTEM_NAME={system}",
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        f"-DCMAKE_C_COMPILER={triple}-gcc",
        f"-DCMAKE_CXX_COMPILER={triple}-g++",
        f"-DCMAKE_CXX_FLAGS=-frecord-gcc-switches {flags}",
    ]


def test_firmwares_kernels_are_optimised_for_size(configure, shell, appender):
    appender(1)
    Path("empty.cpp").touch()
    text = (
        "add_library(user empty.cpp)\ningot_add_model(user MODEL model.onnx EXTRA_KERNELS Lookup)"
    )
    toolchain = cross("Generic", "arm-none-eabi", "-mcpu=cortex-m4 -Og")
    configure(text, *toolchain, "-DCMAKE_BUILD_TYPE=Debug")
    shell("ninja", "-Cbuild")
    assert optimisation_of(shell, "model.kernels.cpp") == "-Os"
    assert "Kernel::Lookup" in Path("build/ingot_models/user/model.hpp").read_text()


ASKING_APP = """
    add_executable(app main.c)
    target_link_options(app PRIVATE -static)
    ingot_add_model(app MODEL model.onnx C_INTERFACE)
"""


def write_asking_program():
    main = "int main(void) { ask_in_c(); }"
    Path("main.c").write_text(ASKING_C.replace("NAME", "ask") + main)


def test_armhf_defaults_use_neon_where_the_processor_has_it(configure, shell, appender):
    appender(5)
    write_asking_program()
    configure(ASKING_APP, *cross("Linux", "arm-linux-gnueabihf"), "-DCMAKE_BUILD_TYPE=MinSizeRel")
    assert "portable" not in shell("ninja", "-Cbuild")
    assert target_of("build/ingot_models/app/model.hpp") == "armv7"
    assert optimisation_of(shell, "model.neon.cpp") == "-O2"
    assert shell("qemu-arm", "-cpu", "cortex-a7", "build/app") == "5 armv7 0\n"
    assert shell("qemu-arm", "-cpu", "cortex-r5f", "build/app") == "5 portable 1\n"


def test_a_portable_build_says_so_once(configure, shell, appender):
    appender(5)
    write_asking_program()
    configure(ASKING_APP + "target_compile_definitions(app PRIVATE INGOT_PORTABLE)")
    said = shell("ninja", "-Cbuild")
    assert said.count("will run on slow portable kernels; build without INGOT_PORTABLE") == 1
    assert shell("build/app") == "5 portable 1\n"


def test_a_tflite_file_is_a_model(configure, shell):
    parts = [fed(np.float32([0]), name="x"), np.float32([7])]
    save(Graph(Node("CONCATENATION", parts, [computed(2, name="y")])))
    Path("main.cpp").write_text(IN_CPP + "int main() { return NAME_in_cpp() != 7; }\n")
    configure(
        "add_executable(app main.cpp)\ntarget_compile_definitions(app PRIVATE INGOT_PORTABLE)\n"
        "ingot_add_model(app MODEL model.tflite)"
    )
    shell("ninja", "-C", "build")
    shell("build/app")


def test_export_flags_add_a_self_test_and_a_section(configure, shell, appender):
    appender(1)
    np.save("x.npy", np.float32([5]))
    passes = "model::self_test(*net) ? net->output(model::y)[0] : -1"
    source = IN_CPP.replace("net->run() ? net->output(model::y)[1] : -1", passes)
    Path("main.cpp").write_text(source + "int main() { return NAME_in_cpp() != 5; }\n")
    configure(
        "add_executable(app main.cpp)\ntarget_compile_definitions(app PRIVATE INGOT_PORTABLE)\n"
        "ingot_add_model(app MODEL model.onnx EXPORT_FLAGS --self-test --input x.npy --section .w)"
    )
    shell("ninja", "-C", "build")
    shell("build/app")
    assert " .w " in shell("readelf", "--sections", "build/app")
