"""Measure this checkout against a release, which git must have.

Each runs in a process of its own. They take turns at the same work, so a slow spell hits both.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from common import ROOT, show, some, win_rate
from workloads import WORKS

from ludo_agents import compare

# For each kind of work; whichever comes first.
ROUNDS = 100
SECONDS = 25


FIRST_USE = """
import gymnasium, ludo_env, time
envs = gymnasium.make_vec("Ludo-v0", 1024, opponents="normal")
envs.step(envs.reset(seed=0)[0]["action_mask"].argmax(axis=1))
print(time.process_time())
"""


FINE_TUNING = """
import sys, ludo_train
settings = {"init": "hard", "minutes": float(sys.argv[2]), "workers": 1, "eval_games": 0}
done = ludo_train.train(sys.argv[1], settings)
print(done["rolls"] / done["seconds"])
"""


def released_path(commit: str) -> str:
    folder = ROOT / "build" / commit
    if not (folder / "ludo_checkpoints").exists():
        command = ["git", "-C", ROOT, "archive", "--format=zip", commit]
        zipfile.ZipFile(io.BytesIO(subprocess.check_output(command))).extractall(folder)
        (folder / "checkpoints").rename(folder / "ludo_checkpoints")
    return os.pathsep.join(str(folder / part) for part in (".", "agents", "train"))


def first_use(environments: list[dict[str, str]]) -> list[str]:
    """The CPU-seconds of a program that makes one step, with no kernel in its cache."""
    seconds = np.zeros((some(3, 1), 2))
    for turn, side in np.ndindex(seconds.shape):
        with tempfile.TemporaryDirectory() as cache:
            env = environments[side] | {"NUMBA_CACHE_DIR": cache}
            command = [sys.executable, "-P", "-c", FIRST_USE]
            seconds[turn, side] = float(subprocess.check_output(command, env=env))
    old, new = seconds.mean(axis=0)
    return ["a first `make_vec` against `normal`", f"{old:.1f}", f"{new:.1f}", f"{new / old:.2f}"]


def fine_tuning(environments: list[dict[str, str]]) -> Iterator[list[str]]:
    """Both train at once, on a core each. Then their players meet."""
    with tempfile.TemporaryDirectory() as folder:
        runs = [Path(folder, name) for name in ("old", "new")]
        minutes = some(200, 1) / 100
        trainers = [
            subprocess.Popen(
                [sys.executable, "-P", "-c", FINE_TUNING, run, str(minutes)],
                env=env,
                stdout=subprocess.PIPE,
            )
            for run, env in zip(runs, environments, strict=True)
        ]
        old, new = (float(trainer.communicate()[0]) for trainer in trainers)
        yield ["positions a second", f"{old:,.0f}", f"{new:,.0f}", f"{new / old:.2f}"]
        for players in (2, 4):
            result = compare(*runs, "star", players, some(4000), 2026, against="hard-2")
            name = f"win rate against `hard-2`, star, {players} players"
            yield [name, win_rate(result["a"]), win_rate(result["b"]), ""]


def rows(names: list[str], environments: list[dict[str, str]]) -> Iterator[list[str]]:
    with ExitStack() as stack:
        script = [sys.executable, Path(__file__).with_name("workloads.py")]
        pipe = subprocess.PIPE
        sides = [
            stack.enter_context(
                subprocess.Popen(script, 1, stdin=pipe, stdout=pipe, encoding="utf-8", env=env)
            )
            for env in environments
        ]
        for name in names:
            done = np.zeros((some(ROUNDS, 1) + 1, 2, 2))
            for turn, side in np.ndindex(done.shape[:2]):
                if side == 0 and turn > 2 and done[1:, :, 1].sum() > SECONDS:
                    break
                print(name, file=sides[side].stdin)
                done[turn, side] = sides[side].stdout.readline().split()
            amounts, seconds = done[1:].sum(axis=0).T  # the first turn compiles
            old, new = amounts / seconds
            yield [name, f"{old:,.0f}", f"{new:,.0f}", f"{new / old:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows that have all of these")
    parser.add_argument("--commit", default="3419bd8", help="the release (default 3419bd8)")
    parser.add_argument(
        "--compile", action="store_true", help="measure the time to compile instead"
    )
    parser.add_argument("--fine-tuning", action="store_true", help="or `--init hard`")
    given = parser.parse_args()
    both = [os.environ | {"PYTHONPATH": released_path(given.commit)}, dict(os.environ)]
    if given.compile:
        show(["CPU-seconds", given.commit, "now", "ratio"], [first_use(both)])
    elif given.fine_tuning:
        show(["`--init hard`, two minutes", given.commit, "now", "ratio"], fine_tuning(both))
    else:
        chosen = [name for name in WORKS if all(word in name for word in given.words)]
        show(["a second, on one core", given.commit, "now", "ratio"], rows(chosen, both))
