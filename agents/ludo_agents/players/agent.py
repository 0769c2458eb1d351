"""What every player has in common: the checked ways to ask it for a move."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_agents.players.spec import Spec
from ludo_agents.players.user_code import UserCode, has_own, way_of
from ludo_env.arrays.decoding import decode
from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.bots.bot import Bot, ask
from ludo_env.engine.dice import BITS, seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, check_die
from ludo_env.errors import AgentError, LudoError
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
    user_code: UserCode | None = None
    loaded_from: Spec | None = None
    shipped_as: Spec | None = None  # which of our players it is

    def __init__(self, name: str, seed: int | None = None) -> None:
        self.name = name
        self.seed(seed)

    def __repr__(self) -> str:
        return f"<Ludo agent {self.name!r}>"

    @functools.cached_property
    def _random(self) -> np.random.Generator:
        """For a subclass whose own `seed` does not call ours."""
        return np.random.default_rng()

    def seed(self, seed: int | None) -> None:
        """Start this agent's random choices anew."""
        self._random = np.random.default_rng(seed_key(seed, "agent"))
        if self.user_code and seed is not None:
            self.user_code.seed(seed)

    @property
    def exact_name(self) -> str:
        """A name that means this player in every release."""
        return str(self.shipped_as.exact) if self.shipped_as else self.name

    def has_memory(self) -> bool:
        return self.user_code.has_memory if self.user_code else has_own(self, "on_new_games")

    def on_new_games(self, games: Array, seats: Array) -> None:
        if self.user_code:
            self.user_code.call("on_new_games", games, seats)

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        if not self.user_code and way_of(self) not in ("act", "moves"):
            raise AgentError(f"agent {self.name!r} has no way to choose: give it `moves(states)`")
        return (self.user_code or UserCode(self)).pawns(states, noise)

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
        pawns = self.moves(rolled(rules, positions, dice))
        return [None if pawn < 0 else int(pawn) for pawn in pawns]
