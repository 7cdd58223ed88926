"""Each emulated core gives the host's bytes, in no more instructions and memory than it did."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from networks import SMALL, every_network, keyword_spotter, residual_network

from platforms.measure.cortex_m import TARGETS, Firmware
from platforms.measure.reference import host_outputs, require_agreement, seeded_inputs
from platforms.measure.trial import BUILD, call

NETWORKS = every_network()
BUDGETS = Path(__file__).with_name("budgets.json")


def compile_plan(words, plan, *options):
    call(BUILD / "ingot", "compile", *words, *options, "-o", plan)
    return plan, json.loads(call(BUILD / "ingot", "inspect", plan, "--json"))


class Case:
    """A network with its seeded input, and the answer from the host's own packing and schedule."""

    def __init__(self, network, folder, quantises=True):
        self.folder = folder
        self.words = network.save(folder, quantises)
        plan, facts = compile_plan(self.words, folder / "host.plan", "--target=portable")
        inputs = seeded_inputs(facts["inputs"])
        self.inputs = b"".join(values.tobytes() for values in inputs)
        self.expected = host_outputs(plan, facts["inputs"], inputs)

    def plan(self, target, *options):
        return compile_plan(self.words, self.folder / "core.plan", "--target", target, *options)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return {each.name: Case(each, tmp_path_factory.mktemp(each.name)) for each in NETWORKS}


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(scope="module")
def image(target, cases, tmp_path_factory):
    """Firmware with every kernel, which therefore takes any plan."""
    plan, _ = cases["dense"].plan(target)
    firmware = Firmware(target, plan, tmp_path_factory.mktemp(target))
    header = firmware.folder / "model.hpp"
    header.write_text(re.sub(r"ingot::Kernels<[^>]*>", "ingot::AllKernels", header.read_text()))
    return firmware


def hold(target, name, figures):
    """Figures may not pass their budgets. With INGOT_SET_BUDGETS=1, they set them, 2% higher."""
    compiler = "clang++-19" if target == "cortex-m55" else "arm-none-eabi-g++"
    version = call(compiler, "-dumpversion").strip()
    budgets = json.loads(BUDGETS.read_text())
    if os.environ.get("INGOT_SET_BUDGETS"):
        mine = {"compiler": version, name: {key: n + n // 50 for key, n in figures.items()}}
        budgets[target] = {**budgets.get(target, {}), **mine}
        BUDGETS.write_text(json.dumps(budgets, indent=1, sort_keys=True) + "\n")
    if budgets[target]["compiler"] != version:
        pytest.skip(f"the budgets are for {compiler} {budgets[target]['compiler']}")
    over = {
        key: (n, most) for key, n in figures.items() if n > (most := budgets[target][name][key])
    }
    assert not over


def test_the_networks_would_show_a_wrong_byte(cases):
    for name, case in cases.items():
        (output,) = case.expected
        assert output.dtype in (np.int8, np.int32), name
        assert len(np.unique(output)) >= min(output.size // 3, 40), name


@pytest.mark.parametrize("schedule", [(), SMALL], ids=["speed", "memory"])
def test_int8_gives_the_hosts_bytes(target, image, cases, schedule):
    instructions = {}
    for name, case in cases.items():
        plan, _ = case.plan(target, *schedule)
        outcome = image.run(case.inputs, plan)
        assert outcome.outputs == case.expected[0].tobytes(), name
        instructions[name] = outcome.figures["instructions"]
    # A step that fell back to a portable kernel would show here.
    hold(
        target,
        f"all_for_{'memory' if schedule else 'speed'}",
        {"instructions": sum(instructions.values())},
    )


@pytest.mark.parametrize("other", ["cortex-m4", "cortex-m55", "avx2"])
def test_a_plan_for_another_target_runs(image, cases, other):
    case = cases["parts"]
    assert image.run(case.inputs, case.plan(other)[0]).outputs == case.expected[0].tobytes()


def test_a_float_plan_runs(target, image, tmp_path):
    network = residual_network().depthwise().then("Sigmoid").then("GlobalAveragePool")
    case = Case(network, tmp_path, quantises=False)
    outcome = image.run(case.inputs, case.plan(target)[0])
    require_agreement(outcome.outputs, case.expected)
    hold(target, "float", {"instructions": outcome.figures["instructions"]})


def test_a_keyword_spotter_stays_small_and_quick(target, tmp_path):
    case = Case(keyword_spotter(), tmp_path)
    plan, facts = case.plan(target)
    firmware = Firmware(target, plan, tmp_path)
    outcome = firmware.run(case.inputs)
    assert outcome.outputs == case.expected[0].tobytes()
    sizes = {key: facts[key] for key in ("arena_bytes", "plan_bytes")}
    sizes["least_arena_bytes"] = case.plan(target, *SMALL)[1]["arena_bytes"]
    hold(
        target,
        "keyword_spotter",
        {**outcome.figures, **sizes, "engine_bytes": firmware.engine_bytes()},
    )
