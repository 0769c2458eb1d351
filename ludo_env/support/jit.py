"""One source, two speeds: plain functions that run interpreted, or compiled by Numba.

A `shared` function stays plain Python, and kernels may call it. A `kernel` loops over many games.
It is interpreted until compiling pays, and gives the same result to the bit either way.
"""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Loading Numba and cached kernels takes about as long as this much interpreting.
PATIENCE_SECONDS = 0.5
LARGE_BATCH = 128

unregistered: list[tuple[Callable[..., Any], bool]] = []


class _Tier:
    spent = 0.0
    forced: bool | None = None


def shared(function: F) -> F:
    """Let kernels call a plain function. It is inlined, and must not allocate."""
    unregistered.append((function, True))
    return function


def shared_large(function: F) -> F:
    """Like `shared`, but compiled once and called, which keeps compile times short."""
    unregistered.append((function, False))
    return function


def compiles(rows: int) -> bool:
    """Whether work on so many games should run compiled."""
    if _Tier.forced is not None:
        return _Tier.forced
    if rows >= LARGE_BATCH:
        _Tier.spent = PATIENCE_SECONDS
    return _Tier.spent >= PATIENCE_SECONDS


@contextmanager
def interpreting() -> Iterator[None]:
    """Count the time inside towards the moment when compiling pays."""
    start = time.perf_counter()
    yield
    _Tier.spent += time.perf_counter() - start


@contextmanager
def force(*, compiled: bool) -> Iterator[None]:
    """Run every kernel of the process one way. A game on screen never waits for the compiler."""
    before, _Tier.forced = _Tier.forced, compiled
    try:
        yield
    finally:
        _Tier.forced = before


class kernel(Generic[P, R]):
    """A loop over the games in its first argument. Compiled, it releases the GIL."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function

    @functools.cached_property
    def compiled(self) -> Callable[P, R]:
        from ludo_env.support.compiler import compile_kernel

        return compile_kernel(self.function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if compiles(len(args[0])):  # type: ignore[arg-type]
            return self.compiled(*args, **kwargs)
        with interpreting():
            return self.function(*args, **kwargs)


def count_bits(bits: int) -> int:
    """How many bits are set. Compiled, one instruction."""
    return int(bits).bit_count()


def bit_length(bits: int) -> int:
    """One more than the place of the highest set bit. Compiled, one instruction."""
    return int(bits).bit_length()
