"""Processes that never outlive the one that started them."""

import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, cast

PYTHON = (sys.executable, "-P")  # -P keeps the current folder out of its imports
# Out of the terminal's reach, a child gets no Ctrl-C, and its owner decides what follows.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def ending(status: int) -> str:
    """How a process ended, as it follows "died" or "ended"."""
    return f"of a signal ({signal.strsignal(-status)})" if status < 0 else f"with status {status}"


def _start_janitor(mark: str) -> subprocess.Popen[bytes]:
    """`mark` names a variable that the child and its descendants inherit, and are found by."""
    return subprocess.Popen(
        [*PYTHON, str(Path(__file__).with_name("janitor.py")), mark],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **APART,
    )


class Child:
    """A process with pipes, and a janitor that ends it with all that it starts."""

    def __init__(
        self, words: Sequence[str], variables: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        """`words` are its command, `variables` add to its environment, `options` are Popen's."""
        self._owner = os.getpid()
        mark = f"LUDO_CHILD_{secrets.token_hex(8).upper()}"
        self._janitor = _start_janitor(mark)
        environment = {**os.environ, **(variables or {}), mark: "1"}
        try:
            self.process = subprocess.Popen(
                words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                **(options | APART),
            )
        except BaseException:
            self._janitor.communicate()
            raise
        self.input = cast("IO[bytes]", self.process.stdin)
        self.output = cast("BufferedReader", self.process.stdout)
        with suppress(OSError):
            cast("IO[bytes]", self._janitor.stdin).write(b"%d\n" % self.process.pid)

    @property
    def is_ours(self) -> bool:
        """A fork's copy of this object must leave the process alone."""
        return os.getpid() == self._owner

    def stop(self, grace: float = 0) -> int | None:
        """End it. Returns its status, if it ended by itself within so many seconds."""
        if self.is_ours and self._janitor.returncode is None:
            try:
                with suppress(subprocess.TimeoutExpired):
                    return self.process.wait(grace)
            finally:
                self._janitor.communicate(b"\n")  # not only closed: a fork may hold the pipe too
                self.process.kill()
                self.process.wait()
        return None
