"""The `ludo` command. It imports only the command that was asked for, so that help is instant."""

import argparse
import difflib
import errno
import importlib
import io
import logging
import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from ludo_cli.stopping import Terminated, on_termination, status_of

COMMANDS = {
    "play": "play a game in the terminal",
    "review": "go through a game with the coach",
    "puzzles": "practise on your own mistakes",
    "stats": "see your record, your progress and your dice",
    "train": "train a player by self-play, or from a teacher",
    "dataset": "write training data from an agent's games",
    "arena": "measure how often agents win against each other",
    "compare": "find out whether one agent is better than another",
    "grade": "find out where an agent loses its games",
    "standings": "show the table of an arena that is kept in a file",
    "serve": "run an agent as a program, for other languages",
    "export": "write a player as an ONNX file, for an app without Python",
    "analyse": "find the best move in a position, or set up a board",
    "solve": "solve the two-player game with one or two pawns each",
}
SPELLINGS = {"analyze": "analyse"}
READER_LEFT = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from ludo_env.support.checks import harmless

        self.exit(2, f"{self.prog}: {harmless(message)}\nSee '{self.prog} --help'.\n")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        from ludo_cli.terminal import warn

        with tqdm.external_write_mode(sys.stderr):  # above any progress bar
            warn(record.getMessage())


def _nearest(word: str, known: Sequence[str]) -> str:
    near = difflib.get_close_matches(word.partition("=")[0].lower()[:80], known, 1)
    return f": did you mean {near[0]}?" if near else ""


def _command(argv: Sequence[str]) -> str:
    """The command's name. Anything else ends here, with help or an error."""
    if argv and (name := SPELLINGS.get(argv[0], argv[0])) in COMMANDS:
        return name
    parser = _Parser(prog="ludo", description="Ludo: play it, train players for it, and rate them.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.epilog = "Begin with 'ludo play'. 'ludo COMMAND --help' has examples for each command."
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if argv and not argv[0].startswith("-"):
        parser.error(f"unknown command {argv[0]!r}{_nearest(argv[0], list(COMMANDS))}")
    if parser.parse_args(argv).version:
        from importlib.metadata import version

        print(version("ludo-env"))
    else:
        parser.print_help()
    parser.exit()


def parser_of(name: str) -> argparse.ArgumentParser:
    """A command's docstring is its help. Its examples keep their lines."""
    command = importlib.import_module(f"ludo_cli.commands.{name}")
    *paragraphs, examples = (command.__doc__ or "").split("\n\n")
    width = max(shutil.get_terminal_size().columns - 2, 20)
    parser = _Parser(
        prog=f"ludo {name}",
        description="\n\n".join([*(textwrap.fill(text, width) for text in paragraphs), examples]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.configure(parser)
    parser.set_defaults(run=command.run)
    return parser


def _run(argv: Sequence[str]) -> int:
    name = _command(argv)
    parser = parser_of(name)
    arguments, extra = parser.parse_known_args(argv[1:])
    if extra:
        flags = [word.strip("[]") for word in parser.format_usage().split() if "--" in word]
        parser.error(f"unknown argument {extra[0]!r}{_nearest(extra[0], flags)}")

    from ludo_cli.terminal import warn
    from ludo_env import LudoError

    try:
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
    except LudoError as error:
        warn(error)
        return 1
    except MemoryError as error:
        warn(f"out of memory: {error}".removesuffix(": "))
        return 1
    except OSError as error:
        if error.errno in READER_LEFT and not error.filename:
            # Python would complain again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        else:
            warn(f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    return status


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout):  # any terminal's encoding, and any bytes over a pipe
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")
    for package in ("ludo_env", "ludo_agents", "ludo_train"):
        logging.getLogger(package).handlers = [_Notices()]
    try:
        with on_termination():
            return _run(sys.argv[1:] if argv is None else argv)
    except (KeyboardInterrupt, Terminated) as stop:
        with suppress(OSError):  # the terminal may be gone
            print(file=sys.stderr)
        return status_of(stop)
