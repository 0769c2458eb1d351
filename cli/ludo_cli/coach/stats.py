"""Each person's record, their progress, and how fair their dice were."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ludo_agents import NAMES
from ludo_agents.players.spec import DIAL, GENERATIONS, Spec
from ludo_cli.coach.summaries import Sitting
from ludo_cli.coach.verdict import grade
from ludo_cli.session.cast import short_name

PERIODS = 10
RECENT = 10  # games
LEAST_ROLLS = 30  # five of each face, as the test of fairness needs


def _level(player: str) -> str:
    spec = Spec.parse(player, stored=True)
    return str(spec.exact) if GENERATIONS.get(spec.level or "", 1) > 1 else short_name(player)


def _in_order(level: str) -> tuple[int, int, str]:
    spec = Spec.parse(level)
    return [*NAMES, DIAL, None].index(spec.level), spec.skill or 0, level


def _record(finished: Sequence[Sitting]) -> list[dict[str, Any]]:
    """A game counts once for each level among its opponents."""
    games: dict[str, list[Sitting]] = {}
    for sitting in finished:
        for level in set(map(_level, sitting.opponents)):
            games.setdefault(level, []).append(sitting)
    return [
        {
            "against": level,
            "games": len(alone := [own for own in games[level] if not own.helped]),
            "won": sum(bool(own.won) for own in alone),
            "fair_share": float(np.mean([own.fair_share for own in alone])) if alone else None,
            "helped": len(games[level]) - len(alone),
            "helped_won": sum(bool(own.won) for own in games[level] if own.helped),
        }
        for level in sorted(games, key=_in_order)
    ]


def _skill(games: Sequence[Sitting]) -> dict[str, Any]:
    lost, blindly = (sum(own.given_away for own in games), sum(own.blindly for own in games))
    name, meaning = grade(lost, blindly)
    return {
        "from": games[0].date,
        "to": games[-1].date,
        "games": len(games),
        "points_given_away": 100 * lost / len(games),
        "share_of_random": lost / blindly,
        "grade": name,
        "meaning": meaning,
    }


def as_uneven(faces: Sequence[int]) -> float:
    """How often a fair die is at least this uneven: chi-squared, at five degrees of freedom."""
    expected = sum(faces) / 6
    x = sum((count - expected) ** 2 for count in faces) / expected
    return math.erfc(math.sqrt(x / 2)) + math.sqrt(2 * x / math.pi) * math.exp(-x / 2) * (1 + x / 3)


def _dice(sequences: Iterable[str]) -> dict[str, Any]:
    """A game that was played on from another, or with the same seed, repeats its dice."""
    pairs = itertools.pairwise([*sorted(sequences), ""])
    once = "".join(own.split(" ")[-1] for own, later in pairs if not later.startswith(own))
    faces = [once.count(face) for face in "123456"]
    chance = as_uneven(faces) if len(once) >= LEAST_ROLLS else None
    return {"rolls": len(once), "faces": faces, "as_uneven": chance}


def _counts(sittings: Sequence[Sitting]) -> dict[str, Any]:
    finished = {own.game: own.helped for own in sittings if own.won is not None}
    return {
        "games": len(finished),
        "unfinished": len({own.game for own in sittings}) - len(finished),
        "helped": sum(finished.values()),
        "dice": _dice(own.dice for own in sittings),
    }


def _person(sittings: Sequence[Sitting]) -> dict[str, Any]:
    """Only finished games without help are graded."""
    finished = [own for own in sittings if own.won is not None]
    graded = [own for own in finished if not own.helped and own.blindly > 0]
    size = max(1, math.ceil(len(graded) / PERIODS))
    periods = [graded[max(0, end - size) : end] for end in range(len(graded), 0, -size)][::-1]
    return {
        "name": sittings[-1].name if sittings else "",
        **_counts(sittings),
        "record": _record(finished),
        "over_time": list(map(_skill, periods)),
        "recent": _skill(graded[-RECENT:]) if graded else None,
    }


def statistics(sittings: Sequence[Sitting]) -> dict[str, Any]:
    """`sittings` are oldest first. Whoever played most is the first of the "people".

    The counts and the dice beside those are everyone's, and the record and grades the first's.
    """
    by_name: dict[str, list[Sitting]] = {}
    for own in sittings:
        by_name.setdefault(own.name.casefold(), []).append(own)
    people = [_person(own) for own in sorted(by_name.values(), key=len, reverse=True)]
    return {
        **(people[0] if people else _person([])),
        **_counts(sittings),
        "names": sorted({own["name"] for own in people} - {""}),
        "bots_dice": _dice(dice for own in sittings for dice in own.bots_dice),
        "people": people,
    }
