"""The statistics as text, for the command and for the screen."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ludo_agents.reports.result import Block, Listing, Sentences, Table, as_text
from ludo_cli.coach import charts
from ludo_cli.coach.progress import not_yet
from ludo_cli.coach.skill import Skill
from ludo_cli.coach.stats import LEAST_ROLLS
from ludo_env.engine.rules import rules_name
from ludo_env.support.checks import harmless

ODD = 0.01  # how seldom a fair die must be as uneven, for it to be worth a remark
CHART_ROWS = 6
CHART_STEP = 10  # its ends are multiples of this skill
AXIS = 6  # columns


def _results(kind: dict[str, Any]) -> str:
    """Of one kind of game."""
    won = []
    if kind["games"]:
        won.append(f"{kind['won']} of {kind['games']}")
    if kind["helped"]:
        won.append(f"{kind['helped_won']} of {kind['helped']} with help")
    table = f"{rules_name(kind['rules'])}, {kind['players']} players"
    return f"{kind['opponents']} ({table}): {', and '.join(won)}"


def _chart(history: list[dict[str, Any]], width: int, plain: bool) -> Sentences:
    """A bar for each of the latest games, as many as fit."""
    history = history[-(width - AXIS) :]
    skills = np.array([point["skill"] for point in history])
    bottom = max(CHART_STEP * (math.floor(skills.min() / CHART_STEP) - 1), 0)
    top = CHART_STEP * (math.floor(skills.max() / CHART_STEP) + 1)
    columns = min((width - AXIS) // len(history), 3)  # for each game
    heights = np.maximum((skills - bottom) / (top - bottom), 1 / (8 * CHART_ROWS))
    rows = charts.bars(heights.repeat(columns), CHART_ROWS, plain)
    marks = [str(top), *[""] * (CHART_ROWS - 2), str(bottom)]
    since = f"After each game since {history[0]['date'][:10]}:"
    return Sentences([since, *(f"{mark:>4} |{row}" for mark, row in zip(marks, rows, strict=True))])


def _progress(person: dict[str, Any], width: int, plain: bool) -> Iterator[Block]:
    lines = [not_yet(person["games_until_skill"])]
    if person["skill"] is not None:
        skill = Skill(person["skill"], *person["skill_interval"])
        lines = [
            f"Skill {skill}, from {person['skill_games']} games. Easy has 0, and Hard about 100."
        ]
    if person["costliest_kind"]:
        share = f"{person['costliest_kind_share']:.0%} of what you give away"
        lines.append(f"What costs you most: {person['costliest_kind']} ({share}).")
    yield Sentences(lines)
    if len(person["skill_over_time"]) > 1:
        yield _chart(person["skill_over_time"], width, plain)


def _games(person: dict[str, Any]) -> str:
    parts = [f"{person['games']} finished"]
    if person["without_result"]:
        parts[0] += f" ({person['without_result']} without a result, as another resigned)"
    if person["unfinished"]:
        parts.append(f"{person['unfinished']} to go on with")
    return ", ".join(parts)


def _dice(found: dict[str, dict[str, Any]]) -> Iterator[Block]:
    def verdict(whose: str, chance: float | None) -> str:
        if chance is None:
            return f"{whose}: fewer than {LEAST_ROLLS} rolls, too few to judge."
        told = "unusually uneven" if chance < ODD else "nothing odd"
        often = "under 1%" if chance < ODD else f"{chance:.0%}"
        return f"{whose}: {told}. A fair die is as uneven {often} of the time."

    if found := {whose: own for whose, own in found.items() if own["rolls"]}:
        yield Table(["dice", *"123456"], [[key, *map(str, found[key]["faces"])] for key in found])
        yield Sentences([verdict(whose, own["as_uneven"]) for whose, own in found.items()])


def _blocks(found: dict[str, Any], width: int, plain: bool) -> Iterator[Block]:
    dice = {}
    for person in found["people"]:
        name = harmless(person["name"])
        whose = f"{name}'s" if name else "Your"
        yield f"{whose} games: {_games(person)}."
        yield from _progress(person, width, plain)
        if person["record"]:
            yield Listing("Games won, against:", list(map(_results, person["record"])))
        dice[name or "You"] = person["dice"]
    yield from _dice(dice | {"The bots": found["bots_dice"]})


def stats_text(found: dict[str, Any], width: int, plain: bool = False) -> str:
    """Of what `statistics` found. A chart fits in `width` columns. With `plain` it is ASCII."""
    report = as_text(_blocks(found, max(width, 20), plain))
    return report or "You have no saved games yet. Play one with: ludo play"
