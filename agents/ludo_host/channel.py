"""Messages between a host and the process that started it: each is its length, then a pickle."""

import os
import pickle
import select
import struct
import sys
import time
from typing import IO, Any

READY = b"ludo host is ready\n"  # a host's first line, which it writes before it runs any agent
LENGTH = struct.Struct("<Q")
CAN_POLL = hasattr(select, "poll")  # Windows cannot
SPIN_SECONDS = 0.0005


def framed(message: object) -> bytes:
    data = pickle.dumps(message, protocol=5)
    return LENGTH.pack(len(data)) + data


def poll_eagerly(poller: Any, seconds: float) -> list[tuple[int, int]]:
    """A `select.poll`'s events within so many seconds.

    Waking a process that sleeps takes longer than a quick agent's answer, so this stays awake for
    a moment. It gives way to any other process that wants the core.
    """
    awake_until = time.perf_counter() + min(seconds, SPIN_SECONDS)
    events: list[tuple[int, int]] = poller.poll(0)
    while not events and time.perf_counter() < awake_until:
        if sys.platform != "win32":
            os.sched_yield()
        events = poller.poll(0)
    if not events and seconds > SPIN_SECONDS:
        events = poller.poll(1000 * seconds)
    return events


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In a child: its input and output, taken away from any code that might read or print."""
    sys.stdout.flush()
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


class Channel:
    """The host's end."""

    def __init__(self) -> None:
        self._input, self._output = own_pipes()
        self._poller: Any = None
        if sys.platform != "win32" and CAN_POLL:
            self._poller = select.poll()
            self._poller.register(self._input, select.POLLIN)

    def write(self, data: bytes) -> None:
        self._output.write(data)
        self._output.flush()

    def receive(self) -> Any:
        """The next message. The host ends when there are no more."""
        if self._poller:
            poll_eagerly(self._poller, SPIN_SECONDS)
        header = self._input.read(LENGTH.size)
        if not header:
            sys.exit()
        (length,) = LENGTH.unpack(header)
        return pickle.loads(self._input.read(length))
