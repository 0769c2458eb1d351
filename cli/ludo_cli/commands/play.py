"""Play Ludo in the terminal. Without flags, a start screen asks who plays, and under which rules.
The game saves itself after every roll.

Examples:
  ludo play
  ludo play --rules star --players 2 --level hard --tutor
  ludo play --players 2 --level match
  ludo play --level human easy easy --name Ada Bo
  ludo play --continue
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from ludo_cli.coach.progress import matched
from ludo_cli.commands import flags
from ludo_cli.plain.game import PlainGame
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import HUMAN, MAX_NAME, Lineup, clockwise
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.saves import last_unfinished
from ludo_cli.session.session import Session, trust
from ludo_cli.terminal import warn
from ludo_env import LudoError
from ludo_env.engine.board import seat_of, seating
from ludo_env.support import jit
from ludo_env.support.checks import brief, integer

NEW_GAME = ("rules", "pawns", "players", "color", "watch", "seed", "name")


def configure(parser: ArgumentParser) -> None:
    flags.add_rules(parser)
    parser.add_argument("--players", type=int, help="the number of players, 2-4 (default 4)")
    parser.add_argument(
        "--color",
        "--colour",
        nargs="+",
        help="your colour: red (the default), blue, green or yellow; or one for every seat",
    )
    parser.add_argument(
        "--level",
        nargs="+",
        metavar="AGENT",
        help="your opponents: one for all, or one for each seat, clockwise (default normal). "
        f"Say human for a person, and match for a level that follows your skill. "
        f"{flags.AGENT}",
    )
    parser.add_argument(
        "--name", nargs="+", help="your name, and then those of any other people, clockwise"
    )
    parser.add_argument(
        "--watch", action="store_true", default=None, help="let bots play every seat"
    )
    parser.add_argument("--seed", type=int, help="the seed of the dice")
    parser.add_argument("--speed", type=str.lower, choices=SPEEDS, help="speed of the animations")
    parser.add_argument(
        "--tutor",
        action=BooleanOptionalAction,
        help="explain each costly move, and offer to undo it",
    )
    parser.add_argument("--auto-roll", action=BooleanOptionalAction, help="roll without a key")
    flags.add_plain(parser, "play line by line")
    parser.add_argument(
        "--continue",
        dest="resume",
        type=int,
        nargs="?",
        const=1,
        metavar="N",
        help="go on with the last unfinished game, or the Nth last",
    )


def _names(given: list[str] | None, players: tuple[str, ...], last: Lineup) -> tuple[str, ...]:
    """Without any, someone who plays alone is called as they were the last time."""
    people = [index for index, player in enumerate(players) if player.strip().lower() == HUMAN]
    if given is None:
        is_alone = last.players.count(HUMAN) == len(people) == 1
        given = list(last.names_by_seat().values()) if is_alone else []
    if len(given) > len(people):
        raise LudoError(f"--name has more names than the game has people, which is {len(people)}")
    for name in (given := [name.strip() for name in given]):
        if len(name) > MAX_NAME or not name.isprintable():
            raise LudoError(
                f"a name has at most {MAX_NAME} printable characters, not {brief(name)}"
            )
    named = dict(zip(people, given, strict=False))
    return tuple(named.get(index, "") for index in range(len(players)))


def _lineup(arguments: Namespace, last: Lineup) -> Lineup:
    humans, levels = () if arguments.watch else (HUMAN,), arguments.level or ["normal"]
    color, *others = map(seat_of, ",".join(arguments.color or ["red"]).split(","))
    seats = clockwise(color, seating([color, *others])) if others else []
    implied = len(seats) or (len(levels) + len(humans) if len(levels) > 1 else 4)
    players = integer(implied if arguments.players is None else arguments.players, "players", 2, 4)
    if seats and len(seats) != players:
        raise LudoError(f"--color takes yours, or one for each of {players} players")
    bots = players - len(humans)
    if len(levels) not in (1, bots):
        raise LudoError(
            f"--level takes one name, or one for each of {bots} seats, not {len(levels)}"
        )
    seated = (*humans, *(levels * bots)[:bots])
    names = _names(arguments.name, seated, last)
    return Lineup(flags.rules_from(arguments), color, seated, names, tuple(seats))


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


def run(arguments: Namespace) -> int:
    preferences = Preferences.load()
    for name in ("speed", "tutor", "auto_roll"):
        if getattr(arguments, name) is not None:
            preferences.for_now(name, getattr(arguments, name))
    notices = [preferences.problem] if preferences.problem else []
    full_screen = flags.wants_screen(arguments)
    chosen = any(getattr(arguments, name) is not None for name in (*NEW_GAME, "level"))
    with jit.force(compiled=False):
        session = None
        if arguments.resume is not None:
            session = _resume(arguments, preferences, notices)
        elif chosen or not full_screen:
            lineup = _lineup(arguments, preferences.lineup)
            level = matched(Cast.of_lineup(lineup)) if lineup.has_match else None
            session = Session.new(
                lineup, preferences, arguments.seed, may_solve=True, matched=level
            )
        if session and not full_screen:
            for notice in notices:
                warn(notice)
            PlainGame(session, preferences, arguments.board).play()
            return 0

        from ludo_cli.screen.app import LudoApp

        return LudoApp(preferences, session, notices).run_to_end()
