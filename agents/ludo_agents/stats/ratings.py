"""Elo-style ratings from a round robin."""

import math
from typing import NamedTuple

import numpy as np

from ludo_agents.stats.intervals import quantile
from ludo_env.support.jit import Array

PARTS = 144  # of a win. Any share is a whole number of those, so sums are exact in any order.
SCALE = 400 / math.log(10)
PRIOR = 0.05  # a weak pull to the mean, so that an agent that never wins has a finite rating
SURPRISE = 0.5  # the variance of a made-up deal for each agent, in wins


class _Sums(NamedTuple):
    """Of one group's deals. Wins are counted in `PARTS`."""

    deals: int
    wins: Array  # (group,)
    products: Array  # (group, group): of each deal's wins with each other


class Ratings:
    """Fits strengths such that an agent wins in a group in proportion to `exp(strength)`."""

    def __init__(self, agents: int) -> None:
        self.agents = agents
        self.groups: dict[tuple[int, ...], _Sums] = {}

    def add(self, group: tuple[int, ...], wins: Array) -> None:
        """`wins` is (deals, group): how many of each deal's games each agent won."""
        parts = np.rint(wins * PARTS)
        sums = self.groups.get(group) or _Sums(0, np.zeros(1), np.zeros(1))
        self.groups[group] = _Sums(
            sums.deals + len(parts), sums.wins + parts.sum(axis=0), sums.products + parts.T @ parts
        )

    def fit(self) -> list[tuple[float, list[float]]]:
        """Each rating, with a mean of zero, and its interval. That allows for the shared dice."""
        strengths = np.zeros(self.agents)
        for _ in range(200):
            slope, curvature, scatter = self._derivatives(strengths)
            step = np.linalg.solve(curvature, slope)
            strengths += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-9:
                break
        # The mean is of those that have played: nothing is known of the others.
        has_played = np.isin(np.arange(self.agents), list(self.groups))
        mean = has_played / max(has_played.sum(), 1)
        centred = (np.eye(self.agents) - mean) @ np.linalg.inv(curvature)
        # Fitting uses up some of the deals' scatter, and a few deals can hide most of the rest.
        fitted = int(has_played.sum()) - 1
        spare = max(sum(sums.deals for sums in self.groups.values()) - fitted, 1)
        scatter = scatter * (1 + fitted / spare) + SURPRISE * np.eye(self.agents)
        halves = quantile(spare) * SCALE * np.sqrt(np.diag(centred @ scatter @ centred.T))
        ratings = SCALE * (strengths - strengths @ mean)
        pairs = zip(ratings.tolist(), halves.tolist(), strict=True)
        return [(rating, [rating - half, rating + half]) for rating, half in pairs]

    def _derivatives(self, strengths: Array) -> tuple[Array, Array, Array]:
        """The log likelihood's slope and curvature, and the variance of the slope between deals."""
        slope = -PRIOR * strengths  # (agents,)
        curvature = PRIOR * np.eye(self.agents)
        scatter = np.zeros((self.agents, self.agents))
        for group, sums in sorted(self.groups.items()):
            members = list(group)
            block = np.ix_(group, group)
            wins = sums.wins / PARTS
            products = sums.products / PARTS**2
            odds = np.exp(strengths[members])
            chances = odds / odds.sum()
            expected = len(group) * chances  # wins in one deal
            slope[members] += wins - sums.deals * expected
            curvature[block] += sums.deals * (np.diag(expected) - np.outer(expected, chances))
            cross = np.outer(wins, expected)
            scatter[block] += products - cross - cross.T + sums.deals * np.outer(expected, expected)
        return slope, curvature, scatter
