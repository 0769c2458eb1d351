"""A person's record, their progress, and how fair their dice were."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_agents import NAMES
from ludo_agents.players.spec import GENERATIONS, Spec
from ludo_cli.coach.summaries import Sitting
from ludo_cli.session.cast import short_name

PERIODS = 10
RECENT = 10  # games
# By what a player gives away, as a share of what random moves would. See docs/playing.md.
GRADES = (
    (0.10, "expert", "about as sound as Hard"),
    (0.22, "strong", "between Normal and Hard"),
    (0.45, "good", "about as sound as Normal"),
    (0.65, "casual", "between Easy and Normal"),
    (math.inf, "beginner", "no sounder than Easy"),
)
LEAST_ROLLS = 30  # five of each face, as the test of fairness needs


def _level(player: str) -> str:
    spec = Spec.parse(player, stored=True)
    return str(spec.exact) if GENERATIONS.get(spec.level or "", 1) > 1 else short_name(player)


def _record(finished: Sequence[Sitting]) -> list[dict[str, Any]]:
    """A game counts once for each level among its opponents."""
    games: dict[str, list[Sitting]] = {}
    for sitting in finished:
        for level in set(map(_level, sitting.opponents)):
            games.setdefault(level, []).append(sitting)
    order = [*NAMES, None]
    return [
        {
            "against": level,
            "games": len(alone := [own for own in games[level] if not own.helped]),
            "won": sum(bool(own.won) for own in alone),
            "fair_share": float(np.mean([own.fair_share for own in alone])) if alone else None,
            "helped": len(games[level]) - len(alone),
            "helped_won": sum(bool(own.won) for own in games[level] if own.helped),
        }
        for level in sorted(games, key=lambda level: (order.index(Spec.parse(level).level), level))
    ]


def _skill(games: Sequence[Sitting]) -> dict[str, Any]:
    lost, blindly = (sum(own.given_away for own in games), sum(own.blindly for own in games))
    _, grade, meaning = next(row for row in GRADES if lost <= row[0] * blindly)
    return {
        "from": games[0].date,
        "to": games[-1].date,
        "games": len(games),
        "points_given_away": 100 * lost / len(games),
        "share_of_random": lost / blindly,
        "grade": grade,
        "meaning": meaning,
    }


def as_uneven(faces: Sequence[int]) -> float:
    """How often a fair die is at least this uneven: chi-squared, at five degrees of freedom."""
    expected = sum(faces) / 6
    x = sum((count - expected) ** 2 for count in faces) / expected
    return math.erfc(math.sqrt(x / 2)) + math.sqrt(2 * x / math.pi) * math.exp(-x / 2) * (1 + x / 3)


def _dice(counts: list[list[int]]) -> dict[str, Any]:
    faces = np.sum([[0] * 6, *counts], axis=0).tolist()
    chance = as_uneven(faces) if sum(faces) >= LEAST_ROLLS else None
    return {"rolls": sum(faces), "faces": faces, "as_uneven": chance}


def statistics(sittings: Sequence[Sitting]) -> dict[str, Any]:
    """`sittings` are oldest first. Only finished games without help are graded."""
    finished = [own for own in sittings if own.won is not None]
    graded = [own for own in finished if not own.helped and own.blindly > 0]
    size = max(1, math.ceil(len(graded) / PERIODS))
    periods = [graded[max(0, end - size) : end] for end in range(len(graded), 0, -size)][::-1]
    # A game that was played on from another, or with the same seed, repeats its dice.
    once = {own.dice_key: own for own in sorted(sittings, key=lambda own: sum(own.dice))}.values()
    return {
        "games": len(finished),
        "unfinished": len(sittings) - len(finished),
        "helped": sum(own.helped for own in finished),
        "names": sorted({own.name for own in sittings} - {""}),
        "record": _record(finished),
        "over_time": list(map(_skill, periods)),
        "recent": _skill(graded[-RECENT:]) if graded else None,
        "dice": _dice([own.dice for own in once]),
        "bots_dice": _dice([own.bots_dice for own in once]),
    }
