"""What every player has in common: the checked ways to ask it for a move."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_agents.players.spec import Spec
from ludo_env.arrays.decoding import decode
from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.bots.bot import Bot, ask
from ludo_env.engine.dice import BITS, seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, check_die
from ludo_env.errors import AgentError, FaultError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array
from ludo_host.caller import Caller, Failure
from ludo_host.traits import Traits, traits_of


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


def observations_for(traits: Traits, states: States) -> dict[str, Array]:
    """What an agent's `act` is shown of some rolled states, with rows first."""
    seen = states.observe(traits.observation)
    if traits.has_memory:
        seen |= {"game": states.game, "seat": states.turn}
    return seen


def whereabouts(states: States, row: int | None = None) -> str:
    """One row of some states, or all of them, for an error message."""
    if row is None and len(states) > 1:
        return f"in a batch of {len(states)} that begins {whereabouts(states, 0)}"
    row = row or 0
    if states.die[row]:
        return f"with a {states.die[row]} to play in {states.position(row)}"
    return f"in {states.position(row)}"


def raised(error: BaseException) -> FaultError:
    """The fault of an agent in this process that raised an error."""
    failure = Failure.of(error)
    return FaultError(f"raised {failure.error}", failure.kind)


def blamed(fault: FaultError, name: str, states: States) -> FaultError:
    """A fault in some states, with a message that names the agent and the position."""
    row = None if fault.answered is None else len(fault.answered)
    return fault.worded(f"agent {name!r} {fault.what}, {whereabouts(states, row)}")


class Agent(Bot):
    """A player. `load` makes one."""

    batched = True  # `act` takes many observations at once
    thread_safe = True
    slow = False  # a tournament gives a slow agent fewer games at a time
    loaded_from: Spec | None = None  # the text, if one named it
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

    @property
    def exact_name(self) -> str:
        """A name that means this player in every release."""
        return str(self.shipped_as.exact) if self.shipped_as else self.name

    @property
    def is_ours(self) -> bool:
        """Whether it is a shipped player or one of our networks, such as a user has trained.

        Those run no code but ours, and take all their chance from `noise`. So they need neither a
        referee nor a seed.
        """
        return self.shipped_as is not None

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        """Our players replace this. A user's subclass gets here from a method that it inherits."""
        traits = traits_of(self)
        if traits.way not in ("act", "moves"):
            raise AgentError(f"agent {self.name!r} has no way to choose: give it `moves(states)`")
        try:
            if traits.way == "moves":
                return self.moves(states)
            seen = observations_for(traits, states)
            if traits.is_batched:
                return self.act(seen)
            answers: list[Any] = []
            Caller(self).call_for_each("act", seen, answers.append)
            return answers
        except Exception as error:
            raise blamed(raised(error), self.name, states) from error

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
