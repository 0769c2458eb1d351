"""Lines to and from a process that may not read, may flood, or may never end a line.

Threads move the bytes, since Windows cannot wait on a pipe for a limited time.
"""

import collections
import math
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from ludo_agents.players.protocol import NOTES, SERVER
from ludo_env.support.checks import harmless
from ludo_env.support.children import Child

MAX_LINE = 1 << 16  # bytes
MAX_ERRORS = 1 << 16  # bytes of its standard error that are passed on, over all its restarts
POLL_SECONDS = 0.1
GRACE_SECONDS = 1.0  # to end by itself, once its input has


class Errors:
    """Where a program's standard error goes."""

    def __init__(self) -> None:
        self.left = MAX_ERRORS
        self.last: collections.deque[str] = collections.deque(maxlen=8)

    def drain(self, pipe: IO[bytes]) -> None:
        with pipe as lines:
            while line := lines.readline(MAX_LINE // 16):
                text = line.decode(errors="replace").rstrip()
                self.last.append(text)
                if self.left > 0:
                    self.left -= len(line)
                    cut = "\n(The rest of this program's messages is left out.)" * (self.left <= 0)
                    with suppress(OSError, ValueError):
                        print(harmless(text.expandtabs()) + cut, file=sys.stderr)


class Conversation:
    def __init__(self, words: Sequence[str], folder: Path | None, errors: Errors) -> None:
        # Only of our own server: a program may start one for itself, and expects no notes of it.
        self.has_notes = bool(SERVER.search(" ".join(words)))
        variables = {NOTES: "1" * self.has_notes}
        self.child = Child(words, variables, cwd=folder, stderr=subprocess.PIPE)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.Queue[bytes] = queue.Queue(4)  # when it is full, the program waits
        self._lines: collections.deque[bytes] = collections.deque()
        self._rest, self._is_closed = b"", False
        pipe = cast("IO[bytes]", self.child.process.stderr)
        works: list[Callable[[], None]] = [self._write, self._read, lambda: errors.drain(pipe)]
        self._threads = [threading.Thread(target=work, daemon=True) for work in works]
        for thread in self._threads:
            thread.start()

    def _write(self) -> None:
        with suppress(OSError), self.child.input as pipe:
            while (data := self._outgoing.get()) is not None:
                pipe.write(data)
                pipe.flush()

    def _read(self) -> None:
        with self.child.output as pipe:
            while not self._is_closed:
                self._incoming.put(data := pipe.read1(MAX_LINE))
                if not data:
                    return

    def send(self, data: bytes) -> None:
        self._outgoing.put(data)

    @property
    def has_unread(self) -> bool:
        return bool(self._lines) or self._outgoing.qsize() > 64  # the second: it never reads

    def line(self, seconds: float = math.inf) -> bytes:
        """Its next line, or as much as counts as too long. Raises TimeoutError or EOFError."""
        deadline, has_ended = time.monotonic() + seconds, False
        while not self._lines:
            try:
                data = self._incoming.get(
                    timeout=max(min(deadline - time.monotonic(), POLL_SECONDS), 0)
                )
            except queue.Empty:
                if has_ended:  # though a child of its own may hold the pipe open
                    raise EOFError from None
                has_ended = self.child.process.poll() is not None
                if time.monotonic() >= deadline and not has_ended:
                    raise TimeoutError from None
                continue
            if not data:
                raise EOFError
            *lines, self._rest = (self._rest + data).split(b"\n")
            self._lines.extend([*lines, self._rest] if len(self._rest) > MAX_LINE else lines)
        return self._lines.popleft()

    def close(self, grace: float = GRACE_SECONDS) -> int | None:
        """End the program. Returns its status, if it ended by itself within so many seconds."""
        if not self.child.is_ours:
            return None
        self._is_closed = True
        self._outgoing.put(None)
        try:
            return self.child.stop(grace)
        finally:
            with suppress(queue.Empty):
                self._incoming.get_nowait()  # so that the reader can go on, and end
            for thread in set(self._threads) - {threading.current_thread()}:
                thread.join(POLL_SECONDS)
