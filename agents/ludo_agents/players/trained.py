"""The player in a weights file. The file imports nothing: a user's own model must be named."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.players.importing import code
from ludo_agents.players.lapses import Lapses
from ludo_agents.players.user_code import UserCode, survive_forks
from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.encoders import OWN, Encoder
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.features.seats import features
from ludo_agents.value.weights import Design, read_weights
from ludo_env.arrays.states import States
from ludo_env.errors import AgentError, FileError
from ludo_env.support.checks import as_array, harmless
from ludo_env.support.jit import Array


def encoding(encoder: Encoder, own: Any) -> Callable[[States], Any]:
    """An encoder's function. `own` is the user's, or its text, where the encoder is theirs."""
    if encoder.name != OWN:
        return encoder
    function, scope = code(own)
    encode = functools.partial(UserCode(function, "encoder", scope).call, "__call__")
    return encode if encoder.version == 1 else functools.partial(_after, encoder.version, encode)


def _after(version: int, encode: Callable[[States], Any], states: States) -> Array:
    ours, theirs = features(states, version=version), as_array(encode(states), "inputs", AgentError)
    if theirs.ndim != 3 or theirs.shape[:2] != ours.shape[:2]:
        raise AgentError(f"the encoder must give shape ({len(states)}, 4, n), not {theirs.shape}")
    return np.concatenate([ours, theirs], axis=2, dtype=np.float32)


def _require_code(path: Path, design: Design, model: Any, encoder: Any) -> None:
    needs_model, needs_encoder = design.model is not None, design.encoder.name == OWN
    if model is not None and not needs_model:
        raise AgentError(f"{path} holds one of our networks, so it takes no model")
    if encoder is not None and not needs_encoder:
        raise AgentError(f"{path} reads {design.encoder.name}, so it takes no encoder")
    if (needs_model and model is None) or (needs_encoder and encoder is None):
        name = harmless(design.model)
        needed = {"model": name} if needs_model else {}
        needed |= {"encoder": "encode"} if needs_encoder else {}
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
    maker, scope = code(model)

    from ludo_agents.value.modules import Scorer  # the model has loaded PyTorch already

    survive_forks()
    scorer = Scorer(maker, encode, design.best_response, scope)
    scorer.restore(tensors)
    return scorer


def trained(name: str, path: Path, model: Any = None, encoder: Any = None) -> ValueAgent:
    try:
        tensors, design, lapses = read_weights(path)
    except FileError:
        if path.suffix in ("", ".safetensors") or path.is_dir():
            raise
        raise FileError(
            f"{path} is no agent: give a run's folder, a .safetensors file of weights, "
            "Python code as file.py:name, or a program as exec:COMMAND"
        ) from None
    _require_code(path, design, model, encoder)
    try:
        evaluator = evaluator_of(tensors, design, model, encoder)
        agent = ValueAgent(name, evaluator, Lapses.read(lapses))
    except AgentError:
        raise
    except (TypeError, ValueError) as error:
        raise FileError(f"{path} is damaged: {error}") from None
    agent.thread_safe = model is None and encoder is None
    return agent
