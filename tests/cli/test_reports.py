"""`inspect` and `bench`."""

from pathlib import Path

import pytest


def test_inspect_describes_a_plan(ingot, net):
    plan = ingot.compile(net.model, "--target", "portable", "--external-input", "image")
    facts = ingot.json("inspect", plan)
    assert facts["target"] == "portable"
    assert facts["plan_bytes"] == Path(plan).stat().st_size
    assert facts["arena_bytes"] >= facts["outputs"][0]["bytes"] == 5 * 20 * 24 * 4
    assert facts["macs"] == sum(step["macs"] for step in facts["steps"]) == net.macs
    assert facts["inputs"][0]["source"] == "external"
    first = next(step for step in facts["steps"] if step["macs"])
    assert (first["kind"], first["name"]) == ("Conv", "first")
    assert first["outputs"][0]["shape"] == [20, 24, 8]
    assert "20x24x8" in ingot.call("inspect", plan).stdout


def test_bench_needs_no_inputs(ingot, net):
    figures = ingot.json("bench", ingot.compile(net.model), "--runs", 3)
    assert figures["runs"] == 3
    assert 0 < figures["min_ms"] <= figures["median_ms"] <= figures["max_ms"]
    assert "steps" not in figures


def test_a_profile_times_every_step(ingot, net):
    plan = ingot.compile(net.model)
    steps = ingot.json("bench", plan, "--runs", 3, "--profile")["steps"]
    assert len(steps) == len(ingot.json("inspect", plan)["steps"])
    assert all(step["median_ms"] > 0 for step in steps)
    assert "GMAC/s" in ingot.call("bench", plan, "--runs", 3, "--profile").stdout


@pytest.mark.parametrize("options", ["--runs 0", "--runs -1", "--runs many", "--isa mmx"])
def test_bench_refuses_wrong_usage(ingot, options):
    done = ingot.call("bench", "a.plan", *options.split(), status=2)
    assert options.split()[0] in done.stderr


def test_inspect_describes_a_model_that_compiles(ingot, net):
    facts = ingot.json("inspect", net.model)
    assert facts["inputs"] == [{"name": "image", "type": "float32", "shape": "[1, 3, 20, 24]"}]
    assert facts["operators"] == {"Conv": 2, "Relu": 1}
    assert facts["refusal"] is None
    assert "it compiles" in ingot.call("inspect", net.model).stdout


def test_inspect_says_what_stops_a_model(ingot, negate):
    model = negate([1, "width"])
    assert "--shape x=" in ingot.call("inspect", model).stdout
    assert ingot.json("inspect", model, "--shape", "x=1x4")["refusal"] is None
    assert "--frame" in ingot.json("inspect", model, "--shape", "x=1x4", "--frame")["refusal"]


def test_inspect_refuses_what_is_neither_plan_nor_model(ingot):
    Path("notes.txt").write_text("some words")
    assert "notes.txt" in ingot.refusal("inspect", "notes.txt")
