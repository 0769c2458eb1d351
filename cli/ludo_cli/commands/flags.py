"""Flags that several commands share, and what they stand for."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ludo_agents import NAMES
from ludo_cli.terminal import output_reserved, print_json
from ludo_env import Rules
from ludo_env.support.machine import cores

AGENT = (
    f"{', '.join(NAMES)}, a run's folder, a weights file, module:name or file.py:name; "
    "+2 after a player with values makes it look two rolls ahead"
)


def add_rules(parser: _ActionsContainer, pawns: int = 4) -> None:
    parser.add_argument(
        "--rules",
        help="classic (default), star or open, with any switches: star,teams,entry=one_or_six",
    )
    parser.add_argument("--pawns", type=int, help=f"that each player brings home (default {pawns})")
    parser.set_defaults(usual_pawns=pawns)


def rules_from(arguments: Namespace) -> Rules:
    text = "classic" if arguments.rules is None else arguments.rules
    rules = Rules.parse(text)
    if arguments.pawns is not None:
        return replace(rules, pawns=arguments.pawns)
    return rules if "pawns" in text.lower() else replace(rules, pawns=arguments.usual_pawns)


def add_games(parser: ArgumentParser, games: int | None = 10_000, usual: str = "10000") -> None:
    parser.add_argument("--games", type=int, default=games, help=f"games to play (default {usual})")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the dice (default 0)")
    parser.add_argument("--threads", type=int, default=cores(), help="default: one for each core")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def play(tournament: Callable[..., Any], arguments: Namespace, *own: str) -> dict[str, Any]:
    """Call it with the usual flags and its `own`. With --json, the result is printed too."""
    given = {key: getattr(arguments, key) for key in ("games", "seed", "players", "threads", *own)}
    with output_reserved():
        result: dict[str, Any] = tournament(rules=rules_from(arguments), progress=True, **given)
    if arguments.json:
        print_json(result)
    return result
