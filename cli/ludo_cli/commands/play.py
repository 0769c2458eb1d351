"""Play Ludo. Without flags, a start screen asks how; the game saves itself as it goes."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from ludo_cli import plain
from ludo_cli.commands import flags
from ludo_cli.session.lineup import HUMAN, Lineup
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.saves import last_unfinished
from ludo_cli.session.session import Session, trust
from ludo_cli.stopping import on_termination
from ludo_cli.terminal import warn
from ludo_env import LudoError
from ludo_env.engine.board import seat_of
from ludo_env.support import jit
from ludo_env.support.checks import integer

NEW_GAME = ("rules", "pawns", "players", "color", "watch", "seed")


def configure(parser: ArgumentParser) -> None:
    flags.add_rules(parser)
    parser.add_argument("--players", type=int, help="2, 3 or 4 (the default)")
    parser.add_argument(
        "--color", "--colour", help="yours: red (the default), blue, green or yellow"
    )
    parser.add_argument(
        "--level",
        nargs="+",
        metavar="AGENT",
        help=f"one for all opponents or one each, clockwise (default normal): human, {flags.AGENT}",
    )
    parser.add_argument("--watch", action="store_true", default=None, help="bots play every seat")
    parser.add_argument("--seed", type=int, help="the seed of the dice")
    parser.add_argument("--speed", type=str.lower, choices=SPEEDS, help="of the animations")
    parser.add_argument("--plain", action="store_true", help="play line by line")
    parser.add_argument(
        "--continue",
        dest="resume",
        type=int,
        nargs="?",
        const=1,
        metavar="N",
        help="go on with the last unfinished game, or the Nth last",
    )


def _lineup(arguments: Namespace) -> Lineup:
    humans, levels = () if arguments.watch else (HUMAN,), arguments.level or ["normal"]
    implied = len(levels) + len(humans) if len(levels) > 1 else 4
    players = integer(implied if arguments.players is None else arguments.players, "players", 2, 4)
    bots = players - len(humans)
    if len(levels) not in (1, bots):
        raise LudoError(
            f"--level takes one name, or one for each of {bots} seats, not {len(levels)}"
        )
    color = seat_of("red" if arguments.color is None else arguments.color)
    return Lineup(flags.rules_from(arguments), color, (*humans, *(levels * bots)[:bots]))


def _resume(arguments: Namespace, preferences: Preferences, notices: list[str]) -> Session:
    for name in NEW_GAME:
        if getattr(arguments, name) is not None:
            raise LudoError(f"--continue keeps the saved game's settings, so it takes no --{name}")
    trust(arguments.level or (), preferences)
    found, problems = last_unfinished(integer(arguments.resume, "--continue", 1) - 1)
    if not found:
        raise LudoError(" ".join([*problems, "There is no unfinished game to continue."]))
    notices += problems
    return Session.resume(*found, preferences, may_solve=True)


def _has_screen() -> bool:
    terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return terminal and os.environ.get("TERM") != "dumb" and "utf" in sys.stdout.encoding.lower()


def run(arguments: Namespace) -> int:
    preferences = Preferences.load()
    preferences.speed = arguments.speed or preferences.speed
    notices = [preferences.problem] if preferences.problem else []
    full_screen = _has_screen() and not arguments.plain
    chosen = any(getattr(arguments, name) is not None for name in (*NEW_GAME, "level"))
    with jit.force(compiled=False):
        session = None
        if arguments.resume is not None:
            session = _resume(arguments, preferences, notices)
        elif chosen or not full_screen:
            session = Session.new(_lineup(arguments), preferences, arguments.seed, may_solve=True)
        if session and not full_screen:
            for notice in notices:
                warn(notice)
            plain.play(session)
            return 0

        from ludo_cli.screen.app import LudoApp

        app = LudoApp(preferences, session, notices)
        with on_termination(app.terminate):
            failure = app.run()
        if app.session and (farewell := app.session.farewell()):
            with suppress(OSError):  # the terminal may be gone
                print(farewell)
        if failure:
            raise failure
        return app.return_code or 0
