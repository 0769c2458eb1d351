"""Processes on this machine, as an executor.

Python's own pool would run the user's main script again in each, and they would outlive a kill.
"""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ludo_env.errors import LudoError
from ludo_env.support.children import PYTHON, Child, ending, own_pipes

GRACE_SECONDS = 5.0  # for a worker that has no more to do to close its programs


class Workers(ThreadPoolExecutor):
    """Each thread hands its work to a process of its own."""

    def __init__(self, count: int) -> None:
        super().__init__(count, "ludo")
        self._own, self._lock = threading.local(), threading.Lock()
        self._children: list[Child] | None = []
        self._busy: set[Child] = set()

    def submit(self, work: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        return super().submit(self._hand_over, pickle.dumps((work, args)))

    def _hand_over(self, task: bytes) -> Any:
        with self._lock:
            if self._children is None:
                raise LudoError("the workers have been stopped")
            if not hasattr(self._own, "child"):
                self._own.child = Child([*PYTHON, "-c", f"from {__name__} import work; work()"])
                self._children.append(self._own.child)
                task = pickle.dumps(sys.path) + task
            self._busy.add(child := self._own.child)
        try:
            child.input.write(task)
            child.input.flush()
            result, error = pickle.load(child.output)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise LudoError(
                f"a worker died {ending(child.process.wait())}. If an agent did that, "
                "on_fault and move_seconds give it a process of its own"
            ) from None
        self._busy.discard(child)
        if error:
            raise error
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._lock:
            children, self._children = self._children or [], None
        for child in set(children) - self._busy:
            with suppress(OSError):
                child.input.close()
        for child in children:
            child.stop(GRACE_SECONDS * child.input.closed)
        super().shutdown(wait, cancel_futures=True)
        for child in children:
            child.output.close()
            with suppress(OSError):
                child.input.close()


def work() -> None:
    """All that a worker does."""
    tasks, results = own_pipes()
    with suppress(EOFError):
        sys.path[:] = pickle.load(tasks)
        while True:
            task, args = pickle.load(tasks)
            try:
                outcome: tuple[Any, Exception | None] = task(*args), None
            except Exception as error:
                outcome = None, error
            pickle.dump(outcome, results)
            results.flush()
