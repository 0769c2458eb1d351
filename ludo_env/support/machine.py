"""The cores and the memory that this process may use, inside a container too."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ludo_env.errors import LudoError

GROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
ALWAYS_FITS = 16 << 20  # bytes, for which the system is not asked


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, all of which limit it."""
    with suppress(OSError):
        for line in os.fsdecode(MEMBERSHIP.read_bytes()).splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2, or 1
                innermost = Path(group.lstrip("/"))
                for folder in (innermost, *innermost.parents):
                    yield GROUPS / controllers / folder


def _words(folder: Path, *names: str) -> list[str]:
    """The words of those files that exist: each version of control groups has other names."""
    paths = [folder / name for name in names if (folder / name).exists()]
    return [word for path in paths for word in path.read_text(encoding="ascii").split()]


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [count or 1]
    for folder in _groups("cpu"):
        with suppress(OSError, ValueError):  # no quota here
            words = _words(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
            quota, period = map(int, words)
            if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def _free_in_group(folder: Path) -> int:
    """Raises `OSError` or `ValueError` where the group sets no limit."""
    (limit,) = map(int, _words(folder, "memory.max", "memory.limit_in_bytes"))
    words = _words(folder, "memory.stat")
    counts = dict(zip(words[::2], words[1::2], strict=True))
    # The usage that the group reports includes file caches, which it would give up.
    return limit - int(counts.get("anon") or counts.get("total_rss") or 0)


def free_memory() -> int:
    """In bytes, under the tightest limit."""
    import psutil

    limits = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space >= 0:  # as after `ulimit -v`
            limits.append(address_space - process.memory_info().vms)
    for folder in _groups("memory"):
        with suppress(OSError, ValueError):
            limits.append(_free_in_group(folder))
    return max(min(limits), 0)


def require_memory(size: int, what: str) -> None:
    """Refuse work whose `size` in bytes cannot fit, before the system kills the process for it."""
    if size > ALWAYS_FITS and size > (free := free_memory()):
        raise LudoError(
            f"{what} needs about {size >> 20:,} MiB of memory, and {free >> 20:,} MiB is free"
        )
