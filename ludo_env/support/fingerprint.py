"""A hash of all that goes into a kernel: its code, and the functions and constants that it reaches.

It is taken from the objects in memory, which are what the compiler sees. So it stays true when a
file changes under a running program, and an edit recompiles only the kernels that it can affect.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES - {"__main__"}


def _names(code: CodeType) -> set[str]:
    """The globals and attributes that some code mentions, in its inner functions too."""
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _mentioned(
    namespace: dict[str, Any], names: set[str], *entered: ModuleType
) -> Iterator[tuple[str, Any]]:
    """What those names may stand for in a module, or in the modules that it imports.

    `entered` are the modules on the way here, which an import in a circle would lead back to.
    """
    for name in sorted(namespace.keys() & names):
        value = namespace[name]
        if not isinstance(value, ModuleType) or _is_library(value.__name__):
            yield name, value
        elif value not in entered:
            yield from _mentioned(vars(value), names, value, *entered)


def _ingredients(function: FunctionType) -> list[Any]:
    """All that decides what a function does, and how it is compiled."""
    return [
        f"{function.__module__}.{function.__qualname__}",
        function.__code__,
        function.__defaults__,
        sorted(vars(function).items()),
        [cell.cell_contents for cell in function.__closure__ or ()],
        list(_mentioned(function.__globals__, _names(function.__code__))),
    ]


def _described(value: Any, seen: set[FunctionType]) -> Any:
    """A value as nested lists, whose `repr` is the same in every process."""
    if isinstance(value, tuple | list):
        return [type(value).__name__, *(_described(item, seen) for item in value)]
    if isinstance(value, CodeType):
        return _described((value.co_code, value.co_names, value.co_consts), seen)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, ModuleType):
        return value.__name__
    if not callable(value) or not hasattr(value, "__name__"):
        return repr(value)
    value = inspect.unwrap(value)  # an intrinsic wraps the function that writes its instructions
    if not isinstance(value, FunctionType) or value in seen or _is_library(value.__module__):
        return value.__name__, getattr(value, "_fields", ())  # a named tuple's class has fields
    seen.add(value)
    return _described(_ingredients(value), seen)


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


def fingerprint(function: Any) -> str:
    return digest(_described(function, set()))
