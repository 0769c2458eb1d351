"""A user's function or object, wherever it is: what it is asked, and what its answers mean."""

import hashlib
import logging
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ludo_agents.outside.process import Process
from ludo_agents.players.agent import blamed, observations_for, whereabouts
from ludo_agents.value.evaluator import are_chances
from ludo_env.arrays.observation import check_kind
from ludo_env.arrays.states import States
from ludo_env.drawing.description import prompt
from ludo_env.drawing.reading import Reply
from ludo_env.engine.dice import BITS
from ludo_env.errors import AgentError, FaultError, RequestError
from ludo_env.support.checks import as_array, brief
from ludo_env.support.jit import Array
from ludo_host.traits import Traits

_log = logging.getLogger("ludo_agents")


def veiled(noise: Array) -> Array:
    """Keys that are safe to show. The games' own could be worked back to the dice to come."""
    hashes = (hashlib.blake2s(b"%d" % key, digest_size=8).digest() for key in noise.tolist())
    keys: Array = np.frombuffer(b"".join(hashes), "<i8") & BITS
    return keys


class UserCode(ABC):
    """A subclass makes the calls, and turns whatever goes wrong in one into a `FaultError`."""

    process: Process | None = None

    def __init__(self, name: str, traits: Traits) -> None:
        if traits.way is None:
            raise AgentError(
                f"{name} is no agent: give a name, a path, a function from an observation to a "
                "pawn, or an object with `act`, `moves`, `values` or `respond`"
            )
        self.name = name
        self.way = traits.way  # the name of the method that chooses its moves
        self.traits = traits._replace(observation=check_kind(traits.observation))
        self._has_warned_of_values = False

    @abstractmethod
    def _seed(self, seed: int) -> None: ...

    @abstractmethod
    def _on_new_games(self, games: Array, seats: Array) -> None: ...

    @abstractmethod
    def _act_on_each(self, seen: dict[str, Array]) -> Any: ...

    @abstractmethod
    def _act_on_batch(self, seen: dict[str, Array]) -> Any: ...

    @abstractmethod
    def _choose(self, states: States, **more: Array) -> Any: ...

    @abstractmethod
    def _values(self, states: States) -> Any: ...

    @abstractmethod
    def _respond(self, prompts: list[str]) -> Any: ...

    def begin_moves(self, count: int) -> None:  # noqa: B027
        """The calls that follow decide so many moves, and share the time for those."""

    def seed(self, seed: int) -> None:
        try:
            self._seed(seed % 2**32)
        except FaultError as fault:
            fault.worded(f"agent {self.name!r} {fault.what}, in `seed`")
            raise

    def on_new_games(self, games: Array, seats: Array) -> None:
        try:
            self._on_new_games(games, seats)
        except FaultError as fault:
            fault.worded(f"agent {self.name!r} {fault.what}, in `on_new_games`")
            raise

    def pawns(self, states: States, noise: Array) -> Any:
        """Its answer for each rolled row, unchecked."""
        try:
            self.begin_moves(len(states) if self.traits.is_batched else 1)
            if self.way == "moves":
                return self._choose(states)
            if self.way == "respond":
                return self._replies(states)
            if self.way == "pick":
                return self._choose(states, dice=states.die, noise=veiled(noise))
            seen = observations_for(self.traits, states)
            return self._act_on_batch(seen) if self.traits.is_batched else self._act_on_each(seen)
        except FaultError as fault:
            blamed(fault, self.name, states)
            raise

    def _replies(self, states: States) -> list[Reply]:
        """A server's error or a lack of memory is not the model's move, so it stops the run."""
        prompts = [
            prompt(states.rules(row), states.position(row), states.die[row])
            for row in range(len(states))
        ]
        try:
            texts = self._respond(prompts)
        except FaultError as fault:
            if fault.kind == "timeout":  # the organiser's own limit
                raise
            raise RequestError(
                f"agent {self.name!r} {fault.what}, in `respond`"
            ) from fault.__cause__
        are_texts = isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)
        if not are_texts or len(texts) != len(states):
            raise RequestError(
                f"agent {self.name!r} must respond with a list of {len(states)} texts, one for "
                f"each prompt, not {brief(texts)}"
            )
        return [Reply.read(text) for text in texts]

    def values(self, states: States) -> Array:
        """(rows, 4), by seat: its values, with the true ones for empty seats and finished games."""
        if not len(states):
            return np.empty((0, 4))
        try:
            answer = self._values(states)
        except FaultError as fault:
            blamed(fault, self.name, states)
            raise
        given = as_array(answer, f"values from agent {self.name!r}", AgentError)
        if given.shape != (len(states), 4) or given.dtype.kind not in "fiub":
            raise AgentError(
                f"agent {self.name!r} must give numbers of shape ({len(states)}, 4), one for each "
                f"seat, not {given.dtype} of shape {given.shape}"
            )
        values = np.where(states.seated, given.astype(np.float64), 0)
        winners = states.winners
        finished = np.flatnonzero(winners.ravel()) // 4
        values[finished] = winners[finished]
        if not are_chances(values):
            self._object_to(states, given, values)
        return values

    def _object_to(self, states: States, given: Array, values: Array) -> None:
        """Values that are no numbers are an error. Others that are no chances get a warning."""
        row = int(np.abs(values - 0.5).max(axis=1).argmax())
        complaint = f"agent {self.name!r} gave {given[row]} {whereabouts(states, row)}"
        if not np.isfinite(values).all():
            raise AgentError(complaint)
        if not self._has_warned_of_values:
            self._has_warned_of_values = True
            why = "Values should be chances from 0 to 1, since a won game counts as 1."
            _log.warning("%s. %s", complaint, why)
