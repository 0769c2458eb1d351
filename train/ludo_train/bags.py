"""Sums of a table's rows, as by `embedding_bag`. On a CPU, its own gradient is ten times slower."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ludo_env.support.jit import Array, kernel


@kernel
def _scatter(bags: Array, shares: Array, gradients: Array, out: Array) -> None:
    for bag in range(len(bags)):
        gradient = gradients[bag]
        for item in range(bags.shape[1]):
            if bags[bag, item] < len(out):
                row, share = (
                    out[bags[bag, item]],
                    shares[bag, item] if len(shares) else np.float32(1),
                )
                for column in range(len(gradient)):
                    row[column] += share * gradient[column]


def _summed(table: torch.Tensor, bags: torch.Tensor, shares: torch.Tensor | None) -> torch.Tensor:
    padded = functional.pad(table, (0, 0, 0, 1))
    return functional.embedding_bag(bags, padded, mode="sum", per_sample_weights=shares)


class _OnCpu(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: torch.Tensor, bags: torch.Tensor, shares: Any) -> torch.Tensor:
        context.shape, context.bags = table.shape, bags.numpy()
        context.shares = np.empty((0, 0), np.float32) if shares is None else shares.numpy()
        return _summed(table.detach(), bags, shares)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        out = gradients[0].new_zeros(context.shape)
        _scatter(context.bags, context.shares, gradients[0].contiguous().numpy(), out.numpy())
        return out, None, None


def sums(table: torch.Tensor, bags: torch.Tensor, shares: torch.Tensor | None = None) -> Any:
    """For each row of `bags`: the sum of the rows that it lists. The one past the end is zero."""
    return (_OnCpu.apply if table.is_cpu else _summed)(table, bags, shares)
