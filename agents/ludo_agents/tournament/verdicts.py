"""What a comparison shows, in words, and what it would take to show more."""

import math
from statistics import NormalDist
from typing import Any

from ludo_agents.reports.matches import shown
from ludo_agents.tournament.estimates import Z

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


def verdict(result: dict[str, Any], are_runs: bool) -> str:
    (low, high), size = result["interval"], abs(result["difference"])
    counts = [len(result[key].get("runs", [0])) for key in "ab"]
    if result["better"]:
        better, worse = (shown(result[key]) for key in ("ab" if low > 0 else "ba"))
        least, most = sorted(map(abs, (low, high)))
        text = f"{better} is better than {worse}, by {size:.2f} points ({least:.2f} to {most:.2f})."
    else:
        a, b = shown(result["a"]), shown(result["b"])
        text = f"No verdict: {a} less {b} lies between {low:+.2f} and {high:+.2f} points."
    if counts != [1, 1]:
        advice = "" if result["better"] else " More runs would narrow it."
        return (
            f"{text} The interval is across the seeds of {counts[0]} and {counts[1]} runs.{advice}"
        )
    if result["better"]:
        return text + TWO_RUNS * are_runs
    more = f"about {result['more_games']:,} more games to show, four times in five"
    return f"{text} A difference of {max(size, FINEST):.2f} would take {more}."
