"""Operations for kernels that are written as LLVM's instructions, and not compiled from Python.

Their code runs once, when a kernel is compiled. `builder` appends each instruction to the kernel,
and the other arguments stand for values that the kernel will have when it runs.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

I16, I32, I64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)
LIKE_FIRST = None  # as an operation's result: the type of its first argument


def operation(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `write(builder, a, b)` into what a kernel calls as `write(a, b)`.

    `result` is the Numba type of its value. Arrays reach `write` as pointers to their data.
    """

    def declare(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            arguments = []
            for index, kind in enumerate(signature.args[0]):  # they come as one tuple
                argument = builder.extract_value(given[0], index)
                if isinstance(kind, numba.types.Array):
                    argument = context.make_array(kind)(context, builder, argument).data
                arguments.append(argument)
            value = write(builder, *arguments)
            return context.get_dummy_value() if value is None else value

        def typer(typing: Any, *kinds: Any) -> Any:
            returns = kinds[0] if result is LIKE_FIRST else result
            return returns(numba.types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typer)

    return declare


def pointer(builder: Any, data: Any, offset: Any, kind: Any) -> Any:
    """The address of `data[offset]`, at which to load or store a value of another type."""
    return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())


def repeated(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with one value in every lane."""
    blank = ir.Constant(ir.VectorType(value.type, lanes), None)
    in_first_lane = builder.insert_element(blank, value, I32(0))
    always_first_lane = ir.Constant(ir.VectorType(I32, lanes), None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, always_first_lane)
