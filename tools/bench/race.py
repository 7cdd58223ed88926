"""Checks that the engines agree on one model, then times them in turns."""

import statistics
import subprocess
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from .apart import Apart, PeerFailed
from .engines import PEERS, Engine, Ingot
from .workload import Workload, agree

ROUND_MS = 60


@dataclass(frozen=True)
class Race:
    model: str
    ours_ms: float
    # A time, or why there is none.
    peers: dict[str, float | str]
    # The fastest peer's time over ours, as the median of the rounds.
    ratio: float
    share_of_peak: float


def race(work: Workload, rounds: int, fma_peak: Path) -> Race:
    ours = Ingot(work)
    expected = ours.run()
    engines: dict[str, Engine] = {"Ingot": ours}
    results: dict[str, float | str] = {}
    with ExitStack() as stack:
        for name, load in PEERS.items():
            peer = stack.enter_context(closing(Apart(load, work)))
            try:
                if agree(peer.run(), expected):
                    engines[name] = peer
                else:
                    results[name] = "disagrees"
            except PeerFailed as error:
                print(f"{work.name}: {name}: {error}", file=sys.stderr)
                results[name] = "cannot load"
        if len(engines) == 1:
            raise SystemExit(f"{work.name}: no peer confirms Ingot's outputs")
        runs = max(3, round(ROUND_MS / ours.median_ms(3)))
        times: dict[str, list[float]] = {name: [] for name in engines}
        peaks = []
        for _ in range(rounds):
            peaks.append(float(subprocess.check_output([fma_peak])))
            for name, engine in engines.items():
                times[name].append(engine.median_ms(runs))
    our_times = times.pop("Ingot")
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    results.update(medians)
    fastest = times[min(medians, key=medians.__getitem__)]
    ratio = statistics.median(them / us for them, us in zip(fastest, our_times, strict=True))
    ours_ms = statistics.median(our_times)
    share = ours.macs() / (ours_ms * 1e6 * max(peaks) * work.threads)
    return Race(work.name, ours_ms, {name: results[name] for name in PEERS}, ratio, share)
