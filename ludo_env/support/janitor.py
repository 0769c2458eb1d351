"""A script that ends a process and all that it started, once its own input closes.

That happens however the owner ends, even by `kill -9`. It imports nothing of ours, to start fast.
"""

import sys
import time
from contextlib import suppress

import psutil


def _family(mark: str, first: list[psutil.Process]) -> set[psutil.Process]:
    """Descendants, and orphans too: those still have the mark in their environment."""
    found = set(first)
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            found |= {process} if mark in process.environ() else set()
    for process in list(found):
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return found


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main(mark: str) -> None:
    first = []
    with suppress(psutil.Error, ValueError):
        first.append(psutil.Process(int(sys.stdin.readline())))
    sys.stdin.readline()
    for _ in range(200):  # one may start another just as it is killed
        if not (left := list(filter(_is_running, _family(mark, first)))):
            return
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.005)


if __name__ == "__main__":
    main(sys.argv[1])
