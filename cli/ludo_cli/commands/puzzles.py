"""Practise finding the best move: first where you once missed it, and then in Hard's games.

Examples:
  ludo puzzles
  ludo puzzles --name Ada --count 5
"""

from argparse import ArgumentParser, Namespace

from ludo_cli.coach.puzzles import COUNT, Drill
from ludo_cli.commands import flags
from ludo_cli.plain.puzzles import ask_all
from ludo_cli.session.preferences import Preferences
from ludo_cli.terminal import warn
from ludo_env import LudoError
from ludo_env.engine.dice import check_seed
from ludo_env.support import jit
from ludo_env.support.checks import integer


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--count", type=int, default=COUNT, help=f"how many puzzles (default {COUNT})"
    )
    parser.add_argument("--name", help="ask only about this person's mistakes")
    flags.add_plain(parser, "ask line by line")
    group = parser.add_argument_group("the games of Hard's that further puzzles come from")
    flags.add_rules(group)
    group.add_argument(
        "--players", type=int, default=4, help="the number of players, 2-4 (default 4)"
    )
    group.add_argument("--seed", type=int, help="the seed of their dice")


def _drill(arguments: Namespace) -> Drill:
    rules = flags.rules_from(arguments)
    players = integer(arguments.players, "players", 2, 4)
    rules.start(players)  # raises where the rules do not allow so many
    if rules.pawns == 1:
        raise LudoError("one pawn leaves no choice, and so no puzzle")
    seed = None if arguments.seed is None else check_seed(arguments.seed)
    count = integer(arguments.count, "--count", 1)
    return Drill(rules, players, count, seed, arguments.name)


def run(arguments: Namespace) -> int:
    drill = _drill(arguments)
    status = 0
    with jit.force(compiled=False):
        if flags.wants_screen(arguments):
            from ludo_cli.screen.app import LudoApp
            from ludo_cli.screen.pages.puzzles import PuzzleScreen

            status = LudoApp(Preferences.load(), PuzzleScreen(drill)).run_to_end()
        else:
            if drill.problem:
                warn(drill.problem)
            ask_all(drill, arguments.board)
    print(drill.score)
    return status
