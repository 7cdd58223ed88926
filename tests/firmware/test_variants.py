"""An image holds only the kernel variants that its plans take, and gives the host's answers."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from cases import Case
from networks import Network, every_network, pads
from onnx import TensorProto

from platforms.measure.cortex_m import Firmware
from platforms.measure.reference import require_agreement
from platforms.measure.trial import call

PROGRAMS = Path(__file__).with_name("programs")


def perceptron():
    network = Network("perceptron", 33, 1, 1).conv(20).relu().conv(10).relu().conv(4)
    return network.then("Flatten").then("Softmax")


def recurrent(name, operator, gates, **attributes):
    network = Network(name, 1, 9, 3)
    network.then("Reshape", network.constant([9, 1, 3], np.int64))
    weights = (network.random.standard_normal((1, gates * 5, size)) / 2 for size in (3, 5))
    return network.then(operator, *map(network.constant, weights), hidden_size=5, **attributes)


def float_networks():
    layers = Network("layers", 3, 9, 8).conv(7, (3, 3), **pads(1)).then("HardSwish").mark()
    layers.depthwise(**pads(1)).depthwise((5, 5), **pads(2)).conv(7).join("Add")
    yield layers.then("MaxPool", kernel_shape=[2, 2]).conv(2).then("Softmax", axis=1)
    functions = Network("functions", 4, 3, 5).mark().then("Tanh").join("Div").then("Sin").mark()
    functions.mark().then("Abs").join("Less").then("Not").then("Cast", to=TensorProto.FLOAT)
    yield functions.join("Max").then("ReduceMean", axes=[3]).then("LogSoftmax", axis=1)
    yield recurrent("float_lstm", "LSTM", 4)


def answers_of(target, cases, folder, compiled_for=None):
    """Links all the cases into one image for the target, and returns it with their outputs."""
    includes = calls = ""
    for name, case in cases.items():
        plan, _ = case.plan(compiled_for or target)
        firmware = Firmware(target, plan, folder, name)
        (folder / f"{name}.in").write_bytes(case.inputs)
        includes += f'#include "{name}.hpp"\n'
        calls += f'run_linked<{name}::Kernels>({name}::plan, "{name}.in", "{name}.out");\n'
    shutil.copy(PROGRAMS / "linked_models.hpp", folder)
    (folder / "main.cpp").write_text(
        f'{includes}#include "linked_models.hpp"\nint main() {{\n{calls}}}\n'
    )
    firmware.call("compile", "-I.", "-c", "main.cpp")
    firmware.call("link", "main.o", "-o", "main.elf")
    firmware.call("emulate", "main.elf")
    return folder / "main.elf", {name: (folder / f"{name}.out").read_bytes() for name in cases}


def require_the_hosts_answers(target, cases, folder, compiled_for=None):
    image, answers = answers_of(target, cases, folder, compiled_for)
    for name, case in cases.items():
        require_agreement(answers[name], case.expected)
    return image


@pytest.fixture(scope="module")
def case_of(tmp_path_factory):
    return lambda network, **how: Case(network, tmp_path_factory.mktemp(network.name), **how)


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4"])
def test_pruned_integer_kernels_give_the_hosts_bytes(case_of, target, tmp_path):
    chosen = "keyword_spotter", "residual", "few_pixels", "depthwise_streams", "sums"
    networks = [each for each in every_network() if each.name in chosen]
    networks += [perceptron(), recurrent("gru", "GRU", 3)]
    require_the_hosts_answers(target, {each.name: case_of(each) for each in networks}, tmp_path)


def test_pruned_float_kernels_give_the_hosts_answers(case_of, tmp_path):
    cases = {each.name: case_of(each, quantises=False) for each in float_networks()}
    symbols = call("arm-none-eabi-nm", require_the_hosts_answers("cortex-m4", cases, tmp_path))
    assert " sinf\n" in symbols
    assert not [name for name in ("tanf", "powf", "fmodf", "asinhf") if f" {name}\n" in symbols]


def test_a_build_for_another_core_keeps_the_portable_kernels(case_of, tmp_path):
    cases = {"spotter": case_of(Network("spotter", 2, 6, 6).conv(8, (3, 3)).depthwise())}
    image = require_the_hosts_answers("cortex-m0", cases, tmp_path, compiled_for="cortex-m4")
    assert "portably" in call("arm-none-eabi-nm", image)


@pytest.mark.parametrize(("quantises", "most"), [(True, 5000), (False, 10_000)])
def test_a_perceptron_takes_a_few_kilobytes(case_of, quantises, most, tmp_path):
    plan, facts = case_of(perceptron(), quantises=quantises).plan("cortex-m0")
    assert [step["macs"] for step in facts["steps"]] == [660, 200, 40, 0]
    assert not quantises or facts["plan_bytes"] <= 2300
    assert Firmware("cortex-m0", plan, tmp_path).engine_bytes() <= most
    symbols = call("arm-none-eabi-nm", "--demangle", "smallest.elf")
    unwanted = "Verif", "verify", "portably", "run_in_parallel", "rows_done", "__aeabi_dmul"
    assert not [word for word in unwanted if word in symbols]
    assert b"damaged" not in Path("smallest.elf").read_bytes()
