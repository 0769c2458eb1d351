"""Find out whether agent A is better than agent B. Both get the same dice, and the luck is taken
out. To compare two ways to train, give several runs of each.

Examples:
  ludo compare runs/new runs/old --rules star --stop-early
  ludo compare --a runs/soap-* --b runs/adam-*
"""

import glob
import math
from argparse import ArgumentParser, Namespace

from ludo_agents import compare
from ludo_cli.commands import flags
from ludo_cli.terminal import warn
from ludo_env import LudoError

UNMET = 3  # an exit status; 1 and 2 mean bad input


def configure(parser: ArgumentParser) -> None:
    # Not by nargs="?", with which no flag could stand between the two.
    parser.add_argument("first", metavar="A", help=flags.AGENT).required = False
    parser.add_argument("second", metavar="B", help="the other agent").required = False
    for side in "ab":
        text = f"in place of {side.upper()}: runs that differ only in their seeds"
        parser.add_argument(f"--{side}", nargs="+", metavar="RUN", help=text)
    flags.add_rules(parser)
    flags.add_games(parser)
    flags.add_players(parser, "2, or 4 under teams")
    parser.add_argument(
        "--against", metavar="AGENT", help="let each meet this agent, and not each other"
    )
    parser.add_argument("--judge", metavar="AGENT", help=flags.LUCK_JUDGE)
    parser.add_argument("--stop-early", action="store_true", help="stop once the verdict is clear")
    parser.add_argument(
        "--require",
        type=float,
        metavar="POINTS",
        help=f"exit with {UNMET} unless the whole interval lies above this difference",
    )


def _expanded(patterns: list[str]) -> list[str]:
    """The shells of Windows expand no pattern. One that matches nothing stays as it is."""
    runs = []
    for pattern in patterns:
        matches = sorted(glob.glob(pattern)) if "*" in pattern else []  # noqa: PTH207
        runs += matches or [pattern]
    return runs


def _sides(arguments: Namespace) -> tuple[list[str], list[str]]:
    """The agents of A and of B. A side without a group takes the next single agent."""
    singles = [text for text in (arguments.first, arguments.second) if text is not None]
    groups = [group for group in (arguments.a, arguments.b) if group]
    if len(singles) + len(groups) != 2:
        raise LudoError("give two agents, A B, or two groups, --a RUN... --b RUN...")
    a = _expanded(arguments.a) if arguments.a else [singles[0]]
    b = _expanded(arguments.b) if arguments.b else [singles[-1]]
    return a, b


def run(arguments: Namespace) -> int:
    required = arguments.require
    if required is not None and not math.isfinite(required):
        raise LudoError(f"--require must be a number of points, not {required}")
    arguments.a, arguments.b = _sides(arguments)
    result = flags.play(compare, arguments, "a", "b", "players", "against", "stop_early", "judge")
    least = result["interval"][0]
    if required is None or least > required:
        return 0
    warn(f"{required:+g} points are required, and the interval begins at {least:+.2f}")
    return UNMET
