"""The Numba side of `jit`: compiles kernels, and keys their disk cache on all their sources."""

import ast
import functools
import hashlib
import logging
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, overload, register_jitable

from ludo_env.support import jit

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


_implement(jit.count_bits, _count_bits)
_implement(jit.bit_length, _bit_length)


@functools.cache
def _announce() -> None:
    logging.getLogger("ludo_env").warning(
        "Compiling Ludo's fast path. This takes some seconds, and is cached for next time."
    )


class _Announcer(event.Listener):  # type: ignore[misc]
    """Numba sends this event only where its disk cache misses."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("ludo_"):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


@functools.cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's source, and the names that it imports from."""
    path = getattr(sys.modules.get(module), "__file__", None)
    source = Path(path).read_bytes() if path and Path(path).is_file() else b""
    names = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return source, names


def _digest(module: str) -> str:
    """A hash of a module and of all that it imports from this project, however indirectly."""
    ours = ("ludo_", module.partition(".")[0])
    seen, waiting = set(), [module, __name__]
    while waiting:
        name = waiting.pop()
        is_package = hasattr(sys.modules.get(name), "__path__")
        if name not in seen and name.startswith(ours) and not is_package:
            seen.add(name)
            waiting += _source(name)[1]
    return hashlib.sha256(b"".join(_source(name)[0] for name in sorted(seen))).hexdigest()[:16]


def compile_kernel(function: Any) -> Callable[..., Any]:
    """A kernel's compiled form. It runs uncached where no cache can be written."""
    with _lock:
        while jit.unregistered:
            plain, inline = jit.unregistered.pop()
            register_jitable(**OPTIONS, forceinline=inline)(plain)

    # Numba watches only the kernel's own file, but it names cache files after the function.
    keyed = FunctionType(function.__code__, function.__globals__)
    keyed.__qualname__ = f"{function.__name__}_{_digest(function.__module__)}"
    build = functools.partial(numba.njit, keyed, nogil=True, **OPTIONS)
    try:
        dispatcher = build(cache=True)
    except RuntimeError:  # no folder to cache in
        dispatcher = build()

    def call(*args: Any) -> Any:
        nonlocal dispatcher
        try:
            return dispatcher(*args)
        except OSError:  # the cache's disk is full; the kernel has not run yet
            dispatcher = build()
            return dispatcher(*args)

    return call
