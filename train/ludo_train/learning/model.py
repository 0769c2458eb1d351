"""Our value network in PyTorch. `ludo_agents.value.network` is the same function in NumPy."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import torch
from torch import nn

from ludo_agents.value.features.layout import HOUSE, ORDER
from ludo_agents.value.modules import Scorer
from ludo_agents.value.parts import joined, router, rows_by_part
from ludo_agents.value.weights import Design
from ludo_env.arrays.states import States, rows_of
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.learning.pair_model import PairModel


def _linears(sizes: Sequence[int]) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))


class Model(nn.Module):
    def __init__(
        self, seat_layers: Sequence[int], table_layers: Sequence[int], inputs: int = HOUSE
    ) -> None:
        super().__init__()
        self.seat = _linears([inputs, *seat_layers])
        self.table = _linears([4 * seat_layers[-1], *table_layers, 4])

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Logits in the order of play, from features of shape (positions, 4, inputs)."""
        seated = rows[:, :, ORDER : ORDER + 4].diagonal(dim1=1, dim2=2) > 0
        used = seated.flatten().nonzero()[:, 0]
        values = rows.flatten(0, 1).index_select(0, used)
        for layer in self.seat:
            values = layer(values).relu_()
        values = values.new_zeros(4 * len(rows), values.shape[1]).index_copy_(0, used, values)
        values = values.view(len(rows), 4 * values.shape[1])
        for depth, layer in enumerate(self.table):
            values = layer(values.relu_() if depth else values)
        return values


class PartedScorer(Scorer):
    """For a list of models, of which each judges its own games."""

    def __init__(
        self, make: Callable[[], nn.Module], encode: Callable[[States], Any], design: Design
    ) -> None:
        self.conditions = design.parts
        self.routes = router(design.parts)
        super().__init__(
            lambda: nn.ModuleList(make() for _ in design.parts), encode, design.best_response
        )

    def _forward(self, inputs: torch.Tensor, states: States) -> torch.Tensor:
        scores = inputs.new_zeros(len(states), 4)
        models = list(self.module.children())
        for part, rows in rows_by_part(rows_of(states), self.routes).items():
            if len(rows) == len(states):
                return cast("torch.Tensor", models[part](inputs))
            scores[rows] = models[part](inputs[rows])
        return scores

    def learn_only(self, games: Array) -> None:
        """Leave the parts that none of these games needs exactly as they are."""
        needed = rows_by_part(games, self.routes)
        for part, model in enumerate(self.module.children()):
            model.requires_grad_(part in needed)


def in_integers(scorer: Scorer) -> dict[str, Array]:
    """A network of pairs as its player's file holds it. For any other model, nothing."""
    parts = [part.player() for part in scorer.module.modules() if isinstance(part, PairModel)]
    if not parts:
        return {}
    if isinstance(scorer, PartedScorer):
        return joined(parts, scorer.conditions)
    return parts[0]


def widths(tensors: dict[str, Array], stack: str) -> tuple[int, ...]:
    """The outputs of the layers `seat` or `table` in a player's weights."""
    if stack == "seat" and "pairs" in tensors:
        return tensors["pairs"].shape[1:]
    names = (f"{stack}.{depth}.bias" for depth in itertools.count())
    return tuple(tensors[name].size for name in itertools.takewhile(tensors.__contains__, names))


def widened(start: dict[str, Array], fresh: dict[str, Array]) -> dict[str, Array]:
    """Weights of the shapes of `fresh` that give what `start` gives.

    New units keep their random weights, and nothing listens to them or to new inputs yet.
    """
    if start.keys() != fresh.keys() or any(
        np.greater(start[name].shape, tensor.shape).any() for name, tensor in fresh.items()
    ):
        raise LudoError(
            f"init has seat_layers {list(widths(start, 'seat'))}, table_layers "
            f"{list(widths(start, 'table')[:-1])} and {start['seat.0.weight'].shape[1]} inputs. "
            "A run can widen each of them, but not narrow, add or drop one"
        )
    grown = {name: tensor.copy() for name, tensor in fresh.items()}
    for name, old in start.items():
        kept = grown[name][: len(old)]
        kept[:] = 0
        if name == "table.0.weight":  # it reads the four seats side by side
            kept = kept.reshape(len(old), 4, -1)
            old = old.reshape(len(old), 4, -1)
        kept[..., : old.shape[-1]] = old
    return grown


def centred(tensors: dict[str, Array]) -> dict[str, Array]:
    """The same chances from logits that add up to 0: a best response with no edge yet."""
    last = len(widths(tensors, "table")) - 1
    names = f"table.{last}.weight", f"table.{last}.bias"
    return tensors | {name: tensors[name] - tensors[name].mean(axis=0) for name in names}
