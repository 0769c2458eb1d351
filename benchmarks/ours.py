"""This project's workloads."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import psutil
from common import Work

from ludo_env.batch import BatchEnv

# For each mask, twelve pawns among which every legal one is equally common.
CHOICES = np.array([np.resize(np.flatnonzero(mask >> np.arange(4) & 1), 12) for mask in range(16)])
RANDOM = np.random.default_rng(0)


def random_pawns(masks: np.ndarray) -> np.ndarray:
    bits = (masks.view("<u4")[:, 0] * np.uint32(0x01020408)) >> 24
    return CHOICES.take(12 * bits + RANDOM.integers(12, size=len(bits), dtype=np.uint8))


def batch(games: int, choose: bool = True, **options: Any) -> Work:
    """Steps with random legal pawns. Without `choose`, the step alone, on pawns drawn before."""
    envs = BatchEnv(games, "classic", 4, seed=0, illegal="raise" if choose else "play", **options)
    step, drawn = envs.reset(), RANDOM.integers(4, size=(16, games))

    def work() -> int:
        nonlocal step
        step = envs.step(random_pawns(step.action_mask) if choose else drawn[RANDOM.integers(16)])
        return games

    for _ in range(300):  # out of the opening, where every pawn is in its yard
        work()
    return work


def vector(mode: str, opponents: str, games: int = 1024) -> Work:
    envs = gymnasium.make_vec("Ludo-v0", games, mode, opponents=opponents)
    seen = envs.reset(seed=0)[0]

    def work() -> int:
        nonlocal seen
        seen = envs.step(random_pawns(seen["action_mask"]))[0]
        return games

    for _ in range(20):
        work()
    return work


def command(*arguments: object) -> tuple[float, float]:
    """Run `ludo`. Returns its seconds, and the peak MiB of it and its workers together."""
    start, peak, quiet = time.perf_counter(), 0, subprocess.DEVNULL
    words = [sys.executable, "-m", "ludo_cli", *map(str, arguments)]
    process = psutil.Popen(words, stdin=quiet, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
        except psutil.NoSuchProcess:
            pass
    if process.returncode:
        raise RuntimeError(f"{words} failed")
    return time.perf_counter() - start, peak / 2**20


def training(*flags: object) -> dict[str, Any]:
    """The record of a run of full-length games, with its peak MiB."""
    with tempfile.TemporaryDirectory() as folder:
        _, peak = command("train", "--out", folder, "--short-share", 0, "--eval-games", 0, *flags)
        return json.loads((Path(folder) / "record.json").read_text()) | {"peak": peak}
