"""What can be gathered from a piece as it is played: its luck, and its rolls."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ludo_agents.players.judge import Judge
from ludo_agents.tournament.schedule import Piece
from ludo_agents.value.lines import Luck
from ludo_env.arrays.states import States
from ludo_env.bots.match import FORFEIT, Played, Watcher
from ludo_env.support.jit import Array

# It makes a piece's watcher, and is given the tournament's `Judge`, or None. It must pickle.
WatcherMaker: TypeAlias = Callable[[Piece, Any], Watcher]


def luck(piece: Piece, judge: Judge) -> Luck:
    return Luck(len(piece.dice), judge)


class RollRecorder:
    """The rolls of each game, as a byte for each: its seat, die and pawn, in base 6."""

    def __init__(self, piece: Piece, judge: Judge | None) -> None:
        self._games: list[Array] = []  # for each roll, the games that were running
        self._bytes: list[Array] = []  # and what each rolled and played

    def __call__(self, states: States, pawns: Array) -> None:
        self._games.append(states.game)
        self._bytes.append(36 * states.turn + 6 * (states.die - 1) + pawns - FORFEIT)

    def result(self, played: Played) -> list[bytes]:
        games = np.concatenate(self._games)
        by_game = np.concatenate(self._bytes).astype(np.uint8)[np.argsort(games, kind="stable")]
        ends = np.bincount(games).cumsum()
        return [rolls.tobytes() for rolls in np.split(by_game, ends[:-1])]


class Rolls(NamedTuple):
    played: tuple[tuple[int, int, int | None], ...]  # seat, die and pawn, as a `Record` has them
    forfeited_by: int | None = None  # a seat
    unplayed_die: int | None = None  # that it had rolled


def read_rolls(data: bytes) -> Rolls:
    """One game's, from a `RollRecorder`."""
    played: list[tuple[int, int, int | None]] = []
    for byte in data:
        seat = byte // 36
        die = byte // 6 % 6 + 1
        pawn = byte % 6 + FORFEIT
        if pawn == FORFEIT:
            return Rolls(tuple(played), seat, die)
        played.append((seat, die, None if pawn < 0 else pawn))
    return Rolls(tuple(played))
