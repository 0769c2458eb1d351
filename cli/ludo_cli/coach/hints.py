"""Hints: what each move does, and what Hard thinks it is worth."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from ludo_agents import ValueAgent
from ludo_agents.players.catalog import shipped
from ludo_cli.coach import words
from ludo_env import Position, Rules
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, seen_by, square_of
from ludo_env.engine.rules import checked_state

NUMBERS = ("no", "one", "two", "three", "four")


class Hint(NamedTuple):
    pawn: int
    chance: float
    text: str


@functools.cache
def judge() -> ValueAgent:
    return shipped("hard")


def distinct(position: Position, pawns: Sequence[int]) -> list[int]:
    """The first of each group of pawns that stand together."""
    own = position.pawns[position.turn] or ()
    return [pawn for pawn in pawns if own.index(own[pawn]) == pawn]


def _attackers(state: list[int], seat: int, progress: int) -> int:
    """How many opposing pawns could capture a pawn with their next roll."""
    if not YARD < progress <= LAST or threats.shelter(state, seat) >> progress & 1:
        return 0
    return sum(
        _can_hit(state, other, pawn, seat, progress)
        for other in range(4)
        if other != seat
        for pawn in range(4)
    )


def _can_hit(state: list[int], other: int, pawn: int, seat: int, progress: int) -> bool:
    target, origin = seen_by(other, seat, progress), state[4 * other + pawn]
    return target <= LAST and any(
        core.landing(origin, die) == target
        and not core.lacks_six(origin, die)
        and not core.is_blocked(core.walls(state, other), origin, die)
        for die in range(1, 7)
    )


def _count(number: int) -> str:
    return f"{NUMBERS[number] if number < len(NUMBERS) else number} pawn{'s' * (number > 1)}"


def describe(rules: Rules, position: Position, die: int, pawn: int, fully: bool = True) -> str:
    """A legal move: where it goes, and what it does. Not `fully`, only whom it captures."""
    before = checked_state(rules, position)
    after, seat = list(before), position.turn
    captured = core.play(after, die, pawn)
    origin, target = before[4 * seat + pawn], after[4 * seat + pawn]
    victims = dict.fromkeys(
        words.name(victim >> 2) for victim in range(16) if captured >> victim & 1
    )
    blocks_before, blocks = (
        state[core.BLOCKED] & state[core.STACKED + seat] for state in (before, after)
    )
    attackers = _attackers(after, seat, target)
    threatens = any(
        YARD < after[victim] <= LAST
        and not threats.shelter(after, victim >> 2) >> after[victim] & 1
        and _can_hit(after, seat, pawn, victim >> 2, after[victim])
        for victim in range(16)
        if victim >> 2 != seat
    )
    effects = {
        "wins": after[core.WINNER] == seat,
        f"captures {' and '.join(victims)}": captured,
        "brings a pawn out": origin == YARD,
        "escapes": _attackers(before, seat, origin) and not attackers,
        "reaches safety": origin <= LAST < target < HOME,
        "forms a block": blocks & ~blocks_before,
        "breaks a block": blocks_before & ~blocks,
        "lands on a safe square": origin != YARD
        and square_of(seat, target) & core.safe_squares(after),
        "threatens a capture": threatens,
        f"stops within reach of {_count(attackers)}": attackers,
    }
    done = [text for text, does in effects.items() if does and (fully or text.startswith("capt"))]
    return ", ".join([words.way(origin, target), *done])


def hints(rules: Rules, position: Position, die: int) -> list[Hint]:
    """The different legal moves, best first."""
    chances = judge().move_chances(rules, [position], [die])[0]
    pawns = distinct(position, rules.legal_moves(position, die))
    ranked = sorted(pawns, key=lambda pawn: -chances[pawn])
    return [
        Hint(pawn, float(chances[pawn]), describe(rules, position, die, pawn)) for pawn in ranked
    ]
