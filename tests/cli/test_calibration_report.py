"""The options that steer `--int8`, its progress, and its report in each form."""

import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pytest


@pytest.fixture
def command(save_model: Any) -> list[str]:
    """Compiles a classifier of eight dense layers, whose names are markup."""
    random = np.random.default_rng(9)
    nodes, weights, source = [], {}, "x"
    for index in range(8):
        weights[f"w{index}"] = np.linalg.qr(random.standard_normal((16, 16)))[0].astype(np.float32)
        nodes += [
            ("MatMul", [source, f"w{index}"], [f"p{index}"], {"name": f"<b>{index}"}),
            ("LeakyRelu", [f"p{index}"], [f"a{index}"], {"name": f"<i>{index}", "alpha": 0.5}),
        ]
        source = f"a{index}"
    nodes.append(("Softmax", [source], ["<u>"]))
    Path("samples").mkdir()
    np.save("samples/all.npy", 8 * random.standard_normal((64, 1, 16), np.float32))
    model = save_model(nodes, {"x": [1, 16]}, ["<u>"], weights)
    return ["compile", model, "-o", "model.plan", "--int8", "samples"]


def report(ingot: Any) -> Any:
    return ingot.json("inspect", "model.plan")["calibration"]


@pytest.mark.parametrize("option", ["--quality=30", "--no-promotion", "--insist"])
def test_an_option_of_calibration_needs_int8(ingot: Any, command: list[str], option: str) -> None:
    assert "requires --int8" in ingot.call(*command[:-2], option, status=2).stderr


@pytest.mark.parametrize("text", ["0", "-3", "nan", "inf", "1e999", "dB", "30dBm", "high", " "])
def test_a_quality_is_finite_and_positive(ingot: Any, command: list[str], text: str) -> None:
    said = ingot.call(*command, f"--quality={text}", status=2).stderr
    assert "--quality takes decibels above 0" in said


def test_a_log_gets_whole_lines_of_progress(ingot: Any, command: list[str]) -> None:
    counts = re.findall(r"^[\w ]+: (\d+) of (\d+)$", ingot.call(*command).stderr, re.MULTILINE)
    assert 2 <= len(counts) <= 40
    assert counts[-1][0] == counts[-1][1]


def on_terminal(ingot: Any, command: list[str]) -> str:
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen([*ingot.command, *command], stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):  # Linux ends a terminal's text so.
            while text := os.read(screen, 4096):
                shown += text
    os.close(screen)
    return shown.decode()


def left_on_screen(shown: str) -> list[str]:
    lines = []
    for written in shown.split("\n"):
        line = ""
        for text in written.split("\r"):
            line = text + line[len(text) :]
        lines += [line.rstrip()] if line.strip() else []
    return lines


def test_a_terminal_gets_a_bar_that_is_wiped(ingot: Any, command: list[str]) -> None:
    shown = on_terminal(ingot, command)
    assert len(set(re.findall(r"\[=*> *\] +\d+% \w", shown))) > 10
    assert not any("% " in line and "]" in line for line in left_on_screen(shown))

    np.save("samples/last.npy", np.zeros((1, 2), np.float32))
    (error,) = left_on_screen(on_terminal(ingot, command))
    assert error.startswith("error: ")
    assert error.endswith("but got float32 [1, 2]")


def test_the_plan_keeps_what_compile_printed(ingot: Any, command: list[str]) -> None:
    printed = ingot.call(*command).stdout
    assert "calibrated on" in printed
    assert ingot.call("inspect", "model.plan").stdout.startswith(printed)
    stored = report(ingot)
    (output,) = stored["outputs"]
    assert f"{output['decibels']:.1f} dB  <u>" in printed
    assert len(stored["layers"]) == 8
    whole = ingot.json("inspect", command[1], *command[-2:])["calibration"]
    assert whole["outputs"][0] == pytest.approx(output, abs=1e-3)
    assert [layer["name"] for layer in whole["layers"][:8]] == [
        layer["name"] for layer in stored["layers"]
    ]


def test_a_float_plan_has_no_report(ingot: Any, command: list[str]) -> None:
    assert "calibrated" not in ingot.call(*command[:-2]).stdout
    assert report(ingot) is None
    assert "<h2>Quantisation" not in ingot.call("inspect", "model.plan", "--html").stdout


def test_a_damaged_report_is_a_warning(ingot: Any, command: list[str], reseal: Any) -> None:
    ingot.call(*command)
    plan = bytearray(Path("model.plan").read_bytes())

    def word(at: int, size: int = 4) -> int:
        return int.from_bytes(plan[at : at + size], "little", signed=True)

    root, slot_of_report = 4 + word(4), 10
    field = root + word(root - word(root) + 4 + 2 * slot_of_report, 2)
    nested = field + word(field) + 4
    plan[nested : nested + 4] = b"\xff" * 4
    Path("model.plan").write_bytes(reseal(plan))
    for form in [], ["--json"], ["--html"]:
        said = ingot.call("inspect", "model.plan", *form).stderr
        assert said == "warning: the plan's report of its calibration is damaged\n"
    assert ingot.run("model.plan", {"x": np.ones((1, 16))})[0].sum() == pytest.approx(1, abs=0.1)


def percentage(share: float) -> str:
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def test_a_higher_quality_promotes_and_says_at_what_cost(ingot: Any, command: list[str]) -> None:
    printed = ingot.call(*command, "--quality", "36.5 dB").stdout
    stored = report(ingot)
    (output,) = stored["outputs"]
    assert stored["aim_decibels"] == 36.5
    assert output["unpromoted_decibels"] < 36.5 <= output["decibels"]
    assert stored["promotion_count"] > 5
    macs = stored["int8_macs"] + stored["int16_macs"] + stored["float_macs"]
    for words in (
        f"calibrated on {stored['calibration_samples']} samples",
        f"measured on {stored['held_out_samples']} more, held out",
        "the aim is 36.5 dB",
        f"with nothing promoted, {output['unpromoted_decibels']:.1f} dB",
        f"first choice agrees on {percentage(output['agreement'])}",
        f"promoted {stored['promotion_count']} layers",
        f"{percentage(stored['int16_macs'] / macs)} of the MACs are at 16 bits",
        stored["promotions"][0]["name"],
        f"and {stored['promotion_count'] - 5} more",
    ):
        assert words in printed

    page = ingot.call("inspect", "model.plan", "--html").stdout
    assert not re.search("<[biu]>", page)
    assert "<rect class='int16'" in page
    ends = {
        style: float(x) + float(width)
        for style, x, width in re.findall(r"class='(\w+)' x='(\S+)' y='\S+' width='(\S+)'", page)
    }
    (aim,) = re.findall(r"class='aim' x1='(\S+)'", page)
    assert ends["unpromoted"] < float(aim) <= ends["met"] + 0.05


def test_no_promotion_falls_short_with_a_warning(ingot: Any, command: list[str]) -> None:
    done = ingot.call(*command, "--quality=60", "--no-promotion")
    assert "short of the aim" in done.stdout
    assert "nothing was promoted" in done.stdout
    stored = report(ingot)
    assert stored["promotions"] == []
    assert f"warning: {stored['warnings'][0]}\n  try: " in done.stderr
    page = ingot.call("inspect", "model.plan", "--html").stdout
    assert "<rect class='short'" in page
    assert "<h2>Warnings" in page


def test_figures_that_are_not_held_out_say_so(ingot: Any, command: list[str]) -> None:
    np.save("samples/all.npy", np.load("samples/all.npy")[:1])
    assert "none was held out" in ingot.call(*command).stdout
