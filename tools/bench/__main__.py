"""Times Ingot beside ONNX Runtime, OpenVINO, ncnn, MNN and LiteRT; `make bench` runs this."""

import argparse
import statistics
import tempfile
from pathlib import Path

from .chart import draw
from .engines import PEERS
from .race import Race, race
from .workload import prepare


def row(result: Race) -> str:
    times = [result.ours_ms, *result.peers.values()]
    cells = [cell if isinstance(cell, str) else f"{cell:.3g}" for cell in times]
    figures = f"{result.ratio:.2f} | {result.share_of_peak:.0%}"
    return f"| {result.model} | {' | '.join(cells)} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL.onnx[:SHAPE,...]")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=15, help="how many turns each engine gets")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    parser.add_argument("--build", type=Path, default=Path("build"), help="Ingot's build folder")
    options = parser.parse_args()
    build = options.build.resolve()

    print(f"| Model, ms | Ingot | {' | '.join(PEERS)} | Fastest peer / Ingot | Of FMA peak |")
    print("|---" + "|--:" * (len(PEERS) + 3) + "|")
    races = []
    for spec in options.models:
        with tempfile.TemporaryDirectory() as folder:
            work = prepare(spec, Path(folder) / "work", options.threads, build / "ingot")
            races.append(race(work, options.rounds, build / "tools/bench/fma_peak"))
        print(row(races[-1]), flush=True)
    mean = statistics.geometric_mean(result.ratio for result in races)
    print(f"\nFastest peer / Ingot, geometric mean: {mean:.2f}")
    if options.chart:
        draw(races, options.chart)


if __name__ == "__main__":
    main()
