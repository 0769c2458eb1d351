"""A script that ends a process and all that it started, once its own input closes.

That happens however the owner ends, even by `kill -9`. It imports nothing of ours, to start fast.
"""

import os
import sys
import time
from contextlib import suppress

import psutil

MAX_ROUNDS = 200  # of killing, since one process may start another just as it is killed
PAUSE_SECONDS = 0.005


def _is_in_session(process: psutil.Process, leader: int) -> bool:
    if sys.platform == "win32":
        return False
    return os.getsid(process.pid) == leader


def _family(mark: str, child: psutil.Process | None, session: int | None) -> set[psutil.Process]:
    """The child and its descendants. An orphan is still in its session, or has the mark."""
    found = {child} if child else set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if (session and _is_in_session(process, session)) or mark in process.environ():
                found.add(process)
    for process in list(found):
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    # The child's own janitors end with it, once they have dealt with the sessions in their care.
    return {process for process in found if not _is_janitor(process)}


def _is_janitor(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return __file__ in process.cmdline()
    return False


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main(mark: str) -> None:
    """`mark` names a variable in the child's environment.

    The first line of input is the child's process id. A second line, or the input's end, ends it.
    """
    child = session = None
    with suppress(psutil.Error, ValueError):
        session = int(sys.stdin.readline())  # the child leads a session of its own number
        child = psutil.Process(session)
    sys.stdin.readline()
    if session and psutil.pid_exists(session) and not (child and child.is_running()):
        session = None  # that session is over, and its number has gone to a stranger
    for _ in range(MAX_ROUNDS):
        running = list(filter(_is_running, _family(mark, child, session)))
        if not running:
            return
        for process in running:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    main(sys.argv[1])
