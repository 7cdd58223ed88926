"""Trains the demo face detector from a fixed seed. See docs/face-detection.md."""

import argparse
from pathlib import Path

import numpy as np
import onnx
from export import to_onnx
from network import STRIDE, WINDOW, Floats, Network
from numpy.lib.stride_tricks import sliding_window_view
from samples import Samples

ROUNDS = 16
STEPS_PER_ROUND = 500
PEAK_RATE = 3e-3
# How many windows of each kind make one step's batch.
FACES, NEAR_MISSES, BACKGROUNDS, HARD_NEGATIVES = 32, 12, 12, 40
# Each round draws its batches from fresh pools, this many batches large.
POOL_BATCHES = 250
SCENES_PER_ROUND = 1200
SCENE_SIZE = 96
HARD_NEGATIVES_PER_ROUND = 3000


def mine_hard_negatives(network: Network, samples: Samples) -> Floats:
    """The windows of fresh, faceless scenes that the network most takes for faces."""
    scenes = samples.scenes(SCENES_PER_ROUND, SCENE_SIZE)
    logits = np.concatenate([network.logits(scene[None]) for scene in scenes])
    worst = np.argsort(logits, axis=None, kind="stable")[-HARD_NEGATIVES_PER_ROUND:]
    windows = sliding_window_view(scenes, (1, WINDOW, WINDOW))[:, ::STRIDE, ::STRIDE, 0]
    return windows[np.unravel_index(worst, logits.shape)]


def train(seed: int) -> Network:
    rng = np.random.default_rng(seed)
    samples = Samples(rng)
    network = Network(rng)
    labels = np.zeros(FACES + NEAR_MISSES + BACKGROUNDS + HARD_NEGATIVES, np.float32)
    labels[:FACES] = 1
    rates = PEAK_RATE * np.cos(np.linspace(0, np.pi / 2, ROUNDS * STEPS_PER_ROUND)) ** 2
    hard_negatives = np.empty((0, WINDOW, WINDOW), np.float32)
    for number, round_rates in enumerate(rates.reshape(ROUNDS, -1), start=1):
        mined = mine_hard_negatives(network, samples)
        hard_negatives = np.concatenate([hard_negatives, mined, mined[:, :, ::-1]])
        pools = [
            (samples.faces(FACES * POOL_BATCHES), FACES),
            (samples.near_misses(NEAR_MISSES * POOL_BATCHES), NEAR_MISSES),
            (samples.scenes(BACKGROUNDS * POOL_BATCHES), BACKGROUNDS),
            (hard_negatives, HARD_NEGATIVES),
        ]
        losses = []
        for rate in round_rates:
            batch = np.concatenate([rng.choice(pool, count) for pool, count in pools])
            losses.append(network.learn(batch, labels, float(rate)))
        print(f"round {number} of {ROUNDS}: loss {np.mean(losses):.4f}", flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    onnx.save(to_onnx(train(arguments.seed)), arguments.output)


if __name__ == "__main__":
    main()
