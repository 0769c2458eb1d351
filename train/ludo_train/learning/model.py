"""Our value network in PyTorch. `ludo_agents.value.network` is the same function in NumPy."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, cast

import torch
from torch import nn

from ludo_agents.value.features.layout import HOUSE, ORDER
from ludo_agents.value.modules import Scorer
from ludo_agents.value.parts import joined, router, rows_by_part
from ludo_agents.value.weights import Design
from ludo_env.arrays.states import States, rows_of
from ludo_env.support.jit import Array
from ludo_train.learning.pair_model import PairModel


def _linears(sizes: Sequence[int]) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))


class Model(nn.Module):
    """The layers `seat` read each seat alone, and the layers `table` all four side by side."""

    def __init__(
        self, seat_layers: Sequence[int], table_layers: Sequence[int], inputs: int = HOUSE
    ) -> None:
        super().__init__()
        self.seat = _linears([inputs, *seat_layers])
        self.table = _linears([4 * seat_layers[-1], *table_layers, 4])

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Logits (positions, 4) in the order of play, from features (positions, 4, inputs)."""
        # A row that is in use names its own place in the order. An empty seat's is all zero.
        seated = rows[:, :, ORDER : ORDER + 4].diagonal(dim1=1, dim2=2) > 0  # (positions, 4)
        used = seated.flatten().nonzero()[:, 0]
        seats = rows.flatten(0, 1).index_select(0, used)  # (seats in use, inputs)
        for layer in self.seat:
            seats = layer(seats).relu_()
        width = seats.shape[1]
        all_seats = seats.new_zeros(4 * len(rows), width).index_copy_(0, used, seats)
        values = all_seats.view(len(rows), 4 * width)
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
        """Freeze the parts that none of these games needs. `games` are rows of `core`."""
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
