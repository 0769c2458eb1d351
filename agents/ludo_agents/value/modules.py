"""A PyTorch module as an evaluator. Only a user's own model, or the trainer, imports this."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import torch

from ludo_agents.value.evaluator import chances
from ludo_env.arrays.states import States
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.blame import described
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array

CHUNK = 512  # positions at a time on a CPU, so that a layer's outputs stay in its cache
GPU_CHUNK = 1 << 16


class Scorer:
    """A module with its encoder: from states to a score for each seat, in the order of play."""

    def __init__(
        self,
        model: Any,
        encode: Callable[[States], Any],
        best_response: bool,
        scope: AbstractContextManager[Any] | None = None,
    ) -> None:
        """`model` is a module, which is copied, or a class or function that makes one."""
        self.encode, self.best_response, self.scope = encode, best_response, scope or nullcontext()
        with self.running("could not be made"):
            made = copy.deepcopy(model) if isinstance(model, torch.nn.Module) else model()
        if not isinstance(made, torch.nn.Module):
            raise AgentError(f"a model is a torch.nn.Module, or makes one; not {brief(made)}")
        self.module = made
        # Such as a mask of minus infinity. Files hold only finite numbers, and the class has it.
        self.constants = {n for n, buffer in made.named_buffers() if not buffer.isfinite().all()}

    @contextmanager
    def running(self, failure: str) -> Iterator[None]:
        try:
            with self.scope:
                yield
        except LudoError:
            raise
        except Exception as error:
            raise AgentError(f"the model {failure}: {described(error)}") from error

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters(), torch.empty(0)).device

    def scores(self, states: States) -> torch.Tensor:
        with self.running("could not be given its inputs, since the encoder raised"):
            inputs = self.encode(states)
            if isinstance(inputs, np.ndarray):
                inputs = torch.from_numpy(inputs if inputs.flags.writeable else inputs.copy())
            inputs = inputs.to(self.device, torch.float32 if inputs.is_floating_point() else None)
        with self.running(f"raised on inputs of shape {tuple(inputs.shape)}"):
            scores = self._forward(inputs, states)
        if not isinstance(scores, torch.Tensor) or scores.shape != (len(states), 4):
            found = tuple(scores.shape) if isinstance(scores, torch.Tensor) else brief(scores)
            raise AgentError(
                f"the model must give a score for each seat, of shape ({len(states)}, 4), for "
                f"inputs of shape {tuple(inputs.shape)}; it gave {found}"
            )
        return scores.float()

    def _forward(self, inputs: torch.Tensor, states: States) -> Any:
        return self.module(inputs)

    @torch.no_grad()
    def __call__(self, states: States) -> Array:
        self.module.eval()
        logits = np.empty((len(states), 4), np.float32)
        chunk = CHUNK if self.device.type == "cpu" else GPU_CHUNK
        for start in range(0, len(states), chunk):
            logits[start : start + chunk] = self.scores(states[start : start + chunk]).cpu().numpy()
        return chances(states, logits, self.best_response)

    def tensors(self) -> dict[str, Array]:
        """A copy of the weights."""
        stored = {k: v for k, v in self.module.state_dict().items() if k not in self.constants}
        with self.running("has a state that safetensors cannot hold"):
            return {name: value.cpu().numpy().copy() for name, value in stored.items()}

    def restore(self, tensors: dict[str, Array]) -> None:
        own = self.module.state_dict()
        state = {name: own[name] for name in self.constants if name in own}
        with self.running("does not fit the stored weights"):
            self.module.load_state_dict(state | {k: torch.tensor(v) for k, v in tensors.items()})
