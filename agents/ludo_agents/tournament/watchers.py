"""What can be gathered from a match as it is played: its luck, and its moves."""

import numpy as np

from ludo_agents.value.network import Evaluator
from ludo_agents.value.search import every_face
from ludo_env.engine import core
from ludo_env.engine.position import from_state
from ludo_env.engine.record import Record
from ludo_env.engine.rules import rules_of
from ludo_env.support.jit import Array


def luck_of(evaluator: Evaluator, states: Array, dice: Array) -> Array:
    """For each seat: its chance after the best move for the die, less the mean over all faces.

    That averages zero over a fair die, whoever plays and however poor the evaluator is.
    """
    values = every_face(evaluator, states)[1]
    luck: Array = values[np.arange(len(states)), dice - 1] - values.mean(axis=1)
    return luck


class Luck:
    """The luck of each game, by seat."""

    def __init__(self, evaluator: Evaluator, games: int) -> None:
        self.evaluator = evaluator
        self.total = np.zeros((games, 4))

    def __call__(self, games: Array, states: Array, dice: Array, pawns: Array) -> None:
        self.total[games] += luck_of(self.evaluator, states, dice)


class Scribe:
    """The rolls of each game."""

    def __init__(self, games: int) -> None:
        self.starts: Array | None = None
        self.rolls: list[list[tuple[int, int, int | None]]] = [[] for _ in range(games)]

    def __call__(self, games: Array, states: Array, dice: Array, pawns: Array) -> None:
        self.starts = states if self.starts is None else self.starts
        for game, seat, die, pawn in np.stack(
            [games, states[:, core.TURN], dice, pawns], 1
        ).tolist():
            self.rolls[game].append((seat, die, None if pawn == core.NO_PAWN else pawn))

    def record(self, game: int, seed: int, players: tuple[str | None, ...]) -> Record:
        assert self.starts is not None
        start = self.starts[game].tolist()
        return Record(
            rules_of(start), seed, from_state(start), players, (), tuple(self.rolls[game])
        )
