"""What every player has in common: the checked ways to ask it for a move."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_env.engine.dice import BITS, seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, check_die
from ludo_env.envs.decoding import decode
from ludo_env.envs.opponents import Bot, Guest, Policy, ask
from ludo_env.envs.states import States, from_rows, rows_of
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array


def rolled(
    rules: Rules | str, positions: Sequence[Position], dice: Sequence[int] | Array
) -> States:
    """States with a die for each, none of which may be missing."""
    states = States.of(rules, positions)
    if not np.iterable(dice) or len(dice) != len(states):
        raise LudoError(
            f"expected a list with a die for each of {len(states)} positions: {brief(dice)}"
        )
    return states.roll([check_die(die) for die in dice])


class Agent(Bot):
    """A player. `load` makes one."""

    batched = True  # `act` takes many observations at once
    thread_safe = True
    slow = False  # the arena gives a slow agent fewer games at a time

    def __init__(self, name: str, seed: int | None = None) -> None:
        self.name = name
        self.seed(seed)

    def __repr__(self) -> str:
        return f"<Ludo agent {self.name!r}>"

    def seed(self, seed: int | None) -> None:
        """Start this agent's random choices anew."""
        self._random = np.random.default_rng(seed_key(seed, "agent"))

    def moves(self, states: States) -> Array:
        """A pawn for each row; -1 where none may move."""
        pawns = np.full(len(rows_of(states)), -1, np.int64)
        rows = np.flatnonzero(states.action_mask.any(axis=1))
        pawns[rows] = ask(self, states[rows], self._random.integers(BITS, size=len(rows)))
        return pawns

    def act(self, observation: Any) -> Any:
        """A pawn for an observation; an array for a batch, with 0 for a row that has no move."""
        rows, is_batch = decode(observation)
        pawns = self.moves(from_rows(rows))
        if is_batch:
            return np.maximum(pawns, 0)
        if pawns[0] < 0:
            raise LudoError(
                "the observation offers no move: it is not this player's turn, or the game is over"
            )
        return int(pawns[0])

    def choose(
        self, rules: Rules | str, positions: Sequence[Position], dice: Sequence[int] | Array
    ) -> list[int | None]:
        """A pawn for each position and its die, or None where no pawn may move."""
        return [
            None if pawn < 0 else int(pawn) for pawn in self.moves(rolled(rules, positions, dice))
        ]

    def _as_bot(self) -> Bot:
        """A subclass that has its own `act` or `moves` is asked through that."""
        for way in ("act", "moves"):
            if getattr(type(self), way) is not getattr(Agent, way):
                return Policy(Guest(self), way)
        return self
