"""On each emulated core, no step of a plan for that core falls back to a portable kernel."""

from pathlib import Path

import pytest
from networks import SMALL, Network, every_network, pads
from wide_networks import every_wide_network

from platforms.measure import cortex_m
from platforms.measure.trial import BUILD, call

PROBE = Path(__file__).with_name("programs") / "fallback.cpp"
# For each target, its compiler and its emulator.
LINUX = {
    "aarch64": ("aarch64-linux-gnu-g++", "qemu-aarch64"),
    "aarch64-dotprod": ("aarch64-linux-gnu-g++ -march=armv8.2-a+dotprod", "qemu-aarch64"),
    "armv7": ("arm-linux-gnueabihf-g++ -mfpu=neon", "qemu-arm"),
}


def unusual_networks():
    yield Network("tall", 5, 90, 4).depthwise((71, 1)).depthwise((17, 3), **pads(1))
    yield Network("winograd", 16, 16, 16).conv(20, (3, 3), **pads(1)).conv(1, (3, 3), **pads(1))
    yield Network("patches", 3, 32, 32).conv(8, (16, 16), strides=[16, 16])
    yield Network("dilated_frame", 3, 12, 12, "--frame").conv(4, (3, 3), dilations=[2, 2])


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    """The words that compile each network: in float, and in int8 for both goals."""
    folder = tmp_path_factory.mktemp("networks")
    found = []
    for network in (*every_network(), *unusual_networks(), *every_wide_network()):
        quantised = network.save(folder)
        # A limit on the arena is meant for int8 on a Cortex-M.
        floats, quantised = (
            [word for word in words if not str(word).startswith("--arena-limit")]
            for words in (network.save(folder, quantises=False), quantised)
        )
        found += [floats, quantised, [*quantised, *SMALL]]
    return list(dict.fromkeys(map(tuple, found)))


def probe(target, folder):
    if target not in LINUX:
        firmware = cortex_m.Firmware(target, folder / "0.plan", folder)
        return firmware.call("emulate", firmware.link("probe", PROBE, uses_model=False))
    compiler, emulator = LINUX[target]
    call(BUILD / "ingot", "export", folder / "0.plan", "-o", folder, "--name=model")
    call(*compiler.split(), "-std=c++17", "-static", "-I.", PROBE, "-oprobe", folder=folder)
    return call(emulator, "probe", folder=folder)


@pytest.mark.parametrize("target", [*LINUX, *cortex_m.TARGETS])
def test_no_step_falls_back_on_its_own_target(target, variants, tmp_path):
    # The last plan is for another target, and shows that the probe can tell.
    plans = [(*words, "--target", target) for words in variants]
    plans.append((*variants[1], "--target", "avx2"))
    for index, words in enumerate(plans):
        call(BUILD / "ingot", "compile", *words, "-o", tmp_path / f"{index}.plan")
    *own, foreign = probe(target, tmp_path).splitlines()
    assert {words: steps for words, steps in zip(variants, own, strict=True) if "F" in steps} == {}
    assert "F" in foreign
