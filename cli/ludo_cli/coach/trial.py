"""Two moves played out side by side, for a lesson that has no plain reason."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ludo_agents.value.lines import Lines
from ludo_cli.coach.hints import Choice, judge
from ludo_cli.coach.reasons import RESTART
from ludo_env import Position
from ludo_env.arrays.states import States
from ludo_env.bots.match import Match, Played
from ludo_env.drawing import words
from ludo_env.engine.board import HOME, YARD
from ludo_env.support import jit
from ludo_env.support.jit import Array

GAMES = 6**4  # from each move: one for each way in which the first four rolls can fall
ROLLS = 8  # in a game, for each player
SURE = 3  # standard errors: up to twenty counts are compared, and chance must not pick one
MEAN_ROLL = 3.5


class Finding(NamedTuple):
    """What the games showed. Its fields mean the same as in a `Reason`."""

    weight: float
    good: str
    bad: str


class _Events:
    """Watches a match."""

    def __init__(self, places: Array) -> None:
        self.places = places  # (games, 4, 4), by seat and pawn: the progress so far
        self.captured = np.zeros(places.shape, bool)  # likewise: whether it ever was
        self.stuck = np.zeros((len(places), 4), np.int64)  # by seat: rolls without a move

    def __call__(self, states: States, pawns: Array) -> None:
        games = states.game
        after = states.play(pawns).pawns
        self.captured[games] |= (after == YARD) & (states.pawns != YARD)
        self.places[games] = after
        self.stuck[games, states.turn] += pawns < 0

    def result(self, played: Played) -> None:
        pass


def rolls_of(choice: Choice) -> int:
    return ROLLS * len(choice.position.seats)


def _play(choice: Choice, better: int, worse: int) -> _Events:
    """Its games alternate between the two moves."""
    with jit.force(compiled=True):  # interpreted, it would take minutes
        twice = States.of(choice.rules, [choice.position] * 2, [choice.die] * 2)
        starts = twice.play([better, worse])
        same_dice = np.zeros(2, np.int64)
        lines = Lines.of(starts, same_dice, range(GAMES), rolls_of(choice))
        events = _Events(np.tile(starts.pawns, (GAMES, 1, 1)))
        match = Match([judge()], lines.starts, 0, lines.dice, lines.lineups)
        match.watchers["events"] = events
        match.play()
    return events


def _finding(counts: Array, worth: float, sentence: str) -> Iterator[Finding]:
    """One, if the counts surely speak for the better move. `sentence` has a gap for their mean.

    `counts` is (games,), as `_play` orders them. `worth` is what each is worth to the mover, in
    squares, and so below 0 where fewer is better.
    """
    better, worse = counts.reshape(GAMES, 2).T.astype(float)
    gains = worth * (better - worse)
    good = sentence.format(better.mean())
    bad = sentence.format(worse.mean())
    if gains.mean() > SURE * gains.std() / math.sqrt(GAMES) and good != bad:
        yield Finding(gains.mean(), good, bad)


def _worth_of_a_setback(position: Position, seat: int) -> float:
    """To the mover, for each square that a seat loses."""
    if seat in (position.turn, position.partner(position.turn)):
        return -1
    return 1 / (len(position.seats) - 1)


def findings(choice: Choice, better: int, worse: int) -> list[Finding]:
    """Hard plays on from both moves, on the same dice. What speaks for the first, by weight."""
    position = choice.position
    events = _play(choice, better, worse)
    captured_at_once = {*choice.stories[better].victims, *choice.stories[worse].victims}
    causes: list[Finding] = []
    races: list[Finding] = []  # these only say that a move is better, and not why
    for seat in position.seats:
        name = words.name(seat)
        worth = _worth_of_a_setback(position, seat)
        for pawn, progress in enumerate(position.pawns[seat] or ()):
            if (seat, pawn) not in captured_at_once:
                sentence = f"{words.tag(seat, pawn)} is captured in {{:.0%}} of the games."
                captured = events.captured[:, seat, pawn]
                causes += _finding(captured, worth * (progress + RESTART), sentence)
        sentence = f"{name} cannot move on {{:.1f}} rolls a game."
        causes += _finding(events.stuck[:, seat], worth * MEAN_ROLL, sentence)
        to_go = (HOME - events.places[:, seat]).sum(axis=1)
        races += _finding(to_go, worth, f"{name} ends with {{:.1f}} squares to go.")
    return sorted(causes or races, reverse=True)
