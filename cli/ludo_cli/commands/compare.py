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

UNMET = 3  # 1 and 2 mean bad input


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


def _sides(arguments: Namespace) -> list[list[str]]:
    """A pattern is expanded here, since the shells of Windows do not."""
    loose = [text for text in (arguments.first, arguments.second) if text is not None]
    if len(loose) != (not arguments.a) + (not arguments.b):
        raise LudoError("give two agents, A B, or two groups, --a RUN... --b RUN...")
    return [
        [run for text in group for run in ("*" in text and sorted(glob.glob(text))) or [text]]  # noqa: PTH207
        if group
        else [loose.pop(0)]
        for group in (arguments.a, arguments.b)
    ]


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
