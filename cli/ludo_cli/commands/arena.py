"""Measure how often each of some agents wins. They play in every order of seats, on the same dice.

With more agents than seats, every group that they can form plays, and each agent gets a rating.
With two or more of skill:0 to skill:100 among them, each gets a skill on that scale.
Under teams, four agents are two pairs, A B against C D; otherwise each plays a whole side.

Examples:
  ludo arena hard heuristic heuristic heuristic --rules star
  ludo arena mine.py:act skill:20 skill:80
  ludo arena easy normal hard runs/first --players 2
  ludo arena Ada=ada.py:act hard --on-fault forfeit --store league.db
"""

from argparse import ArgumentParser, Namespace

from ludo_agents import arena
from ludo_agents.players.spec import Spec
from ludo_agents.tournament.entrants import Named
from ludo_cli.commands import flags
from ludo_env import LudoError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agents", nargs="+", metavar="[NAME=]AGENT", help=flags.AGENT)
    flags.add_rules(parser)
    flags.add_games(parser, seed="auto")
    flags.add_players(parser, "one for each agent, or 2 for more than four")
    parser.add_argument("--position", help='where every game begins: "red=5,y,y,y ... turn=red"')
    parser.add_argument(
        "--luck",
        action="store_true",
        help="take the luck out of win rates, ratings and skills, so that they need fewer games",
    )
    parser.add_argument("--judge", metavar="AGENT", help=f"{flags.LUCK_JUDGE}. It implies --luck.")
    parser.add_argument("--records", metavar="FOLDER", help="save each game in this folder")
    parser.add_argument("--csv", metavar="FILE", help="write a row for each game to this file")
    parser.add_argument(
        "--store",
        metavar="FILE.db",
        help="keep every game in this file, so that the same command can resume",
    )
    parser.add_argument(
        "--logs", metavar="FOLDER", help="keep each entrant's error output there, as NAME.log"
    )
    parser.add_argument("--markdown", action="store_true", help="print the table as Markdown")
    flags.add_crosstable(parser)


def _exists(spec: Spec) -> bool:
    """Whether it is a program, or names a file or a folder that is there."""
    if spec.is_program or spec.path:
        return True
    if spec.target:
        place, _ = spec.target
        return bool(Spec(place).path)
    return False


def from_argument(text: str) -> str | Named:
    """`NAME=AGENT`, unless the whole text is an agent, as `runs/lr=0.1` and `RUN@model=` are."""
    name, _, agent = text.partition("=")
    if not agent or _exists(Spec.parse(text)) or name.endswith(("@model", "@encoder")):
        return text
    is_like_a_path = "/" in name or "\\" in name
    rest = Spec.parse(agent)
    if is_like_a_path and not (rest.level or _exists(rest)):
        return text  # a misspelt path, which the error should name whole
    return Named(name, agent)


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.markdown:
        raise LudoError("choose one of --json and --markdown")
    arguments.agents = [from_argument(text) for text in arguments.agents]
    passed_on = "agents", "players", "position", "luck", "judge", "records", "csv", "store", "logs"
    try:
        flags.play(arena, arguments, *passed_on)
    except BaseException as stop:  # an interrupted arena hands over its standings so far
        if so_far := getattr(stop, "standings", None):
            flags.show(so_far, arguments)
        raise
