"""Elo-style ratings from a round robin."""

import math

import numpy as np

from ludo_agents.tournament.estimates import quantile
from ludo_env.support.jit import Array

PARTS = 144  # of a win. Any share is a whole number of those, so sums are exact in any order.
SCALE = 400 / math.log(10)
PRIOR = 0.05  # a weak pull to the mean, so that an agent that never wins has a finite rating
SURPRISE = 0.5  # the variance of a made-up deal for each agent, in wins


class Ratings:
    """Fits strengths such that an agent wins in a group in proportion to `exp(strength)`."""

    def __init__(self, agents: int) -> None:
        self.agents = agents
        # For each group: its deals, and the sums of each deal's wins and of their outer products.
        self.groups: dict[tuple[int, ...], tuple[int, Array, Array]] = {}

    def add(self, group: tuple[int, ...], wins: Array) -> None:
        """`wins` has a row for each deal and a column for each agent of the group."""
        deals, total, products = self.groups.get(group, (0, 0, 0))
        wins = np.rint(wins * PARTS)
        self.groups[group] = deals + len(wins), total + wins.sum(axis=0), products + wins.T @ wins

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
        spare = max(sum(deals for deals, _, _ in self.groups.values()) - fitted, 1)
        scatter = scatter * (1 + fitted / spare) + SURPRISE * np.eye(self.agents)
        halves = quantile(spare) * SCALE * np.sqrt(np.diag(centred @ scatter @ centred.T))
        ratings = SCALE * (strengths - strengths @ mean)
        return [(r, [r - h, r + h]) for r, h in zip(ratings.tolist(), halves.tolist(), strict=True)]

    def _derivatives(self, strengths: Array) -> tuple[Array, Array, Array]:
        """The log likelihood's slope and curvature, and the variance of the slope between deals."""
        slope = -PRIOR * strengths
        curvature, scatter = PRIOR * np.eye(self.agents), np.zeros((self.agents, self.agents))
        for group, (deals, total, products) in sorted(self.groups.items()):
            total, products = total / PARTS, products / PARTS**2
            seats, block = list(group), np.ix_(group, group)
            odds = np.exp(strengths[seats])
            chances = odds / odds.sum()
            expected = len(group) * chances
            slope[seats] += total - deals * expected
            curvature[block] += deals * (np.diag(expected) - np.outer(expected, chances))
            cross = np.outer(total, expected)
            scatter[block] += products - cross - cross.T + deals * np.outer(expected, expected)
        return slope, curvature, scatter
