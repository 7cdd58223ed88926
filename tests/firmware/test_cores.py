"""Each emulated core gives the host's bytes, in no more instructions and memory than it did."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cases import Case, hold
from networks import SMALL, cameras, every_network, keyword_spotter, residual_network
from wide_networks import every_wide_network

from platforms.measure.cortex_m import TARGETS, Firmware
from platforms.measure.cycles.estimate import CORES, Estimate
from platforms.measure.reference import require_agreement
from platforms.measure.trace import Trace
from platforms.measure.trial import ROOT, MeasureError, call


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return {each.name: Case(each, tmp_path_factory.mktemp(each.name)) for each in every_network()}


@pytest.fixture(scope="module")
def wide_cases(tmp_path_factory):
    networks = every_wide_network()
    return {each.name: Case(each, tmp_path_factory.mktemp(each.name)) for each in networks}


@pytest.fixture(scope="module")
def camera_cases(tmp_path_factory):
    return {each.name: Case(each, tmp_path_factory.mktemp(each.name)) for each in cameras()}


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(scope="module")
def images(request, cases, tmp_path_factory):
    """Firmware with every kernel, which is made to take any plan. They are built side by side."""
    plan, _ = cases["dense"].plan("portable")

    def build(target, folder):
        firmware = Firmware(target, plan, folder)
        header = folder / "model.hpp"
        listed = header.read_text()
        listed = re.sub(r"ingot::Kernels<[^>]*>", "ingot::AllKernels", listed)
        any_ports = "(static_cast<void>(other), ingot::Status())"
        header.write_text(re.sub(r"ingot::detail::check_ports[^;]*", any_ports, listed))
        firmware.measured_image()
        return firmware

    chosen = " ".join(item.name for item in request.session.items if "image" in item.fixturenames)
    folders = {target: tmp_path_factory.mktemp(target) for target in TARGETS if target in chosen}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(folders, pool.map(build, folders, folders.values()), strict=True))


@pytest.fixture
def image(images, target):
    return images[target]


def test_the_networks_would_show_a_wrong_byte(cases, wide_cases, camera_cases):
    for name, case in (cases | wide_cases | camera_cases).items():
        (output,) = case.expected
        assert output.dtype in (np.int8, np.int16, np.int32), name
        assert len(np.unique(output)) >= min(output.size // 3, 40), name


@pytest.mark.parametrize("goal", ["speed", "memory"])
def test_int8_gives_the_hosts_bytes(target, image, cases, goal):
    instructions = 0
    for name, case in cases.items():
        outcome = image.run(case.inputs, case.plan(target, "--optimize", goal)[0])
        assert outcome.outputs == case.outputs, name
        instructions += outcome.figures["instructions"]
    # A step that fell back to a portable kernel would show here.
    hold(target, f"all_for_{goal}", {"instructions": instructions})


@pytest.mark.parametrize("goal", ["speed", "memory"])
def test_int16_convolutions_give_the_hosts_bytes(target, image, wide_cases, goal):
    instructions = 0
    for name, case in wide_cases.items():
        plan, facts = case.plan(target, "--optimize", goal)
        assert {"Int16Conv", "Int16Depthwise"} & {step["kind"] for step in facts["steps"]}, name
        assert not any(step["float"] for step in facts["steps"]), name
        outcome = image.run(case.inputs, plan)
        assert outcome.outputs == case.outputs, name
        instructions += outcome.figures["instructions"]
    hold(target, f"int16_convolutions_for_{goal}", {"instructions": instructions})


def test_a_cameras_frame_gives_the_hosts_bytes(target, image, camera_cases):
    instructions = 0
    for name, case in camera_cases.items():
        outcome = image.run(case.inputs, case.plan(target, *SMALL)[0])
        assert outcome.outputs == case.outputs, name
        instructions += outcome.figures["instructions"]
    hold(target, "cameras", {"instructions": instructions})


@pytest.mark.parametrize("other", ["cortex-m0", "cortex-m4", "cortex-m55", "avx2"])
def test_a_plan_for_another_target_runs(image, cases, wide_cases, other):
    for case in (cases["parts"], wide_cases["wide_depthwise_tails"]):
        assert image.run(case.inputs, case.plan(other)[0]).outputs == case.outputs


@pytest.mark.parametrize(
    ("name", "core", "version"),
    [("dense", "cortex-m4", 3), ("dense", "cortex-m0", 1), ("keyword_spotter", "cortex-m4", 1)],
)
def test_only_a_paired_bias_needs_a_later_format(cases, tmp_path, name, core, version):
    plan, _ = cases[name].plan(core)
    options = "--json", "--strict-json", "--size-prefixed", ROOT / "include/ingot/plan.fbs"
    call("flatc", *options, "--", plan, folder=tmp_path)
    assert json.loads((tmp_path / "core.json").read_text())["version"] == version


def test_a_float_plan_runs(target, image, tmp_path):
    network = residual_network().depthwise().then("Sigmoid").then("GlobalAveragePool")
    case = Case(network, tmp_path, quantises=False)
    outcome = image.run(case.inputs, case.plan(target)[0])
    require_agreement(outcome.outputs, case.expected)
    hold(target, "float", {"instructions": outcome.figures["instructions"]})


@pytest.fixture(scope="module", params=["cortex-m0", "cortex-m4", "cortex-m55"])
def spotter(request, cases, tmp_path_factory):
    """Firmware with only the kernels of its own plan, for each instruction set."""
    plan, facts = cases["keyword_spotter"].plan(request.param)
    return request.param, Firmware(request.param, plan, tmp_path_factory.mktemp("spotter")), facts


def test_a_keyword_spotter_stays_small_and_quick(spotter, cases):
    core, firmware, facts = spotter
    case = cases["keyword_spotter"]
    outcome = firmware.run(case.inputs, traces=core in CORES)
    assert outcome.outputs == case.outputs
    if core in CORES:
        trace = Trace(firmware.folder)
        # The board's timer and the plugin count alike, but for the marks themselves.
        assert trace.instructions() == pytest.approx(outcome.figures["instructions"], abs=100)
        outcome.figures["estimated_cycles"] = Estimate(trace, core).cycles()
    sizes = {key: facts[key] for key in ("arena_bytes", "plan_bytes")}
    sizes["least_arena_bytes"] = case.plan(core, *SMALL)[1]["arena_bytes"]
    sizes["engine_bytes"] = firmware.engine_bytes()
    hold(core, "keyword_spotter", {**outcome.figures, **sizes})


def test_an_update_with_the_same_kernels_needs_no_relink(spotter, cases, tmp_path):
    core, firmware, _ = spotter
    update = Case(keyword_spotter("update", blocks=1, channels=24), tmp_path)
    plan, _ = update.plan(core, *SMALL)
    assert firmware.run(update.inputs, plan).outputs == update.outputs

    damaged = bytearray(plan.read_bytes())
    damaged[-100] ^= 1
    plan.write_bytes(damaged)
    with pytest.raises(MeasureError, match="its checksum does not match"):
        firmware.run(update.inputs, plan)

    other = cases["residual"]
    with pytest.raises(
        MeasureError, match=r"lacks the kernel (Copy|Int8Binary|Int8Pool), needed by"
    ):
        firmware.run(other.inputs, other.plan(core)[0])


@pytest.mark.parametrize(
    ("definition", "symbol"),
    [
        ('extern "C" void* malloc(__SIZE_TYPE__)', "malloc"),
        ("void* operator new(__SIZE_TYPE__)", "_Znwj"),
        ('extern "C" void* __cxa_allocate_exception(__SIZE_TYPE__) noexcept', "__cxa_allocate"),
    ],
)
def test_an_image_with_a_heap_or_exceptions_fails(spotter, tmp_path, definition, symbol):
    _, firmware, _ = spotter
    name = re.search(r"void\* (.*)\(", definition)[1]
    source = tmp_path / "forbidden.cpp"
    source.write_text(
        f"char pool[8]; {definition} {{ return pool; }}\n"
        f"void* (*volatile kept)(__SIZE_TYPE__) = {name}; int main() {{ return !kept(1); }}\n"
    )
    with pytest.raises(MeasureError, match=f"the image links {symbol}"):
        firmware.link("forbidden", source, "-w")
