"""Show the standings of an arena that was played with --store, even while it still runs.

Examples:
  ludo standings league.db --markdown
  ludo standings league.db --crosstable
"""

from argparse import ArgumentParser, Namespace

from ludo_agents.measures.arena import stored_standings
from ludo_cli.commands import flags


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("store", metavar="FILE.db", help="the arena's store")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--markdown", action="store_true", help="print the table as Markdown")
    flags.add_crosstable(parser)


def run(arguments: Namespace) -> None:
    flags.show(stored_standings(arguments.store), arguments)
