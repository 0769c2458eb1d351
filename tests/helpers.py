import os
import random
import subprocess
import sys
import textwrap
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest

from ludo_env import Game, Position
from ludo_env.engine.rules import mixes
from ludo_env.engine.switches import PRESET_SWITCHES
from ludo_env.support.shell import command_line

ROOT = Path(__file__).parent.parent
FIXTURES = Path(__file__).parent / "compatibility" / "stored"
SHORT = "entry=any,no_exact_home,pawns=2"  # rules under which a game has few rolls
PRESETS = ("classic", "star", "open")
MIXES = mixes(PRESET_SWITCHES)
HOUSE = (
    "entry=one_or_six",
    "entry=any",
    "no_six_bonus",
    "no_three_sixes",
    "no_exact_home",
    "teams",
)
EVERY_HOUSE_RULE = "open,teams,entry=any,no_six_bonus,no_three_sixes,no_exact_home"
# Settings for a run that is over at once.
TINY = {
    "workers": 1,
    "seat_layers": [8],
    "table_layers": [8],
    "parallel_games": 128,
    "round_rolls": 16,
    "batch": 256,
    "eval_games": 0,
}
TEXT = {"encoding": "utf-8", "errors": "replace"}  # for what a process prints
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
needs_limits = pytest.mark.skipif(
    not find_spec("resource"), reason="no limit on a file's size here"
)
needs_posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's signals or scripts")


def long(*values):
    """A case of a test that only `pytest --long` runs."""
    return pytest.param(*values, marks=pytest.mark.long)


def at(text):
    """A position, with red to roll unless it says otherwise."""
    return Position.parse(text if "turn" in text else f"{text} turn=red")


def random_game(rules="star", players=4, seed=0, rolls=None):
    game, choices = Game(rules, players, seed), random.Random(seed)
    while game.winner is None and len(game.turns) != rolls:
        game.roll()
        game.move(choices.choice(game.legal_moves or [None]))
    return game


def decisions(rules, players=4, seed=0):
    """The positions and dice of a random game's rolls that had a move."""
    turns = [turn for turn in random_game(rules, players, seed).turns if turn.pawn is not None]
    return [turn.position for turn in turns], [turn.die for turn in turns]


def sample(masks, rng):
    return (rng.random(np.shape(masks)) * masks).argmax(axis=-1)


def python(*arguments, **options):
    """Run Python in a new process, and return its output."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, timeout=240, **TEXT, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def first(observation):
    """An agent that always moves its first legal pawn."""
    return observation["action_mask"].argmax()


def timeless(result):
    """A tournament's result without the time that its moves took."""
    if isinstance(result, dict):
        return {key: timeless(own) for key, own in result.items() if key != "seconds_per_move"}
    return list(map(timeless, result)) if isinstance(result, list | tuple) else result


def program(*words):
    """The text of an agent that is a Python program."""
    return f"exec:{command_line(sys.executable, *words)}"


def written(folder, files):
    """Write texts by their paths in a folder. Returns the first one's path."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return folder / next(iter(files))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(holds):
    """For what another process does. It fails if that takes a minute."""
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def nameless(result):
    """An arena's result without times and without what its agents are called."""
    unnamed = {"name": "", "player": "", "partner": ""}
    agents = [timeless(entry) | unnamed for entry in result["agents"]]
    crosstable = [list(row.values()) for row in result["crosstable"].values()]
    return timeless(result) | {"agents": agents, "crosstable": crosstable}
