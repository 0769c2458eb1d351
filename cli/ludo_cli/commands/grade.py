"""Find out where an agent loses its games: how many points of win chance its moves give away, and
at which kind of decision.

Games of two players with one or two pawns are solved, and judged exactly. Expert judges all
others. With --decisions, the agent plays no games, and sits an exam of fixed choices instead.

Examples:
  ludo grade runs/first --rules star
  ludo grade runs/first --pawns 4 --players 4
  ludo grade mine.py:Chat --decisions 200 --on-fault random --store exam.db --csv answers.csv
"""

from argparse import ArgumentParser, Namespace

from ludo_agents import grade
from ludo_agents.solver.iteration import is_solved
from ludo_cli.commands import flags
from ludo_env import LudoError

SOLVED_GAMES = 10_000
JUDGED_GAMES = 400


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=flags.AGENT)
    flags.add_rules(parser, pawns=2)
    flags.add_games(parser, None, f"{SOLVED_GAMES} where solved, else {JUDGED_GAMES}")
    flags.add_players(parser, "2, or 4 under teams")
    parser.add_argument(
        "--judge", metavar="AGENT", help="an agent with values, to judge in place of the usual one"
    )
    parser.add_argument(
        "--decisions", type=int, metavar="N", help="sit the exam, with N of its 1,000 decisions"
    )
    parser.add_argument(
        "--store",
        metavar="FILE.db",
        help="keep the exam's answers in this file, so that the same command can resume",
    )
    parser.add_argument(
        "--csv",
        metavar="FILE",
        help="write each question of the exam, its reply and its cost there",
    )


def run(arguments: Namespace) -> None:
    if arguments.decisions is not None:
        if arguments.games is not None:
            raise LudoError("choose one of --games and --decisions")
        arguments.usual_pawns = 4
    rules = flags.rules_from(arguments)
    if arguments.games is None:
        is_small = is_solved(rules, arguments.players or (4 if rules.teams else 2))
        arguments.games = SOLVED_GAMES if is_small and not arguments.judge else JUDGED_GAMES
    flags.play(grade, arguments, "agent", "players", "judge", "decisions", "store", "csv")
    if rules.pawns < 4 and not arguments.json:
        print("--pawns 4 grades the full game.")
