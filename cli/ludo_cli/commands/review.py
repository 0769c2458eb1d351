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
GIF_SIGNATURE = b"GIF8"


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


def _record(file: Path | None) -> Record:
    with jit.force(compiled=False):
        path = file or last_worth_reviewing()
    if path is None:
        raise LudoError("there is no game to review yet: play one, or name a game's file")
    return Record.load(path)


def _require_replaceable(gif: str) -> None:
    """An animation takes the place only of another, or of an empty file."""
    if Path(gif).is_file():
        with Path(gif).open("rb") as file:
            if file.read(len(GIF_SIGNATURE)) not in (b"", GIF_SIGNATURE):
                raise FileError(f"{gif} exists and is no GIF: choose another name")


def _judged_seats(cast: Cast, color: str | None) -> list[int]:
    if color is None:
        return cast.people or list(cast.players)
    seat = seat_of(color)
    if seat not in cast.players:
        raise LudoError(f"{COLORS[seat]} did not play in this game")
    return [seat]


def _print_review(record: Record, seats: list[int], has_pictures: bool) -> None:
    console = Console()
    is_ascii = console.options.ascii_only
    with jit.force(compiled=len(record.rolls) > LONG_GAME):
        analysis = Analysis(record)
        text = review(analysis, seats, console.width, is_ascii, has_pictures, charted=has_pictures)
    console.print(text)


def run(arguments: Namespace) -> int:
    record = _record(arguments.file)
    if arguments.gif:
        _require_replaceable(arguments.gif)
    seats = _judged_seats(Cast.of(record), arguments.color)
    if flags.wants_screen(arguments) and not arguments.gif:
        from ludo_cli.screen.app import LudoApp
        from ludo_cli.screen.pages.review import ReviewScreen

        preferences = Preferences.load()
        with jit.force(compiled=False):
            return LudoApp(preferences, ReviewScreen(record, preferences, seats)).run_to_end()
    _print_review(record, seats, arguments.board)
    if arguments.gif:
        record.save_gif(arguments.gif)
    return 0
