"""Refusing work that cannot fit, before the system kills the process for it."""

from contextlib import suppress
from pathlib import Path

from ludo_env.errors import LudoError

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require_memory(size: int, what: str) -> None:
    import psutil

    available = psutil.virtual_memory().available
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            available = min(available, int(Path(path).read_text()))
    if size > available:
        raise LudoError(
            f"{what} needs about {size >> 20:,} MiB of memory, and {available >> 20:,} MiB is free"
        )
