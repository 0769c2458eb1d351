"""The value network, without PyTorch: each seat's chance to win.

Every seat's row of features passes through the same `seat` layers. The four results, side by
side, pass through the common layers (`table` in a file), whose last gives four logits. A softmax
over the seats in use gives the chances.
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ludo_agents.value import features, layout
from ludo_agents.value.evaluator import chances, in_order_of_play
from ludo_env.envs.states import States, rows_of
from ludo_env.errors import AgentError, LudoError
from ludo_env.support import jit
from ludo_env.support.checks import as_array
from ludo_env.support.jit import Array

if TYPE_CHECKING:
    from ludo_agents.value.sparse import SparseNetwork

Layer: TypeAlias = tuple[Array, Array]  # a weight of shape (inputs, outputs), and a bias


def _apply(layer: Layer, inputs: Array) -> Array:
    # Not `@`: adding the rows in order rounds exactly as the compiled path does.
    weight, bias = layer
    used = np.flatnonzero(inputs)
    sums: Array = np.cumsum(np.vstack([bias, inputs[used, None] * weight[used]]), axis=0)[-1]
    return sums


def _stack(tensors: dict[str, Array], name: str, inputs: int) -> list[Layer]:
    """Take the layers `name.0`, `name.1`, ... out of tensors in PyTorch's layout."""
    layers: list[Layer] = []
    while not layers or f"{name}.{len(layers)}.weight" in tensors:
        prefix = f"{name}.{len(layers)}"
        weight, bias = tensors.pop(f"{prefix}.weight", None), tensors.pop(f"{prefix}.bias", None)
        if weight is None or bias is None:
            raise LudoError(f"layer {prefix} is missing")
        if bias.ndim != 1 or not bias.size or weight.shape != (bias.size, inputs):
            raise LudoError(f"layer {prefix} has the wrong shape, {weight.shape}")
        layers.append((weight.T.astype(np.float32, order="C"), bias.astype(np.float32)))
        inputs = bias.size
    return layers


class Network:
    """An `Evaluator` made of weights."""

    rough = False  # faster for many moves from each position, and not the same to the bit

    def __init__(self, tensors: dict[str, Array], width: int, best_response: bool = False) -> None:
        """`width` is how many of a seat's features it reads."""
        rest, self.width, self.best_response = dict(tensors), width, best_response
        self.seat = _stack(rest, "seat", width)
        self.common = _stack(rest, "table", 4 * self.seat[-1][1].size)
        if rest or self.common[-1][1].size != 4:
            raise LudoError("the layers do not make a value network")

    def __call__(self, states: States) -> Array:
        rows = rows_of(states)
        if jit.compiles(len(rows)):
            return chances(states, self.packed(rows, self.rough), self.best_response)
        with jit.interpreting():
            logits = np.array([self._logits(state) for state in rows.tolist()], np.float32)
        return chances(states, logits.reshape(-1, 4), self.best_response)

    @functools.cached_property
    def packed(self) -> "SparseNetwork":
        from ludo_agents.value.sparse import SparseNetwork  # it loads Numba

        return SparseNetwork(self.seat, self.common)

    def _logits(self, state: list[int]) -> Array:
        rows = [0.0] * (4 * self.width)
        features.describe(state, rows, self.width)
        summaries = np.zeros((4, self.seat[-1][1].size), np.float32)
        for order, values in enumerate(np.array(rows, np.float32).reshape(4, -1)):
            if values[layout.ORDER + order]:
                for layer in self.seat:
                    values = np.maximum(_apply(layer, values), 0)
                summaries[order] = values
        values = summaries.ravel()
        for layer in self.common[:-1]:
            values = np.maximum(_apply(layer, values), 0)
        return _apply(self.common[-1], values)


class ExtendedNetwork(Network):
    """A network on a user's encoder, which appends inputs to our features."""

    def __init__(
        self, tensors: dict[str, Array], encode: Callable[[States], Any], best_response: bool
    ) -> None:
        first = tensors.get("seat.0.weight", np.empty(0))
        super().__init__(tensors, first.shape[-1] if first.ndim else 0, best_response)
        self.encode = encode

    def __call__(self, states: States) -> Array:
        values = as_array(self.encode(states), "inputs", AgentError).astype(np.float32)
        if values.shape != (expected := (len(states), 4, self.width)):
            raise AgentError(f"the encoder must give shape {expected}, not {values.shape}")
        for weight, bias in self.seat:
            values = np.maximum(values @ weight + bias, 0)
        values = values * in_order_of_play(states, states.seated)[:, :, None]
        values = values.reshape(len(states), 4 * values.shape[2])
        for depth, (weight, bias) in enumerate(self.common):
            values = (np.maximum(values, 0) if depth else values) @ weight + bias
        return chances(states, values, self.best_response)
