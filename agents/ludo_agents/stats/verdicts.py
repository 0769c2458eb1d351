"""What a comparison shows, in words, and what it would take to show more."""

import math
from statistics import NormalDist
from typing import Any

from ludo_agents.stats.intervals import Z

FINEST = 0.1  # percentage points: no more games are asked for than would show this much
POWER = 0.8
TWO_RUNS = (
    " That holds for these two players, and not for how they were trained: another seed alone can "
    "move a run by several points. For that, compare groups of runs."
)


def more_games(played: int, points: float, half: float) -> int:
    """So many more would show a true difference of this size, with a chance of POWER.

    `half` is half the width of the interval so far. The answer has two significant figures.
    """
    standard_error = half / Z
    errors_needed = Z + NormalDist().inv_cdf(POWER)  # in a difference, for it to show
    needed = played * (standard_error * errors_needed / max(abs(points), FINEST)) ** 2
    more = max(needed - played, played / 10, 1)
    decimals = 1 - int(math.log10(more))
    return int(round(more, decimals))


def verdict(result: dict[str, Any], names: tuple[str, str], are_runs: bool) -> str:
    """`names` are A's and B's. `are_runs` says that neither is a player of ours."""
    low, high = result["interval"]
    size = abs(result["difference"])
    if not result["better"]:
        a, b = names
        text = f"No verdict: {a} less {b} lies between {low:+.2f} and {high:+.2f} points."
        more = f"about {result['more_games']:,} more games to show, four times in five"
        return f"{text} A difference of {max(size, FINEST):.2f} would take {more}."
    better, worse = names if low > 0 else reversed(names)
    least, most = sorted([abs(low), abs(high)])
    text = f"{better} is better than {worse}, by {size:.2f} points ({least:.2f} to {most:.2f})."
    return text + TWO_RUNS if are_runs else text


def verdict_on_groups(result: dict[str, Any], names: tuple[str, str], dice_blur_it: bool) -> str:
    """One side or both are several runs. `dice_blur_it`: whether luck counts more than seeds do."""
    ahead = _side_name("A", result["a"], names[0])
    behind = _side_name("B", result["b"], names[1])
    low, high = result["interval"]
    if result["difference"] < 0:
        ahead, behind = behind, ahead
        low, high = -high, -low
    lead = f"{abs(result['difference']):.2f} percentage points"
    if result["better"]:
        return (
            f"On average, {ahead} is better than {behind}: its win rate is {lead} higher "
            f"(95% interval: {low:.2f} to {high:.2f}). Runs that were trained alike differ from "
            "seed to seed, but this gap is too large for that to explain."
        )
    advice = "Train more runs with other seeds to narrow that; more games would help less."
    if dice_blur_it:
        advice = "Play more games to narrow that."
    return (
        f"No verdict. On average, the win rate of {ahead} is {lead} higher than that of {behind}, "
        f"but the truth could be anywhere from {abs(low):.2f} lower to {high:.2f} higher "
        f"(95% interval). {advice}"
    )


def _side_name(letter: str, side: dict[str, Any], name: str) -> str:
    return f"group {letter} ({len(side['runs'])} runs)" if "runs" in side else name
