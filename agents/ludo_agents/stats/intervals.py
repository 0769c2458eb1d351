"""Means and 95% intervals from samples that arrive in batches, in constant memory."""

import math
from typing import NamedTuple

import numpy as np

from ludo_env.support.jit import Array

RISK = 0.05
Z = 1.959964  # the standard errors that a normal estimate exceeds with that risk
SURPRISE = 0.5  # how far off one deal's win rate could well be, though none so far was


def surprise_without_luck(forfeits: bool) -> float:
    """Results less their luck hold only small surprises, unless a game is forfeited."""
    return SURPRISE if forfeits else 0.1


def quantile(samples: int) -> float:
    """Student's in place of Z, to first order: few samples say little about their own spread."""
    return Z + (Z**3 + Z) / (4 * samples)


def student(freedom: float, risk: float = RISK) -> float:
    """How many standard errors Student's distribution exceeds, to either side, with this chance."""
    # As the tangent of an angle it has a density on a short range, which a grid can integrate.
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 4001)
    shares = np.append(0, (np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)).cumsum())
    return math.sqrt(freedom) * math.tan(np.interp(1 - risk, shares / shares[-1], edges))


def _student_half(variance: float, freedom: int, risk: float = RISK) -> float:
    """Half the width of Student's interval for an estimate with this variance."""
    return student(max(freedom, 1), risk) * math.sqrt(variance)


def _around(value: float, half: float, bottom: float, top: float) -> list[float]:
    """An interval, cut to the range from `bottom` to `top`."""
    return [min(max(bound, bottom), top) for bound in (value - half, value + half)]


def looks(samples: int, step: int) -> tuple[dict[int, float], float]:
    """When to look at results as they come, with the risk that each look may take, and the last's.

    The risks add up to RISK. Each look has half as many samples again as the one before.
    """
    counts = []
    count = step
    while count < samples:
        counts.append(count)
        count += math.ceil(count / step / 2) * step
    if not counts:
        return {}, RISK
    return dict.fromkeys(counts, RISK / 2 / len(counts)), RISK / 2


def across_runs(values: Array) -> float:
    """Half of Welch's interval for the mean. `values` is (one group's runs, the other's)."""
    groups = [means for means in (values.mean(axis=1), values.mean(axis=0)) if len(means) > 1]
    variances = np.array([means.var(ddof=1) / len(means) for means in groups])
    variances += 1e-30  # so that equal runs give no 0 / 0
    freedoms = [len(means) - 1 for means in groups]
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    return student(freedom) * math.sqrt(variances.sum())


def _exact_sum(numbers: list[float]) -> tuple[float, float]:
    """The sum, and what rounding took off it. With that carried, batch sizes change no sum."""
    total = math.fsum(numbers)
    return total, math.fsum([-total, *numbers])


class Estimate(NamedTuple):
    """A rate, and how well it is known."""

    value: float
    variance: float
    samples: int
    freedom: int  # how many of them are left to measure the variance

    def wilson(self) -> list[float]:
        """Wilson's interval, for as many independent games as would give this variance."""
        rate = min(max(self.value, 0.0), 1.0)
        caution = (Z / quantile(self.freedom + 1)) ** 2
        games = max(rate * (1 - rate) / self.variance * caution, self.samples)
        centre = rate + Z * Z / (2 * games)
        half = Z * math.sqrt(rate * (1 - rate) / games + (Z / (2 * games)) ** 2)
        low, high = ((centre + sign * half) / (1 + Z * Z / games) for sign in (-1, 1))
        return [min(max(low, 0.0), rate), max(min(high, 1.0), rate)]

    def student(self) -> list[float]:
        """Student's interval, cut to the range from 0 to 1."""
        return _around(self.value, _student_half(self.variance, self.freedom), 0.0, 1.0)


class Mean:
    """The mean of independent samples. In the arena a sample is a deal: all games with its dice."""

    def __init__(self, surprise: float = SURPRISE) -> None:
        """`surprise` is how far off a sample could well be, though none so far was."""
        self.surprise = surprise
        self.count = 0
        self.total = 0.0
        self.squares = 0.0
        self._total_lost = 0.0  # to rounding
        self._squares_lost = 0.0

    def add(self, samples: Array) -> None:
        self.count += len(samples)
        addends = [self.total, self._total_lost, *samples.tolist()]
        self.total, self._total_lost = _exact_sum(addends)
        addends = [self.squares, self._squares_lost, *(samples**2).tolist()]
        self.squares, self._squares_lost = _exact_sum(addends)

    @property
    def value(self) -> float:
        return self.total / self.count

    @property
    def spread(self) -> float:
        """The sum of squared deviations."""
        return max(self.squares - self.total * self.value, 0.0)

    @property
    def variance(self) -> float:
        """Of the mean. A made-up surprise keeps a few equal samples uncertain."""
        return (self.spread + self.surprise**2) / (self.count * max(self.count - 1, 1))

    def half(self) -> float:
        """Half the width of the interval."""
        return quantile(self.count) * math.sqrt(self.variance)

    def interval(self, top: float = 1.0, bottom: float = 0.0) -> list[float]:
        """Student's interval, cut to the range from `bottom` to `top`."""
        return _around(self.value, self.half(), bottom, top)

    def estimate(self) -> Estimate | None:
        if not self.count:
            return None
        return Estimate(self.value, self.variance, self.count, self.count - 1)


class LuckFree(Mean):
    """The mean of results less their luck."""

    def __init__(self, forfeits: bool = False, scale: float = 1) -> None:
        """`scale` is 2 for a difference of two."""
        super().__init__(scale * surprise_without_luck(forfeits))

    def half(self, risk: float = RISK) -> float:
        return _student_half(self.variance, self.count - 1, risk)
