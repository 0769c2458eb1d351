"""The value network in PyTorch. `ludo_agents.network` is the same function in NumPy."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from ludo_agents.value import features
from ludo_agents.value.network import Evaluator, Network, chances
from ludo_env.engine import core
from ludo_env.support.jit import Array

EMPTY_SEAT = -1e4  # a logit whose softmax is exactly zero, and that leaves the loss finite
MAX_WEIGHT = 1000  # sound runs stay far below


def _linears(sizes: Sequence[int]) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))


class Model(nn.Module):
    def __init__(self, seat_layers: Sequence[int], table_layers: Sequence[int]) -> None:
        super().__init__()
        self.seat = _linears([features.SIZE, *seat_layers])
        self.table = _linears([4 * seat_layers[-1], *table_layers, 4])

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Logits in the order of play, from features of shape (positions, 4, SIZE)."""
        seated = rows[:, :, features.ORDER : features.ORDER + 4].diagonal(dim1=1, dim2=2) > 0
        used = seated.flatten().nonzero()[:, 0]
        values = rows.flatten(0, 1).index_select(0, used)
        for layer in self.seat:
            values = layer(values).relu_()
        values = values.new_zeros(4 * len(rows), values.shape[1]).index_copy_(0, used, values)
        values = values.view(len(rows), -1)
        for depth, layer in enumerate(self.table):
            values = layer(values.relu_() if depth else values)
        return values.masked_fill(~seated, EMPTY_SEAT)

    def tensors(self) -> dict[str, Array]:
        """A copy of the weights."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    @torch.no_grad()
    def evaluate(self, states: Array) -> Array:
        """The model as an `Evaluator`, on its own device."""
        rows = torch.from_numpy(features.features(states)).to(next(self.parameters()).device)
        return chances(states, self(rows).cpu().numpy())

    def player(self) -> Evaluator:
        """The fastest evaluator for the weights as they are now."""
        return Network(self.tensors()) if next(self.parameters()).is_cpu else self.evaluate

    def export(self, states: Array) -> dict[str, Array]:
        """The weights, if they are sane and NumPy gives the same chances with them."""
        tensors, states = self.tensors(), states[:256, : core.STATE_SIZE].copy()
        if not all((np.abs(tensor) < MAX_WEIGHT).all() for tensor in tensors.values()):
            raise FloatingPointError("the weights have blown up")
        gap = np.abs(Network(tensors)(states) - self.evaluate(states)).max()
        if not gap < 1e-3:
            raise FloatingPointError(f"NumPy and PyTorch differ by {gap:.3g} in a chance to win")
        return tensors
