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
AXIS = 6  # columns, left of the chart
WIDEST_BAR = 3  # columns
NARROWEST = 20  # columns, of the chart with its axis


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
    columns = min((width - AXIS) // len(history), WIDEST_BAR)  # for each game
    lowest_bar = 1 / (8 * CHART_ROWS)  # an eighth of a row, so that every game shows
    heights = np.maximum((skills - bottom) / (top - bottom), lowest_bar)
    rows = charts.bars(heights.repeat(columns), CHART_ROWS, plain)
    marks = [str(top), *[""] * (CHART_ROWS - 2), str(bottom)]
    since = f"After each game since {history[0]['date'][:10]}:"
    return Sentences([since, *(f"{mark:>4} |{row}" for mark, row in zip(marks, rows, strict=True))])


def _progress(person: dict[str, Any], width: int, plain: bool) -> Iterator[Block]:
    if person["skill"] is None:
        lines = [not_yet(person["games_until_skill"])]
    else:
        skill = Skill(person["skill"], *person["skill_interval"])
        games = person["skill_games"]
        lines = [f"Skill {skill}, from {games} games. Easy has 0, and Hard about 100."]
    if person["costliest_kind"]:
        share = f"{person['costliest_kind_share']:.0%} of what you give away"
        lines.append(f"What costs you most: {person['costliest_kind']} ({share}).")
    yield Sentences(lines)
    if len(person["skill_over_time"]) > 1:
        yield _chart(person["skill_over_time"], width, plain)


def _games(person: dict[str, Any]) -> str:
    text = f"{person['games']} finished"
    if person["without_result"]:
        text += f" ({person['without_result']} without a result, as another resigned)"
    if person["unfinished"]:
        text += f", {person['unfinished']} to go on with"
    return text


def _fairness(whose: str, as_uneven: float | None) -> str:
    if as_uneven is None:
        return f"{whose}: fewer than {LEAST_ROLLS} rolls, too few to judge."
    if as_uneven < ODD:
        return f"{whose}: unusually uneven. A fair die is as uneven under {ODD:.0%} of the time."
    return f"{whose}: nothing odd. A fair die is as uneven {as_uneven:.0%} of the time."


def _dice(by_name: dict[str, dict[str, Any]]) -> Iterator[Block]:
    rolled = {whose: dice for whose, dice in by_name.items() if dice["rolls"]}
    if rolled:
        rows = [[whose, *map(str, dice["faces"])] for whose, dice in rolled.items()]
        yield Table(["dice", *"123456"], rows)
        yield Sentences([_fairness(whose, dice["as_uneven"]) for whose, dice in rolled.items()])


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
    report = as_text(_blocks(found, max(width, NARROWEST), plain))
    return report or "You have no saved games yet. Play one with: ludo play"
