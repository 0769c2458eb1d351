"""Bytes to and from a process that may never read, or may flood. No call waits for long."""

import os
import queue
import select
import sys
import threading
import time
from contextlib import suppress
from io import BufferedReader
from typing import IO, Any, Protocol, cast

from ludo_env.support.children import Child
from ludo_host.channel import CAN_POLL, poll_eagerly

# The process's two streams.
OUTPUT = 1
ERRORS = 2
CHUNK = 1 << 16  # bytes
CLOCK_TICK = 0.016  # seconds; on Windows, no wait on a queue is shorter


class Pipes(Protocol):
    def send(self, data: bytes) -> None:
        """It is written as the process reads it."""

    def receive(self, seconds: float) -> list[tuple[int, bytes]]:
        """What has come within so many seconds at most, by stream. No bytes mean its end."""

    def end_input(self) -> None: ...

    def close(self) -> None:
        """Once the process has ended."""


def _streams(child: Child) -> dict[int, BufferedReader]:
    return {OUTPUT: child.output, ERRORS: cast("BufferedReader", child.process.stderr)}


class PolledPipes:
    """The caller's thread does it all, which is quickest."""

    def __init__(self, child: Child) -> None:
        self._input: IO[bytes] = child.input
        self._readers = _streams(child)
        self._stream_of = {pipe.fileno(): stream for stream, pipe in self._readers.items()}
        self._unsent = bytearray()
        self._waits_to_write = False
        self._poller: Any
        if sys.platform != "win32":  # which never comes here, but mypy must be told
            self._poller = select.poll()
            os.set_blocking(self._input.fileno(), False)
            for descriptor in self._stream_of:
                self._poller.register(descriptor, select.POLLIN)

    def send(self, data: bytes) -> None:
        self._unsent += data
        self._write_some()

    def _write_some(self) -> None:
        try:
            del self._unsent[: os.write(self._input.fileno(), self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # its end will show when we read
            self._unsent.clear()
        self._wait_to_write(bool(self._unsent))

    def _wait_to_write(self, is_wanted: bool) -> None:
        if sys.platform == "win32":
            return
        if is_wanted and not self._waits_to_write:
            self._poller.register(self._input, select.POLLOUT)
        elif self._waits_to_write and not is_wanted:
            self._poller.unregister(self._input)
        self._waits_to_write = is_wanted

    def receive(self, seconds: float) -> list[tuple[int, bytes]]:
        received = []
        for descriptor, _ in poll_eagerly(self._poller, seconds):
            if descriptor not in self._stream_of:
                self._write_some()
                continue
            data = os.read(descriptor, CHUNK)
            received.append((self._stream_of[descriptor], data))
            if not data:
                self._poller.unregister(descriptor)
        return received

    def end_input(self) -> None:
        self._wait_to_write(False)
        self._input.close()

    def close(self) -> None:
        for pipe in self._readers.values():
            pipe.close()


class ThreadedPipes:
    """A thread for each pipe, since Windows cannot wait on one for a limited time."""

    def __init__(self, child: Child) -> None:
        self._unsent: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._received: queue.Queue[tuple[int, bytes]] = queue.Queue(64)  # full, the process waits
        self._is_closed = False
        threading.Thread(target=self._write, args=[child.input], daemon=True).start()
        for stream, pipe in _streams(child).items():
            threading.Thread(target=self._read, args=[stream, pipe], daemon=True).start()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (data := self._unsent.get()) is not None:
                pipe.write(data)
                pipe.flush()

    def _read(self, stream: int, pipe: BufferedReader) -> None:
        with pipe:
            while not self._is_closed:
                data = pipe.read1(CHUNK)
                self._received.put((stream, data))
                if not data:
                    return

    def send(self, data: bytes) -> None:
        self._unsent.put(data)

    def receive(self, seconds: float) -> list[tuple[int, bytes]]:
        if seconds < CLOCK_TICK and self._received.empty():
            time.sleep(seconds)
            seconds = 0
        with suppress(queue.Empty):
            return [self._received.get(timeout=seconds)]
        return []

    def end_input(self) -> None:
        self._unsent.put(None)

    def close(self) -> None:
        self._is_closed = True
        while not self._received.empty():  # so that the readers can go on, and end
            self._received.get()


def pipes_to(child: Child) -> Pipes:
    return PolledPipes(child) if CAN_POLL else ThreadedPipes(child)
