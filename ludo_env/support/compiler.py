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


def _declare(plain: Callable[..., Any], signature: Callable[..., Any], call: Any) -> None:
    """Tell Numba the signature of a function for some types, and how to write a call to it."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = plain

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return None if keywords else signature(*map(unliteral, arguments))

    infer_global(plain)(Typing)
    lower_builtin(plain, VarArg(numba.types.Any))(call)


def _declare_jitable(plain: Callable[..., Any]) -> None:
    parameters, flags = inspect.signature(plain), compiler.Flags()
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": vars(plain)["inline"]}
    cpu_target.options.parse_as_flags(flags, OPTIONS | options)
    flags.no_compile = True

    @functools.cache
    def translated(*arguments: Any) -> Any:
        contexts = cpu_target.typing_context, cpu_target.target_context
        library = _Unoptimised(cpu_target.target_context.codegen(), plain.__qualname__)
        return compiler.compile_extra(*contexts, plain, arguments, None, flags, {}, library)

    def signature(*arguments: Any) -> Any:
        left_out = list(parameters.parameters.values())[len(arguments) :]
        defaults = (numba.typeof(parameter.default) for parameter in left_out)
        return translated(*arguments, *defaults).signature.replace(pysig=parameters)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = translated(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    _declare(plain, signature, call)


def _count_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


def _bit_length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.sub(ir.IntType(64)(64), builder.ctlz(values[0], ir.IntType(1)(0)))


_declare(count_bits, lambda bits: numba.int64(numba.int64), _count_bits)
_declare(bit_length, lambda bits: numba.int64(numba.int64), _bit_length)


def compile_kernel(function: Callable[..., Any], jitable: list[Callable[..., Any]]) -> Any:
    """A kernel's compiled form. `jitable` has the functions that Numba has yet to hear of."""
    with _lock:
        while jitable:
            _declare_jitable(jitable.pop())
    dispatcher = numba.njit(function, nogil=True, **OPTIONS)
    dispatcher._cache = KernelCache(function, RECIPE)  # what `cache=True` would set
    return dispatcher
