"""One pool of threads for the process. Kernels release the GIL, so they share the cores."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor

from ludo_env.support.checks import integer

MAX_THREADS = 1024


def check_threads(threads: int) -> int:
    return integer(threads, "threads", 1, MAX_THREADS)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "ludo")  # it starts threads only as they are needed


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool, but none of its threads
    os.register_at_fork(after_in_child=pool.cache_clear)
