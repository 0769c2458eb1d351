"""The dial: players from `skill:0`, as strong as Easy, to `skill:100`, which is Swift.

Each is Swift's network with a person's lapses. One number, its *carelessness*, sets them all.
Nothing here may ever change: people publish results on this scale.
"""

from ludo_agents.players.lapses import NO_LAPSES, Lapses

STEP = 10
# At skill 0, 10, ... 100, such that the ratings at two players under star lie on a straight line.
# `benchmarks/dial.py calibrate` found them.
CARELESSNESS = (0.909, 0.811, 0.735, 0.667, 0.602, 0.537, 0.471, 0.400, 0.320, 0.221, 0.0)


def lapses_of(carelessness: float) -> Lapses:
    """For a carelessness from 0 to 1. As in people, plain mistakes fade before missed threats."""
    if not carelessness:
        return NO_LAPSES
    squared = carelessness * carelessness
    return Lapses(
        miss_threat=carelessness,
        miss_capture=0.55 * squared,
        hurry=0.18 * squared,
        # Only a beginner forgets whom their own block holds up, which can give a game away.
        minds_blocks=1 - squared,
    )


def lapses_at(skill: int) -> Lapses:
    index, remainder = divmod(skill, STEP)
    carelessness = CARELESSNESS[index]
    if remainder:
        carelessness += (CARELESSNESS[index + 1] - carelessness) * remainder / STEP
    return lapses_of(carelessness)
