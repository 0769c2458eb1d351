"""Measure the compute and the traffic of one training update, for the estimate of scaling."""

import tempfile
import time

import numpy as np
import torch
import torch.distributed as dist
from common import show, some

from ludo_agents.value.encoders import Encoder
from ludo_agents.value.weights import Design
from ludo_train import Settings
from ludo_train.beginning import OwnCode
from ludo_train.learner import Learner
from ludo_train.selfplay import SelfPlay
from ludo_train.workers.assembly import joined
from ludo_train.workers.team import Team

EXCHANGES = some(500)


def compute(settings: Settings) -> tuple[float, int]:
    """One worker's seconds of play and learning for each update, and the network's weights."""
    random, design = np.random.default_rng(0), Design(Encoder("features"))
    learner = Learner(settings, design, OwnCode(), Team())
    selfplay = SelfPlay(settings, random)
    for done in range(24):
        if done == 12:
            start, updates = time.perf_counter(), learner.updates
        learner.learn(selfplay.play(learner.evaluator(), settings.round_rolls), 0, random)
    seconds = (time.perf_counter() - start) / (learner.updates - updates)
    return seconds, sum(parameter.numel() for parameter in learner.model.parameters())


def exchange(rank: int, folder: str, weights: int, results: torch.Tensor) -> None:
    torch.set_num_threads(1)
    with joined(store=dist.FileStore(f"{folder}/store", 2), rank=rank, world_size=2) as team:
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
