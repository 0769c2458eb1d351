"""Ctrl-C and SIGTERM: finish the round, save and clean up, and then pass the signal on."""

import signal
import threading
from contextlib import ExitStack
from typing import Any, Self

# On Windows, SIGTERM cannot come from outside, and Ctrl-Break takes its place.
SIGNALS = [kind for kind in signal.Signals if kind.name in ("SIGINT", "SIGTERM", "SIGBREAK")]


class StopRequests:
    def __init__(self) -> None:
        self.received: int | None = None
        self.can_wait = False  # until the first round, there is nothing to finish
        self._handlers = ExitStack()

    @property
    def has_one(self) -> bool:
        return self.received is not None

    def _receive(self, number: int, frame: object) -> None:
        impatient = self.received is not None and number == signal.SIGINT
        self.received = number
        if impatient or not self.can_wait:
            raise KeyboardInterrupt

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in SIGNALS:
                before = signal.getsignal(number)  # None for a handler that Python did not set
                if before not in (signal.SIG_IGN, None):
                    signal.signal(number, self._receive)
                    self._handlers.callback(signal.signal, number, before)
        return self

    def __exit__(self, *error: Any) -> None:
        self._handlers.close()
        if self.received is not None:
            signal.raise_signal(self.received)
