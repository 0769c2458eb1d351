"""Write the positions of an agent's games, with a judge's chance for each move, as a .npz file."""

from argparse import ArgumentParser, Namespace

from ludo_agents import dataset
from ludo_cli.commands import flags
from ludo_cli.commands.results import print_faults
from ludo_env.support.checks import harmless


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="FILE.npz", help="the file to write")
    parser.add_argument(
        "--agent", default="hard", help=f"plays every seat (default hard): {flags.AGENT}"
    )
    parser.add_argument("--judge", default="hard", help="gives the moves' chances (default hard)")
    parser.add_argument("--players", type=int, default=4, help="2, 3 or 4 (the default)")
    flags.add_rules(parser)
    flags.add_games(parser)


def run(arguments: Namespace) -> None:
    result = flags.play(dataset, arguments, "out", "agent", "judge")
    if arguments.json:
        return
    text = "{rows:,} positions from {games:,} games of {agent}, model-labelled by {judge}, are in "
    print(harmless(text.format(**result) + arguments.out))
    print_faults([result | {"name": result["agent"]}])
