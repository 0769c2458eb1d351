"""The network of pairs in PyTorch, for training.

Most pairs of places are rare. So a pair's row is its own plus some that it shares with like pairs,
which learn far sooner. A player's file holds only their sums. Those are rounded to its integers
in training too, so that the network learns to live with the rounding.
"""

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ludo_agents.value.pairs import layout
from ludo_agents.value.pairs.layout import ROWS, RULE_BITS
from ludo_env.engine.board import HOME, LAST, MARKED, TRACK, YARD, seen_by
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.learning.pooling import pooled

OWN_SHARE = 0.3  # of a row's own numbers, which so learn more slowly than the shared ones
FAR = 25  # from here on, all distances are alike
SHARED = 5  # rows that go into each


def _ground(progress: int) -> str:
    if YARD < progress <= LAST:
        return "marked" if MARKED >> progress & 1 else "track"
    return {YARD: "yard", HOME: "home"}.get(progress, "column")


def _chase(gap: int, progress: int, prey: int) -> int:
    """The steps from a pawn to one whose seat comes `gap` later; -1 if it can never get there."""
    place = seen_by(0, gap, prey)
    if not YARD < prey <= LAST or not progress <= place <= LAST:
        return -1
    return min(place - progress, FAR)


def _likenesses() -> Iterator[Sequence[tuple[Hashable, float]]]:
    """For each row of the table: the shared rows that go into it, by name, with their shares."""
    for gap, progress, other in itertools.product(range(4), *[range(YARD, HOME + 1)] * 2):
        meeting = (
            _ground(progress),
            _ground(other),
            _chase(gap, progress, other),
            _chase(-gap, other, progress),
        )
        yield [
            (("meeting", gap, meeting), 1),
            (("with anyone", gap > 0, meeting), 1),
            (("what it has to lose", gap > 0, meeting), progress / TRACK),
            (("what it has to gain", gap > 0, meeting), other / TRACK),
            (("the other's place", gap, other), OWN_SHARE),
        ]
    for stance, progress in itertools.product(range(6), range(YARD, HOME + 1)):
        place = ("place", progress), ("ground", _ground(progress)), ("stance", stance)
        yield [
            *((name, 1) for name in place),
            ("progress", progress / TRACK),
            (("ground", stance, _ground(progress)), 1),
        ]
    yield from ([(("rule", bit), 1 / SHARED)] * SHARED for bit in range(RULE_BITS))


@functools.cache
def _recipe() -> tuple[Array, Array]:
    """(SHARED, ROWS) each: which shared rows make each row, and how much of them."""
    numbers: dict[Hashable, int] = {}
    rows = [
        [(numbers.setdefault(name, len(numbers)), share) for name, share in row]
        for row in _likenesses()
    ]
    which, shares = np.array(rows).T
    return which.astype(np.int64, order="C"), shares.astype(np.float32, order="C")


def _integers(values: torch.Tensor, one: int, bits: int) -> torch.Tensor:
    most = 2 ** (bits - 1) - 1
    return (values.detach() * one).round_().clamp_(-most, most)


def _rounded(values: torch.Tensor, one: int, bits: int) -> torch.Tensor:
    """As the file will hold them. Within their range, the gradient passes unchanged."""
    most = (2 ** (bits - 1) - 1) / one
    values = values.clamp(-most, most)
    values.detach().mul_(one).round_().div_(one)
    return values


def _weight_one(depth: int) -> int:
    return layout.SUM_ONE // (layout.OUTPUT_ONE if depth else layout.TABLE_ONE)


class PairModel(nn.Module):
    which: torch.Tensor
    shares: torch.Tensor
    table: Any  # a list of `nn.Linear`

    def __init__(self, seat_layers: Sequence[int], table_layers: Sequence[int]) -> None:
        super().__init__()
        if len(seat_layers) != 1:
            raise LudoError("with the encoder pairs, seat_layers is one width: that of the table")
        for name, values in zip(("which", "shares"), _recipe(), strict=True):
            self.register_buffer(name, torch.from_numpy(values), persistent=False)
        self.own = nn.Parameter(torch.zeros(ROWS, *seat_layers))
        self.shared = nn.Parameter(0.02 * torch.randn(int(self.which.max()) + 1, *seat_layers))
        sizes = [4 * seat_layers[0], *table_layers, 4]
        self.table = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))

    def _pairs(self) -> torch.Tensor:
        pairs = OWN_SHARE * self.own
        for which, shares in zip(self.which, self.shares, strict=True):
            pairs.addcmul_(self.shared.index_select(0, which), shares[:, None])
        return pairs

    def forward(self, listed: torch.Tensor) -> torch.Tensor:
        """Logits in the order of play, from `rows_to_add`."""
        table = _rounded(self._pairs(), layout.TABLE_ONE, 8)
        values: torch.Tensor = pooled(table, listed).flatten(1)
        for depth, layer in enumerate(self.table):
            weight = _rounded(layer.weight, _weight_one(depth), 16)
            values = functional.linear(values.relu() if depth else values, weight, layer.bias)
        return values

    def player(self) -> dict[str, Array]:
        """The integers of a player's file."""
        tensors = {"pairs": _integers(self._pairs(), layout.TABLE_ONE, 8).to(torch.int8)}
        for depth, layer in enumerate(self.table):
            weight = _integers(layer.weight, _weight_one(depth), 16).to(torch.int16)
            bias = _integers(layer.bias, layout.SUM_ONE, 30).to(torch.int32)
            # With half a step more, the shift that follows rounds to the nearest.
            bias += (1 << layout.SHIFT - 1) * (depth < len(self.table) - 1)
            tensors |= {f"table.{depth}.weight": weight, f"table.{depth}.bias": bias}
        return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def from_integers(player: dict[str, Array], fresh: dict[str, Array]) -> dict[str, Array]:
    """The model's tensors that give a player's integers again."""
    tensors = {
        "own": player["pairs"] / (layout.TABLE_ONE * OWN_SHARE),
        "shared": 0 * fresh["shared"],
    }
    layers = len(player) // 2
    for depth in range(layers):
        half = (1 << layout.SHIFT - 1) * (depth < layers - 1)
        weight = f"table.{depth}.weight"
        bias = f"table.{depth}.bias"
        tensors[weight] = player[weight] / _weight_one(depth)
        tensors[bias] = (player[bias] - half) / layout.SUM_ONE
    shapes = {name: tensor.shape for name, tensor in tensors.items()}
    if shapes != {name: tensor.shape for name, tensor in fresh.items()}:
        raise LudoError("a network of pairs keeps the seat_layers and table_layers of its init")
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
