"""A batch's games, in a module that a spawned process imports without PyTorch."""

import numpy as np

from ludo_env.batch import BatchEnv
from ludo_env.support import jit


def history(games=8, steps=200, **options):
    """All results of a batch that always plays its first legal pawn."""
    envs = BatchEnv(games, "star", 2, seed=4, **options)
    results = [envs.reset()]
    for _ in range(steps):
        results.append(envs.step(results[-1].action_mask.argmax(axis=1)))
    return [np.stack(field, axis=1).tolist() for field in zip(*results, strict=True)]


def threaded_history(_):
    with jit.force(compiled=True):
        return history(steps=20, threads=2)
