"""`make firmware`, `make firmware-yunet` and `make firmware-listen`."""

import itertools
import re

import numpy as np
import pytest
from cases import hold
from networks import yunet_stand_in

from platforms.measure.cortex_m import Firmware, flash_bytes, require_self_contained
from platforms.measure.reference import host_outputs
from platforms.measure.trial import ROOT, call

YUNET = ROOT.parent / "shared/models/yunet_2023mar.onnx"


def make(goal, folder, *variables):
    """Returns the faces' centres and the figures."""
    said = call(
        "make", "-s", "-o", "build/ingot", goal, f"FIRMWARE={folder}", *variables, folder=ROOT
    )
    require_self_contained(folder / "firmware.elf")
    boxes = np.array(re.findall(r"at \((\d+), (\d+)\) size (\d+)x(\d+)", said), int).reshape(-1, 4)
    instructions, arena = re.search(r"(\d+) instructions in an arena of (\d+)", said).groups()
    figures = {
        "instructions": int(instructions),
        "arena_bytes": int(arena),
        "flash_bytes": flash_bytes(folder / "firmware.elf"),
    }
    return boxes[:, :2] + boxes[:, 2:] / 2, figures


def astronaut(side):
    """Where her face is in a frame of that side."""
    return pytest.approx(np.array([224, 120]) * side / 512, abs=side / 40)


def test_the_demo_detector_finds_the_astronaut(tmp_path):
    (centre,), figures = make("firmware", tmp_path)
    assert centre == astronaut(192)
    hold("cortex-m4", "firmware", figures)


def test_a_frame_that_comes_in_rows_needs_less_ram_than_the_frame(tmp_path):
    model = yunet_stand_in().save(tmp_path, quantises=False)[0]
    _, figures = make("firmware-yunet", tmp_path, f"MODEL={model}")
    assert figures["arena_bytes"] < (tmp_path / "frame.raw").stat().st_size
    hold("cortex-m4", "firmware_on_rows", figures)


@pytest.mark.skipif(not YUNET.exists(), reason=f"{YUNET} is not there")
def test_yunet_finds_the_astronaut_with_the_hosts_bytes(tmp_path):
    (centre,), figures = make("firmware-yunet", tmp_path, f"MODEL={YUNET}")
    assert centre == astronaut(320)
    assert figures["arena_bytes"] <= 256 * 1024

    plan = tmp_path / "model.plan"
    frame = np.fromfile(tmp_path / "frame.raw", np.uint8).reshape(1, 320, 320, 3)
    expected = host_outputs(plan, [{"name": "input"}], [frame])
    outcome = Firmware("cortex-m4", plan, tmp_path / "measured").run(frame.tobytes())
    assert outcome.outputs == b"".join(values.tobytes() for values in expected)


def test_the_listener_hears_a_number_being_dialled(tmp_path):
    goal = ["firmware-listen", f"FIRMWARE={tmp_path}"]
    said = call("make", "-s", "-o", "build/ingot", *goal, folder=ROOT)
    require_self_contained(tmp_path / "firmware.elf")
    heard = [label for label, _ in itertools.groupby(re.findall(r" s: (.*), score", said))]
    assert "".join(label[-1] for label in heard if label != "nothing") == "5550123#"
