"""Rollouts: games that go on from given positions, with the luck of their dice taken out.

One such game is a line. Its worth is its result, or the judge's chances where it is cut short,
less its luck. `rollout`, the exam's labels and Master all play their lines through this module.
"""

from typing import NamedTuple

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import every_face
from ludo_env.arrays.states import States
from ludo_env.bots.match import Played, Starts
from ludo_env.engine.dice import below, derive
from ludo_env.support.jit import Array, kernel

SPREAD = 6  # so many first rolls are spread over the faces


@kernel
def _spread(numbers: Array, keys: Array, faces: Array) -> None:
    """Lines that have had the same rolls so far take the six faces in turn, from a random one.

    So 6 lines have every first roll, 36 every two, and 1,296 every four. Each die is still fair.
    """
    for line in range(len(numbers)):
        number, paths = numbers[line], 1
        for roll in range(len(faces)):
            first = below(derive(keys[line], paths + number % paths), 6)
            faces[roll, line] = 1 + (first + number // paths) % 6
            paths *= 6


class Lines(NamedTuple):
    """As a `Match` takes them, with one bot in every seat."""

    starts: Starts
    dice: Array
    lineups: Array

    @classmethod
    def of(cls, starts: States, keys: Array, numbers: range, rolls: int | None) -> "Lines":
        """For each number, a line from each start. Starts with the same key get the same dice."""
        each = np.arange(numbers.start, numbers.stop, dtype=np.int64).repeat(len(starts))
        rows, keys = np.tile(np.arange(len(starts)), len(numbers)), np.tile(keys, len(numbers))
        _spread(each, keys, faces := np.empty((SPREAD, len(each)), np.int64))
        lineups = starts.seated[rows].astype(np.int64) - 1
        return cls(Starts.of(starts, faces, rolls), keys + each, lineups)


def luck_of(evaluator: Evaluator, states: States) -> Array:
    """For each seat: its chance after the best move for the die, less the mean over all faces.

    That averages zero over a fair die, whoever plays and however poor the evaluator is.
    """
    values = every_face(evaluator, states)[1]
    luck: Array = values[np.arange(len(states)), states.die - 1] - values.mean(axis=1)
    return luck


class Luck:
    """Watches a match, and adds up the luck of each game, by seat."""

    def __init__(self, games: int, judge: Evaluator) -> None:
        self.judge, self.total = judge, np.zeros((games, 4))
        self.rolls = 0  # that it has seen

    def __call__(self, states: States, pawns: Array) -> None:
        self.total[states.game] += luck_of(self.judge, states)
        self.rolls += 1

    def result(self, played: Played) -> Array:
        return self.total


def worths(played: Played, starts: int) -> Array:
    """(numbers, starts, 4), from a match of `Lines` whose "luck" was watched."""
    by_line: Array = (played.wins - played.found["luck"]).reshape(-1, starts, 4)
    return by_line
