"""Your record against each level, what your moves give away, and how fair your dice were."""

import functools
from argparse import ArgumentParser, Namespace
from typing import Any

from ludo_agents.reports.result import Table, as_text
from ludo_cli.coach.stats import LEAST_ROLLS, statistics
from ludo_cli.coach.summaries import named, sittings
from ludo_cli.terminal import print_json, warn
from ludo_env import LudoError
from ludo_env.drawing import words
from ludo_env.support import progress
from ludo_env.support.checks import brief, harmless

BAR = 12  # columns
ODD = 0.01  # how seldom a fair die must be as uneven, for it to be worth a remark


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--name", help="only the games of the person of this name")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _print_table(heading: list[str], rows: list[list[str]]) -> None:
    print(as_text([Table(heading, rows)]))


def _record(rows: list[dict[str, Any]]) -> None:
    def cells(row: dict[str, Any]) -> list[str]:
        games, helped = row["games"], row["helped"]
        shares = [f"{row['won'] / games:.0%}", f"{row['fair_share']:.0%}"] if games else ["-"] * 2
        aided = [f"{row['helped_won']} of {helped}" if helped else "-"] * any_helped
        return [row["against"], f"{row['won']} of {games}", *shares, *aided]

    any_helped = any(row["helped"] for row in rows)
    print()
    _print_table(["against", "won", "", "par", *["helped"] * any_helped], list(map(cells, rows)))


def _skill(periods: list[dict[str, Any]], recent: dict[str, Any]) -> None:
    most = max(period["points_given_away"] for period in periods) or 1
    print("\nPoints of win chance given away in a game; fewer is better.")
    rows = []
    for own in periods:
        points = own["points_given_away"]
        bar = ("#" * round(BAR * points / most)).ljust(BAR)
        rows.append([own["to"][:10], str(own["games"]), f"{points:.1f}", own["grade"], bar])
    _print_table(["up to", "games", "points", "grade", ""], rows)
    last = "game" if recent["games"] == 1 else f"{recent['games']} games"
    print(f"Your last {last}: {recent['grade']}, {recent['meaning']}.")


def _dice(found: dict[str, dict[str, Any]]) -> None:
    print()
    rows = [[whose, *map(str, own["faces"])] for whose, own in found.items() if own["rolls"]]
    _print_table(["dice", *"123456"], rows)
    for whose, own in found.items():
        if (chance := own["as_uneven"]) is not None:
            verdict = "unusually uneven" if chance < ODD else "nothing odd"
            often = "under 1%" if chance < ODD else f"{chance:.0%}"
            print(f"{whose.capitalize()}: {verdict}. A fair die is as uneven {often} of the time.")
        elif own["rolls"]:
            print(f"{whose.capitalize()}: fewer than {LEAST_ROLLS} rolls, too few to judge.")


def run(arguments: Namespace) -> None:
    track = functools.partial(progress.bar, True, desc="Judging new games", delay=1)
    everyones, problems = sittings(track=track)
    for problem in problems:
        warn(f"{problem}. It is left out.")
    own = named(everyones, arguments.name)
    if everyones and not own:
        names = sorted({sitting.name for sitting in everyones} - {""})
        known = f"the saved games have {words.listed(names)}" if names else "no game has names"
        raise LudoError(f"nobody called {brief(arguments.name)} has played: {known}")
    found = statistics(own)
    if arguments.json:
        print_json(found)
        return
    if not own:
        print("You have no saved games yet. Play one with: ludo play")
        return
    whose = f" by {words.listed(found['names'])}" if found["names"] else ""
    print(harmless(f"Games{whose}: {found['games']} finished, {found['unfinished']} unfinished."))
    if found["record"]:
        _record(found["record"])
    if found["recent"]:
        _skill(found["over_time"], found["recent"])
    if found["dice"]["rolls"]:
        _dice({"yours": found["dice"], "the bots'": found["bots_dice"]})
