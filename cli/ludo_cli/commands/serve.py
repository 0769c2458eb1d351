"""Run an agent as a program, so that code in any language can ask it for moves. It reads one line
of JSON for each decision, and writes a pawn, 0-3. A line needs the keys "rules", "position" and
"die".

Examples:
  ludo serve hard
"""

from argparse import ArgumentParser, Namespace

from ludo_agents.players.serving import serve
from ludo_cli.commands import flags
from ludo_env.engine.dice import check_seed
from ludo_env.support.children import own_pipes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=flags.AGENT)
    parser.add_argument(
        "--seed", type=int, default=0, help="the seed of the agent's random choices (default 0)"
    )


def run(arguments: Namespace) -> None:
    serve(arguments.agent, check_seed(arguments.seed), *own_pipes())
