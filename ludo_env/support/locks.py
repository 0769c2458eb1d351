"""Keeping two processes from writing to one place."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ludo_env.errors import FileError
from ludo_env.support.files import discard, writing

if TYPE_CHECKING:
    from filelock import BaseFileLock


def release_and_remove(lock: "BaseFileLock") -> None:
    """The file goes while the lock is still held. Later, it might be another holder's."""
    if lock.is_locked:
        discard(Path(lock.lock_file))  # Windows refuses, and there the release removes it
        lock.release(force=True)


def if_nobody_holds(path: Path) -> str:
    """Advice for a refusal. Where a file system has no locks, the file itself is the lock."""
    return f"If that is not so, one was killed and left its lock behind: delete {path}"


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold the lock file `path`. Most systems free the lock of a process that is killed."""
    import filelock  # it is slow to import, and most programs never lock

    lock = filelock.FileLock(path, timeout=0)
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(filelock.Timeout):
            lock.acquire()
    if not lock.is_locked:
        raise FileError(f"{refusal}. {if_nobody_holds(path)}")
    try:
        yield
    finally:
        release_and_remove(lock)
