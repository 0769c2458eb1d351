"""How a command ends when it is told to. It imports nothing slow: `ludo --help` needs it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(BaseException):
    """What `KeyboardInterrupt` is to Ctrl-C: it lets everything on the way out clean up."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def status_of(stop: BaseException) -> int:
    """As a shell reports a process that the signal ended."""
    return stop.status if isinstance(stop, Terminated) else 128 + signal.SIGINT


def _terminate(number: int, frame: object = None) -> None:
    raise Terminated(number)


@contextmanager
def on_termination(handler: Callable[[int, Any], None] = _terminate) -> Iterator[None]:
    with ExitStack() as stack:
        for number in SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):  # as under nohup
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
