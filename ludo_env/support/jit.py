"""One source, two speeds: plain functions that run interpreted, or compiled by Numba.

A `jitable` function stays plain Python, and kernels may call it. A `kernel` loops over many games.
It is interpreted until compiling pays, and gives the same result to the bit either way.
"""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from numpy.typing import NDArray

from ludo_env.support.compile_time import compiling

Array: TypeAlias = NDArray[Any]
P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Loading Numba and cached kernels takes about as long as this much interpreting.
PATIENCE_SECONDS = 0.5
LARGE_BATCH = 128  # games, for which compiling pays at once

_unregistered: list[Callable[..., Any]] = []  # jitable, and not yet known to Numba
_forced: ContextVar[bool | None] = ContextVar("compiled", default=None)


class _Patience:
    """How long the process will still interpret. It only ever runs down."""

    seconds_left = PATIENCE_SECONDS
    has_switched = False  # no seconds are left, and the compiler is enabled


def _mark(function: F, inline: bool) -> F:
    vars(function)["inline"] = inline
    _unregistered.append(function)
    return function


def jitable(function: F) -> F:
    """Let kernels call a plain function. It is inlined, and must not allocate."""
    return _mark(function, inline=True)


def jitable_large(function: F) -> F:
    """Like `jitable`, but compiled once and called, which keeps compile times short."""
    return _mark(function, inline=False)


@functools.cache
def _compiler() -> ModuleType:
    with compiling():
        from ludo_env.support import compiler
    return compiler


def compiles(rows: int) -> bool:
    """Whether the caller's work on so many games should run compiled."""
    forced = _forced.get()
    if forced is not None:
        return forced and _compiler().ENABLED
    if rows >= LARGE_BATCH:
        _Patience.seconds_left = 0
    _Patience.has_switched = _Patience.seconds_left <= 0 and _compiler().ENABLED
    return _Patience.has_switched


@contextmanager
def interpreting() -> Iterator[None]:
    """Count the time inside towards the moment when compiling pays."""
    start = time.perf_counter()
    yield
    if _forced.get() is None:
        _Patience.seconds_left -= time.perf_counter() - start


@contextmanager
def force(*, compiled: bool) -> Iterator[None]:
    """Run kernels one way, in this thread or task and in the work that it hands out."""
    token = _forced.set(compiled)
    try:
        yield
    finally:
        _forced.reset(token)


class kernel(Generic[P, R]):
    """A loop over the games in its first argument. Compiled, it releases the GIL."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function

    def __repr__(self) -> str:
        return f"<kernel {self.function.__name__}>"

    @functools.cached_property
    def compiled(self) -> Callable[P, R]:
        dispatcher = _compiler().compile_kernel(self.function, _unregistered)

        def first_call(*args: Any) -> Any:
            """Only this call counts as compiling. It then puts another in its own place."""
            with compiling():
                result = dispatcher(*args)
            self.compiled = self._from_then_on(dispatcher)
            return result

        return first_call  # type: ignore[return-value]

    def _from_then_on(self, dispatcher: Any) -> Any:
        return dispatcher

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        # The first test is `compiles` for its usual case, which a single game meets at each step.
        if (_Patience.has_switched and _forced.get() is None) or compiles(len(args[0])):  # type: ignore[arg-type]
            return self.compiled(*args)  # type: ignore[call-arg]
        with interpreting():
            return self.function(*args, **kwargs)


class fixed_kernel(kernel[P, R]):
    """A kernel whose arguments always have the same types, so only its first call looks at them.

    Numba takes six times as long to look into two named tuples as a step of one game takes.
    """

    is_checked = False  # the tests set this: then every call looks

    def _from_then_on(self, dispatcher: Any) -> Any:
        def checked(*args: Any) -> Any:
            result = dispatcher(*args)
            if len(dispatcher.overloads) > 1:
                raise TypeError(f"{self} was called with other types than before")
            return result

        if self.is_checked:
            return checked
        overload = next(iter(dispatcher.overloads.values()))  # the first call's machine code
        return overload.entry_point
