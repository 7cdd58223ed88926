"""Two models in the same two regions of an emulated Cortex-M4, one in slices and with state."""

from pathlib import Path

import numpy as np
from cases import Case, run_firmware
from networks import Network, cameras
from onnx import TensorProto

PROGRAM = Path(__file__).parent / "programs/shared_scratch.c"
REGIONS = "--region=fast=1K", "--region=slow=64K"
HOPS, WORK = 12, 1500


def array(name, values):
    return f"static const unsigned char {name}[] = {{{','.join(map(str, values))}}};\n"


def test_both_give_the_desks_bytes(ingot, tmp_path):
    ear = Network("ear", 8, 9, 6, "--stream=x=2:1", kind=TensorProto.INT8)
    ear.integer_conv(16, (3, 3), factor=0.002).integer_conv(16, (3, 3), 16, factor=0.01)
    words = ear.integer_conv(12, (5, 2), factor=0.002).save(tmp_path)
    hops = np.random.default_rng(0).integers(-128, 128, (HOPS, 1, 8, 1, 6), np.int8)
    (heard,) = ingot.run(ingot.compile(*words), {"x": hops})
    assert len(np.unique(heard, axis=0)) == HOPS
    options = "--state-apart", f"--slice-work={WORK}", "--stage-weights=1K"
    plan = ingot.compile(*words, "--target=cortex-m4", *REGIONS, *options)
    facts = ingot.json("inspect", plan)
    assert [region["name"] for region in facts["regions"]] == ["fast", "slow", "state"]
    assert facts["least_slice"] <= WORK < facts["macs"] / 3
    ingot.call("export", plan, "-o", "out", "--name=ear")

    eye = Case(next(each for each in cameras() if each.name == "camera_rgb565be"), tmp_path)
    plan, _ = eye.plan("cortex-m4", *REGIONS)
    ingot.call("export", plan, "-o", "out", "--name=eye", "--model-only")

    arrays = {"hops": hops.tobytes(), "heard": heard.tobytes()}
    arrays |= {"frame": eye.inputs, "seen": eye.outputs}
    Path("out/cases.h").write_text(
        f"enum {{ HOPS = {HOPS}, WORK = {WORK}, MACS = {facts['macs']} }};\n"
        + "".join(array(name, values) for name, values in arrays.items())
    )
    run_firmware("out/ear.cpp", "out/eye.cpp", "-xc", PROGRAM)
