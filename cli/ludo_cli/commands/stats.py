"""Show each person's skill over time, what costs them most, their record, and whether their
dice were fair.

Examples:
  ludo stats --name Ada
"""

import functools
from argparse import ArgumentParser, Namespace

from rich.console import Console

from ludo_cli.coach.stats import statistics
from ludo_cli.coach.stats_text import stats_text
from ludo_cli.coach.summaries import named, sittings
from ludo_cli.terminal import print_json, warn
from ludo_env import LudoError
from ludo_env.drawing import words
from ludo_env.support import progress
from ludo_env.support.checks import brief


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--name", help="show only this person")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    track = functools.partial(progress.bar, True, desc="Judging new games", delay=1)
    everyones, problems = sittings(track=track)
    for problem in problems:
        warn(f"{problem}. It is left out.")
    chosen = named(everyones, arguments.name)
    if everyones and not chosen:
        names = sorted({sitting.name for sitting in everyones} - {""})
        known = f"the saved games have {words.listed(names)}" if names else "no game has names"
        raise LudoError(f"nobody called {brief(arguments.name)} has played: {known}")
    found = statistics(chosen)
    if arguments.json:
        print_json(found)
    else:
        console = Console()
        print(stats_text(found, console.width, console.options.ascii_only))
