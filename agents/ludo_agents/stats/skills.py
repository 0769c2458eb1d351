"""Each agent's place on the dial, read off the line through the dial players' ratings."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ludo_agents.players.spec import FURTHEST_SKILL
from ludo_agents.stats.ratings import Ratings


class Skill(NamedTuple):
    value: float | None  # None where the line does not rise
    interval: list[float]


UNKNOWN = Skill(None, [-FURTHEST_SKILL, FURTHEST_SKILL])


def skills(ratings: Ratings, dial: Mapping[int, int]) -> list[Skill]:
    """For each agent. `dial` has the skills of the dial's players, by their indices.

    A skill is the dial players' mean skill, plus the agent's lead over their mean rating divided
    by the line's slope. Lead and slope are both weighted sums of the ratings.
    """
    if len(set(dial.values())) < 2:
        return [UNKNOWN] * len(ratings.values)
    on_the_dial = list(dial)
    mean_skill = float(np.mean(list(dial.values())))
    offsets = np.array(list(dial.values())) - mean_skill
    agents = len(ratings.values)
    mean_weights = np.zeros(agents)
    mean_weights[on_the_dial] = 1 / len(dial)
    slope_weights = np.zeros(agents)
    slope_weights[on_the_dial] = offsets / (offsets @ offsets)  # by least squares
    slope = float(slope_weights @ ratings.values)
    if slope <= 0:
        return [UNKNOWN] * agents

    found = []
    for lead_weights in np.eye(agents) - mean_weights:
        lead = float(lead_weights @ ratings.values)
        weights = np.array([lead_weights, slope_weights])
        spread = ratings.quantile**2 * weights @ ratings.covariance @ weights.T
        low, high = _fieller(lead, slope, spread.tolist())
        on_the_scale = mean_skill + np.array([low, lead / slope, high])
        # Rounded, so that each of only two dial players gets exactly its own skill.
        low, value, high = on_the_scale.clip(-FURTHEST_SKILL, FURTHEST_SKILL).round(9).tolist()
        found.append(Skill(value, [min(low, value), max(high, value)]))
    return found


def _fieller(top: float, bottom: float, spread: list[list[float]]) -> tuple[float, float]:
    """The interval of `top / bottom`: each ratio r for which `top - r * bottom` could be 0.

    `spread` is the covariance of the two, times the square of the standard errors to reach.
    """
    (of_top, of_both), (_, of_bottom) = spread
    # Those r are where a r² - 2 b r + c is below 0.
    a = bottom * bottom - of_bottom
    b = top * bottom - of_both
    c = top * top - of_top
    if a <= 0:  # the bottom could itself be 0
        return -math.inf, math.inf
    root = math.sqrt(max(b * b - a * c, 0))
    return (b - root) / a, (b + root) / a
