"""A PyTorch module as an evaluator. Only a user's own model, or the trainer, imports this."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch

from ludo_agents.value.evaluator import chances, in_order_of_play
from ludo_agents.value.module_state import Statistics, arrays_of, load_arrays
from ludo_env.arrays.states import States
from ludo_env.engine.rules import Rules
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array
from ludo_host.blame import described

CHUNK = 512  # positions at a time on a CPU, so that a layer's outputs stay in its cache
GPU_CHUNK = 1 << 16


class NotANumberError(AgentError, FloatingPointError):
    """In training, it means that the run has diverged."""


def sample() -> States:
    """A few positions to try a model on."""
    rules = Rules.preset("star")
    openings = States.of(rules, [rules.start(players) for players in (2, 3, 4)])
    return States.concatenate([openings, openings.roll(6).afterstates().after])


class Scorer:
    """A module with its encoder: from states to a score for each seat, in the order of play."""

    def __init__(self, model: Any, encode: Callable[[States], Any], best_response: bool) -> None:
        """`model` is a module, which is copied, or a class or function that makes one."""
        self.encode = encode
        self.best_response = best_response
        self.device = torch.device("cpu")
        with self.running("could not be made"):
            made = copy.deepcopy(model) if isinstance(model, torch.nn.Module) else model()
        if not isinstance(made, torch.nn.Module):
            raise AgentError(f"a model is a torch.nn.Module, or makes one; not {brief(made)}")
        self.module = made
        parameters = list(made.parameters())
        if parameters:
            self.device = parameters[0].device
        precisions = {tensor.dtype for tensor in parameters if tensor.is_floating_point()}
        self.precision = precisions.pop() if len(precisions) == 1 else torch.float32
        made.eval()
        with torch.no_grad():
            self.scores(sample())  # lazy layers take their shapes
        with self.running("could not be made"):
            self.statistics = Statistics(made)

    def move(self, device: torch.device) -> None:
        self.device = device
        self.module.to(device)

    @contextmanager
    def running(self, failure: str) -> Iterator[None]:
        """Inside, errors are the model's, and a program's default device gives way to its own."""
        try:
            is_default_cpu = torch.empty(0).is_cpu
            with nullcontext() if is_default_cpu else self.device:
                yield
        except LudoError:
            raise
        except Exception as error:
            raise AgentError(f"the model {failure}: {described(error)}") from error

    def scores(self, states: States) -> torch.Tensor:
        """(states, 4), in the order of play: the logits, checked."""
        with self.running("could not be given its inputs, since the encoder raised"):
            inputs = self.encode(states)
            if isinstance(inputs, np.ndarray):
                inputs = torch.from_numpy(inputs if inputs.flags.writeable else inputs.copy())
            inputs = inputs.to(self.device, self.precision if inputs.is_floating_point() else None)
        with self.running(f"raised on inputs of shape {tuple(inputs.shape)}"):
            scores = self._forward(inputs, states)
        if not isinstance(scores, torch.Tensor) or scores.shape != (len(states), 4):
            found = tuple(scores.shape) if isinstance(scores, torch.Tensor) else brief(scores)
            raise AgentError(
                f"the model must give a score for each seat, of shape ({len(states)}, 4), for "
                f"inputs of shape {tuple(inputs.shape)}; it gave {found}"
            )
        if not scores.isfinite().all():
            _refuse_nan(states, inputs, scores)
        return scores.float()

    def _forward(self, inputs: torch.Tensor, states: States) -> Any:
        return self.module(inputs)

    @torch.no_grad()
    def __call__(self, states: States) -> Array:
        """(states, 4), by seat: the chances."""
        self.module.eval()
        logits = np.empty((len(states), 4), np.float32)
        chunk = CHUNK if self.device.type == "cpu" else GPU_CHUNK
        with self.statistics.kept():
            for start in range(0, len(states), chunk):
                rows = slice(start, start + chunk)
                logits[rows] = self.scores(states[rows]).cpu().numpy()
        return chances(states, logits, self.best_response)

    def tensors(self, buffers_only: bool = False) -> dict[str, Array]:
        """A copy of the weights."""
        with self.running("cannot be stored"):
            return arrays_of(self.module, buffers_only)

    def restore(self, tensors: dict[str, Array], buffers_only: bool = False) -> None:
        with self.running("does not fit the stored weights"):
            load_arrays(self.module, tensors, buffers_only)


def _refuse_nan(states: States, inputs: torch.Tensor, scores: torch.Tensor) -> None:
    """Minus infinity is a fair score, and those of an empty seat or a won game are not used."""
    used = in_order_of_play(states, states.seated) & ~states.winners.any(axis=1, keepdims=True)
    is_fair = (scores < torch.inf).cpu().numpy()  # NaN is not
    if bad_rows := np.flatnonzero((used & ~is_fair).any(axis=1)).tolist():
        row = bad_rows[0]
        where = states.position(row)
        if not inputs[row].isfinite().all():
            raise AgentError(f"the encoder gives NaN or infinite inputs for {where}")
        raise NotANumberError(f"the model gives NaN or infinite scores for {where}")
