"""One pool of threads for the process. Kernels release the GIL, so they share the cores."""

import collections
import contextvars
import functools
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ludo_env.support.checks import integer

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 1024


def check_threads(threads: int) -> int:
    return integer(threads, "threads", 1, MAX_THREADS)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "ludo")  # it starts threads only as they are needed


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool, but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def submit(work: Callable[[T], R], item: T) -> Future[R]:
    """The work runs in the caller's context, so `jit.force` holds for it too."""
    return _pool().submit(contextvars.copy_context().run, work, item)


def in_parts(work: Callable[[slice], object], size: int, threads: int) -> None:
    """Share out `range(size)` among some threads, the caller's included, and wait for all."""
    if threads == 1:
        work(slice(None))
        return
    edges = [size * part // threads for part in range(threads + 1)]
    first, *rest = map(slice, edges, edges[1:])
    helpers = [submit(work, part) for part in rest]
    try:
        work(first)
    finally:
        for helper in helpers:
            helper.result()


def in_order(
    start: Callable[[T], Future[R]], items: Iterable[T], ahead: int
) -> Generator[tuple[T, R], None, None]:
    """Each item with its result. Only `ahead` of them are begun or held at a time."""
    running: collections.deque[tuple[T, Future[R]]] = collections.deque()

    def wait_for_oldest() -> None:
        _, future = running[0]
        future.result()

    def take_oldest() -> tuple[T, R]:
        item, future = running.popleft()
        return item, future.result()

    try:
        for item in items:
            is_full = len(running) == ahead
            if is_full:
                wait_for_oldest()
            running.append((item, start(item)))  # first, so that no worker waits for the caller
            if is_full:
                yield take_oldest()
        while running:
            yield take_oldest()
    finally:
        for _, future in running:
            future.cancel()
