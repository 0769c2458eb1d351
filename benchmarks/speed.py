"""Measure speed and memory beside the peers, and print the tables of docs/performance.md."""

import os
import pty
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ours
import peers
from common import rates, run_sections, show

import ludo_agents
from ludo_env import ludo_v0
from ludo_env.batch import random_games


def one_core() -> None:
    ludo, four = ludo_v0.env(), peers.connect_four()
    ludo.reset(seed=0)
    groups = {
        "`BatchEnv.step`, 4,096 games": (
            ours.batch(4096),
            {"`maedn` with observations": lambda: peers.maedn(True)},
        ),
        "`random_games`": (
            lambda: int(random_games(2000).moves.sum()),
            {"`maedn` without observations": lambda: peers.maedn(False)},
        ),
        "PettingZoo loop": (
            lambda: peers.pettingzoo_game(ludo),
            {
                "`connect_four_v3`": lambda: peers.pettingzoo_game(four),
                "`ludopy`": peers.ludopy,
                "`ludo-king-engine`": peers.ludo_king,
            },
        ),
    }
    rows = []
    for name, (work, others) in groups.items():
        own, *theirs = rates([work, *others.values()])
        for peer, rate in zip(others, theirs, strict=True):
            rows.append(
                [
                    name,
                    f"{round(own, -3):,.0f}",
                    peer,
                    f"{round(rate, -2):,.0f}",
                    f"{own / rate:.1f}",
                ]
            )
    show(["one core", "moves/s", "peer", "moves/s", "ratio"], rows)


def vector() -> None:
    rows = []
    for opponents in ("random", "normal"):
        native, sync = rates(
            [ours.vector(mode, opponents) for mode in ("vector_entry_point", "sync")]
        )
        rows.append(
            [
                f"`{opponents}`",
                f"{round(native, -3):,.0f}",
                f"{round(sync, -1):,.0f}",
                f"{native / sync:.1f}",
            ]
        )
    show(["1,024 games against", "`make_vec` steps/s", "`SyncVectorEnv`", "ratio"], rows)


def _arena(games: int, threads: int) -> int:
    return ludo_agents.arena(["hard"] + ["heuristic"] * 3, "star", games, threads=threads)["games"]


def two_cores() -> None:
    runs = [ours.training("--minutes", 0.5, "--workers", workers) for workers in (1, 2)]
    pairs = {
        f"`BatchEnv.step` alone, {games:,} games, moves/s": rates(
            [ours.batch(games, False, threads=n) for n in (1, 2)]
        )
        for games in (4096, 16_384)
    }
    pairs["arena, `hard` and three `heuristic`, games/s"] = rates(
        [lambda n=n: _arena(5040, n) for n in (1, 2)], rounds=2
    )
    pairs["training, 49,508 weights, games/s"] = [run["games"] / run["seconds"] for run in runs]
    rows = (
        [name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}"]
        for name, (one, two) in pairs.items()
    )
    show(["", "one core", "two cores", "ratio"], rows)


def growth() -> None:
    small, large = rates([ours.batch(games) for games in (1024, 10_240)])
    rows = [["`BatchEnv.step`", "1,024", f"{10 * small / large:.1f}", "", ""]]
    table = ["arena", "hard", "heuristic", "heuristic", "heuristic", "--games"]
    (short, low), (long, high) = (ours.command(*table, games) for games in (5000, 50_000))
    rows.append(["`ludo arena`", "5,000", f"{long / short:.1f}", f"{low:.0f}", f"{high:.0f}"])
    few, many = (ours.training("--games", games, "--workers", 2) for games in (3000, 30_000))
    ratio = many["seconds"] / few["seconds"]
    rows.append(
        [
            "`ludo train`, two workers",
            "3,000",
            f"{ratio:.1f}",
            f"{few['peak']:.0f}",
            f"{many['peak']:.0f}",
        ]
    )
    show(["", "games", "time for ten times as many", "peak MiB", "at ten times"], rows)


def _seconds_until(text: bytes, *arguments: str) -> float:
    """In a pseudo-terminal, with no saves and nothing in Numba's cache."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {
            "LUDO_HOME": folder,
            "NUMBA_CACHE_DIR": folder,
            "TERM": "xterm-256color",
        }
        ours_end, theirs = pty.openpty()
        start, seen = time.perf_counter(), b""
        words = [Path(sys.executable).with_name("ludo"), *arguments]
        with subprocess.Popen(
            words, stdin=theirs, stdout=theirs, stderr=theirs, env=env
        ) as process:
            os.close(theirs)
            while text not in seen:
                seen += os.read(ours_end, 65536)
            seconds = time.perf_counter() - start
            process.kill()
        os.close(ours_end)
    return seconds


def start_up() -> None:
    cases = {
        "--help": b"arena",
        "play --plain": b"HOME",
        "play --level expert": b"YELLOW",
        "play": b"New game",
    }
    times = {
        words: [_seconds_until(text, *words.split()) for _ in range(5)]
        for words, text in cases.items()
    }
    rows = (
        [f"`ludo {words}`", f"{statistics.median(own):.2f}", f"{max(own):.2f}"]
        for words, own in times.items()
    )
    show(["until the first screen", "median seconds", "slowest of five"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [one_core, vector, two_cores, growth, start_up])
