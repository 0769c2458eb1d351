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
from ludo_cli.session.bots import trust
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import HUMAN, MAX_NAME, Lineup, clockwise
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.saves import last_unfinished
from ludo_cli.session.session import Session
from ludo_cli.terminal import warn
from ludo_env import LudoError
from ludo_env.engine.board import seat_of, seating
from ludo_env.support import jit
from ludo_env.support.checks import brief, integer

NEW_GAME_FLAGS = ("rules", "pawns", "players", "color", "watch", "seed", "name")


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
    """One for each of `players`, or "". Without any given, a lone person keeps the last one."""
    people = [index for index, player in enumerate(players) if player.strip().lower() == HUMAN]
    if given is None:
        is_alone = last.players.count(HUMAN) == len(people) == 1
        given = list(last.names_by_seat().values()) if is_alone else []
    if len(given) > len(people):
        raise LudoError(f"--name has more names than the game has people, which is {len(people)}")
    names = [name.strip() for name in given]
    for name in names:
        if len(name) > MAX_NAME or not name.isprintable():
            raise LudoError(
                f"a name has at most {MAX_NAME} printable characters, not {brief(name)}"
            )
    named = dict(zip(people, names, strict=False))
    return tuple(named.get(index, "") for index in range(len(players)))


def _seats(colors: list[str]) -> list[int]:
    """Clockwise from the first. One word may hold several colours, as in red,blue."""
    first, *others = map(seat_of, ",".join(colors).split(","))
    return clockwise(first, seating([first, *others])) if others else [first]


def _players(arguments: Namespace, named_seats: list[int]) -> tuple[str, ...]:
    """Who plays, clockwise from the user's seat."""
    user = [] if arguments.watch else [HUMAN]
    levels = arguments.level or ["normal"]
    if arguments.players is not None:
        count = arguments.players
    elif named_seats:
        count = len(named_seats)
    elif len(levels) > 1:
        count = len(user) + len(levels)
    else:
        count = 4
    count = integer(count, "players", 2, 4)
    if named_seats and len(named_seats) != count:
        raise LudoError(f"--color takes yours, or one for each of {count} players")
    others = count - len(user)
    if len(levels) == 1:
        levels = levels * others
    if len(levels) != others:
        raise LudoError(
            f"--level takes one name, or one for each of {others} seats, not {len(levels)}"
        )
    return (*user, *levels)


def _lineup(arguments: Namespace, last: Lineup) -> Lineup:
    seats = _seats(arguments.color or ["red"])
    named_seats = seats if len(seats) > 1 else []  # one colour says only where the user sits
    players = _players(arguments, named_seats)
    names = _names(arguments.name, players, last)
    return Lineup(flags.rules_from(arguments), seats[0], players, names, tuple(named_seats))


def _new(arguments: Namespace, preferences: Preferences) -> Session:
    lineup = _lineup(arguments, preferences.lineup)
    level = matched(Cast.of_lineup(lineup)) if lineup.has_match else None
    return Session.new(lineup, preferences, arguments.seed, may_solve=True, matched=level)


def _resume(arguments: Namespace, preferences: Preferences, notices: list[str]) -> Session:
    """Why any games were passed over is added to `notices`."""
    for name in NEW_GAME_FLAGS:
        if getattr(arguments, name) is not None:
            raise LudoError(f"--continue keeps the saved game's settings, so it takes no --{name}")
    trust(arguments.level or (), preferences)
    nth_last = integer(arguments.resume, "--continue", 1)
    found, problems = last_unfinished(skip=nth_last - 1)
    if not found:
        raise LudoError(" ".join([*problems, "There is no unfinished game to continue."]))
    notices += problems
    slot, record = found
    return Session.resume(slot, record, preferences, may_solve=True)


def run(arguments: Namespace) -> int:
    preferences = Preferences.load()
    for name in ("speed", "tutor", "auto_roll"):
        if getattr(arguments, name) is not None:
            preferences.for_now(name, getattr(arguments, name))
    notices = [preferences.problem] if preferences.problem else []
    full_screen = flags.wants_screen(arguments)
    names_a_game = any(getattr(arguments, name) is not None for name in (*NEW_GAME_FLAGS, "level"))
    with jit.force(compiled=False):
        session = None  # the start screen then asks
        if arguments.resume is not None:
            session = _resume(arguments, preferences, notices)
        elif names_a_game or not full_screen:
            session = _new(arguments, preferences)
        if session and not full_screen:
            for notice in notices:
                warn(notice)
            PlainGame(session, preferences, arguments.board).play()
            return 0

        from ludo_cli.screen.app import LudoApp

        return LudoApp(preferences, session, notices).run_to_end()
