"""Draws each engine's time as a multiple of Ingot's."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .race import Race

COLOURS = ["#d9822b", "#4c78a8", "#72b7b2", "#8d6cab", "#7f8c8d", "#54a24b"]
TALLEST = 4.0


def draw(races: list[Race], path: Path) -> None:
    figure = Figure(figsize=(max(6, 1.5 * len(races)), 3.6), layout="constrained")
    axes = figure.subplots()
    names = ["Ingot", *races[0].peers]
    width = 0.84 / len(names)
    for order, (name, colour) in enumerate(zip(names, COLOURS, strict=True)):
        places, heights, labels = [], [], []
        for index, race in enumerate(races):
            result = race.peers.get(name, race.ours_ms)
            multiple = 0 if isinstance(result, str) else result / race.ours_ms
            places.append(index + (order - (len(names) - 1) / 2) * width)
            heights.append(min(multiple, TALLEST))
            labels.append(result if isinstance(result, str) else f"{multiple:.1f}")
        bars = axes.bar(places, heights, width, label=name, color=colour)
        axes.bar_label(bars, labels, fontsize=7, rotation=90, padding=2)
    axes.set_xticks(range(len(races)), [race.model for race in races], fontsize=7, parse_math=False)
    axes.set_ylim(0, TALLEST + 0.5)
    axes.set_ylabel("time over Ingot's; lower is faster")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(ncols=len(names), loc="outside upper center", frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "ingot"}):
        figure.savefig(path, metadata={"Date": None})
