"""How a command ends when it is told to. It imports nothing slow: `ludo --help` needs it."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# SIGBREAK is what Windows sends for Ctrl-Break, and when the window is closed.
SIGNALS = [own for own in signal.Signals if own.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
HUNG_UP = 129  # the status after SIGHUP
WATCH_SECONDS = 0.5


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


@contextmanager
def ending_with_the_terminal() -> Iterator[None]:
    """End the process if its terminal goes away, of which no signal need tell.

    It ends at once, since Textual would read the dead terminal in a loop, or wait for ever to
    write to it. There is nothing left to give back, and a game is saved after every step.
    """
    done = threading.Event()

    def watch() -> None:
        while not done.wait(WATCH_SECONDS):
            if not os.isatty(0):
                os._exit(HUNG_UP)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
