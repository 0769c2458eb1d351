"""Run an agent as a program: it reads a line of JSON for each decision, and writes a pawn, 0-3.

The smallest line is  {"rules": "star", "position": "red=28,9,y,y green=4,y,y,y turn=red", "die": 2}
"""

from argparse import ArgumentParser, Namespace

from ludo_agents.players.serving import serve
from ludo_cli.commands import flags
from ludo_env.engine.dice import check_seed
from ludo_env.support.children import own_pipes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=flags.AGENT)
    parser.add_argument("--seed", type=int, default=0, help="for the agent's `seed` (default 0)")


def run(arguments: Namespace) -> None:
    serve(arguments.agent, check_seed(arguments.seed), *own_pipes())
