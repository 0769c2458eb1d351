"""The exam's file: a paper of fixed choices for each table, with labels from rollouts.

`tools/exam.py` makes it. An edition never changes, so that its scores can be compared.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ludo_agents.storage import TensorFormat, shipped_file
from ludo_env.arrays.states import States
from ludo_env.engine.board import seating
from ludo_env.engine.rules import Rules, rules_name
from ludo_env.engine.switches import PRESETS
from ludo_env.errors import FileError, LudoError
from ludo_env.support.formats import Fields
from ludo_env.support.jit import Array

EDITION = 2
FORMAT = TensorFormat("exam")
FILE_NAME = f"exam-{EDITION}.safetensors"
PLAYERS = (2, 4)
_COLUMNS = ("pawns", "turn", "sixes", "die")


class Paper(NamedTuple):
    """The decisions for one preset and number of players, in the order in which they are asked."""

    states: States
    chances: Array  # (decisions, 4): the mover's, by pawn; NaN where it may not move
    errors: Array  # (decisions, 4): the standard error of each pawn's distance from the best

    def part(self, rows: slice) -> "Paper":
        return Paper(self.states[rows], self.chances[rows], self.errors[rows])

    def tensors(self, preset: str, players: int) -> dict[str, Array]:
        arrays = {name: getattr(self.states, name).astype(np.int8) for name in _COLUMNS}
        for name in ("chances", "errors"):
            arrays[name] = np.nan_to_num(getattr(self, name)).astype(np.float32)
        return {f"{preset}.{players}.{name}": values for name, values in arrays.items()}


def read_paper(path: Path, preset: str, players: int) -> tuple[Paper, Fields]:
    tensors, details = FORMAT.read(path)
    try:
        names = (f"{preset}.{players}.{name}" for name in (*_COLUMNS, "chances", "errors"))
        *columns, chances, errors = map(tensors.__getitem__, names)
        states = States(preset, *columns)
        chances = np.where(states.action_mask == 1, chances.astype(np.float64), np.nan)
    except (KeyError, ValueError) as error:
        raise FileError(f"{path} is damaged: {error}") from None
    return Paper(states, chances, errors), details


def paper_for(rules: Rules, seats: tuple[int, ...]) -> tuple[str, int]:
    """The preset and the number of players of the paper for a table."""
    # Who began the game means nothing in a position.
    presets = {replace(Rules.preset(name), roll_off=rules.roll_off): name for name in PRESETS}
    preset = presets.get(rules)
    if not preset:
        raise LudoError(
            f"the exam is for the full game under {', '.join(PRESETS)}, not {rules_name(rules)}. "
            "Without `decisions`, grade plays games under any rules"
        )
    if seats not in map(seating, PLAYERS):
        raise LudoError("the exam is for 2 or 4 players, in their usual seats")
    return preset, len(seats)


def shipped_paper(preset: str, players: int) -> tuple[Paper, Fields]:
    with shipped_file(FILE_NAME) as path:
        return read_paper(path, preset, players)
