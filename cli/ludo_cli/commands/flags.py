"""Flags that several commands share, and what they stand for."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from dataclasses import replace

from ludo_agents import NAMES
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.reports.matches import crosstable, standings
from ludo_agents.reports.result import Result, as_markdown, as_text
from ludo_agents.tournament.options import ON_FAULT
from ludo_cli.terminal import has_screen, output_reserved, print_json, warn
from ludo_env import LudoError, Rules
from ludo_env.support.machine import cores

AGENT = (
    f"An agent is one of ours ({', '.join(NAMES)}, or skill:0 to skill:100), a run's folder, a "
    "weights file, your code as file.py:name or module:name, or a program as exec:COMMAND. Add +2 "
    "to a network, as in hard+2, and it looks two rolls ahead."
)
LUCK_JUDGE = "the agent that measures the luck; swift gives the narrowest interval for the time"


def add_rules(parser: _ActionsContainer, pawns: int = 4) -> None:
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
    return rules if "pawns" in text.lower() else replace(rules, pawns=arguments.usual_pawns)


def add_plain(parser: ArgumentParser, does: str) -> None:
    parser.add_argument("--plain", action="store_true", help=does)
    words = "like --plain, but without pictures, for a screen reader"
    parser.add_argument("--no-board", dest="board", action="store_false", help=words)


def wants_screen(arguments: Namespace) -> bool:
    return has_screen() and arguments.board and not arguments.plain


def players(text: str) -> int | list[str]:
    """A number, or colours such as red,blue."""
    return int(text) if text.strip().lstrip("+-").isdecimal() else text.split(",")


def add_players(parser: ArgumentParser, usual: str, default: int | None = None) -> None:
    text = f"the number of players, or their colours as in red,blue (default {usual})"
    parser.add_argument("--players", type=players, default=default, help=text)


def add_crosstable(parser: ArgumentParser) -> None:
    text = "also print each agent's win rate against each other"
    parser.add_argument("--crosstable", action="store_true", help=text)


def add_agent_and_judge(parser: ArgumentParser, judges: str) -> None:
    plays = f"who plays every seat (default hard). {AGENT}"
    parser.add_argument("--agent", default="hard", help=plays)
    parser.add_argument("--judge", default="hard", help=f"who {judges} (default hard)")


def add_games(
    parser: ArgumentParser, games: int | None = 10_000, usual: str = "10000", seed: int | str = 0
) -> None:
    """`seed` is the default: a number, or the arena's "auto"."""
    parser.add_argument("--games", type=int, default=games, help=f"games to play (default {usual})")
    usual_seed = "0; a store draws its own, and keeps it" if seed == "auto" else seed
    parser.add_argument("--seed", type=int, help=f"the seed of the dice (default {usual_seed})")
    parser.set_defaults(usual_seed=seed)
    parser.add_argument(
        "--threads", type=int, default=cores(), help="threads to use (default: one per core)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    _add_options(parser)


def _add_options(parser: ArgumentParser) -> None:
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
    where = parser.add_argument_group("more cores and machines").add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="play in N processes")
    where.add_argument("--dask", metavar="ADDRESS", help="play on a Dask cluster: tcp://HOST:8786")


@contextmanager
def _executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import get_address_host_port
    except ImportError:
        raise LudoError("--dask needs Dask: run  pip install distributed") from None
    try:
        get_address_host_port(address)  # a client that meets a bad one hangs as it is deleted
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LudoError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            warn("The Dask scheduler has no worker yet. Waiting for one.")
        try:
            yield client.get_executor(pure=False)
        except (ImportError, KilledWorker) as error:
            raise LudoError(f"the Dask cluster could not play: {error!r}") from None
        except Exception as error:
            # Without its scheduler, a client cancels what waits, and refuses more in several ways.
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            lost = LudoError(f"the connection to the Dask scheduler at {address} was lost")
            vars(lost).update(standings=getattr(error, "standings", None))
            raise lost from None


def show(result: Result, arguments: Namespace) -> None:
    """Print a result in the form that the flags ask for."""
    if arguments.json:
        print_json(result)
        return
    is_markdown = getattr(arguments, "markdown", False)
    print(as_markdown(standings(result, places=True)) if is_markdown else result.report())
    if getattr(arguments, "crosstable", False):
        print()
        print((as_markdown if is_markdown else as_text)(crosstable(result)))


def play(tournament: Callable[..., Result], arguments: Namespace, *own: str) -> Result:
    """Call it with the usual flags and its `own`, and print its result."""
    usual = "games seed threads workers on_fault move_seconds start_seconds"
    given = {key: getattr(arguments, key) for key in (*usual.split(), *own)}
    if given["seed"] is None:
        given["seed"] = arguments.usual_seed
    rules = rules_from(arguments)
    with output_reserved(), _executor(arguments.dask) as executor:
        result = tournament(rules=rules, progress=True, executor=executor, **given)
    show(result, arguments)
    return result
