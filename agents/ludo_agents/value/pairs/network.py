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
from ludo_agents.value.network import Layer, shapes_of, take_layers
from ludo_agents.value.pairs import layout
from ludo_agents.value.parts import Condition, router, rows_by_part, split
from ludo_env.arrays.states import States, rows_of
from ludo_env.errors import LudoError
from ludo_env.support import jit
from ludo_env.support.jit import Array

if TYPE_CHECKING:
    from ludo_agents.value.pairs.compiled import CompiledPairs


class Part(NamedTuple):
    """One network of pairs. See `parts` for why weights hold several."""

    table: Array  # int8 (ROWS + 1, width), with a last row of zeros
    common: list[Layer]  # with weights of int16 and biases of int32

    @classmethod
    def of(cls, tensors: dict[str, Array]) -> "Part":
        rest = dict(tensors)
        table = rest.pop("pairs", np.empty(0))
        if table.ndim != 2 or len(table) != layout.ROWS or not table.size:
            raise LudoError(f"the table of pairs has the wrong shape, {table.shape}")
        common = take_layers(rest, "table", 4 * table.shape[1])
        has_right_types = table.dtype.name == "int8" and all(
            weight.dtype.name == "int16" and bias.dtype.name == "int32" for weight, bias in common
        )
        _, last_bias = common[-1]
        if rest or last_bias.size != 4 or not has_right_types:
            raise LudoError("the layers do not make a network of pairs")
        return cls(np.pad(table, ((0, 1), (0, 0))), common)

    def _seat_sums(self, listed: Array) -> Array:
        """(positions, 4, width), in the order of play."""
        bags = listed[:, : 16 * layout.BAG].reshape(-1, 4, 4, layout.BAG)  # by seat and pawn
        rule_rows = listed[:, 16 * layout.BAG :]
        of_rules = self.table[rule_rows].sum(axis=1)  # (positions, width)
        by_pawn = of_rules[:, None, None] + self.table[bags].sum(axis=3)  # (positions, 4, 4, width)
        is_seated = bags[..., -1:] != layout.ROWS  # an empty seat's pawns have no stance
        sums: Array = np.where(is_seated, by_pawn.clip(min=0), 0).sum(axis=2)
        return sums

    def logits(self, listed: Array) -> Array:
        """(positions, 4), in the order of play, from what `rows_to_add` gives."""
        values = self._seat_sums(listed)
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
        self.best_response = best_response
        self.routes = router(conditions)
        self.parts = list(map(Part.of, split(tensors, conditions)))
        if len({shapes_of(part.common) for part in self.parts}) > 1:
            raise LudoError("the parts differ in shape")

    def __call__(self, states: States) -> Array:
        rows = rows_of(states)
        if jit.compiles(len(rows)):
            return self.compiled(rows)
        listed = layout.rows_to_add(states)
        logits = np.empty((len(rows), 4))
        for part, games in rows_by_part(rows, self.routes).items():
            with jit.interpreting():
                logits[games] = self.parts[part].logits(listed[games])
        return chances(states, logits, self.best_response)

    @functools.cached_property
    def compiled(self) -> "CompiledPairs":
        from ludo_agents.value.pairs.compiled import CompiledPairs  # it loads Numba

        return CompiledPairs(self.parts, self.routes, self.best_response)
