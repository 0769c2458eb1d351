"""Go through a game: the chances at every roll, the costliest moves, and luck against skill."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.console import Console

from ludo_cli.coach import words
from ludo_cli.coach.review import review
from ludo_cli.session.lineup import HUMAN, short_name
from ludo_cli.session.saves import saved_games
from ludo_env import COLORS, FileError, LudoError, Record
from ludo_env.engine.board import seat_of
from ludo_env.support import jit
from ludo_env.support.checks import harmless

LONG_GAME = 1500  # rolls, past which compiling is quicker than interpreting


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="GAME_FILE", help="default: the last game"
    )
    parser.add_argument("--color", "--colour", help="whose moves to judge (default: the humans')")
    parser.add_argument("--gif", metavar="FILE", help="also write the game as an animation")


def run(arguments: Namespace) -> None:
    path = arguments.file or next(iter(saved_games("finished", "unfinished")), None)
    if path is None:
        raise LudoError("there is no game to review yet: play one, or name a game's file")
    record = Record.load(path)
    if arguments.gif and Path(arguments.gif).is_file():
        with Path(arguments.gif).open("rb") as file:
            if file.read(4) not in (b"", b"GIF8"):
                raise FileError(f"{arguments.gif} exists and is no GIF: choose another name")
    names = {seat: record.players[seat] or "" for seat in record.start.seats}
    focus = [seat for seat in names if names[seat] == HUMAN] or list(names)
    if arguments.color is not None:
        focus = [seat_of(arguments.color)]
        if focus[0] not in names:
            raise LudoError(f"{COLORS[focus[0]]} did not play in this game")
    titles = {seat: f"{words.name(seat)} ({harmless(short_name(names[seat]))})" for seat in names}
    console = Console()
    with jit.force(compiled=len(record.rolls) > LONG_GAME):
        console.print(
            review(record.replay(), titles, focus, console.width, console.options.ascii_only)
        )
    if arguments.gif:
        record.save_gif(arguments.gif)
