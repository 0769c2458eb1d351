"""Which games a tournament plays, in pieces that can be played anywhere and in any order.

A *group* is the agents that meet in a game. A *deal* is one set of dice, which is played once for
each *turn* of the group round the board. A *piece* is some deals of one group.
"""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from typing import NamedTuple, TypeAlias

import numpy as np

from ludo_env.bots.match import Starts
from ludo_env.engine.dice import scramble, seed_key
from ludo_env.support.jit import Array

Group: TypeAlias = tuple[int, ...]  # the numbers of the agents that meet, ascending

# Under teams, who sits where, clockwise, as places in a group's list of agents.
SIDES = [(0, 1, 0, 1)]
PAIRS = [(0, 2, 1, 3), (0, 3, 1, 2)]
MAX_GROUPS = 1000  # beyond which not all play, unless the games are enough for that
DICE_BITS = 32  # a group's dice are numbered from its rank, shifted by this


def one_against_the_rest(one: int, rest: int, seats: Sized, teams: bool) -> list[int]:
    """A group's agents, where one plays a side and another all the other sides."""
    return [one] + [rest] * (1 if teams else len(seats) - 1)


def one_in_every_seat(seats: Sequence[int], games: int) -> Array:
    """(games, 4): the lineups in which the first agent plays itself."""
    lineup = np.array([0 if seat in seats else -1 for seat in range(4)], np.int64)
    return np.tile(lineup, (games, 1))


def rank(group: Group) -> int:
    """A number for each group of a size, which agents that join later do not change."""
    return sum(math.comb(number, place) for place, number in enumerate(group, 1))


