"""An agent's process, with its clock. It starts when it is needed, and again after a fault."""

import math
import os
import subprocess
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ludo_agents.outside.messages import ErrorOutput, Messages
from ludo_agents.outside.pipes import CLOCK_TICK, OUTPUT, pipes_to
from ludo_env.errors import FaultError
from ludo_env.support import compile_time
from ludo_env.support.children import Child, ending

START_SECONDS = 10.0
GRACE_SECONDS = 1.0  # to end by itself, once its input has
COMPILE_SECONDS = 300.0  # for which compiling our kernels may stop the clock of one process
# The clock runs in steps, and one that takes too long counts no more than the longest. So a pause
# of ours, such as Ctrl-Z, costs the agent at most that.
STEP_SECONDS = 0.02
LONGEST_STEP_SECONDS = STEP_SECONDS + CLOCK_TICK  # Windows ends a wait only at its next tick


@dataclass
class Supervision:
    """An agent's time limits, and where its messages go."""

    move_seconds: float = math.inf
    start_seconds: float = START_SECONDS
    messages: Messages = field(default_factory=Messages)


class _Life:
    """A process from its start to its end."""

    def __init__(self, child: Child, supervision: Supervision) -> None:
        self.child = child
        self.supervision = supervision
        self.pipes = pipes_to(child)
        self.output = bytearray()  # that has come, and that nobody has taken yet
        self.errors = ErrorOutput()
        self.has_closed_output = False
        self.has_answered = False
        self.compile_seconds_left = COMPILE_SECONDS

    def receive(self, seconds: float) -> bool:
        """Take in what comes within so many seconds. Returns whether anything did."""
        received = self.pipes.receive(seconds)
        for stream, data in received:
            if stream == OUTPUT:
                self.output += data
                self.has_closed_output |= not data
            else:
                self.supervision.messages.add(self.errors.read(data))
        return bool(received)

    def end(self, grace: float = GRACE_SECONDS) -> int | None:
        """Returns its status, if it ended by itself within so many seconds."""
        if not self.child.is_ours:
            return None
        try:
            self.pipes.end_input()
            deadline = time.perf_counter() + grace
            while self.child.process.poll() is None and time.perf_counter() < deadline:
                self.receive(0.002)
                del self.output[1 << 16 :]  # it may flood
        finally:
            status = self.child.stop()
        # Its last words may still be in the pipe. A flood is cut short.
        for _ in range(100):
            if not self.receive(0.002):
                break
        self.pipes.close()
        return status


class Process:
    def __init__(self, supervision: Supervision) -> None:
        self.folder = Path.cwd()  # where the agent was named
        self.launches = 0
        self.waited = 0.0  # seconds spent starting (up to its first answer), ending and compiling
        self.silent_seconds = 0.0  # since the clock was started
        self._supervision = supervision
        self._allowed_seconds = math.inf
        self._life: _Life | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts a process of its own."""
        return vars(self) | {"_life": None, "_finalizer": None}

    @property
    def supervision(self) -> Supervision:
        return self._supervision

    @supervision.setter
    def supervision(self, supervision: Supervision) -> None:
        self._supervision = supervision
        self._allowed_seconds = math.inf
        if self._life:
            self._life.supervision = supervision

    @property
    def is_running(self) -> bool:
        """Whether it was started and not yet stopped. A fork must start one of its own."""
        return self._life is not None and self._life.child.is_ours

    @property
    def _running(self) -> _Life:
        assert self._life
        return self._life

    @property
    def output(self) -> bytearray:
        """What it has written so far. The reader deletes what it has used."""
        return self._running.output

    @property
    def has_answered(self) -> bool:
        return self._running.has_answered

    def start(self, words: Sequence[str], **variables: str) -> None:
        """Raises `OSError`."""
        began = time.perf_counter()
        variables[compile_time.VARIABLE] = "1"
        # Python orders a set of strings by this, and an agent's moves may follow that order.
        variables["PYTHONHASHSEED"] = os.environ.get("PYTHONHASHSEED", "0")
        folder = self.folder if self.folder.is_dir() else None  # another machine may lack it
        child = Child(words, variables, cwd=folder, stderr=subprocess.PIPE)
        self._life = _Life(child, self._supervision)
        self._finalizer = weakref.finalize(self, self._life.end)
        self.launches += 1
        self.waited += time.perf_counter() - began

    def stop(self, grace: float = GRACE_SECONDS) -> int | None:
        """Returns its status, if it ended by itself within so many seconds."""
        life = self._life
        self._life = None
        if not life:
            return None
        began = time.perf_counter()
        self._finalizer.detach()
        status = life.end(grace)
        self.waited += time.perf_counter() - began
        return status

    def send(self, data: bytes) -> None:
        """It does not wait for the process to read."""
        self._running.pipes.send(data)

    def start_clock(self, moves: float = 1, is_preparing: bool = False) -> None:
        """Give it the time for so many moves. Its first answer has the time for starting too."""
        self.silent_seconds = 0.0
        self._allowed_seconds = moves * self._supervision.move_seconds
        if is_preparing or not self._running.has_answered:
            self._allowed_seconds += self._supervision.start_seconds

    def shorten_clock(self, seconds: float) -> None:
        self._allowed_seconds = min(self._allowed_seconds, self.silent_seconds + seconds)

    def note_answer(self) -> None:
        self._running.has_answered = True

    def wait(self) -> None:
        """Wait a moment for more output. Raises the fault, if it has ended or its time is up."""
        life = self._running
        if life.has_closed_output:
            raise self._ending()
        if self.silent_seconds >= self._allowed_seconds:
            since = "" if life.has_answered else " of its start"
            what = f"gave no answer within {self._allowed_seconds:g} seconds{since}"
            raise FaultError(what, "timeout")

        step = min(STEP_SECONDS, self._allowed_seconds - self.silent_seconds)
        began = time.perf_counter()
        size = len(life.output)
        life.receive(step)
        if len(life.output) == size and life.child.process.poll() is not None:
            # It has ended, though a child of its own may hold its output open.
            life.receive(STEP_SECONDS)
            life.has_closed_output |= len(life.output) == size
        elapsed = time.perf_counter() - began

        is_excused = life.errors.is_compiling and life.compile_seconds_left > 0
        if is_excused:
            life.compile_seconds_left -= elapsed
        else:
            self.silent_seconds += min(elapsed, LONGEST_STEP_SECONDS)
        if is_excused or not life.has_answered:
            self.waited += elapsed

    def says_more(self, seconds: float) -> bool:
        """Whether there is unused output, now or within so many seconds."""
        life = self._running
        deadline = time.perf_counter() + seconds
        while not life.output:
            left = max(deadline - time.perf_counter(), 0)
            life.receive(left)
            if not left:
                break
        return bool(life.output)

    def _ending(self) -> FaultError:
        errors = self._running.errors
        status = self.stop()
        if status is None:
            return FaultError("closed its output", "exit")
        if status == 0:
            return FaultError(f"ended {ending(status)}", "exit")
        said = f", after it said {errors.last_error()!r}" if errors.last_error() else ""
        return FaultError(f"ended {ending(status)}{said}", "crash")
