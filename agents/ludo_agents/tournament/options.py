"""The arguments that every tournament takes: who plays its pieces, and what becomes of faults."""

import math
import numbers
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from ludo_agents.outside.messages import Messages
from ludo_agents.outside.process import START_SECONDS, Supervision
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief, integer, one_of
from ludo_env.support.threads import MAX_THREADS, check_threads

ON_FAULT = ("raise", "forfeit", "random")


def _seconds(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) < 1e9:
        raise LudoError(f"{name} must be a number of seconds above 0, not {brief(value)}")
    return float(value)


@dataclass
class Options:
    threads: int = 1
    progress: bool = False
    workers: int | None = None
    executor: Executor | None = None
    on_fault: str = "raise"
    move_seconds: float | None = None
    start_seconds: float = START_SECONDS

    def __post_init__(self) -> None:
        self.threads = check_threads(self.threads)
        self.on_fault = one_of(self.on_fault, "on_fault", ON_FAULT)
        self.start_seconds = _seconds(self.start_seconds, "start_seconds")
        if self.move_seconds is not None:
            self.move_seconds = _seconds(self.move_seconds, "move_seconds")
        if self.workers is not None:
            self.workers = integer(self.workers, "workers", 1, MAX_THREADS)
        if self.executor is not None and (self.workers or not hasattr(self.executor, "submit")):
            raise LudoError("executor must be a concurrent.futures.Executor, in place of workers")

    @property
    def is_remote(self) -> bool:
        """Whether an executor plays the pieces, with copies of the entrants."""
        return self.executor is not None or (self.workers or 1) > 1

    @property
    def counts_faults(self) -> bool:
        return self.on_fault != "raise"

    @property
    def forfeits(self) -> bool:
        return self.on_fault == "forfeit"

    def supervision(self, messages: Messages) -> Supervision:
        return Supervision(self.move_seconds or math.inf, self.start_seconds, messages)
