"""Each person's record, their progress, and how fair their dice were."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ludo_agents import NAMES
from ludo_agents.players.spec import DIAL, GENERATIONS, Spec
from ludo_cli.coach.progress import costliest_kind, counted
from ludo_cli.coach.skill import estimate, games_missing, shown_skill
from ludo_cli.coach.summaries import Sitting
from ludo_cli.coach.verdict import grade
from ludo_cli.session.cast import level_title, short_name
from ludo_env.drawing import words

PERIODS = 10
RECENT = 10  # games
HISTORY = 60  # games after which the skill is given
LEAST_ROLLS = 30  # five of each face, as the test of fairness needs


def _level(player: str) -> str:
    spec = Spec.parse(player, stored=True)
    return str(spec.exact) if GENERATIONS.get(spec.level or "", 1) > 1 else short_name(player)


def _in_order(player: str) -> tuple[int, int, str]:
    spec = Spec.parse(player, stored=True)
    return [*NAMES, DIAL, None].index(spec.level), spec.skill or 0, _level(player)


def _row(games: Sequence[Sitting]) -> dict[str, Any]:
    """Of games that are all of one kind."""
    opponents = sorted(games[0].opponents, key=_in_order)
    unhelped = [game for game in games if not game.helped]
    return {
        "against": ", ".join(dict.fromkeys(map(_level, opponents))),
        "opponents": words.listed(dict.fromkeys(map(level_title, opponents))),
        "rules": games[0].rules,
        "players": games[0].players,
        "games": len(unhelped),
        "won": sum(bool(game.won) for game in unhelped),
        "fair_share": games[0].fair_share if unhelped else None,
        "helped": len(games) - len(unhelped),
        "helped_won": sum(bool(game.won) for game in games if game.helped),
    }


def _record(finished: Sequence[Sitting]) -> list[dict[str, Any]]:
    """A row for each kind of game: its opponents, its rules and its number of players."""
    kinds: dict[tuple[Any, ...], list[Sitting]] = {}
    for game in finished:
        opponents = tuple(sorted(set(map(_in_order, game.opponents))))
        kinds.setdefault((opponents, game.rules, game.players), []).append(game)
    return [_row(kinds[kind]) for kind in sorted(kinds)]


def _period(games: Sequence[Sitting]) -> dict[str, Any]:
    lost = sum(game.given_away for game in games)
    name, meaning = grade(estimate([game.slips for game in games]).value)
    return {
        "from": games[0].date,
        "to": games[-1].date,
        "games": len(games),
        "points_given_away": 100 * lost / len(games),
        "share_of_random": lost / sum(game.blindly for game in games),
        "grade": name,
        "meaning": meaning,
    }


def _skill(sittings: Sequence[Sitting]) -> dict[str, Any]:
    """Now, and after each of the latest games."""
    games = [game for game in sittings if game.shows_skill]
    slips = counted(games)
    history = []
    for count in range(max(len(games) - HISTORY, 0) + 1, len(games) + 1):
        if then := shown_skill(slips[:count]):
            history.append({"date": games[count - 1].date, "skill": then.value})
    now = shown_skill(slips)
    kind, share = costliest_kind(sittings) or (None, None)
    return {
        "skill": now and now.value,
        "skill_interval": now and [now.low, now.high],
        "skill_games": len(games),
        "games_until_skill": games_missing(slips),
        "skill_over_time": history,
        "costliest_kind": kind,
        "costliest_kind_share": share,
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


def _counts(sittings: Sequence[Sitting], is_finished: Callable[[Sitting], bool]) -> dict[str, Any]:
    finished = [sitting for sitting in sittings if is_finished(sitting)]
    return {
        "games": len({sitting.game for sitting in finished}),
        "unfinished": len({sitting.game for sitting in sittings if not is_finished(sitting)}),
        "helped": len({sitting.game for sitting in finished if sitting.helped}),
        "dice": _dice(sitting.dice for sitting in sittings),
    }


def _person(sittings: Sequence[Sitting]) -> dict[str, Any]:
    """Only games with a result, and without help, are graded."""
    decided = [game for game in sittings if game.won is not None]
    graded = [game for game in decided if not game.helped and game.slips.choices]
    size = max(1, math.ceil(len(graded) / PERIODS))
    periods = [graded[max(0, end - size) : end] for end in range(len(graded), 0, -size)][::-1]
    return {
        "name": sittings[-1].name if sittings else "",
        **_counts(sittings, lambda game: game.is_over or game.won is not None),
        "without_result": sum(game.is_over and game.won is None for game in sittings),
        **_skill(sittings),
        "record": _record(decided),
        "over_time": list(map(_period, periods)),
        "recent": _period(graded[-RECENT:]) if graded else None,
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
        **_counts(sittings, lambda game: game.is_over),
        "names": sorted({own["name"] for own in people} - {""}),
        "bots_dice": _dice(dice for own in sittings for dice in own.bots_dice),
        "people": people,
    }
