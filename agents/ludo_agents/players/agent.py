"""What every player has in common: the checked ways to ask it for a move."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_env.engine import core
from ludo_env.engine.dice import BITS, seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, as_rules, check_die, checked_state
from ludo_env.envs.observation import decode
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array, kernel


@kernel
def _legal(states: Array, dice: Array, out: Array) -> None:
    for row in range(len(states)):
        runs = states[row, core.WINNER] == core.NOBODY
        out[row] = core.legal_pawns(states[row], dice[row]) if runs else 0


def legal_masks(states: Array, dice: Array) -> Array:
    """`core.legal_pawns` for each state."""
    out = np.empty(len(states), np.int64)
    _legal(states, dice, out)
    return out


def states_of(rules: Rules | str, positions: Sequence[Position]) -> Array:
    """Checked positions as rows of `core`."""
    if isinstance(positions, Position):
        raise LudoError("expected a list of positions; put a single one in a list")
    rules = as_rules(rules)
    rows = [checked_state(rules, position) for position in positions]
    return np.array(rows, np.int64).reshape(-1, core.STATE_SIZE)


def dice_of(dice: Sequence[int] | Array, count: int) -> Array:
    if not np.iterable(dice) or len(dice) != count:
        raise LudoError(f"expected a list with a die for each of {count} positions: {brief(dice)}")
    return np.array([check_die(die) for die in dice], np.int64)


class Agent(ABC):
    """A player. `load` makes one."""

    batched = True  # tells environments that `act` takes many observations at once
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

    def act(self, observation: Any) -> Any:
        """A pawn for an observation; an array of pawns for a batch of them."""
        states, dice, is_batch = decode(observation)
        pawns = self.pick(states, dice, self._noise(len(states)))
        return pawns if is_batch else int(pawns[0])

    def choose(
        self, rules: Rules | str, positions: Sequence[Position], dice: Sequence[int] | Array
    ) -> list[int | None]:
        """A pawn for each position and its die, or None where no pawn may move."""
        states = states_of(rules, positions)
        faces = dice_of(dice, len(states))
        rows = np.flatnonzero(legal_masks(states, faces))
        pawns = self.pick(states[rows], faces[rows], self._noise(len(rows)))
        chosen = dict(zip(rows.tolist(), pawns.tolist(), strict=True))
        return [chosen.get(row) for row in range(len(states))]

    def _noise(self, count: int) -> Array:
        return self._random.integers(BITS, size=count)

    @abstractmethod
    def pick(self, states: Array, dice: Array, noise: Array) -> Array:
        """A legal pawn for each row of `core`, all of which have one.

        All chance comes from `noise`, a key for each row, so that the arena's results do not
        depend on how it groups its games.
        """
