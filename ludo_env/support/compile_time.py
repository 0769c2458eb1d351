"""Time that goes to our compiler. It never counts as an agent's time to think."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Where this variable is set, a process marks that time on its standard error, for whoever times it.
VARIABLE = "LUDO_MARK_COMPILING"
BEGINS = b"[ludo begins to compile]\n"
ENDS = b"[ludo has compiled]\n"


class _ThisThread(threading.local):
    seconds = 0.0
    is_compiling = False


_this_thread = _ThisThread()


def seconds() -> float:
    """How long this thread has waited for the compiler so far."""
    return _this_thread.seconds


def mark(line: bytes) -> None:
    if os.environ.get(VARIABLE):
        with suppress(OSError):
            os.write(2, line)


@contextmanager
def compiling() -> Iterator[None]:
    if _this_thread.is_compiling:
        yield
        return
    start = time.perf_counter()
    _this_thread.is_compiling = True
    mark(BEGINS)
    try:
        yield
    finally:
        mark(ENDS)
        _this_thread.is_compiling = False
        _this_thread.seconds += time.perf_counter() - start
