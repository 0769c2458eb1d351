"""A user's own agent, as one of ours: from an object that moves, or from one that has values."""

import functools

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_agents.players.valued import ValueAgent
from ludo_env.envs.opponents import Guest, Policy, way_of, whereabouts
from ludo_env.envs.states import States
from ludo_env.errors import AgentError
from ludo_env.support.checks import as_array
from ludo_env.support.jit import Array


class _Host(Agent):
    thread_safe = False  # the guest may keep state, or draw from a generator of its own
    guest: Guest

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        if seed is not None:
            self.guest.call("seed", int(self._random.integers(2**32)))

    def on_new_games(self, games: Array, seats: Array) -> None:
        self.guest.call("on_new_games", games, seats)


class OwnPolicy(_Host):
    def __init__(self, guest: Guest, seed: int | None) -> None:
        self.guest, self.policy = guest, Policy(guest)
        super().__init__(guest.name, seed)

    def pick(self, states: States, dice: Array, noise: Array) -> object:
        return self.policy.pick(states, dice, noise)


def _checked_values(guest: Guest, states: States) -> Array:
    """The guest's values. Empty seats and finished games are not its concern."""
    if not len(states):
        return np.empty((0, 4))
    answer = guest.call("values", states, about=functools.partial(whereabouts, states))
    given = as_array(answer, f"values from agent {guest.name!r}", AgentError)
    if given.shape != (len(states), 4) or given.dtype.kind not in "fiub":
        raise AgentError(
            f"agent {guest.name!r} must give numbers of shape ({len(states)}, 4), one for each "
            f"seat, not {given.dtype} of shape {given.shape}"
        )
    values, winners = np.where(states.seated, given.astype(np.float64), 0), states.winners
    over = np.flatnonzero(winners.ravel()) // 4
    values[over] = winners[over]
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).all(axis=1).argmin())
        raise AgentError(f"agent {guest.name!r} gave {given[row]} {whereabouts(states, row)}")
    return values


class OwnValues(_Host, ValueAgent):
    def __init__(self, guest: Guest, seed: int | None) -> None:
        self.guest = guest
        super().__init__(guest.name, functools.partial(_checked_values, guest), seed=seed)


def hosted(guest: Guest, seed: int | None, prefer_values: bool = False) -> Agent:
    has_values = way_of(guest.player) == "values" or (prefer_values and guest.has("values"))
    return (OwnValues if has_values else OwnPolicy)(guest, seed)
