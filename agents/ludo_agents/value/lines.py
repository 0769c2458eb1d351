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
    `numbers` and `keys` are (lines,), and it writes `faces`, (rolls, lines).
    """
    for line in range(len(numbers)):
        number = numbers[line]
        paths = 1  # how many ways the rolls so far can have gone
        for roll in range(len(faces)):
            path = number % paths
            turn_on_path = number // paths
            # With `paths` added, no path of another roll has the same draw.
            first = below(derive(keys[line], paths + path), 6)
            faces[roll, line] = 1 + (first + turn_on_path) % 6
            paths *= 6


class Lines(NamedTuple):
    """As a `Match` takes them, with one bot in every seat."""

    starts: Starts
    dice: Array  # (lines,): the key of each one's dice
    lineups: Array  # (lines, 4), by seat: bot 0, or -1 for an empty seat

    @classmethod
    def of(cls, starts: States, keys: Array, numbers: range, rolls: int | None) -> "Lines":
        """For each number, a line from each start, which is cut short after so many `rolls`.

        `keys` is (starts,). Starts with the same key get the same dice.
        """
        line_numbers = np.arange(numbers.start, numbers.stop, dtype=np.int64).repeat(len(starts))
        line_starts = np.tile(np.arange(len(starts)), len(numbers))
        line_keys = np.tile(keys, len(numbers))
        faces = np.empty((SPREAD, len(line_numbers)), np.int64)
        _spread(line_numbers, line_keys, faces)
        lineups = np.where(starts.seated[line_starts], 0, -1).astype(np.int64)
        return cls(Starts.of(starts, faces, rolls), line_keys + line_numbers, lineups)


def luck_of(evaluator: Evaluator, states: States) -> Array:
    """(states, 4), by seat: the chance after the best move for the die, less the mean of all faces.

    That averages zero over a fair die, whoever plays and however poor the evaluator is.
    """
    _, by_face = every_face(evaluator, states)
    luck: Array = by_face[np.arange(len(states)), states.die - 1] - by_face.mean(axis=1)
    return luck


class Luck:
    """Watches a match, and adds up the luck of each game, by seat."""

    def __init__(self, games: int, judge: Evaluator) -> None:
        self.judge = judge
        self.total = np.zeros((games, 4))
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
