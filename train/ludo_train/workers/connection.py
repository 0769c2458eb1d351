"""The workers' connection, which tells a slow worker from a lost one.

Gloo gives up on an exchange after a fixed time, and cannot be interrupted before that. So the time
is short, and no exchange waits for a worker that is busy: each begins with roll calls, until all
answer that they are ready. For a busy worker a thread answers, every few seconds, that it is not.
"""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch

from ludo_env.errors import LudoError
from ludo_host.blame import described

SILENT_SECONDS = 40.0  # after which a worker counts as lost
BEAT_SECONDS = 5.0  # between a busy worker's answers
ANSWERS = range(3)  # to a roll call
READY, BUSY, FAILED = ANSWERS
MESSAGE_BYTES = 2000


class WorkerLostError(LudoError):
    """Another worker has stopped, or cannot be reached."""


def reason(error: Exception) -> str:
    """What PyTorch says of a failure, without the places in its own source and its guesses."""
    text = re.sub(r"\[[^\]]*\.(cc|cpp|h):\d+\] ", "", str(error).strip().partition("\n")[0])
    return text.partition(". This is typically")[0]


def _lost(error: RuntimeError) -> WorkerLostError:
    text = reason(error)
    if re.search(r"(?i)timed? ?out", text):
        what = "a worker cannot be reached, so its link is down or its machine has stopped"
        return WorkerLostError(f"{what} ({text})")
    return WorkerLostError(f"a worker died or left ({text})")


class Connection:
    def __init__(self, gloo: Any) -> None:
        """`gloo` is a process group that nothing else uses."""
        self._gloo = gloo
        self.rank = gloo.rank()
        self.size = gloo.size()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._last_roll_call = time.monotonic()
        self._failure: str | None = None
        self._thread = threading.Thread(target=self._answer_while_busy, daemon=True)
        self._thread.start()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One thread's use of the connection. A break leaves the workers out of step for good."""
        with self._lock:
            if self._failure:
                raise WorkerLostError(self._failure)
            try:
                yield
            except RuntimeError as error:
                self._failure = str(_lost(error))
                raise WorkerLostError(self._failure) from None
            except BaseException as error:
                self._failure = str(error) or "an exchange was interrupted"
                raise

    def _sum(self, numbers: Any) -> Any:
        self._gloo.allreduce([torch.from_numpy(numbers)]).wait()
        return numbers

    def _roll_call(self, answer: int, message: str = "") -> bool:
        """Whether all are ready. `message` goes with the answer FAILED."""
        answers = np.zeros(len(ANSWERS), np.int64)
        answers[answer] = 1
        counts = self._sum(answers)
        self._last_roll_call = time.monotonic()
        if counts[FAILED]:
            raise self._first_failure(message)
        return bool(counts[READY] == self.size)

    def _first_failure(self, message: str) -> WorkerLostError:
        """Share the messages of those that failed. Each writes only its own row of the sum."""
        texts = np.zeros(self.size, f"S{MESSAGE_BYTES}")
        texts[self.rank] = message.encode(errors="replace")
        self._sum(texts.view(np.uint8))
        rank = int(np.flatnonzero(texts)[0])
        return WorkerLostError(f"worker {rank} stopped: {texts[rank].decode(errors='replace')}")

    def _wait_for_all(self) -> None:
        while not self._roll_call(READY):
            pass

    def _answer_while_busy(self) -> None:
        try:
            while not self._closed.wait(BEAT_SECONDS / 5):
                with self._turn():
                    is_due = time.monotonic() - self._last_roll_call > BEAT_SECONDS
                    if is_due and not self._closed.is_set():
                        self._roll_call(BUSY)
        except WorkerLostError as error:
            if not self._closed.wait(BEAT_SECONDS):  # the next exchange raises it, but is far off
                logging.getLogger("ludo_train").warning("%s", error)

    def exchange(self, start: Callable[[Any], Any]) -> None:
        """Once all are ready, let `start` begin an exchange on the process group, and finish it."""
        with self._turn():
            self._wait_for_all()
            start(self._gloo).wait()

    def close(self, error: BaseException | None = None) -> None:
        """Wait until all are done. After an error, tell them of it instead."""
        try:
            if error is None:
                with self._turn():
                    self._closed.set()
                    self._wait_for_all()
            elif isinstance(error, Exception):
                with suppress(WorkerLostError), self._turn():
                    text = str(error) if isinstance(error, LudoError) else described(error)
                    self._roll_call(FAILED, text or type(error).__name__)
        finally:
            self._closed.set()
            self._thread.join()
            self._gloo = None  # which closes its sockets
