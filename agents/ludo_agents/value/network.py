"""The value network, without PyTorch: each seat's chance to win.

Every seat's row of features passes through the same `seat` layers. The four results, side by
side, pass through the common layers (`table` in a file), whose last gives four logits. A softmax
over the seats in use gives the chances.
"""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ludo_agents.value.evaluator import chances, in_order_of_play
from ludo_agents.value.features import seats
from ludo_agents.value.features.layout import WIDTHS
from ludo_agents.value.parts import Condition, router, rows_by_part, split
from ludo_env.arrays.states import States, rows_of
from ludo_env.errors import AgentError, LudoError
from ludo_env.support import jit
from ludo_env.support.checks import as_array
from ludo_env.support.jit import Array

if TYPE_CHECKING:
    from ludo_agents.value.sparse import SparseNetwork

Layer: TypeAlias = tuple[Array, Array]  # a weight of shape (inputs, outputs), and a bias


def _in_order(layer: Layer, inputs: Array) -> Array:
    """A layer's outputs. Not by `@`: adding its rows in order rounds as the compiled path does."""
    weight, bias = layer
    # Each row's inputs that are not zero come first. The zeros after them add nothing.
    used = np.argsort(inputs == 0, kind="stable")[:, : np.count_nonzero(inputs, axis=1).max()]
    values, sums = np.take_along_axis(inputs, used, axis=1), np.tile(bias, (len(inputs), 1))
    for items, value in zip(used.T, values.T[:, :, None], strict=True):
        sums += value * weight[items]
    return sums


def stack(tensors: dict[str, Array], name: str, inputs: int) -> list[Layer]:
    """Take the layers `name.0`, `name.1`, ... out of tensors in PyTorch's layout."""
    layers: list[Layer] = []
    while not layers or f"{name}.{len(layers)}.weight" in tensors:
        prefix = f"{name}.{len(layers)}"
        weight, bias = tensors.pop(f"{prefix}.weight", None), tensors.pop(f"{prefix}.bias", None)
        if weight is None or bias is None:
            raise LudoError(f"layer {prefix} is missing")
        if bias.ndim != 1 or not bias.size or weight.shape != (bias.size, inputs):
            raise LudoError(f"layer {prefix} has the wrong shape, {weight.shape}")
        layers.append((np.ascontiguousarray(weight.T), bias))
        inputs = bias.size
    return layers


class Part(NamedTuple):
    seat: list[Layer]
    common: list[Layer]

    @classmethod
    def of(cls, tensors: dict[str, Array], width: int) -> "Part":
        rest = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        seat = stack(rest, "seat", width)
        common = stack(rest, "table", 4 * seat[-1][1].size)
        if rest or common[-1][1].size != 4:
            raise LudoError("the layers do not make a value network")
        return cls(seat, common)

    def logits(self, inputs: Array, seated: Array, apply: Callable[[Layer, Array], Array]) -> Array:
        """From features (positions, 4, width), and which of their rows are in use."""
        values = inputs[seated]
        for layer in self.seat:
            values = np.maximum(apply(layer, values), 0)
        summaries = np.zeros((len(inputs), 4, values.shape[1]), np.float32)
        summaries[seated] = values
        values = summaries.reshape(len(inputs), -1)
        for layer in self.common[:-1]:
            values = np.maximum(apply(layer, values), 0)
        return apply(self.common[-1], values)


class Network:
    """An `Evaluator` made of weights."""

    rough = False  # faster for many moves from each position, and not the same to the bit

    def __init__(
        self,
        tensors: dict[str, Array],
        version: int,
        best_response: bool = False,
        conditions: Sequence[Condition] = (),
        encode: Callable[[States], Any] | None = None,
    ) -> None:
        """It reads a version of the features, or a user's encoder. `conditions` are its parts'."""
        self.version, self.best_response, self.encode = version, best_response, encode
        self.routes, parts = router(conditions), split(tensors, conditions)
        first = parts[0].get("seat.0.weight", np.empty(0))
        self.width = (first.shape[-1] if first.ndim else 0) if encode else WIDTHS[version]
        self.parts = [Part.of(own, self.width) for own in parts]
        if len({str([[bias.size for _, bias in s] for s in part]) for part in self.parts}) > 1:
            raise LudoError("the parts differ in shape")

    def __call__(self, states: States) -> Array:
        rows = rows_of(states)
        if self.encode:
            inputs = as_array(self.encode(states), "inputs", AgentError).astype(np.float32)
            if inputs.shape != (expected := (len(states), 4, self.width)):
                raise AgentError(f"the encoder must give shape {expected}, not {inputs.shape}")
            if not np.isfinite(inputs[~states.winners.any(axis=1)]).all():
                raise AgentError("the encoder gives NaN or infinite inputs")
            return self._judge(states, inputs, lambda layer, values: values @ layer[0] + layer[1])
        if jit.compiles(len(rows)):
            return chances(states, self.compiled(rows, self.rough), self.best_response)
        with jit.interpreting():
            inputs = np.zeros((len(rows), 4 * self.width), np.float32)
            for own, state in zip(inputs, rows.tolist(), strict=True):
                seats.fill_in(state, described := [0.0] * len(own), self.width, self.version)
                own[:] = described
        return self._judge(states, inputs.reshape(-1, 4, self.width), _in_order)

    def _judge(
        self, states: States, inputs: Array, apply: Callable[[Layer, Array], Array]
    ) -> Array:
        logits = np.empty((len(states), 4), np.float32)
        seated = in_order_of_play(states, states.seated)
        for part, rows in rows_by_part(rows_of(states), self.routes).items():
            with jit.interpreting():
                logits[rows] = self.parts[part].logits(inputs[rows], seated[rows], apply)
        return chances(states, logits, self.best_response)

    @functools.cached_property
    def compiled(self) -> "SparseNetwork":
        from ludo_agents.value.sparse import SparseNetwork  # it loads Numba

        return SparseNetwork(self.parts, self.routes, self.version, self.best_response)
