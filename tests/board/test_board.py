"""The command for a board, under QEMU, beside the host's. A cross build's ctest runs this."""

import os
from pathlib import Path

import numpy as np
import pytest

PICTURE = Path(__file__).parents[2] / "examples/face_detect/astronaut.jpg"
PROGRAM = os.environ.get("INGOT_ON_BOARD", "")
TARGET = os.environ.get("INGOT_TARGET")

pytestmark = pytest.mark.skipif(not PROGRAM, reason="make test-aarch64 and test-armv7 run these")


@pytest.fixture
def on_board(ingot):
    def command(*options):
        return type(ingot)(*os.environ["INGOT_EMULATOR"].split(), *options, PROGRAM)

    return command


def test_it_gives_the_hosts_floats(ingot, on_board, net):
    plan = ingot.compile(net.model, "--target", TARGET, "--threads", 2)
    net.check(on_board().run(plan, {"image": net.image}))


def test_it_gives_the_hosts_bytes_for_a_picture(ingot, on_board, net):
    Path("samples").mkdir()
    Path("samples/face.jpg").symlink_to(PICTURE)
    plan = ingot.compile(net.model, "--target", TARGET, "--frame", "--int8=samples", "--int8-io")
    (expected,) = ingot.outputs(plan, "--input", PICTURE)
    assert len(np.unique(expected)) > 40
    np.testing.assert_array_equal(on_board().outputs(plan, "--input", PICTURE), [expected])


def test_it_runs_a_sequence(ingot, on_board, save_model):
    model = save_model([("Add", ["x", "sum"], ["next"])], {"x": [2], "sum": [2]}, ["next"])
    plan = ingot.compile(model, "--target", TARGET, "--state=sum=next")
    x = np.arange(10.0).reshape(5, 2)
    np.testing.assert_array_equal(on_board().run(plan, {"x": x}), [x.cumsum(0)])


def test_it_times_each_step(ingot, on_board, net):
    plan = ingot.compile(net.model, "--target", TARGET)
    report = on_board().json("bench", plan, "--runs=3", "--profile")
    assert (report["runs"], report["macs"]) == (3, net.macs)
    assert all(step["median_ms"] > 0 and not step["falls_back"] for step in report["steps"])
    said = on_board().call("bench", plan, "--runs", 2, "--profile")
    assert "GMAC/s" in said.stdout
    assert said.stderr == ""


@pytest.mark.skipif(TARGET != "aarch64", reason="the others hold one build")
@pytest.mark.parametrize(
    ("core", "builds"),
    [
        ("cortex-a53", ["aarch64"]),
        ("cortex-a76", ["aarch64", "aarch64_dotprod", "aarch64_fp16"]),
    ],
)
def test_it_chooses_among_the_builds_that_the_core_has(ingot, on_board, net, core, builds):
    board = on_board("-cpu", core)
    assert board.call("--version").stdout.split("instruction sets:")[1].split() == builds
    plan = ingot.compile(net.model, "--target=cortex-a76")
    assert board.json("bench", plan, "--runs=1")["instruction_set"] == builds[-1]
    for build in builds:
        net.check(board.run(plan, {"image": net.image}, "--isa", build))
    if len(builds) == 1:
        assert "cannot run 'aarch64_fp16'" in board.refusal("bench", plan, "--isa=aarch64_fp16")


def test_it_refuses_as_the_host_does_and_has_no_compiler(ingot, on_board, net):
    plan = ingot.compile(net.model, "--target", TARGET)
    np.save("wrong.npy", net.image[0])
    for words in ([plan, "--input=wrong.npy"], [net.model], ["absent.plan"]):
        assert on_board().refusal("bench", *words) == ingot.refusal("bench", *words)
    on_board().call("compile", net.model, "-o", "other.plan", status=2)
    assert b"protobuf" not in Path(PROGRAM).read_bytes()
