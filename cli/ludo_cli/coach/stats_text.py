"""The statistics as text, for the command and for the screen."""

from collections.abc import Iterator
from typing import Any

from ludo_agents.reports.result import Block, Sentences, Table, as_text
from ludo_cli.coach.stats import LEAST_ROLLS
from ludo_env.support.checks import harmless

BAR = 12  # columns
ODD = 0.01  # how seldom a fair die must be as uneven, for it to be worth a remark


def _record(levels: list[dict[str, Any]]) -> Table:
    rows = []
    for level in levels:
        against, games, won = level["against"], level["games"], level["won"]
        if games:
            shares = f"{won / games:.0%}", f"{level['fair_share']:.0%}"
            rows.append([against, str(games), str(won), *shares])
        if level["helped"]:
            rows.append(
                [f"{against}, helped", str(level["helped"]), str(level["helped_won"]), "", ""]
            )
    return Table(["against", "games", "won", "rate", "fair share"], rows)


def _skill(periods: list[dict[str, Any]], recent: dict[str, Any]) -> Iterator[Block]:
    most, rows = max(period["points_given_away"] for period in periods) or 1, []
    for own in periods:
        points = own["points_given_away"]
        bar = ("#" * round(BAR * points / most)).ljust(BAR)
        rows.append([own["to"][:10], str(own["games"]), f"{points:.1f}", own["grade"], bar])
    last = "game" if recent["games"] == 1 else f"{recent['games']} games"
    grade = f"The last {last}: {recent['grade']}, {recent['meaning']}."
    yield Sentences([grade, "Points of win chance given away in a game; fewer is better."])
    yield Table(["up to", "games", "points", "grade", ""], rows)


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


def _blocks(found: dict[str, Any]) -> Iterator[Block]:
    dice = {}
    for person in found["people"]:
        name = harmless(person["name"]) or "You"
        yield f"{name}: {person['games']} finished, {person['unfinished']} unfinished."
        if person["record"]:
            yield _record(person["record"])
        if person["recent"]:
            yield from _skill(person["over_time"], person["recent"])
        dice[name] = person["dice"]
    yield from _dice(dice | {"The bots": found["bots_dice"]})


def stats_text(found: dict[str, Any]) -> str:
    """Of what `statistics` found."""
    return as_text(_blocks(found)) or "You have no saved games yet. Play one with: ludo play"
