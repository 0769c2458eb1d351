"""What can be gathered from a match as it is played: its luck, and its moves."""

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import every_face
from ludo_env.arrays.states import States
from ludo_env.engine.record import Record
from ludo_env.support.jit import Array


def luck_of(evaluator: Evaluator, states: States) -> Array:
    """For each seat: its chance after the best move for the die, less the mean over all faces.

    That averages zero over a fair die, whoever plays and however poor the evaluator is.
    """
    values = every_face(evaluator, states)[1]
    luck: Array = values[np.arange(len(states)), states.die - 1] - values.mean(axis=1)
    return luck


class Luck:
    """The luck of each game, by seat."""

    def __init__(self, evaluator: Evaluator, games: int) -> None:
        self.evaluator = evaluator
        self.total = np.zeros((games, 4))

    def __call__(self, states: States, pawns: Array) -> None:
        self.total[states.game] += luck_of(self.evaluator, states)


class Scribe:
    """The rolls of each game."""

    def __init__(self, games: int) -> None:
        self.starts: States | None = None
        self.rolls: list[list[tuple[int, int, int | None]]] = [[] for _ in range(games)]

    def __call__(self, states: States, pawns: Array) -> None:
        self.starts = self.starts or states
        rolls = np.stack([states.game, states.turn, states.die, pawns], axis=1)
        for game, seat, die, pawn in rolls.tolist():
            self.rolls[game].append((seat, die, None if pawn < 0 else pawn))

    def record(self, game: int, seed: int, players: tuple[str | None, ...]) -> Record:
        assert self.starts is not None
        rules, start = self.starts.rules(game), self.starts.position(game)
        return Record(rules, seed, start, players, (), tuple(self.rolls[game]))
