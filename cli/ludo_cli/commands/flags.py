"""Flags that several commands share, and what they stand for."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Callable
from dataclasses import replace

from ludo_agents import NAMES
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.reports.matches import crosstable, standings
from ludo_agents.reports.result import Result, as_markdown, as_text
from ludo_agents.tournament.options import ON_FAULT
from ludo_cli.cluster import dask_executor
from ludo_cli.terminal import has_screen, output_reserved, print_json
from ludo_env import Rules
from ludo_env.support.machine import cores

AGENT = (
    f"An agent is one of ours ({', '.join(NAMES)}, or skill:0 to skill:100), a run's folder, a "
    "weights file, your code as file.py:name or module:name, or a program as exec:COMMAND. Add +2 "
    "to a network, as in hard+2, and it looks two rolls ahead."
)
LUCK_JUDGE = "the agent that measures the luck; swift gives the narrowest interval for the time"
# What `add_games` declares, and every tournament takes under the same name.
GAME_FLAGS = ("games", "seed", "threads", "workers", "on_fault", "move_seconds", "start_seconds")


def add_rules(parser: _ActionsContainer, pawns: int = 4) -> None:
    """`pawns` is the default, which `rules_from` takes where neither flag gives a number."""
    parser.add_argument(
        "--rules",
        help="classic (the default), star or open; add changes after commas, as in star,teams",
    )
    parser.add_argument("--pawns", type=int, help=f"pawns for each player, 1-4 (default {pawns})")
    parser.set_defaults(usual_pawns=pawns)


def rules_from(arguments: Namespace) -> Rules:
    text = "classic" if arguments.rules is None else arguments.rules
    rules = Rules.parse(text)
    if arguments.pawns is not None:
        return replace(rules, pawns=arguments.pawns)
    if "pawns" in text.lower():
        return rules
    return replace(rules, pawns=arguments.usual_pawns)


def add_plain(parser: ArgumentParser, does: str) -> None:
    """`does` is the help of --plain."""
    parser.add_argument("--plain", action="store_true", help=does)
    text = "like --plain, but without pictures, for a screen reader"
    parser.add_argument("--no-board", dest="board", action="store_false", help=text)


def wants_screen(arguments: Namespace) -> bool:
    return has_screen() and arguments.board and not arguments.plain


def players(text: str) -> int | list[str]:
    """A number, or colours such as red,blue."""
    return int(text) if text.strip().lstrip("+-").isdecimal() else text.split(",")


def add_players(parser: ArgumentParser, usual: str, default: int | None = None) -> None:
    """`usual` is the default as the help words it."""
    text = f"the number of players, or their colours as in red,blue (default {usual})"
    parser.add_argument("--players", type=players, default=default, help=text)


def add_crosstable(parser: ArgumentParser) -> None:
    text = "also print each agent's win rate against each other"
    parser.add_argument("--crosstable", action="store_true", help=text)


def add_agent_and_judge(parser: ArgumentParser, judges: str) -> None:
    """`judges` says what the judge does, as it follows "who" in the help."""
    plays = f"who plays every seat (default hard). {AGENT}"
    parser.add_argument("--agent", default="hard", help=plays)
    parser.add_argument("--judge", default="hard", help=f"who {judges} (default hard)")


def add_games(
    parser: ArgumentParser, games: int | None = 10_000, usual: str = "10000", seed: int | str = 0
) -> None:
    """`games` and `seed` are defaults, and `usual` words the first. The arena's seed is "auto"."""
    parser.add_argument("--games", type=int, default=games, help=f"games to play (default {usual})")
    usual_seed = "0; a store draws its own, and keeps it" if seed == "auto" else seed
    parser.add_argument("--seed", type=int, help=f"the seed of the dice (default {usual_seed})")
    parser.set_defaults(usual_seed=seed)
    parser.add_argument(
        "--threads", type=int, default=cores(), help="threads to use (default: one per core)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    _add_faults(parser)
    _add_workers(parser)


def _add_faults(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("agents that may fail")
    group.add_argument(
        "--on-fault",
        type=str.lower,
        choices=ON_FAULT,
        default="raise",
        help="what follows a crash, a bad answer or a timeout: the command stops (the default), "
        "the agent loses that game, or a random move is played for it",
    )
    group.add_argument("--move-seconds", type=float, metavar="S", help="time limit for a move")
    group.add_argument(
        "--start-seconds",
        type=float,
        default=START_SECONDS,
        metavar="S",
        help=f"with a time limit: the extra time for starting (default {START_SECONDS:g})",
    )


def _add_workers(parser: ArgumentParser) -> None:
    where = parser.add_argument_group("more cores and machines").add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="play in N processes")
    where.add_argument("--dask", metavar="ADDRESS", help="play on a Dask cluster: tcp://HOST:8786")


def show(result: Result, arguments: Namespace) -> None:
    """Print a result in the form that the flags ask for."""
    if arguments.json:
        print_json(result)
        return
    is_markdown = getattr(arguments, "markdown", False)
    print(as_markdown(standings(result, places=True)) if is_markdown else result.report())
    if getattr(arguments, "crosstable", False):
        print()
        table = crosstable(result)
        print(as_markdown(table) if is_markdown else as_text(table))


def play(tournament: Callable[..., Result], arguments: Namespace, *passed_on: str) -> Result:
    """Call it with the `GAME_FLAGS` and those named in `passed_on`, and print its result."""
    given = {name: getattr(arguments, name) for name in (*GAME_FLAGS, *passed_on)}
    if given["seed"] is None:
        given["seed"] = arguments.usual_seed
    rules = rules_from(arguments)
    with output_reserved(), dask_executor(arguments.dask) as executor:
        result = tournament(rules=rules, progress=True, executor=executor, **given)
    show(result, arguments)
    return result
