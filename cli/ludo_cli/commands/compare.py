"""Find out whether A is better than B: on the same dice, and with the luck taken out."""

import math
from argparse import ArgumentParser, Namespace

from ludo_agents import compare
from ludo_agents.tournament.reports import shown
from ludo_cli.commands import flags
from ludo_cli.terminal import percent, print_table, warn
from ludo_env import LudoError
from ludo_env.support.checks import harmless

UNMET = 3  # 1 and 2 mean bad input


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=flags.AGENT)
    parser.add_argument("b", metavar="B", help="the same")
    flags.add_rules(parser)
    flags.add_games(parser)
    parser.add_argument("--players", type=int, help="seats in a game (default 2; 4 under teams)")
    parser.add_argument("--against", metavar="AGENT", help="each meets this agent, not the other")
    parser.add_argument(
        "--require",
        type=float,
        metavar="POINTS",
        help=f"exit with {UNMET} unless the whole interval lies above this difference",
    )


def run(arguments: Namespace) -> int:
    required = arguments.require
    if required is not None and not math.isfinite(required):
        raise LudoError(f"--require must be a number of points, not {required}")
    result = flags.play(compare, arguments, "a", "b", "against")
    if not arguments.json:
        third = f", each against {harmless(result['against_player'])}" if result["against"] else ""
        print("{games:,} games, {players} players, {rules}, seed {seed}".format(**result) + third)
        print()
        rows = [
            [shown(own), percent(own["win_rate"]), "-".join(map(percent, own["interval"]))]
            for own in (result["a"], result["b"])
        ]
        print_table(["agent", "wins without luck", "95% interval"], rows)
        print(f"\n{harmless(result['verdict'])}")
    least = result["interval"][0]
    if required is None or least > required:
        return 0
    warn(f"{required:+g} points are required, and the interval begins at {least:+.2f}")
    return UNMET
