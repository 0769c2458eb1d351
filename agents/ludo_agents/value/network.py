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
Apply: TypeAlias = Callable[[Layer, Array], Array]  # from (rows, inputs) to (rows, outputs)


def _by_product(layer: Layer, inputs: Array) -> Array:
    weight, bias = layer
    outputs: Array = inputs @ weight + bias
    return outputs


def _input_by_input(layer: Layer, inputs: Array) -> Array:
    """Not by `@`: adding one input's terms after another's rounds as the compiled path does."""
    weight, bias = layer
    most_used = np.count_nonzero(inputs, axis=1).max()
    # (rows, most_used): each row's inputs that are not zero. The zeros after them add nothing.
    used = np.argsort(inputs == 0, kind="stable")[:, :most_used]
    values = np.take_along_axis(inputs, used, axis=1)
    sums = np.tile(bias, (len(inputs), 1))
    for indices, factors in zip(used.T, values.T[:, :, None], strict=True):
        sums += factors * weight[indices]
    return sums


def shapes_of(layers: list[Layer]) -> tuple[tuple[int, ...], ...]:
    return tuple(weight.shape for weight, _ in layers)


def take_layers(tensors: dict[str, Array], name: str, inputs: int) -> list[Layer]:
    """Take the layers `name.0`, `name.1`, ... out of tensors in PyTorch's layout."""
    layers: list[Layer] = []
    while not layers or f"{name}.{len(layers)}.weight" in tensors:
        prefix = f"{name}.{len(layers)}"
        weight = tensors.pop(f"{prefix}.weight", None)
        bias = tensors.pop(f"{prefix}.bias", None)
        if weight is None or bias is None:
            raise LudoError(f"layer {prefix} is missing")
        if bias.ndim != 1 or not bias.size or weight.shape != (bias.size, inputs):
            raise LudoError(f"layer {prefix} has the wrong shape, {weight.shape}")
        layers.append((np.ascontiguousarray(weight.T), bias))
        inputs = bias.size
    return layers


def _outputs(layers: list[Layer]) -> int:
    _, last_bias = layers[-1]
    return last_bias.size


class Part(NamedTuple):
    """One network. See `parts` for why weights hold several."""

    seat: list[Layer]
    common: list[Layer]

    @classmethod
    def of(cls, tensors: dict[str, Array], width: int) -> "Part":
        rest = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        seat = take_layers(rest, "seat", width)
        common = take_layers(rest, "table", 4 * _outputs(seat))
        if rest or _outputs(common) != 4:
            raise LudoError("the layers do not make a value network")
        return cls(seat, common)

    def logits(self, inputs: Array, seated: Array, apply: Apply) -> Array:
        """(positions, 4), from inputs (positions, 4, width) and whether each seat is in use.

        All three are in the order of play.
        """
        values = inputs[seated]
        for layer in self.seat:
            values = np.maximum(apply(layer, values), 0)
        summaries = np.zeros((len(inputs), 4, values.shape[1]), np.float32)
        summaries[seated] = values
        values = summaries.reshape(len(inputs), -1)
        for layer in self.common[:-1]:
            values = np.maximum(apply(layer, values), 0)
        return apply(self.common[-1], values)


def _inputs_of(tensors: dict[str, Array]) -> int:
    """How many a part's first layer takes. 0 where it is damaged, which `Part.of` then reports."""
    weight = tensors.get("seat.0.weight", np.empty(0))
    return int(weight.shape[-1]) if weight.ndim else 0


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
        self.version = version
        self.best_response = best_response
        self.encode = encode
        self.routes = router(conditions)
        tensors_by_part = split(tensors, conditions)
        self.width = _inputs_of(tensors_by_part[0]) if encode else WIDTHS[version]  # for each seat
        self.parts = [Part.of(part, self.width) for part in tensors_by_part]
        if len({(shapes_of(part.seat), shapes_of(part.common)) for part in self.parts}) > 1:
            raise LudoError("the parts differ in shape")

    def __call__(self, states: States) -> Array:
        rows = rows_of(states)
        if self.encode:
            return self._judge(states, self._checked(self.encode(states), states), _by_product)
        if jit.compiles(len(rows)):
            return chances(states, self.compiled(rows, self.rough), self.best_response)
        return self._judge(states, self._interpreted_features(rows), _input_by_input)

    def _checked(self, encoded: Any, states: States) -> Array:
        """(states, 4, width), from the answer of a user's encoder."""
        inputs = as_array(encoded, "inputs", AgentError).astype(np.float32)
        expected = (len(states), 4, self.width)
        if inputs.shape != expected:
            raise AgentError(f"the encoder must give shape {expected}, not {inputs.shape}")
        if not np.isfinite(inputs[~states.winners.any(axis=1)]).all():
            raise AgentError("the encoder gives NaN or infinite inputs")
        return inputs

    def _interpreted_features(self, rows: Array) -> Array:
        """(rows, 4, width), as `features` gives them, but by lists, on which Python is quicker."""
        with jit.interpreting():
            inputs = np.zeros((len(rows), 4 * self.width), np.float32)
            for index, state in enumerate(rows.tolist()):
                features = [0.0] * (4 * self.width)
                seats.fill_in(state, features, self.width, self.version)
                inputs[index] = features
        return inputs.reshape(-1, 4, self.width)

    def _judge(self, states: States, inputs: Array, apply: Apply) -> Array:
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