class PieceSizes(NamedTuple):
    """Each piece is twice the size of the one before, up to a bound. All are whole deals.

    Large pieces are quickest, but a stop loses all of one. No cut depends on a clock: an agent is
    seeded for each piece, so what it draws depends on where the cuts fall.
    """

    first_games: int
    most_games: int

    def cut(self, deals: int, games_in_a_deal: int = 1, done: int = 0) -> Iterator[range]:
        """The deals of each piece, without the first `done`. Those move no later cut."""
        most = max(self.most_games // games_in_a_deal, 1)
        size = min(max(self.first_games // games_in_a_deal, 1), most)
        start = 0
        while start < deals:
            stop = min(start + size, deals)
            if stop > done:
                yield range(max(start, done), stop)
            start = stop
            size = min(2 * size, most)


class Piece(NamedTuple):
    entrants: Sequence[int]  # their numbers
    deals: range
    dice: Array  # (games,): the number of each game's dice
    lineups: Array  # (games, 4): the index in `entrants` of each seat's, or -1
    seat_of: Array = np.empty(0)  # (games, group): a seat of each of the group's agents
    # (group, group): the share of a row's wins that goes to a column. Copies share theirs.
    shares: Array = np.empty(0)
    starts: Starts | None = None  # where its games do not begin as the tournament's do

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
        """From (games, 4), by seat, to (deals, group): each agent's mean in each deal."""
        size = len(self.shares)
        by_agent = np.take_along_axis(by_seat, self.seat_of, axis=1)  # (games, group)
        totals = by_agent.reshape(-1, size, size).sum(axis=1)  # (deals, group)
        means: Array = (totals[:, :, None] * self.shares).sum(axis=1) / size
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
        """`kinds` is by each agent's number, and the same for copies of one agent.

        Where only a sample of the groups plays, it keeps those that have `begun`.
        """
        self.kinds = kinds if isinstance(kinds, Mapping) else dict(enumerate(kinds))
        self.seats = seats
        self.seed = seed
        self.teams = teams
        self.pairs = teams and len(kinds) == 4  # two fixed pairs of partners
        self.orders: Sequence[tuple[int, ...]] = PAIRS if self.pairs else SIDES
        if not teams:
            self.orders = [(0, *rest) for rest in itertools.permutations(range(1, len(seats)))]
        self.first_order = seed_key(seed, "order") % len(self.orders)  # so that few deals are fair
        self.size = max(self.orders[0]) + 1  # agents in a group, and so games in a deal

        possible = math.comb(len(kinds), self.size)
        if possible > max(games / self.size, MAX_GROUPS):
            self.groups = self._sample(games, begun)
            self.deals = 1
        else:
            # Mixed, so that an arena that is stopped early has seen something of everyone.
            groups = itertools.combinations(sorted(self.kinds), self.size)
            self.groups = sorted(groups, key=lambda group: scramble(rank(group)))
            self.deals = math.ceil(games / self.size / possible)  # in each group
        self.games = self.deals * self.size * len(self.groups)
        self.stride = self.deals  # between the dice of copies; a store keeps its first

    def _sample(self, games: int, begun: Iterable[Group]) -> list[Group]:
        """Groups of those who have had the fewest, until there are enough for all and for each."""
        numbers = np.array(sorted(self.kinds))
        groups = dict.fromkeys(group for group in begun if self.kinds.keys() >= set(group))
        counts = np.zeros(numbers[-1] + 1, np.int64)  # of each agent's groups, by its number
        for group in groups:
            counts[list(group)] += 1
        share = max(games // len(numbers), 2 * self.size)  # the least that gives every one a rating
        while counts[numbers].min() < share or len(groups) * self.size < games:
            random = np.random.default_rng(seed_key(self.seed, f"group {len(groups)}"))
            for slack in itertools.count(1):  # where those have all met, others come into question
                neediest = np.argsort(counts[numbers] + slack * random.random(len(numbers)))
                group = tuple(sorted(numbers[neediest[: self.size]].tolist()))
                if group not in groups:
                    break
            groups[group] = None
            counts[list(group)] += 1
        return list(groups)

    def pieces(self, group: Group, sizes: PieceSizes, done: int = 0) -> Iterator[Piece]:
        """A group's, after its first `done` deals."""
        for deals in sizes.cut(self.deals, self.size, done):
            yield self.piece(group, deals)

    def piece(self, group: Group, deals: range) -> Piece:
        kinds = [self.kinds[agent] for agent in group]
        seatings, repeats = self._seatings(kinds)
        numbers = np.array(deals, np.int64)
        orders = (numbers + self.first_order + rank(group)) % len(self.orders)  # (deals,)
        lineups = seatings[orders].reshape(-1, 4)

        # Copies that change places would play one game twice, so a repeat gets other dice, a stride
        # further on. Deals that were added later begin beyond those of the three possible repeats.
        if repeats.any():
            numbers += numbers // self.stride * self.stride * 3
        dice = (rank(group) << DICE_BITS) + numbers[:, None] + repeats[orders] * self.stride

        seat_of = (lineups[:, None, :] == np.arange(self.size)[:, None]).argmax(axis=2)
        if self.pairs:  # copies are alike only with like partners
            kinds = [(kind, kinds[place ^ 1]) for place, kind in enumerate(kinds)]
        alike = np.array([[one == other for other in kinds] for one in kinds])
        return Piece(group, deals, dice.ravel(), lineups, seat_of, alike / alike.sum(axis=0))

    def _seatings(self, kinds: list[Hashable]) -> tuple[Array, Array]:
        """(orders, turns, 4): each lineup. (orders, turns): how many earlier turns were like it."""
        seatings = np.full((len(self.orders), self.size, 4), -1, np.int64)
        repeats = np.zeros((len(self.orders), self.size), np.int64)
        for index, order in enumerate(self.orders):
            earlier: list[list[Hashable]] = []
            for turn in range(self.size):
                turned = order[-turn:] + order[:-turn]
                seatings[index, turn, self.seats] = turned
                seated_kinds = [kinds[place] for place in turned]
                repeats[index, turn] = earlier.count(seated_kinds)
                earlier.append(seated_kinds)
        return seatings, repeats
