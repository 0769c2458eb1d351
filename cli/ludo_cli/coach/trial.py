"""Two moves played out side by side, for a lesson that has no plain reason."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ludo_agents.value.lines import Lines
from ludo_cli.coach.hints import Choice, judge
from ludo_cli.coach.reasons import RESTART
from ludo_env.arrays.states import States
from ludo_env.bots.match import Match, Played
from ludo_env.drawing import words
from ludo_env.engine.board import HOME, YARD
from ludo_env.support import jit
from ludo_env.support.jit import Array

GAMES = 6**4  # from each move
ROLLS = 8  # in a game, for each player
SURE = 3  # standard errors: up to twenty counts are compared, and chance must not pick one
MEAN_ROLL = 3.5


class Finding(NamedTuple):
    """As a `Reason` begins."""

    weight: float
    good: str
    bad: str


class _Events:
    """Watches a match. Its last roll only shows what the one before did."""

    def __init__(self, pawns: Array) -> None:
        self.pawns, self.captured = pawns, np.zeros(pawns.shape, bool)
        self.stuck, self._latest = np.zeros((2, len(pawns), 4), np.int64)

    def __call__(self, states: States, pawns: Array) -> None:
        games = states.game
        self.captured[games] |= (states.pawns == YARD) & (self.pawns[games] != YARD)
        self.pawns[games] = states.pawns
        self.stuck += self._latest
        self._latest[:] = 0
        self._latest[games, states.turn] = pawns < 0

    def result(self, played: Played) -> None:
        pass


def rolls_of(choice: Choice) -> int:
    return ROLLS * len(choice.position.seats)


def _play(choice: Choice, pawns: list[int]) -> _Events:
    with jit.force(compiled=True):  # interpreted, it would take minutes
        starts = States.of(choice.rules, [choice.position] * 2, [choice.die] * 2).play(pawns)
        lines = Lines.of(starts, np.zeros(2, np.int64), range(GAMES), rolls_of(choice) + 1)
        match = Match([judge()], lines.starts, 0, lines.dice, lines.lineups)
        match.watchers["events"] = events = _Events(np.tile(starts.pawns, (GAMES, 1, 1)))
        match.play()
    return events


def _finding(counts: Array, worth: float, sentence: str) -> Iterator[Finding]:
    """`counts` alternate between the two moves. `worth` is below 0 where fewer is better."""
    better, worse = counts.reshape(GAMES, 2).T.astype(float)
    gains = worth * (better - worse)
    good, bad = (sentence.format(own.mean()) for own in (better, worse))
    if gains.mean() > SURE * gains.std() / math.sqrt(GAMES) and good != bad:
        yield Finding(gains.mean(), good, bad)


def findings(choice: Choice, better: int, worse: int) -> list[Finding]:
    """Hard plays on from both moves, on the same dice. What speaks for the first, by weight."""
    events, position = _play(choice, [better, worse]), choice.position
    side = position.turn, position.partner(position.turn)
    found, races = list[Finding](), list[Finding]()  # the second only says that, not why
    gone = {victim for pawn in (better, worse) for victim in choice.stories[pawn].victims}
    for seat in position.seats:
        sign = -1 if seat in side else 1 / (len(position.seats) - 1)
        for pawn, progress in enumerate(position.pawns[seat] or ()):
            sentence = f"{words.tag(seat, pawn)} is captured in {{:.0%}} of the games."
            worth = sign * (progress + RESTART) * ((seat, pawn) not in gone)
            found += _finding(events.captured[:, seat, pawn], worth, sentence)
        sentence = f"{words.name(seat)} cannot move on {{:.1f}} rolls a game."
        found += _finding(events.stuck[:, seat], sign * MEAN_ROLL, sentence)
        left, name = (HOME - events.pawns[:, seat]).sum(axis=1), words.name(seat)
        races += _finding(left, sign, f"{name} ends with {{:.1f}} squares to go.")
    return sorted(found or races, reverse=True)
