"""What each group of agents has won in its games together. Standings are made from this alone.

A *group* is the agents at one table, and a *deal* is their games on one set of dice. Deals are
independent, and the games within one are not. So every variance is measured between deals.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ludo_env.support.jit import Array

Group: TypeAlias = tuple[int, ...]  # the indices of its agents

# Results are summed as whole numbers of this unit, so the sums are the same in any order.
# A win that is split in halves, thirds and quarters, among copies or after a forfeit, is a whole
# number of 576ths. The 14 bits more are for results without luck, which are rounded.
UNITS = 576 << 14


class Meeting(NamedTuple):
    """One group's deals. An agent's *result* in a deal is the share of its games that it won."""

    members: list[int]
    deals: int
    totals: Array  # (members,): the sum of each one's results
    deviations: Array  # (members, members): the sum of products of the results less their means


class _Sums(NamedTuple):
    """In `UNITS`, as Python's integers, which cannot overflow."""

    deals: int
    totals: Array  # (members,)
    products: Array  # (members, members)


_NO_DEALS = _Sums(0, np.zeros(1, object), np.zeros(1, object))


class Meetings:
    def __init__(self, agents: int, surprise: float) -> None:
        """`surprise` is the size of an imagined outlier, which keeps equal results uncertain."""
        self.agents = agents
        self.surprise = surprise
        self._sums: dict[Group, _Sums] = {}

    def add(self, group: Group, results: Array) -> None:
        """`results` is (deals, members)."""
        units = np.rint(results * UNITS).astype(np.int64).astype(object)
        earlier = self._sums.get(group, _NO_DEALS)
        self._sums[group] = _Sums(
            deals=earlier.deals + len(units),
            totals=earlier.totals + units.sum(axis=0),
            products=earlier.products + units.T @ units,
        )

    def __bool__(self) -> bool:
        return bool(self._sums)

    def __iter__(self) -> Iterator[Meeting]:
        for group, (deals, totals, products) in sorted(self._sums.items()):
            deviations = (deals * products - np.outer(totals, totals)) / (deals * UNITS**2)
            totals_in_wins = (totals / UNITS).astype(float)
            yield Meeting(list(group), deals, totals_in_wins, deviations.astype(float))

    def wins_beside(self) -> Array:
        """(agents, agents): the sum of a row's results in the deals that a column played too."""
        wins = np.zeros((self.agents, self.agents))
        for meeting in self:
            wins[np.ix_(meeting.members, meeting.members)] += meeting.totals[:, None]
        return wins
