"""The Numba side of `jit`.

Left to itself, Numba makes machine code of every jitable function, once for each kind of caller,
and optimises it again inside each function that calls it. That doubles the time to compile. Here a
jitable function is translated once, and only whole kernels are optimised.
"""

import functools
import inspect
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.kernel_cache import KernelCache

ENABLED = not numba.config.DISABLE_JIT
# Kernels never allocate, so they can do without reference counts, which would cost them half.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
RECIPE = Path(__file__).read_bytes()  # an edit here outdates every cached kernel

_lock = threading.Lock()


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only ever linked into a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _declare(plain: Callable[..., Any], signature_for: Callable[..., Any], call: Any) -> None:
    """Tell Numba the signature of a function for some types, and how to write a call to it."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = plain

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return None if keywords else signature_for(*map(unliteral, arguments))

    infer_global(plain)(Typing)
    lower_builtin(plain, VarArg(numba.types.Any))(call)


def _flags(inline: bool) -> Any:
    """For a function that only kernels call: it needs neither a wrapper nor machine code."""
    flags = compiler.Flags()
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": inline}
    cpu_target.options.parse_as_flags(flags, OPTIONS | options)
    flags.no_compile = True
    return flags


def _declare_jitable(plain: Callable[..., Any]) -> None:
    python_signature = inspect.signature(plain)
    flags = _flags(vars(plain)["inline"])

    @functools.cache
    def translated(*types: Any) -> Any:
        contexts = cpu_target.typing_context, cpu_target.target_context
        library = _Unoptimised(cpu_target.target_context.codegen(), plain.__qualname__)
        return compiler.compile_extra(
            *contexts, plain, types, return_type=None, flags=flags, locals={}, library=library
        )

    def signature_for(*types: Any) -> Any:
        left_out = list(python_signature.parameters.values())[len(types) :]
        defaults = (numba.typeof(parameter.default) for parameter in left_out)
        return translated(*types, *defaults).signature.replace(pysig=python_signature)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = translated(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    _declare(plain, signature_for, call)


def _count_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


def _bit_length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    zero_is_undefined = ir.IntType(1)(0)  # false, so zero has 64 leading zeros
    leading_zeros = builder.ctlz(values[0], zero_is_undefined)
    return builder.sub(ir.IntType(64)(64), leading_zeros)


_declare(count_bits, lambda bits: numba.int64(numba.int64), _count_bits)
_declare(bit_length, lambda bits: numba.int64(numba.int64), _bit_length)


def compile_kernel(function: Callable[..., Any], undeclared: list[Callable[..., Any]]) -> Any:
    """A kernel's compiled form. It empties `undeclared`: jitable functions that Numba lacks."""
    with _lock:
        while undeclared:
            _declare_jitable(undeclared.pop())
    dispatcher = numba.njit(function, nogil=True, **OPTIONS)
    dispatcher._cache = KernelCache(function, RECIPE)  # what `cache=True` would set
    return dispatcher
