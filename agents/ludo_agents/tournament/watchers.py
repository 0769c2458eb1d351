"""What can be gathered from a match as it is played: its luck, and its moves."""

import numpy as np

from ludo_agents.tournament.schedule import Piece
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.lines import Luck
from ludo_env.arrays.states import States
from ludo_env.bots.match import FORFEIT, Played
from ludo_env.support.jit import Array


def luck(piece: Piece, judge: Evaluator) -> Luck:
    return Luck(len(piece.dice), judge)


class Scribe:
    """The rolls of each game, as a byte for each: its seat, die and pawn, in base 6."""

    def __init__(self, piece: Piece, evaluator: Evaluator) -> None:
        self.games: list[Array] = []
        self.rolls: list[Array] = []

    def __call__(self, states: States, pawns: Array) -> None:
        self.games.append(states.game)
        self.rolls.append(36 * states.turn + 6 * (states.die - 1) + pawns - FORFEIT)

    def result(self, played: Played) -> list[bytes]:
        games, rolls = np.concatenate(self.games), np.concatenate(self.rolls).astype(np.uint8)
        in_order, ends = rolls[np.argsort(games, kind="stable")], np.bincount(games).cumsum()
        return [own.tobytes() for own in np.split(in_order, ends[:-1])]


def read_rolls(data: bytes) -> tuple[tuple[tuple[int, int, int | None], ...], int | None]:
    """A game's rolls as a `Record` has them, and after a forfeit the die that was not played."""
    rolls = [(byte // 36, byte // 6 % 6 + 1, byte % 6 + FORFEIT) for byte in data]
    unplayed = rolls.pop()[1] if rolls[-1][2] == FORFEIT else None
    return tuple((seat, die, None if pawn < 0 else pawn) for seat, die, pawn in rolls), unplayed
