"""How a command ends when it is told to. It imports nothing slow: `ludo --help` needs it."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# SIGBREAK is what Windows sends for Ctrl-Break, and when the window is closed.
SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
SIGNALLED = 128  # a shell adds a signal's number to this, for the status of a process that it ended
HUNG_UP = SIGNALLED + 1  # SIGHUP, which Windows lacks
WATCH_SECONDS = 0.5


class Terminated(BaseException):
    """What `KeyboardInterrupt` is to Ctrl-C: it lets everything on the way out clean up."""

    def __init__(self, number: int) -> None:
        self.status = SIGNALLED + number


def status_of(stop: BaseException) -> int:
    """As a shell reports a process that the signal ended."""
    return stop.status if isinstance(stop, Terminated) else SIGNALLED + signal.SIGINT


def _terminate(number: int, frame: object = None) -> None:
    raise Terminated(number)


@contextmanager
def on_termination(handler: Callable[[int, Any], None] = _terminate) -> Iterator[None]:
    """Only the main thread can handle signals, so in any other this does nothing."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in SIGNALS:
                # One that is ignored, as under nohup, or handled outside Python, is left alone.
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    previous = signal.signal(number, handler)
                    stack.callback(signal.signal, number, previous)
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
