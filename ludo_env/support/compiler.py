"""The Numba side of `jit`."""

import threading
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload, register_jitable

from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.kernel_cache import KernelCache

ENABLED = not numba.config.DISABLE_JIT
# Kernels never allocate, so they can do without reference counts, which would cost them half.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

_lock = threading.Lock()


def _count_bits(context: Any, bits: Any) -> Any:
    return numba.int64(numba.int64), lambda _, builder, __, args: builder.ctpop(args[0])


def _bit_length(context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(ir.IntType(64)(64), builder.ctlz(args[0], ir.IntType(1)(0)))

    return numba.int64(numba.int64), generate


def _implement(plain: Callable[[int], int], definition: Callable[..., Any]) -> None:
    instruction = intrinsic(definition)
    options = OPTIONS | {"forceinline": True}
    overload(plain, jit_options=options)(lambda bits: lambda bits: instruction(bits))


_implement(count_bits, _count_bits)
_implement(bit_length, _bit_length)


def compile_kernel(
    function: Callable[..., Any], sources: bytes, shared: list[tuple[Callable[..., Any], bool]]
) -> Any:
    """A kernel's compiled form. `shared` has the functions that Numba has yet to hear of."""
    with _lock:
        while shared:
            plain, inline = shared.pop()
            register_jitable(**OPTIONS, forceinline=inline)(plain)
    dispatcher = numba.njit(function, nogil=True, **OPTIONS)
    dispatcher._cache = KernelCache(function, sources)  # what `cache=True` would set
    return dispatcher
