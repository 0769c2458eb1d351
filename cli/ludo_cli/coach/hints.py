"""A roll that leaves a choice: what each move is worth, and how risky it is."""

import functools
import math
from dataclasses import dataclass
from typing import cast

from ludo_agents import ValueAgent, load
from ludo_env import Position, Rules
from ludo_env.drawing import words
from ludo_env.engine import core, threats
from ludo_env.engine.moves import Story, story
from ludo_env.engine.rules import checked_state, distinct_moves
from ludo_env.support.jit import Array

DANGEROUS = 0.1  # a risk from which the board marks a pawn, and a lesson tells of it


@functools.cache
def judge() -> ValueAgent:
    """Hard. Only its chances are used, and they know nothing of its taste for captures."""
    return cast(ValueAgent, load("hard"))


@functools.lru_cache(maxsize=4)
def win_chances(rules: Rules, position: Position) -> Array:
    """(4,), by seat, before the roll."""
    chances: Array = judge().win_chances(rules, [position])[0]
    return chances


@functools.lru_cache(maxsize=4)
def risks(rules: Rules, position: Position, seat: int) -> list[float]:
    """For each pawn of a seat: its chance of being hit where it stands."""
    return threats.risks(checked_state(rules, position), seat)


@dataclass(frozen=True)
class Choice:
    """A position, and the die that was rolled in it."""

    rules: Rules
    position: Position
    die: int

    @functools.cached_property
    def pawns(self) -> list[int]:
        """A legal pawn for each different move."""
        return distinct_moves(self.rules, self.position, self.die)

    @functools.cached_property
    def stories(self) -> dict[int, Story]:
        """For every legal pawn."""
        legal = self.rules.legal_moves(self.position, self.die)
        state = checked_state(self.rules, self.position)
        return {pawn: story(state, self.die, pawn) for pawn in legal}

    @functools.cached_property
    def chances(self) -> dict[int, float]:
        """The mover's chance to win after each legal pawn's move."""
        found = judge().move_chances(self.rules, [self.position], [self.die])[0].tolist()
        return {pawn: chance for pawn, chance in enumerate(found) if not math.isnan(chance)}

    @property
    def ranked(self) -> list[int]:
        """`pawns`, the best first."""
        return sorted(self.pawns, key=lambda pawn: -self.chances[pawn])

    @property
    def best(self) -> int:
        return self.ranked[0]

    def cost(self, pawn: int) -> float:
        """The chance to win that a pawn's move gives away."""
        return self.chances[self.best] - self.chances[pawn]

    def first_alike(self, pawn: int) -> int:
        """The item of `pawns` that makes the same move."""
        origin = self.stories[pawn].move.origin
        return next(other for other in self.pawns if self.stories[other].move.origin == origin)

    def tag(self, pawn: int) -> str:
        return words.tag(self.position.owner, pawn)

    def describe(self, pawn: int, fully: bool = True) -> str:
        return ", ".join(words.facts(self.stories[pawn], fully))

    def after(self, pawn: int) -> list[int]:
        """The row of `core` after a legal pawn's move."""
        state = checked_state(self.rules, self.position)
        core.play(state, self.die, pawn)
        return state

    @functools.cached_property
    def risks_after(self) -> dict[int, float]:
        """For every legal pawn: its chance of being hit where it would land."""
        owner = self.position.owner
        return {pawn: threats.risks(self.after(pawn), owner)[pawn] for pawn in self.stories}
