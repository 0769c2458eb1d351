"""Keeping two processes from writing to one place."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ludo_env.errors import FileError
from ludo_env.support.files import discard, writing


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold the lock file `path`. The system frees the lock of a process that is killed."""
    import filelock  # it is slow to import, and most programs never lock

    lock = filelock.FileLock(path, timeout=0)
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(filelock.Timeout):
            lock.acquire()
    if not lock.is_locked:
        raise FileError(refusal)
    try:
        yield
    finally:
        lock.release()
        discard(path)
