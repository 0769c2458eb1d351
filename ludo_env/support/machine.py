"""The cores and the memory that this process may use, inside a container too."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ludo_env.errors import LudoError

GROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, all of which limit it."""
    with suppress(OSError):
        for line in os.fsdecode(MEMBERSHIP.read_bytes()).splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2, or 1
                own = Path(group.lstrip("/"))
                yield from (GROUPS / controllers / part for part in (own, *own.parents))


def _words(folder: Path, *names: str) -> list[str]:
    """The words of those files that exist."""
    paths = [folder / name for name in names if (folder / name).exists()]
    return [word for path in paths for word in path.read_text(encoding="ascii").split()]


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [count or 1]
    for folder in _groups("cpu"):
        with suppress(OSError, ValueError):  # no quota here
            quota, period = map(
                int, _words(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
            )
            if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def free_memory() -> int:
    import psutil

    limits, process = [psutil.virtual_memory().available], psutil.Process()
    if sys.platform == "linux" and (allowed := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        limits.append(allowed - process.memory_info().vms)  # as after `ulimit -v`
    for folder in _groups("memory"):
        with suppress(OSError, ValueError):
            (limit,) = map(int, _words(folder, "memory.max", "memory.limit_in_bytes"))
            words = _words(folder, "memory.stat")
            counts = dict(zip(words[::2], words[1::2], strict=True))
            # The usage that the group reports includes file caches, which it would give up.
            limits.append(limit - int(counts.get("anon") or counts.get("total_rss") or 0))
    return max(min(limits), 0)


def require_memory(size: int, what: str) -> None:
    """Refuse work that cannot fit, before the system kills the process for it."""
    if size > 1 << 24 and size > (free := free_memory()):
        raise LudoError(
            f"{what} needs about {size >> 20:,} MiB of memory, and {free >> 20:,} MiB is free"
        )
