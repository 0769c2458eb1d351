"""Go through a game with the coach: your chances at every roll, your costliest moves, and how much
of the result was luck.

Examples:
  ludo review
  ludo review game.ludo --color blue --plain
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.console import Console

from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.review import review
from ludo_cli.coach.saved import last_worth_reviewing
from ludo_cli.commands import flags
from ludo_cli.session.cast import Cast
from ludo_cli.session.preferences import Preferences
from ludo_env import COLORS, FileError, LudoError, Record
from ludo_env.engine.board import seat_of
from ludo_env.support import jit

LONG_GAME = 1500  # rolls, past which compiling is quicker than interpreting


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="GAME_FILE",
        help="a saved game (default: the last one that is finished or well begun)",
    )
    parser.add_argument("--color", "--colour", help="whose moves to judge (default: the humans')")
    flags.add_plain(parser, "print the review as text")
    parser.add_argument(
        "--gif", metavar="FILE", help="print the review, and write the game as an animation"
    )


def run(arguments: Namespace) -> int:
    with jit.force(compiled=False):
        path = arguments.file or last_worth_reviewing()
    if path is None:
        raise LudoError("there is no game to review yet: play one, or name a game's file")
    record = Record.load(path)
    if arguments.gif and Path(arguments.gif).is_file():
        with Path(arguments.gif).open("rb") as file:
            if file.read(4) not in (b"", b"GIF8"):
                raise FileError(f"{arguments.gif} exists and is no GIF: choose another name")
    cast = Cast.of(record)
    focus = cast.people or list(cast.players)
    if arguments.color is not None:
        focus = [seat_of(arguments.color)]
        if focus[0] not in cast.players:
            raise LudoError(f"{COLORS[focus[0]]} did not play in this game")
    if flags.wants_screen(arguments) and not arguments.gif:
        from ludo_cli.screen.app import LudoApp
        from ludo_cli.screen.pages.review import ReviewScreen

        preferences = Preferences.load()
        with jit.force(compiled=False):
            return LudoApp(preferences, ReviewScreen(record, preferences, focus)).run_to_end()
    console = Console()
    with jit.force(compiled=len(record.rolls) > LONG_GAME):
        plain, boards = console.options.ascii_only, arguments.board
        text = review(Analysis(record), focus, console.width, plain, boards, charted=boards)
    console.print(text)
    if arguments.gif:
        record.save_gif(arguments.gif)
    return 0
