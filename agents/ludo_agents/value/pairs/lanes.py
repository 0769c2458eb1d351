"""32 integers as one value in a kernel. LLVM makes each operation the processor's widest.

Numba's own vectoriser would keep the sums in memory, and not in registers.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, models, register_model

from ludo_agents.value.vectors import spread

LANES = 32
_I32 = ir.IntType(32)


class Lanes(numba.types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.vector = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"Lanes{bits}")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


SHORTS, INTS = Lanes(16), Lanes(32)


def _operation(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """From a function that writes LLVM's instructions. Arrays reach it as pointers to their data.

    `result` gives the type of its value from that of its first argument.
    """

    def declare(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            values = []
            for index, kind in enumerate(signature.args[0]):
                values.append(value := builder.extract_value(given[0], index))
                if isinstance(kind, numba.types.Array):
                    values[-1] = context.make_array(kind)(context, builder, value).data
            return write(builder, *values) or context.get_dummy_value()

        def typer(typing: Any, *kinds: Any) -> Any:
            return result(kinds[0])(numba.types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typer)

    return declare


def _at(builder: Any, data: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())


def _load(builder: Any, data: Any, offset: Any, bits: int, lanes: int = LANES) -> Any:
    return builder.load(_at(builder, data, offset, ir.VectorType(ir.IntType(bits), lanes)), align=1)


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    order = ir.Constant(ir.VectorType(_I32, len(places)), list(places))
    return builder.shuffle_vector(vector, vector, order)


@_operation(lambda _: SHORTS)
def widened(builder: Any, table: Any, offset: Any) -> Any:
    """Bytes from an array, as 16 bits each."""
    return builder.sext(_load(builder, table, offset, 8), SHORTS.vector)


@_operation(lambda _: INTS)
def loaded(builder: Any, numbers: Any, offset: Any) -> Any:
    return _load(builder, numbers, offset, 32)


@_operation(lambda _: numba.void)
def store(builder: Any, lanes: Any, array: Any, offset: Any) -> None:
    builder.store(lanes, _at(builder, array, offset, lanes.type), align=1)


@_operation(lambda lanes: lanes)
def plus(builder: Any, one: Any, other: Any) -> Any:
    return builder.add(one, other)


@_operation(lambda lanes: lanes)
def zeros_like(builder: Any, lanes: Any) -> Any:
    return ir.Constant(lanes.type, None)


def _positive(builder: Any, lanes: Any) -> Any:
    zeros = ir.Constant(lanes.type, None)
    return builder.select(builder.icmp_signed(">", lanes, zeros), lanes, zeros)


positive = _operation(lambda lanes: lanes)(_positive)


@_operation(lambda _: INTS)
def products(builder: Any, inputs: Any, first: Any, weights: Any, offset: Any) -> Any:
    """Two inputs times their two weights for each lane, added. x86 has one instruction for that."""
    both = builder.load(_at(builder, inputs, first, _I32), align=1)
    doubled = ir.VectorType(ir.IntType(16), 2 * LANES)
    factors = builder.bitcast(spread(builder, both, LANES), doubled)
    wide = ir.VectorType(_I32, 2 * LANES)
    terms = builder.mul(
        builder.sext(factors, wide),
        builder.sext(_load(builder, weights, offset, 16, 2 * LANES), wide),
    )
    return builder.add(*(_pick(builder, terms, range(odd, 2 * LANES, 2)) for odd in (0, 1)))


@_operation(lambda _: SHORTS)
def narrowed(builder: Any, sums: Any, shift: Any) -> Any:
    """Shifted right, and cut to the positive numbers of 16 bits."""
    shifts = spread(builder, builder.trunc(shift, _I32), LANES)
    lanes = _positive(builder, builder.ashr(sums, shifts))
    most = ir.Constant(INTS.vector, [2**15 - 1] * LANES)
    cut = builder.select(builder.icmp_signed("<", lanes, most), lanes, most)
    return builder.trunc(cut, SHORTS.vector)
