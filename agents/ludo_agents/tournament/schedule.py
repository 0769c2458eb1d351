"""Which games an arena plays, in pieces that threads can take in any order."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence, Sized
from typing import NamedTuple

import numpy as np

from ludo_env.engine.dice import seed_key
from ludo_env.support.jit import Array

# Who sits where, clockwise, as places in a group's list of agents.
SIDES = [(0, 1, 0, 1)]
PAIRS = [(0, 2, 1, 3), (0, 3, 1, 2)]


def one_against_the_rest(one: int, rest: int, seats: Sized, teams: bool) -> list[int]:
    """A group's agents, where one plays a side and another all the other sides."""
    return [one] + [rest] * (1 if teams else len(seats) - 1)


class Piece(NamedTuple):
    """Some deals among one group of agents. A deal is played once for each turn of the seats."""

    group: tuple[int, ...]  # the agents
    dice: Array  # (games,): the number of each game's dice
    lineups: Array  # (games, 4): the agent at each seat, or -1
    places: Array = np.empty(0)  # (games, group): a seat of each of the group's agents
    shares: Array = np.empty(0)  # (group, group): copies of one agent share their results
    entrants: Sequence[int] = ()  # who each of the agents is, if not the entrant of that number

    def by_deal(self, by_seat: Array) -> Array:
        """From a number for each game and seat: each agent's mean in each deal."""
        size = len(self.group)
        own = np.take_along_axis(by_seat, self.places, axis=1)
        means: Array = own.reshape(-1, size, size).sum(axis=1) @ self.shares / size
        return means


class Schedule:
    """At least `games` games, shared equally among all groups that the agents can form.

    Sitting next to a weak player is worth points, so the deals go through every clockwise order.
    """

    def __init__(
        self, kinds: Sequence[Hashable], seats: tuple[int, ...], teams: bool, games: int, seed: int
    ) -> None:
        """Agents of one kind are copies of each other."""
        self.kinds, self.seats, self.pairs = kinds, seats, teams and len(kinds) == 4
        self.orders: Sequence[tuple[int, ...]] = PAIRS if self.pairs else SIDES
        if not teams:
            self.orders = [(0, *rest) for rest in itertools.permutations(range(1, len(seats)))]
        self.size = max(self.orders[0]) + 1
        self.groups = list(itertools.combinations(range(len(kinds)), self.size))
        self.deals = math.ceil(games / self.size / len(self.groups))  # in each group
        self.games = self.deals * self.size * len(self.groups)
        self.first_order = seed_key(seed, "order") % len(self.orders)  # so that few deals are fair

    def pieces(self, games: int) -> Iterator[Piece]:
        step = games // self.size
        for index, group in enumerate(self.groups):
            deals = range(index * self.deals, (index + 1) * self.deals)
            for start in range(0, self.deals, step):
                yield self.piece(group, deals[start : start + step])

    def piece(self, group: tuple[int, ...], deals: range) -> Piece:
        kinds = [self.kinds[agent] for agent in group]
        sitting = np.full((len(self.orders), self.size, 4), -1, np.int64)
        repeats = np.zeros((len(self.orders), self.size), np.int64)
        for index, order in enumerate(self.orders):
            seen: list[list[Hashable]] = []
            for turn in range(self.size):
                sitting[index, turn, self.seats] = turned = np.roll(order, turn)
                # Copies that change places would play one game twice, so they get other dice.
                lineup = [kinds[place] for place in turned]
                repeats[index, turn] = seen.count(lineup)
                seen.append(lineup)

        numbers = np.array(deals, np.int64)
        orders = (numbers + self.first_order) % len(self.orders)
        dice = numbers[:, None] + repeats[orders] * self.deals * len(self.groups)
        places = sitting[orders].reshape(-1, 4)
        if self.pairs:  # copies are alike only with like partners
            kinds = [(kind, kinds[place ^ 1]) for place, kind in enumerate(kinds)]
        alike = np.array([[one == other for other in kinds] for one in kinds])
        return Piece(
            group,
            dice.ravel(),
            np.array([*group, -1], np.int64)[places],
            (places[:, None, :] == np.arange(self.size)[:, None]).argmax(axis=2),
            alike / alike.sum(axis=0),
        )
