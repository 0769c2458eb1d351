"""Which games a tournament plays, in pieces that can be played anywhere and in any order."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from typing import NamedTuple, TypeAlias

import numpy as np

from ludo_env.bots.match import Course
from ludo_env.engine.dice import scramble, seed_key
from ludo_env.support.jit import Array

Group: TypeAlias = tuple[int, ...]  # the numbers of the agents that meet, ascending

# Who sits where, clockwise, as places in a group's list of agents.
SIDES = [(0, 1, 0, 1)]
PAIRS = [(0, 2, 1, 3), (0, 3, 1, 2)]
MAX_GROUPS = 1000  # beyond which not all play, unless the games are enough for that
DICE_BITS = 32  # a group's dice are numbered from its rank, shifted by this


def one_against_the_rest(one: int, rest: int, seats: Sized, teams: bool) -> list[int]:
    """A group's agents, where one plays a side and another all the other sides."""
    return [one] + [rest] * (1 if teams else len(seats) - 1)


def rank(group: Group) -> int:
    """A number for each group of a size, which agents that join later do not change."""
    return sum(math.comb(number, place) for place, number in enumerate(group, 1))


class Piece(NamedTuple):
    """Some deals among one group of agents. A deal is played once for each turn of the seats."""

    entrants: Sequence[int]
    deals: range
    dice: Array  # (games,): the number of each game's dice
    lineups: Array  # (games, 4): the index in `entrants` of each seat's, or -1
    places: Array = np.empty(0)  # (games, group): a seat of each of the group's agents
    shares: Array = np.empty(0)  # (group, group): copies of one agent share their results
    course: Course | None = None  # where its games do not begin as the tournament's do

    @property
    def turns(self) -> int:
        """How many games a deal has."""
        return len(self.dice) // len(self.deals)

    @property
    def seated(self) -> Array:
        """(games, 4): the number of the entrant at each seat, or None."""
        numbers: Array = np.array([*self.entrants, None])[self.lineups]
        return numbers

    def by_deal(self, by_seat: Array) -> Array:
        """From a number for each game and seat: each agent's mean in each deal."""
        size = len(self.shares)
        own = np.take_along_axis(by_seat, self.places, axis=1).reshape(-1, size, size).sum(axis=1)
        means: Array = (own[:, :, None] * self.shares).sum(axis=1) / size
        return means


class Schedule:
    """At least `games` games, shared equally among the groups that the agents can form.

    Sitting next to a weak player is worth points, so the deals go through every clockwise order.
    """

    def __init__(
        self,
        kinds: Sequence[Hashable] | Mapping[int, Hashable],
        seats: tuple[int, ...],
        teams: bool,
        games: int,
        seed: int,
        begun: Iterable[Group] = (),
    ) -> None:
        """Agents of one kind are copies. A sample of the groups keeps those that have `begun`."""
        self.kinds = kinds if isinstance(kinds, Mapping) else dict(enumerate(kinds))
        self.seats, self.seed = seats, seed
        self.teams, self.pairs = teams, teams and len(kinds) == 4
        self.orders: Sequence[tuple[int, ...]] = PAIRS if self.pairs else SIDES
        if not teams:
            self.orders = [(0, *rest) for rest in itertools.permutations(range(1, len(seats)))]
        self.size = max(self.orders[0]) + 1
        possible = math.comb(len(kinds), self.size)
        if possible > max(games / self.size, MAX_GROUPS):
            self.groups, self.deals = self._sample(games, begun), 1
        else:
            # Mixed, so that an arena that is stopped early has seen something of everyone.
            groups = itertools.combinations(sorted(self.kinds), self.size)
            self.groups = sorted(groups, key=lambda group: scramble(rank(group)))
            self.deals = math.ceil(games / self.size / possible)  # in each group
        self.games = self.deals * self.size * len(self.groups)
        self.stride = self.deals  # between the dice of copies; a store keeps its first
        self.first_order = seed_key(seed, "order") % len(self.orders)  # so that few deals are fair

    def _sample(self, games: int, begun: Iterable[Group]) -> list[Group]:
        """Groups of those who have the fewest so far, until each has its share."""
        numbers = np.array(sorted(self.kinds))
        groups = dict.fromkeys(group for group in begun if self.kinds.keys() >= set(group))
        counts = np.bincount(np.array(list(groups), int).ravel(), minlength=numbers[-1] + 1)
        share = max(games // len(numbers), 2 * self.size)  # the least that gives every one a rating
        while counts[numbers].min() < share:
            random = np.random.default_rng(seed_key(self.seed, f"group {len(groups)}"))
            for slack in itertools.count(1):  # where those have all met, others come into question
                neediest = np.argsort(counts[numbers] + slack * random.random(len(numbers)))
                group = tuple(sorted(numbers[neediest[: self.size]].tolist()))
                if group not in groups:
                    break
            groups[group] = None
            counts[list(group)] += 1
        return list(groups)

    def pieces(self, games: int) -> Iterator[Piece]:
        for group in self.groups:
            yield from self.pieces_of(group, range(self.deals), lambda: games)

    def pieces_of(self, group: Group, deals: range, games: Callable[[], int]) -> Iterator[Piece]:
        """`games` is asked for the size of each."""
        while deals:
            step = max(games() // self.size, 1)
            yield self.piece(group, deals[:step])
            deals = deals[step:]

    def piece(self, group: Group, deals: range) -> Piece:
        kinds = [self.kinds[agent] for agent in group]
        sitting = np.full((len(self.orders), self.size, 4), -1, np.int64)
        repeats = np.zeros((len(self.orders), self.size), np.int64)
        for index, order in enumerate(self.orders):
            seen: list[list[Hashable]] = []
            for turn in range(self.size):
                sitting[index, turn, self.seats] = turned = order[-turn:] + order[:-turn]
                # Copies that change places would play one game twice, so they get other dice.
                lineup = [kinds[place] for place in turned]
                repeats[index, turn] = seen.count(lineup)
                seen.append(lineup)

        numbers, own = np.array(deals, np.int64), rank(group)
        orders = (numbers + self.first_order + own) % len(self.orders)
        if repeats.any():  # deals that were added later begin beyond the dice of the first copies
            numbers += numbers // self.stride * self.stride * 3
        dice = (own << DICE_BITS) + numbers[:, None] + repeats[orders] * self.stride
        lineups = sitting[orders].reshape(-1, 4)
        if self.pairs:  # copies are alike only with like partners
            kinds = [(kind, kinds[place ^ 1]) for place, kind in enumerate(kinds)]
        alike = np.array([[one == other for other in kinds] for one in kinds])
        places = (lineups[:, None, :] == np.arange(self.size)[:, None]).argmax(axis=2)
        return Piece(group, deals, dice.ravel(), lineups, places, alike / alike.sum(axis=0))
