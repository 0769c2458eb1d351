"""The first layer of the network of pairs, with its gradient.

PyTorch's own operations serve on a GPU. On a CPU they take several times as long as these kernels.
"""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ludo_agents.value.pairs.layout import BAG, ROWS, RULE_BITS, RULES
from ludo_env.support.jit import Array, jitable, kernel


@jitable
def _add(source: Array, target: Array) -> None:
    for column in range(len(target)):
        target[column] += source[column]


@kernel
def _pool(listed: Array, table: Array, room: Array, active: Array, out: Array) -> None:
    """`listed` is from `rows_to_add`, and `out` is (positions, 4, width)."""
    rules = room[0]  # (width,): what the rules in force add to every pawn
    sums = room[1]  # (width,): one pawn's
    for index in range(len(listed)):
        rows = listed[index]
        rules[:] = 0
        for item in range(16 * BAG, 16 * BAG + RULE_BITS):
            if rows[item] != ROWS:
                _add(table[rows[item]], rules)
        for pawn in range(16):
            if rows[BAG * pawn + 16] != ROWS:
                first = table[rows[BAG * pawn + 16]]
                flags = active[index, pawn]
                total = out[index, pawn >> 2]
                for column in range(len(sums)):
                    sums[column] = rules[column] + first[column]
                for item in range(BAG * pawn, BAG * pawn + 16, 4):
                    if rows[item] != ROWS:  # a seat's four at once, which saves most of the stores
                        a, b = table[rows[item]], table[rows[item + 1]]
                        c, d = table[rows[item + 2]], table[rows[item + 3]]
                        for column in range(len(sums)):
                            sums[column] += a[column] + b[column] + c[column] + d[column]
                for column in range(len(sums)):
                    flags[column] = sums[column] > 0
                    total[column] += max(sums[column], np.float32(0))


@kernel
def _unpool(listed: Array, gradients: Array, room: Array, active: Array, out: Array) -> None:
    """The gradient of `_pool`: from (positions, 4, width), into `out` (ROWS, width)."""
    rules = room[0]  # (width,): the gradient of the rules' rows
    passed = room[1]  # (width,): one pawn's, where its sums were above zero
    for index in range(len(listed)):
        rows = listed[index]
        rules[:] = 0
        for pawn in range(16):
            if rows[BAG * pawn + 16] != ROWS:
                gradient = gradients[index, pawn >> 2]
                flags = active[index, pawn]
                for column in range(len(passed)):
                    passed[column] = gradient[column] if flags[column] else np.float32(0)
                _add(passed, rules)
                for item in range(BAG * pawn, BAG * (pawn + 1)):
                    if rows[item] != ROWS:
                        _add(passed, out[rows[item]])
        for item in range(16 * BAG, 16 * BAG + RULE_BITS):
            if rows[item] != ROWS:
                _add(rules, out[rows[item]])


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: torch.Tensor, listed: torch.Tensor) -> torch.Tensor:
        count = len(listed)
        width = table.shape[1]
        out = table.new_zeros(count, 4, width)
        context.listed = listed.numpy()
        context.room = np.empty((2, width), np.float32)
        context.active = np.empty((count, 16, width), np.bool_)  # which sums are above zero
        _pool(context.listed, table.detach().numpy(), context.room, context.active, out.numpy())
        return out

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        gradient = gradients[0].contiguous()
        out = gradient.new_zeros(ROWS, gradient.shape[2])
        _unpool(context.listed, gradient.numpy(), context.room, context.active, out.numpy())
        return out, None


def pooled_by_pytorch(table: torch.Tensor, listed: torch.Tensor) -> torch.Tensor:
    bags = listed[:, : 16 * BAG].reshape(-1, BAG).int()
    sums = functional.embedding_bag(bags, functional.pad(table, (0, 0, 0, 1)), mode="sum")
    rules = (listed[:, 16 * BAG :] != ROWS).float() @ table[RULES:]
    pawns = (sums.view(len(listed), 16, -1) + rules[:, None]).relu()
    return pawns.view(len(listed), 4, 4, -1).sum(2) * (bags[::4, -1] != ROWS).view(-1, 4, 1)


def pooled(table: torch.Tensor, listed: torch.Tensor) -> Any:
    """(positions, 4, width), from `rows_to_add`: each seat's sum of its pawns' positive sums."""
    return (_Pooled.apply if table.is_cpu else pooled_by_pytorch)(table, listed)
