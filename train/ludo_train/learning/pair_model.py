"""The network of pairs in PyTorch, for training.

Most pairs of places are rare. So a pair's row is its own plus some that it shares with like pairs,
which learn far sooner. A player's file holds only their sums. Those are rounded to its integers
in training too, so that the network learns to live with the rounding.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ludo_agents.value.pairs import layout
from ludo_agents.value.pairs.layout import ROWS
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.learning.likenesses import SLOW_SHARE, likenesses
from ludo_train.learning.pooling import pooled

TABLE_BITS = 8
WEIGHT_BITS = 16
BIAS_BITS = 30  # which leaves room in an int32


def _integers(values: torch.Tensor, one: int, bits: int) -> torch.Tensor:
    """`one` is the integer that stands for 1.0. They are cut to the range of so many bits."""
    most = 2 ** (bits - 1) - 1
    return (values.detach() * one).round_().clamp_(-most, most)


def _rounded(values: torch.Tensor, one: int, bits: int) -> torch.Tensor:
    """As the file will hold them. Within their range, the gradient passes unchanged."""
    most = (2 ** (bits - 1) - 1) / one
    values = values.clamp(-most, most)
    values.detach().mul_(one).round_().div_(one)
    return values


def _half_a_step(depth: int, layers: int) -> int:
    """With this added to a bias, the shift after its layer rounds to the nearest."""
    is_last = depth == layers - 1
    return 0 if is_last else 1 << (layout.SHIFT - 1)


def _weight_one(depth: int) -> int:
    """The integer that stands for a weight of 1.0 in a layer."""
    return layout.SUM_ONE // (layout.OUTPUT_ONE if depth else layout.TABLE_ONE)


class PairModel(nn.Module):
    which: torch.Tensor  # these two are the `likenesses`
    shares: torch.Tensor
    table: Any  # a list of `nn.Linear`

    def __init__(self, seat_layers: Sequence[int], table_layers: Sequence[int]) -> None:
        super().__init__()
        if len(seat_layers) != 1:
            raise LudoError("with the encoder pairs, seat_layers is one width: that of the table")
        width = seat_layers[0]
        which, shares = likenesses()
        self.register_buffer("which", torch.from_numpy(which), persistent=False)
        self.register_buffer("shares", torch.from_numpy(shares), persistent=False)
        # Stored runs have their tensors under these names.
        self.own = nn.Parameter(torch.zeros(ROWS, width))  # what each row shares with no other
        self.shared = nn.Parameter(0.02 * torch.randn(int(which.max()) + 1, width))
        sizes = [4 * width, *table_layers, 4]
        self.table = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))

    def _pairs(self) -> torch.Tensor:
        """(ROWS, width): the rows that a pawn adds up."""
        pairs = SLOW_SHARE * self.own
        for which, shares in zip(self.which, self.shares, strict=True):
            pairs.addcmul_(self.shared.index_select(0, which), shares[:, None])
        return pairs

    def forward(self, listed: torch.Tensor) -> torch.Tensor:
        """Logits (positions, 4) in the order of play, from `rows_to_add`."""
        pairs = _rounded(self._pairs(), layout.TABLE_ONE, TABLE_BITS)
        values: torch.Tensor = pooled(pairs, listed).flatten(1)
        for depth, layer in enumerate(self.table):
            weight = _rounded(layer.weight, _weight_one(depth), WEIGHT_BITS)
            values = functional.linear(values.relu() if depth else values, weight, layer.bias)
        return values

    def player(self) -> dict[str, Array]:
        """The integers of a player's file."""
        tensors = {"pairs": _integers(self._pairs(), layout.TABLE_ONE, TABLE_BITS).to(torch.int8)}
        for depth, layer in enumerate(self.table):
            weight = _integers(layer.weight, _weight_one(depth), WEIGHT_BITS).to(torch.int16)
            bias = _integers(layer.bias, layout.SUM_ONE, BIAS_BITS).to(torch.int32)
            bias += _half_a_step(depth, len(self.table))
            tensors |= {f"table.{depth}.weight": weight, f"table.{depth}.bias": bias}
        return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def from_integers(player: dict[str, Array], fresh: dict[str, Array]) -> dict[str, Array]:
    """The model's tensors that give a player's integers again."""
    tensors = {
        "own": player["pairs"] / (layout.TABLE_ONE * SLOW_SHARE),
        "shared": 0 * fresh["shared"],
    }
    layers = len(player) // 2  # each has a weight and a bias
    for depth in range(layers):
        weight = f"table.{depth}.weight"
        bias = f"table.{depth}.bias"
        tensors[weight] = player[weight] / _weight_one(depth)
        tensors[bias] = (player[bias] - _half_a_step(depth, layers)) / layout.SUM_ONE
    shapes = {name: tensor.shape for name, tensor in tensors.items()}
    if shapes != {name: tensor.shape for name, tensor in fresh.items()}:
        raise LudoError("a network of pairs keeps the seat_layers and table_layers of its init")
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
