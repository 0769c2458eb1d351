"""The value network, without PyTorch: each seat's chance to win.

Every seat's row of features passes through the same `seat` layers. The four results, side by
side, pass through the `table` layers, whose last gives four logits. A softmax over the seats in
use gives the chances.
"""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ludo_agents.value import features
from ludo_env.engine import core
from ludo_env.errors import LudoError
from ludo_env.support import jit
from ludo_env.support.jit import Array

Layer: TypeAlias = tuple[Array, Array]  # a weight of shape (inputs, outputs), and a bias
Evaluator: TypeAlias = Callable[[Array], Array]  # states -> chances to win, (states, 4) by seat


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

    def __init__(self, tensors: dict[str, Array]) -> None:
        rest = dict(tensors)
        self.seat = _stack(rest, "seat", features.SIZE)
        self.table = _stack(rest, "table", 4 * self.seat[-1][1].size)
        if rest or self.table[-1][1].size != 4:
            raise LudoError("the layers do not make a value network")

    def __call__(self, states: Array) -> Array:
        if jit.compiles(len(states)):
            return chances(states, self._compiled(states))
        with jit.interpreting():
            logits = np.array([self._logits(state) for state in states.tolist()], np.float32)
            return chances(states, logits.reshape(-1, 4))

    @functools.cached_property
    def _compiled(self) -> Callable[[Array], Array]:
        from ludo_agents.value.sparse import SparseNetwork

        return SparseNetwork(self.seat, self.table)

    def _logits(self, state: list[int]) -> Array:
        rows = [0.0] * (4 * features.SIZE)
        features.describe(state, rows)
        summaries = np.zeros((4, self.seat[-1][1].size), np.float32)
        for order, values in enumerate(np.array(rows, np.float32).reshape(4, -1)):
            if values[features.ORDER + order]:
                for layer in self.seat:
                    values = np.maximum(_apply(layer, values), 0)
                summaries[order] = values
        values = summaries.ravel()
        for layer in self.table[:-1]:
            values = np.maximum(_apply(layer, values), 0)
        return _apply(self.table[-1], values)


@jit.kernel
def _by_seat(states: Array, logits: Array, out: Array) -> None:
    for row in range(len(states)):
        state, best = states[row], -np.inf
        for seat in range(4):
            runs = state[core.WINNER] == core.NOBODY and core.is_seated(state, seat) == 1
            if runs or state[core.WINNER] == seat:
                out[row, seat] = logits[row, (seat - state[core.TURN]) & 3]
                best = max(best, out[row, seat])
            else:
                out[row, seat] = -np.inf
        for seat in range(4):
            out[row, seat] -= best


def chances(states: Array, logits: Array) -> Array:
    """Chances by seat, from logits in the order of play. A game that is won is certain."""
    out = np.empty((len(states), 4))
    _by_seat(states, logits, out)
    np.exp(out, out=out)
    out /= (out[:, 0] + out[:, 1] + out[:, 2] + out[:, 3])[:, None]
    return out
