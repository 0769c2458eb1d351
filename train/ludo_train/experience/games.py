"""One worker's games in flight. A game that ends is replaced at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.engine import core, dice
from ludo_env.engine.rows import copy_rolled
from ludo_env.engine.rules import rules_of
from ludo_env.errors import FileError
from ludo_env.support.bits import bit_length, members
from ludo_env.support.jit import Array, kernel
from ludo_train.settings.fields import Settings
from ludo_train.settings.setups import openings

LEARNER = -1  # in a lineup, beside the numbers of fixed opponents
_SAVED_COLUMNS = [*range(core.BLOCKED), *range(dice.STREAMS, dice.GAME_SIZE)]  # the rest is derived
_GENERATOR_WORDS = 10


class Roll(NamedTuple):
    """A new roll in every game."""

    before: Array  # (games, ROLLED_SIZE): the rows without it
    states: States  # with it
    pawns: Array  # (games,): a pawn that may move, or NO_PAWN
    needs_value: Array  # (games,), bool: whether there is a choice, or a move that wins


@kernel
def _deal(rows: Array, games: Array, starts: Array, keys: Array) -> None:
    for index in range(len(rows)):
        dice.deal(games[rows[index]], starts[index], keys[index], True)


@kernel
def _roll(games: Array, before: Array, rolled: Array, pawns: Array, needs_value: Array) -> None:
    for row in range(len(games)):
        game = games[row]
        copy_rolled(game, before[row])
        core.set_die(game, dice.roll(game))
        copy_rolled(game, rolled[row])
        legal = game[core.LEGAL]
        pawns[row] = bit_length(legal) - 1
        wins = legal != 0 and core.would_win(game, game[core.DIE])
        needs_value[row] = wins or (legal != 0 and not core.only_move(game, legal))


@kernel
def _move(
    games: Array, lineups: Array, pawns: Array, noise: Array, explore: float, goes_on: Array
) -> None:
    for row in range(len(games)):
        game = games[row]
        pawn = pawns[row]
        goes_on[row] = True
        may_explore = pawn != core.NO_PAWN and lineups[row, game[core.TURN]] == LEARNER
        if may_explore and noise[row] < explore * dice.BITS:
            pawn = dice.any_of(game[core.LEGAL], dice.scramble(noise[row]))
            first = 4 * core.moving(game)
            goes_on[row] = game[first + pawn] == game[first + pawns[row]]
        core.play(game, game[core.DIE], pawn)
        core.set_die(game, 0)
        goes_on[row] &= game[core.WINNER] == core.NOBODY


class Games:
    def __init__(self, settings: Settings, random: np.random.Generator, opponents: int = 0) -> None:
        """With fixed `opponents`, the learner plays one side of each game."""
        self.random = random
        self.numbers = np.arange(settings.parallel_games, dtype=np.int64)
        self.rows = np.zeros((len(self.numbers), dice.GAME_SIZE), np.int64)
        self.rows[:, core.GAME] = self.numbers
        self.lineups = np.full((len(self.numbers), 4), LEARNER, np.int64)  # by seat
        self.finished = 0  # since this object was made
        self._explore = settings.explore
        self._opponents = opponents
        self._opponent_weights = np.array(settings.opponent_weights)  # empty if they are equal
        self._openings, chances = openings(settings)
        self._thresholds = np.cumsum(chances)[:-1]
        self._listeners: list[Callable[[Array], None]] = []
        self._restart(self.numbers)

    def states(self) -> States:
        return from_rows(self.rows[:, : core.ROLLED_SIZE].copy())

    def listen(self, on_new_games: Callable[[Array], None]) -> None:
        """It is given the numbers of all games now, and later of those that begin."""
        self._listeners.append(on_new_games)
        on_new_games(self.numbers)

    def roll(self) -> Roll:
        count = len(self.numbers)
        before = np.empty((count, core.ROLLED_SIZE), np.int64)
        rolled = np.empty_like(before)
        pawns = np.empty(count, np.int64)
        needs_value = np.empty(count, np.bool_)
        _roll(self.rows, before, rolled, pawns, needs_value)
        return Roll(before, from_rows(rolled), pawns, needs_value)

    def move(self, pawns: Array) -> Array:
        """Play these pawns, or for the learner now and then any.

        Returns (games,), bool: whether a game goes on from the move that it was given.
        """
        noise = self.random.integers(dice.BITS, size=len(pawns))
        goes_on = np.empty(len(pawns), np.bool_)
        _move(self.rows, self.lineups, pawns, noise, self._explore, goes_on)
        over = np.flatnonzero(self.rows[:, core.WINNER] != core.NOBODY)
        self.finished += len(over)
        self._restart(over)
        return goes_on

    def _restart(self, games: Array) -> None:
        drawn = self._thresholds.searchsorted(self.random.random(len(games)), "right")
        starts = self._openings[drawn]
        _deal(games, self.rows, starts, self.random.integers(dice.BITS, size=len(games)))
        if self._opponents and len(games):
            self._seat_opponents(games, starts)
        for listener in self._listeners:
            listener(games)

    def _seat_opponents(self, games: Array, starts: Array) -> None:
        weights = self._opponent_weights
        chances = weights / weights.sum() if len(weights) else None
        self.lineups[games] = self.random.choice(self._opponents, (len(games), 4), p=chances)
        for game, start in zip(games, starts.tolist(), strict=True):
            learners_seat = self.random.choice(members(start[core.SEATED]))
            rivals = members(core.opponents(start, learners_seat))
            self.lineups[game, np.setdiff1d(range(4), rivals)] = LEARNER

    def saved(self) -> Array:
        """The generator and the games, as one row of integers."""
        games = np.hstack([self.rows[:, _SAVED_COLUMNS], self.lineups])
        return np.concatenate([_words_of(self.random), games.ravel()])

    def restore(self, saved: Array) -> None:
        """Go on where `saved` was taken. It comes from a file, so nothing in it is trusted."""
        try:
            _set_words(self.random, saved[:_GENERATOR_WORDS].tolist())
            games = saved[_GENERATOR_WORDS:].reshape(len(self.rows), len(_SAVED_COLUMNS) + 4)
            self.rows[:, _SAVED_COLUMNS] = games[:, :-4]
            self.lineups[:] = games[:, -4:]
            rules = [rules_of(row) for row in self.rows.tolist()]
            read = self.states()
            checked = States(rules, read.pawns, read.turn, read.sixes, seated=read.seated)
            are_known = np.isin(self.lineups, range(LEARNER, self._opponents))
            if checked.winners.any() or not are_known.all():
                raise ValueError("no such game")
        except (IndexError, OverflowError, TypeError, ValueError):
            raise FileError("the run is damaged: its games in flight cannot be read") from None
        self.rows[:, : core.ROLLED_SIZE] = rows_of(checked)
        for listener in self._listeners:
            listener(self.numbers)


def _words_of(random: np.random.Generator) -> Array:
    """A PCG64's two numbers of 128 bits, each as four words from the lowest, and its spare draw."""
    state = random.bit_generator.state
    words = [
        (state["state"][name] >> shift) % 2**32
        for name in ("state", "inc")
        for shift in (0, 32, 64, 96)
    ]
    return np.array([*words, state["has_uint32"], state["uinteger"]], np.int64)


def _set_words(random: np.random.Generator, words: list[int]) -> None:
    def joined(four: list[int]) -> int:
        return sum(word << (32 * place) for place, word in enumerate(four))

    random.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": joined(words[:4]), "inc": joined(words[4:8])},
        "has_uint32": words[8],
        "uinteger": words[9],
    }
