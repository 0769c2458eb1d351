"""Measure the compute and the traffic of one training update, for the estimate of scaling."""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from common import show

from ludo_train import Settings
from ludo_train.learner import Learner
from ludo_train.selfplay import SelfPlay
from ludo_train.workers.team import Team, joined_locally

EXCHANGES = 500


def compute(settings: Settings) -> tuple[float, int]:
    """One worker's seconds of play and learning for each update, and the network's weights."""
    random, learner = np.random.default_rng(0), Learner(settings, Team())
    selfplay = SelfPlay(settings, random)
    for done in range(24):
        if done == 12:
            start, updates = time.perf_counter(), learner.updates
        states, targets, _ = selfplay.play(learner.model.player(), settings.round_rolls)
        learner.learn(states, targets, 0, random)
    seconds = (time.perf_counter() - start) / (learner.updates - updates)
    return seconds, sum(parameter.numel() for parameter in learner.model.parameters())


def exchange(rank: int, folder: str, weights: int, results: torch.Tensor) -> None:
    torch.set_num_threads(1)
    with joined_locally(Path(folder), rank, 2) as team:
        gradient = team.total(torch.zeros(weights))
        start = time.perf_counter()
        for _ in range(EXCHANGES):
            team.total(gradient)
        results[rank] = (time.perf_counter() - start) / EXCHANGES


if __name__ == "__main__":
    torch.set_num_threads(1)
    seconds, weights = compute(Settings())
    results = torch.zeros(2).share_memory_()
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(exchange, (folder, weights, results), nprocs=2)
    row = [
        f"{1000 * seconds:.0f} ms",
        f"{4 * weights / 1000:.0f} kB",
        f"{1000 * results.max():.1f} ms",
    ]
    show(["compute for an update", "its gradient", "exchange between two on loopback"], [row])
