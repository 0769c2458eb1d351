"""Slow work beside the screen. Quitting does not wait for it."""

import asyncio
import contextvars
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

R = TypeVar("R")

running: set[threading.Thread] = set()


def begin(work: Callable[..., R], *arguments: Any) -> "asyncio.Future[R]":
    """Call `work` in a thread of its own. Cancelling the future only drops the result."""
    future: asyncio.Future[R] = asyncio.get_running_loop().create_future()

    def hand_over(settle: Callable[[Any], object], value: Any) -> None:
        def unless_cancelled() -> None:
            if not future.cancelled():
                settle(value)

        with suppress(RuntimeError):  # the screen is gone
            future.get_loop().call_soon_threadsafe(unless_cancelled)

    def run() -> None:
        try:
            hand_over(future.set_result, work(*arguments))
        except BaseException as error:
            hand_over(future.set_exception, error)
        finally:
            running.discard(thread)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
    running.add(thread)
    thread.start()
    return future


def abandon(status: int) -> None:
    """For the very end. A compiler that still runs would crash as its library is unloaded."""
    if running:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
