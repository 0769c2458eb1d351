"""Which games an arena plays, in pieces that threads can take in any order."""

import collections
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import NamedTuple, TypeVar

import numpy as np

from ludo_env.support.jit import Array
from ludo_env.support.threads import pool

T = TypeVar("T")
R = TypeVar("R")


class Piece(NamedTuple):
    """Some deals at one table. Each deal is played once for each rotation of the seats."""

    table: tuple[int, ...]  # the agents, in clockwise order
    deals: range

    def games(self, seats: tuple[int, ...]) -> tuple[Array, Array, Array]:
        """Each game's deal; its agent at each seat; and the seat of each agent of the table."""
        size = len(seats)
        rotations = np.array([np.roll(seats, -turn) for turn in range(size)])
        places = np.tile(rotations, (len(self.deals), 1))
        lineups = np.full((len(places), 4), 0)
        np.put_along_axis(lineups, places, np.array([self.table]), axis=1)
        return np.repeat(np.array(self.deals), size), lineups, places


class Schedule:
    """At least `games` games, shared equally among all tables that the agents can form."""

    def __init__(self, agents: int, players: int, games: int, piece_games: int) -> None:
        self.tables = list(itertools.combinations(range(agents), players))
        self.deals = math.ceil(games / players / len(self.tables))
        self.games = self.deals * players * len(self.tables)
        self.step = piece_games // players

    def __iter__(self) -> Iterator[Piece]:
        for index, table in enumerate(self.tables):
            deals = range(index * self.deals, (index + 1) * self.deals)
            for start in range(0, self.deals, self.step):
                yield Piece(table, deals[start : start + self.step])


def in_order(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """`map` on threads, holding only as many results as there are threads."""
    if threads == 1:
        yield from map(work, items)
        return
    running: collections.deque[Future[R]] = collections.deque()
    for item in items:
        if len(running) == threads:
            result = running.popleft().result()
            running.append(pool().submit(work, item))
            yield result
        else:
            running.append(pool().submit(work, item))
    while running:
        yield running.popleft().result()
