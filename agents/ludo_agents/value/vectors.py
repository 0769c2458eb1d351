"""Two loops in LLVM's terms, because Numba's vectoriser keeps sums in memory, not in registers."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ludo_env.support.jit import Array

GROUP = 8  # numbers that are tested at once. Every layer's width is padded to a multiple.
# For each mask of a group: the places of its set bits.
PLACES = np.array([np.argsort(~mask >> np.arange(GROUP) & 1, kind="stable") for mask in range(256)])
PLACES = PLACES.astype(np.uint16).ravel()

_INT, _SHORT, _FLOAT = ir.IntType(64), ir.IntType(16), ir.FloatType()


def aligned(rows: Sequence[Array]) -> Array:
    """Flat arrays of one size as the rows of one, which starts on a cache line."""
    memory = np.empty(len(rows) * rows[0].nbytes + 64, np.uint8)
    room = memory[-memory.ctypes.data % 64 :][: len(memory) - 64].view(rows[0].dtype)
    return np.stack(rows, out=room.reshape(len(rows), -1))


def _data(context: Any, builder: Any, signature: Any, args: Any, count: int) -> list[Any]:
    arrays = zip(signature.args[:count], args, strict=False)
    return [context.make_array(kind)(context, builder, array).data for kind, array in arrays]


def _vector(builder: Any, data: Any, offset: Any, item: Any, lanes: int) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(item, lanes).as_pointer())


def spread(builder: Any, value: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    places = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)
    return builder.shuffle_vector(first, first, places)


def _lister(comparison: str) -> Any:
    def typer(typing: Any, work: Any, lists: Any, places: Any, where: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            work, lists, places = _data(context, builder, signature, args, 3)
            source, size, first = cgutils.unpack_tuple(builder, args[3])
            end = cgutils.alloca_once_value(builder, first)
            offset = cgutils.alloca_once_value(builder, spread(builder, _SHORT(0), GROUP))
            with cgutils.for_range_slice(builder, _INT(0), size, _INT(GROUP)) as (at, _):
                group = _vector(builder, work, builder.add(source, at), _FLOAT, GROUP)
                values = builder.load(group, align=4)
                used = builder.fcmp_ordered(comparison, values, ir.Constant(values.type, None))
                mask = builder.zext(builder.bitcast(used, ir.IntType(GROUP)), _INT)
                found = _vector(builder, places, builder.mul(mask, _INT(GROUP)), _SHORT, GROUP)
                passed = builder.load(offset)
                builder.store(builder.add(passed, spread(builder, _SHORT(GROUP), GROUP)), offset)
                target = _vector(builder, lists, builder.load(end), _SHORT, GROUP)
                builder.store(builder.add(builder.load(found, align=2), passed), target, align=2)
                builder.store(builder.add(builder.load(end), builder.ctpop(mask)), end)
            return builder.load(end)

        return numba.int64(work, lists, places, where), generate

    return intrinsic(typer)


# (work, lists, PLACES, (source, size, first)): append to `lists`, from `first`, which of `size`
# numbers at `source` count. Returns the list's end, past which GROUP more items are overwritten.
list_nonzero, list_positive = _lister("!="), _lister(">")


def adder(lanes: int, fused: bool) -> Any:
    """(start, weights, work, lists, (at, rows, first, end, source, target)) writes to `target`:
    `lanes` numbers of `start` from `at`, plus each listed input times its row of the weights.

    `fused` lets the processor multiply and add in one step, which rounds differently.
    """
    flags = ("contract",) if fused else ()
    width = min(lanes, 2 * GROUP)  # one register of AVX-512, or two of AVX2

    def typer(typing: Any, start: Any, weights: Any, work: Any, lists: Any, where: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            start, weights, work, lists = _data(context, builder, signature, args, 4)
            at, rows, first, end, source, target = cgutils.unpack_tuple(builder, args[4])
            rows, values = builder.gep(weights, [rows]), builder.gep(work, [source])

            def groups(data: Any, offset: Any) -> list[Any]:
                """Apart, since LLVM rounds one long vector up to a power of two."""
                steps = (builder.add(offset, _INT(step)) for step in range(0, lanes, width))
                return [_vector(builder, data, step, _FLOAT, width) for step in steps]

            sums = [
                cgutils.alloca_once_value(builder, builder.load(group, align=4))
                for group in groups(start, at)
            ]
            with cgutils.for_range_slice(builder, first, end, _INT(1)) as (item, _):
                index = builder.zext(builder.load(builder.gep(lists, [item])), _INT)
                value = spread(builder, builder.load(builder.gep(values, [index])), width)
                row = groups(rows, builder.mul(index, _INT(lanes)))
                for total, group in zip(sums, row, strict=True):
                    term = builder.fmul(value, builder.load(group, align=4), flags=flags)
                    builder.store(builder.fadd(builder.load(total), term, flags=flags), total)
            for total, group in zip(sums, groups(work, target), strict=True):
                builder.store(builder.load(total), group, align=4)
            return context.get_dummy_value()

        return numba.void(start, weights, work, lists, where), generate

    return intrinsic(typer)
