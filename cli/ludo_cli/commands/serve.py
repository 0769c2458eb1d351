"""Run an agent as a program, so that code in any language can ask it for moves. It reads one line
of JSON for each decision, and writes a pawn, 0-3, or -1 where none may move. A line needs the keys
"rules", "position" and "die".

Examples:
  ludo serve hard
  ludo serve hard --json
"""

from argparse import ArgumentParser, Namespace

from ludo_agents.serving import serve
from ludo_cli.commands import flags
from ludo_env.engine.dice import check_seed
from ludo_host.channel import own_pipes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=flags.AGENT)
    parser.add_argument(
        "--seed", type=int, default=0, help="the seed of the agent's random choices (default 0)"
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="answer with objects: the question's id, the pawn, and any chances that the agent has",
    )


def run(arguments: Namespace) -> None:
    questions, answers = own_pipes()
    serve(arguments.agent, check_seed(arguments.seed), questions, answers, arguments.json)
