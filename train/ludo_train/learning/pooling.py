"""The first layer of the network of pairs, with its gradient.

PyTorch's own operations serve on a GPU. On a CPU they take several times as long as these kernels.
"""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ludo_agents.value.pairs.layout import BAG, ROWS, RULE_BITS, RULES
from ludo_env.support.jit import Array, jitable, kernel

# A position's list from `rows_to_add` has a bag of rows for each pawn, and then the rules' rows.
PAWNS = 16
STANCE = 16  # in a bag, it follows a row for each pawn
FIRST_RULE = PAWNS * BAG
NOTHING = ROWS  # in the list, where there is no row to add


@jitable
def _add(source: Array, target: Array) -> None:
    for column in range(len(target)):
        target[column] += source[column]


@kernel
def _pool(listed: Array, table: Array, scratch: Array, active: Array, out: Array) -> None:
    """Add to `out` (positions, 4, width), and note in `active` which sums are above zero."""
    rules = scratch[0]  # (width,): what the rules in force add to every pawn
    sums = scratch[1]  # (width,): one pawn's
    for index in range(len(listed)):
        rows = listed[index]
        rules[:] = 0
        for item in range(FIRST_RULE, FIRST_RULE + RULE_BITS):
            if rows[item] != NOTHING:
                _add(table[rows[item]], rules)
        for pawn in range(PAWNS):
            if rows[BAG * pawn + STANCE] != NOTHING:
                stance = table[rows[BAG * pawn + STANCE]]
                is_positive = active[index, pawn]
                total = out[index, pawn >> 2]
                for column in range(len(sums)):
                    sums[column] = rules[column] + stance[column]
                for item in range(BAG * pawn, BAG * pawn + STANCE, 4):
                    # A seat's four at once, which saves most of the stores.
                    if rows[item] != NOTHING:
                        a, b = table[rows[item]], table[rows[item + 1]]
                        c, d = table[rows[item + 2]], table[rows[item + 3]]
                        for column in range(len(sums)):
                            sums[column] += a[column] + b[column] + c[column] + d[column]
                for column in range(len(sums)):
                    is_positive[column] = sums[column] > 0
                    total[column] += max(sums[column], np.float32(0))


@kernel
def _unpool(listed: Array, gradients: Array, scratch: Array, active: Array, out: Array) -> None:
    """The gradient of `_pool`: from (positions, 4, width), into `out` (ROWS, width)."""
    rules = scratch[0]  # (width,): the gradient of the rules' rows
    passed = scratch[1]  # (width,): one pawn's, where its sums were above zero
    for index in range(len(listed)):
        rows = listed[index]
        rules[:] = 0
        for pawn in range(PAWNS):
            if rows[BAG * pawn + STANCE] != NOTHING:
                gradient = gradients[index, pawn >> 2]
                is_positive = active[index, pawn]
                for column in range(len(passed)):
                    passed[column] = gradient[column] if is_positive[column] else np.float32(0)
                _add(passed, rules)
                for item in range(BAG * pawn, BAG * (pawn + 1)):
                    if rows[item] != NOTHING:
                        _add(passed, out[rows[item]])
        for item in range(FIRST_RULE, FIRST_RULE + RULE_BITS):
            if rows[item] != NOTHING:
                _add(rules, out[rows[item]])


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: torch.Tensor, listed: torch.Tensor) -> torch.Tensor:
        count = len(listed)
        width = table.shape[1]
        out = table.new_zeros(count, 4, width)
        context.listed = listed.numpy()
        context.scratch = np.empty((2, width), np.float32)
        context.active = np.empty((count, PAWNS, width), np.bool_)
        _pool(context.listed, table.detach().numpy(), context.scratch, context.active, out.numpy())
        return out

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        gradient = gradients[0].contiguous()
        out = gradient.new_zeros(ROWS, gradient.shape[2])
        _unpool(context.listed, gradient.numpy(), context.scratch, context.active, out.numpy())
        return out, None


def pooled_by_pytorch(table: torch.Tensor, listed: torch.Tensor) -> torch.Tensor:
    count = len(listed)
    bags = listed[:, :FIRST_RULE].reshape(-1, BAG).int()  # (positions * PAWNS, BAG)
    with_nothing = functional.pad(table, (0, 0, 0, 1))  # its row is zero
    sums = functional.embedding_bag(bags, with_nothing, mode="sum")
    rules = (listed[:, FIRST_RULE:] != NOTHING).float() @ table[RULES:]  # (positions, width)
    pawns = (sums.view(count, PAWNS, -1) + rules[:, None]).relu()
    is_seated = bags[::4, STANCE] != NOTHING
    return pawns.view(count, 4, 4, -1).sum(2) * is_seated.view(-1, 4, 1)


def pooled(table: torch.Tensor, listed: torch.Tensor) -> Any:
    """(positions, 4, width), from `rows_to_add`: each seat's sum of its pawns' positive sums."""
    return (_Pooled.apply if table.is_cpu else pooled_by_pytorch)(table, listed)
