"""The player in a weights file. The file imports nothing: a user's own model must be named."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.players.lapses import Lapses
from ludo_agents.players.spec import Spec
from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.encoders import OWN, Encoder
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.features.seats import features
from ludo_agents.value.weights import Design, pack_weights, read_weights
from ludo_env.arrays.states import States
from ludo_env.errors import AgentError, FileError
from ludo_env.support.checks import as_array, brief, harmless
from ludo_env.support.jit import Array
from ludo_host.blame import described
from ludo_host.importing import import_named


class Weights(NamedTuple):
    """What a player's file holds."""

    tensors: dict[str, Array]
    design: Design
    lapses: Lapses

    @classmethod
    def read(cls, path: Path) -> "Weights":
        tensors, design, lapses = read_weights(path)
        try:
            return cls(tensors, design, Lapses.read(lapses))
        except (TypeError, ValueError) as error:
            raise FileError(f"{path} is damaged: {error}") from None

    def packed(self) -> bytes:
        return pack_weights(self.tensors, self.design, asdict(self.lapses))


@functools.cache
def survive_forks() -> None:
    """PyTorch's threads stay behind in a fork, and the child would wait for them for ever."""

    def use_one_thread() -> None:
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=use_one_thread)


def imported(given: Any) -> Any:
    """A model or an encoder, given as itself or as `file.py:name`. It is imported right here."""
    if not isinstance(given, str):
        return given
    target = Spec(given).target
    if not target:
        raise AgentError(f"expected file.py:name or module:name, not {brief(given)}")
    try:
        return import_named(*target)
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot load {given!r}: {described(error)}") from error


def encoding(encoder: Encoder, users: Any) -> Callable[[States], Any]:
    """An encoder's function. `users` is the user's own, or its text, where the encoder is that."""
    if encoder.name != OWN:
        return encoder
    function = imported(users)
    if not callable(function):
        raise AgentError(f"an encoder is a function of States, not {brief(function)}")
    survive_forks()
    encode = functools.partial(_encode, function)
    if encoder.version == 1:
        return encode
    return functools.partial(_after_our_features, encoder.version, encode)


def _encode(function: Callable[[States], Any], states: States) -> Any:
    try:
        return function(states)
    except Exception as error:
        raise AgentError(f"the encoder raised {described(error)}") from error


def _after_our_features(version: int, encode: Callable[[States], Any], states: States) -> Array:
    ours = features(states, version=version)  # (rows, 4, inputs)
    theirs = as_array(encode(states), "inputs", AgentError)
    if theirs.ndim != 3 or theirs.shape[:2] != ours.shape[:2]:
        raise AgentError(f"the encoder must give shape ({len(states)}, 4, n), not {theirs.shape}")
    return np.concatenate([ours, theirs], axis=2, dtype=np.float32)


def _require_code(path: Path, design: Design, model: Any, encoder: Any) -> None:
    needs_model = design.model is not None
    needs_encoder = design.encoder.name == OWN
    if model is not None and not needs_model:
        raise AgentError(f"{path} holds one of our networks, so it takes no model")
    if encoder is not None and not needs_encoder:
        raise AgentError(f"{path} reads {design.encoder.name}, so it takes no encoder")
    if (needs_model and model is None) or (needs_encoder and encoder is None):
        needed = {"model": harmless(design.model)} if needs_model else {}
        if needs_encoder:
            needed["encoder"] = "encode"
        keywords = ", ".join(f"{key}={value}" for key, value in needed.items())
        text = "".join(f"@{key}=mine.py:{value}" for key, value in needed.items())
        raise AgentError(
            f"{path} needs your own {' and '.join(needed)}, which it never imports by itself. "
            f"Name it: in Python, load(path, {keywords}); as text, {path}{text}"
        )


def evaluator_of(tensors: dict[str, Array], design: Design, model: Any, encoder: Any) -> Evaluator:
    if design.is_ours:
        return design.network(tensors)
    encode = encoding(design.encoder, encoder)
    if design.model is None:
        return design.network(tensors, encode)
    maker = imported(model)

    from ludo_agents.value.modules import Scorer  # the model has loaded PyTorch already

    survive_forks()
    scorer = Scorer(maker, encode, design.best_response)
    scorer.restore(tensors)
    return scorer


def checked_weights(path: Path, model: Any = None, encoder: Any = None) -> Weights:
    """What a file holds, if it goes with such a model and encoder. Neither is imported."""
    try:
        weights = Weights.read(path)
    except FileError:
        if path.suffix in ("", ".safetensors") or path.is_dir():
            raise
        raise FileError(
            f"{path} is no agent: give a run's folder, a .safetensors file of weights, "
            "Python code as file.py:name, or a program as exec:COMMAND"
        ) from None
    _require_code(path, weights.design, model, encoder)
    return weights


def trained(name: str, path: Path, model: Any = None, encoder: Any = None) -> ValueAgent:
    weights = checked_weights(path, model, encoder)
    try:
        evaluator = evaluator_of(weights.tensors, weights.design, model, encoder)
    except AgentError:
        raise
    except (TypeError, ValueError) as error:
        raise FileError(f"{path} is damaged: {error}") from None
    agent = ValueAgent(name, evaluator, weights.lapses)
    agent.thread_safe = weights.design.is_ours
    return agent
