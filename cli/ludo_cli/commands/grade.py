"""Measure an agent against perfect play, in the game of two players with two pawns each."""

import json
from argparse import ArgumentParser, Namespace

from ludo_agents import grade
from ludo_cli.commands import flags
from ludo_cli.terminal import harmless, percent


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=flags.AGENT)
    flags.add_rules(parser, pawns=2)
    flags.add_games(parser)


def run(arguments: Namespace) -> None:
    rules = flags.rules_from(arguments, pawns=2)
    result = grade(arguments.agent, rules, arguments.games, arguments.seed, progress=True)
    if arguments.json:
        print(json.dumps(result, indent=2))
        return
    lost, (low, high) = result["points_lost"], result["interval"]
    print(f"{harmless(result['name'])} against perfect play, {rules}, {result['games']:,} games")
    print(f"Gives away {lost:.2f} points of win chance a game ({low:.2f}-{high:.2f}).")
    print(f"Plays the best move in {percent(result['best_moves'])} of the decisions that matter.")
