"""Which rows of the network of pairs are alike, and so share a part of what they learn."""

import functools
import itertools
from collections.abc import Hashable, Iterator
from typing import TypeAlias

import numpy as np

from ludo_agents.value.pairs.layout import RULE_BITS
from ludo_env.engine.board import HOME, LAST, MARKED, TRACK, YARD, seen_by
from ludo_env.support.jit import Array

Likeness: TypeAlias = tuple[Hashable, float]  # a shared row's name, and how much of it is taken

LIKENESSES = 5  # of each row
SLOW_SHARE = 0.3  # of numbers that few rows have, which so learn more slowly than the others
FAR = 25  # from here on, all distances are alike
STANCES = 6  # the four places in the order of play, and the first after one 6 and after two
PROGRESSES = range(YARD, HOME + 1)


def _ground(progress: int) -> str:
    if progress == YARD:
        return "yard"
    if progress <= LAST:
        return "marked" if MARKED >> progress & 1 else "track"
    return "home" if progress == HOME else "column"


def _chase(gap: int, progress: int, prey: int) -> int:
    """The steps from a pawn to one whose seat comes `gap` later; -1 if it can never get there."""
    place = seen_by(0, gap, prey)
    if not YARD < prey <= LAST or not progress <= place <= LAST:
        return -1
    return min(place - progress, FAR)


def _of_pair(gap: int, progress: int, other: int) -> list[Likeness]:
    meeting = (
        _ground(progress),
        _ground(other),
        _chase(gap, progress, other),
        _chase(-gap, other, progress),
    )
    seats_differ = gap > 0
    return [
        (("meeting", gap, meeting), 1),
        (("with anyone", seats_differ, meeting), 1),
        (("what it has to lose", seats_differ, meeting), progress / TRACK),
        (("what it has to gain", seats_differ, meeting), other / TRACK),
        (("the other's place", gap, other), SLOW_SHARE),
    ]


def _of_stance(stance: int, progress: int) -> list[Likeness]:
    return [
        (("place", progress), 1),
        (("ground", _ground(progress)), 1),
        (("stance", stance), 1),
        ("progress", progress / TRACK),
        (("ground", stance, _ground(progress)), 1),
    ]


def _of_every_row() -> Iterator[list[Likeness]]:
    """In the order of `pairs.layout`."""
    for gap, progress, other in itertools.product(range(4), PROGRESSES, PROGRESSES):
        yield _of_pair(gap, progress, other)
    for stance, progress in itertools.product(range(STANCES), PROGRESSES):
        yield _of_stance(stance, progress)
    for bit in range(RULE_BITS):
        yield [(("rule", bit), 1 / LIKENESSES)] * LIKENESSES  # one shared row, in equal parts


@functools.cache
def likenesses() -> tuple[Array, Array]:
    """(LIKENESSES, ROWS) each: which shared rows go into each row, and how much of them.

    Shared rows are numbered as they first appear, and stored runs depend on those numbers.
    """
    numbers: dict[Hashable, int] = {}
    which = []
    shares = []
    for row in _of_every_row():
        which.append([numbers.setdefault(name, len(numbers)) for name, _ in row])
        shares.append([share for _, share in row])
    return np.array(which, np.int64).T.copy(), np.array(shares, np.float32).T.copy()
