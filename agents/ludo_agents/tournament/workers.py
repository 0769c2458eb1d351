"""Processes on this machine, as an executor.

Python's own pool would run the user's main script again in each. Its workers, and loky's, would
also outlive a `kill -9`, together with the entrants that they have started.
"""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ludo_env.errors import LudoError
from ludo_env.support.children import PYTHON, Child, ending
from ludo_host.channel import own_pipes

GRACE_SECONDS = 5.0  # for a worker that has no more to do to end its entrants' processes


class Workers(ThreadPoolExecutor):
    """Each thread hands its work to a process of its own."""

    def __init__(self, count: int) -> None:
        super().__init__(count, "ludo")
        self._lock = threading.Lock()
        self._children: dict[int, Child] = {}  # by the thread that each serves
        self._busy: set[Child] = set()
        self._is_stopped = False

    def submit(self, work: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        return super().submit(self._hand_over, pickle.dumps((work, args)))

    def _busy_child(self) -> tuple[Child, bool]:
        """This thread's process, and whether it is new."""
        thread = threading.get_ident()
        with self._lock:
            if self._is_stopped:
                raise LudoError("the workers have been stopped")
            is_new = thread not in self._children
            if is_new:
                command = [*PYTHON, "-c", f"from {__name__} import work; work()"]
                try:
                    self._children[thread] = Child(command)
                except OSError as error:
                    raise LudoError(f"cannot start Python for a worker: {error}") from None
            self._busy.add(self._children[thread])
            return self._children[thread], is_new

    def _hand_over(self, task: bytes) -> Any:
        child, is_new = self._busy_child()
        try:
            if is_new:
                pickle.dump(sys.path, child.input)
            child.input.write(task)
            child.input.flush()
            result, error = pickle.load(child.output)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise LudoError(
                f"a worker died {ending(child.process.wait())}. If an agent did that, "
                "name it as file.py:name, which gives it a process of its own"
            ) from None
        self._busy.discard(child)
        if error:
            raise error
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._lock:
            self._is_stopped = True
        children = list(self._children.values())
        idle = set(children) - self._busy
        for child in idle:
            with suppress(OSError):
                child.input.close()
        for child in children:
            child.stop(GRACE_SECONDS if child in idle else 0)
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
            task, arguments = pickle.load(tasks)
            try:
                outcome: tuple[Any, Exception | None] = task(*arguments), None
            except Exception as error:
                outcome = None, error
            pickle.dump(outcome, results)
            results.flush()
