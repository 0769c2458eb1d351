"""The network of pairs, without PyTorch.

Each pawn's rows are added up and pass a ReLU. The sums of each seat's pawns, in the order of play,
pass the common layers (`table` in a file), whose last gives four logits. All of that is in
integers, so that every platform gets the same logits, compiled or not.
"""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ludo_agents.value.evaluator import chances
from ludo_agents.value.network import Layer, stack
from ludo_agents.value.pairs import layout
from ludo_agents.value.parts import Condition, router, rows_by_part, split
from ludo_env.arrays.states import States, rows_of
from ludo_env.errors import LudoError
from ludo_env.support import jit
from ludo_env.support.jit import Array

if TYPE_CHECKING:
    from ludo_agents.value.pairs.compiled import CompiledPairs


class Part(NamedTuple):
    table: Array  # int8, with a last row of zeros
    common: list[Layer]

    @classmethod
    def of(cls, tensors: dict[str, Array]) -> "Part":
        rest = dict(tensors)
        table = rest.pop("pairs", np.empty(0))
        if table.ndim != 2 or len(table) != layout.ROWS or not table.size:
            raise LudoError(f"the table of pairs has the wrong shape, {table.shape}")
        common = stack(rest, "table", 4 * table.shape[1])
        kinds = {(weight.dtype.name, bias.dtype.name) for weight, bias in common}
        if (
            rest
            or common[-1][1].size != 4
            or (table.dtype.name, kinds) != ("int8", {("int16", "int32")})
        ):
            raise LudoError("the layers do not make a network of pairs")
        return cls(np.pad(table, ((0, 1), (0, 0))), common)

    def logits(self, listed: Array) -> Array:
        bags = listed[:, : 16 * layout.BAG].reshape(-1, 4, 4, layout.BAG)
        sums = self.table[listed[:, 16 * layout.BAG :]].sum(axis=1)[:, None, None]
        sums = sums + self.table[bags].sum(axis=3)
        values = (sums.clip(min=0) * (bags[..., -1:] != layout.ROWS)).sum(axis=2)
        for weight, bias in self.common:
            inputs = values.reshape(len(listed), -1).astype(np.int64)
            sums = (inputs @ weight + bias).astype(np.int32)  # it wraps as the compiled sum does
            values = (sums >> layout.SHIFT).clip(0, layout.MAX_OUTPUT)
        logits: Array = sums / layout.SUM_ONE
        return logits


class PairNetwork:
    """An `Evaluator` made of weights."""

    encode = None  # it takes no encoder of a user's

    def __init__(
        self, tensors: dict[str, Array], best_response: bool, conditions: Sequence[Condition]
    ) -> None:
        self.best_response, self.routes = best_response, router(conditions)
        self.parts = list(map(Part.of, split(tensors, conditions)))
        if len({str([weight.shape for weight, _ in part.common]) for part in self.parts}) > 1:
            raise LudoError("the parts differ in shape")

    def __call__(self, states: States) -> Array:
        if jit.compiles(len(rows := rows_of(states))):
            return self.compiled(rows)
        logits, listed = np.empty((len(rows), 4)), layout.rows_to_add(states)
        for part, own in rows_by_part(rows, self.routes).items():
            with jit.interpreting():
                logits[own] = self.parts[part].logits(listed[own])
        return chances(states, logits, self.best_response)

    @functools.cached_property
    def compiled(self) -> "CompiledPairs":
        from ludo_agents.value.pairs.compiled import CompiledPairs  # it loads Numba

        return CompiledPairs(self.parts, self.routes, self.best_response)
