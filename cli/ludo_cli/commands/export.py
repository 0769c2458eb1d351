"""Write a player as one ONNX file, for an app without Python. It takes pawns, and gives each
seat's chance to win.

The player is swift, or a run that was trained with --encoder pairs. A file is for one rule set.

Examples:
  ludo export swift swift.onnx --rules star
  ludo export runs/quick mine.onnx --rules star --players 4
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ludo_agents import export
from ludo_cli.commands import flags
from ludo_env.engine.rules import rules_name


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="swift, a run's folder, or a weights file")
    parser.add_argument("out", metavar="FILE.onnx", type=Path, help="the file to write")
    flags.add_rules(parser)
    flags.add_players(parser, "any")


def run(arguments: Namespace) -> None:
    rules = flags.rules_from(arguments)
    export(arguments.agent, arguments.out, rules=rules, players=arguments.players)
    kilobytes = arguments.out.stat().st_size / 1000
    print(f"Wrote {arguments.out}, {kilobytes:,.0f} kB, for the rules {rules_name(rules)}.")
