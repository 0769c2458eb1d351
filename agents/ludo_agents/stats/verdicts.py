"""What a comparison shows, in words, and what it would take to show more."""

import math
from statistics import NormalDist
from typing import Any

from ludo_agents.stats.intervals import Z

FINEST = 0.1  # points: no more games are asked for than would show this much
POWER = 0.8
TWO_RUNS = (
    " That holds for these two players, and not for how they were trained: another seed alone can "
    "move a run by several points. For that, compare groups of runs."
)


def more_games(played: int, points: float, half: float) -> int:
    """So many more would show a true difference of this size, with a chance of POWER."""
    errors = Z + NormalDist().inv_cdf(POWER)
    needed = played * (half / Z * errors / max(abs(points), FINEST)) ** 2
    more = max(needed - played, played / 10, 1)
    return int(round(more, 1 - int(math.log10(more)))) or 1


def verdict(result: dict[str, Any], names: tuple[str, str], are_runs: bool) -> str:
    """`names` are A's and B's. `are_runs` says that neither is a player of ours."""
    low, high = result["interval"]
    size = abs(result["difference"])
    if result["better"]:
        better, worse = names if low > 0 else reversed(names)
        least, most = sorted([abs(low), abs(high)])
        text = f"{better} is better than {worse}, by {size:.2f} points ({least:.2f} to {most:.2f})."
    else:
        a, b = names
        text = f"No verdict: {a} less {b} lies between {low:+.2f} and {high:+.2f} points."

    runs = [len(result[side]["runs"]) if "runs" in result[side] else 1 for side in "ab"]
    if runs != [1, 1]:
        advice = "" if result["better"] else " More runs would narrow it."
        return f"{text} The interval is across the seeds of {runs[0]} and {runs[1]} runs.{advice}"
    if result["better"]:
        return text + TWO_RUNS if are_runs else text
    more = f"about {result['more_games']:,} more games to show, four times in five"
    return f"{text} A difference of {max(size, FINEST):.2f} would take {more}."
