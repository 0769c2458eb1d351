"""Each person's record, their progress, and how fair their dice were."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ludo_agents import NAMES
from ludo_agents.players.spec import DIAL, GENERATIONS, Spec
from ludo_cli.coach.progress import costliest_kind, counted
from ludo_cli.coach.sitting import Sitting
from ludo_cli.coach.skill import estimate, games_missing, shown_skill
from ludo_cli.coach.verdict import grade
from ludo_cli.session.cast import level_title, short_name
from ludo_env.drawing import words

PERIODS = 10  # at most, into which a person's games are split to show their grades over time
RECENT = 10  # games, for the latest grade
HISTORY = 60  # the latest games, after each of which the skill is given
LEAST_ROLLS = 30  # five of each face, as the test of fairness needs


def _level(player: str) -> str:
    """With its generation, if the level has several."""
    spec = Spec.parse(player, stored=True)
    has_generations = GENERATIONS.get(spec.level or "", 1) > 1
    return str(spec.exact) if has_generations else short_name(player)


def _in_order(player: str) -> tuple[int, int, str]:
    """A key to sort by: the levels, then the dial's players by skill, then all others."""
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


def _periods(games: Sequence[Sitting]) -> list[Sequence[Sitting]]:
    """Oldest first. All are of one size, but the oldest may be shorter."""
    size = max(1, math.ceil(len(games) / PERIODS))
    ends = reversed(range(len(games), 0, -size))
    return [games[max(0, end - size) : end] for end in ends]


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
        "skill": now.value if now else None,
        "skill_interval": [now.low, now.high] if now else None,
        "skill_games": len(games),
        "games_until_skill": games_missing(slips),
        "skill_over_time": history,
        "costliest_kind": kind,
        "costliest_kind_share": share,
    }


def as_uneven(faces: Sequence[int]) -> float:
    """How often a fair die is at least this uneven: chi-squared, at five degrees of freedom."""
    expected = sum(faces) / 6
    chi2 = sum((count - expected) ** 2 for count in faces) / expected
    normal_tails = math.erfc(math.sqrt(chi2 / 2))
    return normal_tails + math.sqrt(2 * chi2 / math.pi) * math.exp(-chi2 / 2) * (1 + chi2 / 3)


def _dice(sequences: Iterable[str]) -> dict[str, Any]:
    """Each sequence is as `Sitting.dice`.

    A game that was played on from another, or with the same seed, repeats its dice. So a sequence
    with which another begins is left out.
    """
    rolls = ""
    for sequence, following in itertools.pairwise([*sorted(sequences), ""]):
        if not following.startswith(sequence):
            rolls += sequence.split(" ")[-1]
    faces = [rolls.count(face) for face in "123456"]
    chance = as_uneven(faces) if len(rolls) >= LEAST_ROLLS else None
    return {"rolls": len(rolls), "faces": faces, "as_uneven": chance}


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
    return {
        "name": sittings[-1].name if sittings else "",
        **_counts(sittings, lambda game: game.is_over or game.won is not None),
        "without_result": sum(game.is_over and game.won is None for game in sittings),
        **_skill(sittings),
        "record": _record(decided),
        "over_time": list(map(_period, _periods(graded))),
        "recent": _period(graded[-RECENT:]) if graded else None,
    }


def statistics(sittings: Sequence[Sitting]) -> dict[str, Any]:
    """`sittings` are oldest first. Whoever played most is the first of the "people".

    The counts and the dice beside those are everyone's, and the record and grades the first's.
    """
    by_name: dict[str, list[Sitting]] = {}
    for sitting in sittings:
        by_name.setdefault(sitting.name.casefold(), []).append(sitting)
    people = [_person(games) for games in sorted(by_name.values(), key=len, reverse=True)]
    return {
        **(people[0] if people else _person([])),
        **_counts(sittings, lambda game: game.is_over),
        "names": sorted({person["name"] for person in people} - {""}),
        "bots_dice": _dice(dice for sitting in sittings for dice in sitting.bots_dice),
        "people": people,
    }
