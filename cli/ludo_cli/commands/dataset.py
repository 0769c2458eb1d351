"""Write training data: every position of an agent's games, with a judge's chance to win after each
move, as a .npz file.

Examples:
  ludo dataset --out games.npz --agent hard --games 1000
"""

from argparse import ArgumentParser, Namespace

from ludo_agents import dataset
from ludo_cli.commands import flags


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="FILE.npz", help="the file to write")
    flags.add_agent_and_judge(parser, "gives the moves' chances")
    flags.add_players(parser, "4", default=4)
    flags.add_rules(parser)
    flags.add_games(parser)


def run(arguments: Namespace) -> None:
    flags.play(dataset, arguments, "out", "agent", "players", "judge")
