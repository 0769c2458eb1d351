"""The one adapter to a user's agent: a function, an object, a subclass, a file or a module."""

import functools
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from ludo_agents.players.draws import Draws
from ludo_env.arrays.observation import check_kind
from ludo_env.arrays.states import States
from ludo_env.bots.bot import Bot
from ludo_env.errors import AgentError, FaultError
from ludo_env.support.blame import OURS, described
from ludo_env.support.checks import as_array, brief
from ludo_env.support.jit import Array

WAYS = ("act", "moves", "values", "__call__")  # of being an agent; the first that it has counts
SLACK = 1e-3  # by which rounding may take a chance past 0 or 1


def has_own(player: Any, name: str) -> bool:
    """Whether an object has such a method, other than by inheriting it from our classes."""
    method = getattr(player, name, None)
    if isinstance(player, Bot) and getattr(method, "__self__", None) is player:
        return not method.__module__.startswith(OURS)
    is_layer = name != "act" and hasattr(method, "forward")  # such as a critic's head
    return callable(method) and not is_layer


def way_of(player: Any) -> str | None:
    if isinstance(player, type | Mapping):  # a dict's `values` are something else
        return None
    ways = (way for way in WAYS if has_own(player, way))
    return next(ways, "pick" if isinstance(player, Bot) else None)


def whereabouts(states: States, row: int | None = None) -> str:
    """One row of some states, or all, for an error message."""
    batch = f"in a batch of {len(states)} that begins " * (row is None and len(states) > 1)
    die = states.die[row or 0]
    return f"{batch}{f'with a {die} to play ' * bool(die)}in {states.position(row or 0)}"


def are_chances(values: Array) -> bool:
    return bool(values.min(initial=0) >= -SLACK and values.max(initial=1) <= 1 + SLACK)


@functools.cache
def survive_forks() -> None:
    """PyTorch's threads stay behind in a fork, and the child would wait for them for ever."""

    def use_one_thread() -> None:
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=use_one_thread)


class UserCode:
    """Somebody's object, with whatever it raises turned into an error that names it."""

    def __init__(
        self, player: Any, name: str | None = None, scope: AbstractContextManager[Any] | None = None
    ) -> None:
        """`scope` is entered around its calls."""
        if (way := way_of(player)) is None:
            raise AgentError(
                f"{name or brief(player)} is no agent: give a name, a path, a function from an "
                "observation to a pawn, or an object with `act`, `moves` or `values`"
            )
        self.player, self.way, self.scope = player, way, scope or nullcontext()
        own_name = getattr(player, "name", None) or getattr(player, "__name__", None)
        self.name = name or str(own_name or type(player).__name__)
        kind = getattr(player, "observation", None)
        self.kind = check_kind(kind) if isinstance(kind, str) else "features"
        self.has_memory = has_own(player, "on_new_games")
        self._draws: Draws | None = None
        self._has_warned = False
        survive_forks()

    @property
    def has_values(self) -> bool:
        method = getattr(self.player, "values", None)
        return callable(method) and not hasattr(method, "forward")

    @contextmanager
    def _running(self, about: Callable[[], str], by_passes: bool = False) -> Iterator[None]:
        """`about` says what it was asked."""
        try:
            with self.scope, self._draws.in_place(by_passes) if self._draws else nullcontext():
                yield
        except (Exception, SystemExit) as error:
            kind = "exit" if isinstance(error, SystemExit) else "crash"
            raise FaultError.of(self.name, kind, f"raised {described(error)}", about()) from error

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a method, if it has one."""
        if not callable(getattr(self.player, method, None)):
            return None
        with self._running(lambda: f"in `{method}`"):
            return getattr(self.player, method)(*arguments)

    def seed(self, seed: int) -> None:
        """One that takes no seed may draw from the global generators, so it gets its own there."""
        self.call("seed", seed % 2**32)
        self._draws = None if has_own(self.player, "seed") else Draws(seed, self.has_memory)

    @property
    def is_batched(self) -> bool:
        return self.way not in ("act", "__call__") or getattr(self.player, "batched", False) is True

    def pawns(self, states: States, noise: Array) -> Any:
        """Its answers, unchecked."""
        method, row = getattr(self.player, self.way), None
        with self._running(lambda: whereabouts(states, row), not self.is_batched):
            if self.way in ("moves", "pick"):
                return method(states) if self.way == "moves" else method(states, states.die, noise)
            if self.is_batched:
                return method(self._seen(states))
            for rows in self._draws.passes(noise) if self._draws else [range(len(states))]:
                seen, answers = self._seen(states), []
                for row in rows:
                    answers.append(method({key: batch[row] for key, batch in seen.items()}))
            return answers

    def _seen(self, states: States) -> dict[str, Array]:
        seen = states.observe(self.kind)
        return seen | {"game": states.game, "seat": states.turn} if self.has_memory else seen

    def values(self, states: States) -> Array:
        """Its values. Empty seats and finished games are not its concern."""
        if not len(states):
            return np.empty((0, 4))
        with self._running(lambda: whereabouts(states)):
            answer = self.player.values(states)
        given = as_array(answer, f"values from agent {self.name!r}", AgentError)
        if given.shape != (len(states), 4) or given.dtype.kind not in "fiub":
            raise AgentError(
                f"agent {self.name!r} must give numbers of shape ({len(states)}, 4), one for each "
                f"seat, not {given.dtype} of shape {given.shape}"
            )
        values, winners = np.where(states.seated, given.astype(np.float64), 0), states.winners
        over = np.flatnonzero(winners.ravel()) // 4
        values[over] = winners[over]
        if not are_chances(values):
            row = int(np.abs(values - 0.5).max(axis=1).argmax())
            fault = f"agent {self.name!r} gave {given[row]} {whereabouts(states, row)}"
            if not np.isfinite(values).all():
                raise AgentError(fault)
            if not self._has_warned:
                why = "Values should be chances from 0 to 1, since a won game counts as 1."
                logging.getLogger("ludo_agents").warning("%s. %s", fault, why)
                self._has_warned = True
        return values
