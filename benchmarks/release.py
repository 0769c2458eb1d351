"""Measure this checkout against the first release, commit 18c710a, which git must have.

Each runs in a process of its own. They take turns at the same work, so a slow spell hits both.
"""

import io
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from common import ROOT, show, some
from workloads import WORKS

RELEASE = "18c710a"
ROUNDS, SECONDS = 24, 25  # for each kind of work; whichever comes first


def released_path() -> str:
    folder = ROOT / "build" / RELEASE
    if not (folder / "ludo_checkpoints").exists():
        command = ["git", "-C", ROOT, "archive", "--format=zip", RELEASE]
        zipfile.ZipFile(io.BytesIO(subprocess.check_output(command))).extractall(folder)
        (folder / "checkpoints").rename(folder / "ludo_checkpoints")
    return os.pathsep.join(str(folder / part) for part in (".", "agents", "train"))


def rows(names: list[str]) -> Iterator[list[str]]:
    with ExitStack() as stack:
        script, pipe = [sys.executable, Path(__file__).with_name("workloads.py")], subprocess.PIPE
        sides = [
            stack.enter_context(
                subprocess.Popen(script, 1, stdin=pipe, stdout=pipe, text=True, env=env)
            )
            for env in (os.environ | {"PYTHONPATH": released_path()}, None)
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
    chosen = [name for name in WORKS if all(word in name for word in sys.argv[1:])]
    show(["a second, on one core", "first release", "now", "ratio"], rows(chosen))
