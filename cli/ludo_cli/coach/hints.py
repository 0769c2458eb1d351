"""Hints: what each move does, and what Hard thinks it is worth."""

import functools
from typing import NamedTuple

from ludo_agents import ValueAgent
from ludo_agents.players.catalog import shipped
from ludo_cli.coach import words
from ludo_env import Position, Rules
from ludo_env.engine.moves import story
from ludo_env.engine.rules import checked_state, distinct_moves

NUMBERS = ("no", "one", "two", "three", "four")


class Hint(NamedTuple):
    pawn: int
    chance: float
    text: str


@functools.cache
def judge() -> ValueAgent:
    return shipped("hard")


def _count(number: int) -> str:
    return f"{NUMBERS[number] if number < len(NUMBERS) else number} pawn{'s' * (number > 1)}"


def describe(rules: Rules, position: Position, die: int, pawn: int, fully: bool = True) -> str:
    """A legal move: where it goes, and what it does. Not `fully`, only whom it captures."""
    told = story(checked_state(rules, position), die, pawn)
    move, victims = told.move, dict.fromkeys(words.name(seat) for seat, _ in told.victims)
    effects = {
        "wins": told.wins,
        f"captures {' and '.join(victims)}": victims,
        "brings a pawn out": move.comes_out,
        "escapes": told.attackers_before and not told.attackers_after,
        "reaches safety": move.leaves_track and not move.comes_home,
        "forms a block": told.forms_block,
        "breaks a block": told.breaks_block,
        "lands on a safe square": move.lands_safe and not move.comes_out,
        "threatens a capture": told.threatens,
        f"stops within reach of {_count(told.attackers_after)}": told.attackers_after,
    }
    done = [text for text, does in effects.items() if does and (fully or text.startswith("capt"))]
    return ", ".join([words.way(move.origin, move.target), *done])


def hints(rules: Rules, position: Position, die: int) -> list[Hint]:
    """The different legal moves, best first."""
    chances = judge().move_chances(rules, [position], [die])[0]
    pawns = distinct_moves(rules, position, die)
    ranked = sorted(pawns, key=lambda pawn: -chances[pawn])
    return [
        Hint(pawn, float(chances[pawn]), describe(rules, position, die, pawn)) for pawn in ranked
    ]
