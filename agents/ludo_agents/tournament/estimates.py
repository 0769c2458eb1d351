"""Means and 95% intervals from samples that arrive in batches, in constant memory."""

import math

import numpy as np

from ludo_env.support.jit import Array

Z = 1.959964


def quantile(samples: int) -> float:
    """Student's in place of Z, to first order: few samples say little about their own spread."""
    return Z + (Z**3 + Z) / (4 * samples)


class Mean:
    """The mean of independent samples. In the arena a sample is a deal: all games with its dice."""

    def __init__(self, surprise: float = 0.5) -> None:
        """`surprise` is how far off a sample could well be, though none so far was."""
        self.surprise = surprise
        self.count, self.total, self.squares = 0, 0.0, 0.0

    def add(self, samples: Array) -> None:
        self.count += len(samples)
        self.total += float(samples.sum())
        self.squares += float(np.square(samples).sum())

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

    def interval(self, top: float = 1.0, bottom: float = 0.0) -> list[float]:
        """Student's interval, cut to the range from `bottom` to `top`."""
        half = quantile(self.count) * math.sqrt(self.variance)
        return [min(max(bound, bottom), top) for bound in (self.value - half, self.value + half)]

    def wilson(self) -> list[float]:
        """Wilson's interval, for as many independent games as would give this variance."""
        rate = min(max(self.value, 0.0), 1.0)
        games = max(rate * (1 - rate) / self.variance * (Z / quantile(self.count)) ** 2, self.count)
        centre = rate + Z * Z / (2 * games)
        half = Z * math.sqrt(rate * (1 - rate) / games + (Z / (2 * games)) ** 2)
        low, high = ((centre + sign * half) / (1 + Z * Z / games) for sign in (-1, 1))
        return [min(max(low, 0.0), rate), max(min(high, 1.0), rate)]
