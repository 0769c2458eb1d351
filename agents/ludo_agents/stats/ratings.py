"""Ratings on Elo's scale, and win rates, from the meetings of an arena.

The ratings are those with which an agent wins in any group in proportion to `exp(strength)`.
Each interval comes from how a group's deals differ among themselves. That an agent does better in
one group than in another is no noise, since the schedule fixes how often it meets each.
"""

import math
from typing import NamedTuple

import numpy as np

from ludo_agents.stats.intervals import Estimate, quantile
from ludo_agents.stats.meetings import Meetings
from ludo_env.support.jit import Array

SCALE = 400 / math.log(10)  # rating points for a strength of 1
PRIOR = 0.05  # a weak pull to the mean, so that an agent that never wins has a finite rating


class Ratings(NamedTuple):
    values: Array  # (agents,), with a mean of zero
    covariance: Array  # (agents, agents)
    quantile: float  # how many standard errors a 95% interval reaches to each side

    def interval(self, agent: int) -> list[float]:
        half = self.quantile * math.sqrt(self.covariance[agent, agent])
        return [float(self.values[agent] - half), float(self.values[agent] + half)]


def _shares(strengths: Array) -> Array:
    odds: Array = np.exp(strengths - strengths.max())
    return odds / float(odds.sum())


class Fit:
    """The strengths that best explain some meetings, and how far the results stray."""

    def __init__(self, meetings: Meetings) -> None:
        self._meetings = list(meetings)
        self._agents = meetings.agents
        self._surprise = meetings.surprise
        self._deals = np.zeros(self._agents, np.int64)  # that each agent has played
        self._groups = np.zeros(self._agents, np.int64)  # in which it has played several
        self._totals = np.zeros(self._agents)  # of its results
        for meeting in self._meetings:
            self._deals[meeting.members] += meeting.deals
            self._groups[meeting.members] += meeting.deals > 1
            self._totals[meeting.members] += meeting.totals
        # A deal has a game for each member's turn in the first seat.
        self._games_in_a_deal = len(self._meetings[0].members) if self._meetings else 1
        self._all_deals = sum(meeting.deals for meeting in self._meetings)
        # Fitting uses up one deal for each rating but the last.
        self._fitted = max(int(np.count_nonzero(self._deals)) - 1, 0)
        self._strengths = self._best_strengths()
        self._covariance = self._covariance_of_totals()

    def win_rate(self, agent: int) -> Estimate | None:
        deals = int(self._deals[agent])
        if not deals:
            return None
        freedom = deals - max(int(self._groups[agent]), 1)
        covariance = self._covariance[agent, agent] + self._surprise**2 * deals / max(freedom, 1)
        rate = float(self._totals[agent] / deals)
        return Estimate(rate, float(covariance / deals**2), deals, freedom)

    def ratings(self) -> Ratings:
        # The mean is of those that have played: nothing is known of the others.
        has_played = self._deals > 0
        centring = np.eye(self._agents) - has_played / max(has_played.sum(), 1)
        # How each rating moves with each agent's total: (agents, agents).
        _, curvature = self._derivatives(self._strengths)
        sensitivity = SCALE * self._games_in_a_deal * centring @ np.linalg.inv(curvature)
        covariance = self._covariance + self._surprise**2 * np.eye(self._agents)
        groups_with_a_mean = sum(meeting.deals > 1 for meeting in self._meetings)
        freedom = max(self._all_deals - max(groups_with_a_mean, self._fitted), 1)
        return Ratings(
            values=SCALE * centring @ self._strengths,
            covariance=sensitivity @ covariance @ sensitivity.T,
            quantile=quantile(freedom),
        )

    def _best_strengths(self) -> Array:
        """By Newton's method, in steps of at most 1."""
        strengths = np.zeros(self._agents)
        for _ in range(200):
            slope, curvature = self._derivatives(strengths)
            step = np.linalg.solve(curvature, slope)
            strengths += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-9:
                break
        return strengths

    def _derivatives(self, strengths: Array) -> tuple[Array, Array]:
        """The log likelihood's slope (agents,), and its curvature (agents, agents)."""
        # Without its luck, a total can lie just beyond what is possible.
        wins = self._games_in_a_deal * self._totals.clip(0, self._deals)
        slope = wins - PRIOR * strengths
        curvature = PRIOR * np.eye(self._agents)
        for meeting in self._meetings:
            members = meeting.members
            # Under teams, a game counts twice, since two partners win it.
            games = self._games_in_a_deal * meeting.totals.sum()
            shares = _shares(strengths[members])
            slope[members] -= games * shares
            in_one_game = np.diag(shares) - np.outer(shares, shares)
            curvature[np.ix_(members, members)] += games * in_one_game
        return slope, curvature

    def _covariance_of_totals(self) -> Array:
        """(agents, agents): the covariance that the totals would have, over other dice."""
        covariance = np.zeros((self._agents, self._agents))
        for meeting in self._meetings:
            block = np.ix_(meeting.members, meeting.members)
            if meeting.deals > 1:
                covariance[block] += meeting.deviations * meeting.deals / (meeting.deals - 1)
            elif len(self._meetings) > 1:
                # One deal has nothing to differ from but what the strengths foretell.
                foretold = meeting.totals.sum() * _shares(self._strengths[meeting.members])
                miss = meeting.totals - foretold
                spare_deals = max(self._all_deals - self._fitted, 1)
                covariance[block] += np.outer(miss, miss) * self._all_deals / spare_deals
        return covariance
