"""What a model learns from: positions with their targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ludo_env.arrays.states import States
from ludo_env.support.jit import Array


class Lessons(NamedTuple):
    states: States  # before the roll
    targets: Array  # (positions, 4), by seat: each one's chance to win
    # (positions, 4), bool, by seat: where the learner sat. From a teacher: who made the move.
    scored_seats: Array
    rolls: Array | None = None  # (positions,), from a teacher: the moves of one roll share a number

    @classmethod
    def concatenate(cls, parts: Sequence["Lessons"]) -> "Lessons":
        rolls = [part.rolls for part in parts if part.rolls is not None]
        return cls(
            states=States.concatenate(part.states for part in parts),
            targets=np.concatenate([part.targets for part in parts]),
            scored_seats=np.concatenate([part.scored_seats for part in parts]),
            rolls=np.concatenate(rolls) if rolls else None,
        )

    def take(self, rows: Array) -> "Lessons":
        rolls = None if self.rolls is None else self.rolls[rows]
        return Lessons(self.states[rows], self.targets[rows], self.scored_seats[rows], rolls)
