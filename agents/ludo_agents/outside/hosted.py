"""A user's Python code in a process of its own, the host. `ludo_host` is what runs there."""

import math
import mmap
import pickle
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.outside.process import Process, Supervision
from ludo_agents.outside.user_code import UserCode
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.bot import wrong_answer
from ludo_env.errors import FaultError, LudoError
from ludo_env.support.children import PYTHON
from ludo_env.support.jit import Array
from ludo_host.caller import Failure
from ludo_host.channel import LENGTH, READY, framed
from ludo_host.host import NoPawnError
from ludo_host.importing import folder_of, is_file
from ludo_host.memory import SIZE, UNANSWERED, put, take
from ludo_host.traits import Traits


class HostedCode(UserCode):
    """A host that has died or hung is started again, with the latest seed and its games.

    Where the agent answers row by row, the host writes each pawn on an answer sheet in shared
    memory. So each move has a clock of its own, and a fault in mid-batch is pinned to its row.
    """

    process: Process

    def __init__(
        self, name: str, source: tuple[str, str] | bytes, supervision: Supervision
    ) -> None:
        """`source` is a file or module with a name in it, or an object's pickle."""
        self.name = name
        self.process = Process(supervision)
        self._source = source
        self._folder = folder_of(source[0]) if isinstance(source, tuple) else Path.cwd()
        self._lock = threading.RLock()
        self._snapshot: bytes | None = None  # in a copy: the state of the original
        self._latest_seed: int | None = None
        self._seats: dict[tuple[int, int], None] = {}  # game and seat, as told since that seed
        try:
            super().__init__(name, self._start())
        except BaseException:
            self.process.stop(0)
            raise

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_lock": None, "_memory": None}
        if self.process.is_running:
            snapshot = self._request_outside_a_move("snapshot")
            if snapshot:
                state |= {"_snapshot": snapshot, "_latest_seed": None, "_seats": {}}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def _start(self) -> Traits:
        try:
            self._start_python()
            traits = self._load()
            if self._snapshot:
                self._request_outside_a_move("restore", self._snapshot)
            if self._latest_seed is not None:
                self._request_outside_a_move("seed", self._latest_seed)
            if self._seats:
                games, seats = np.array(list(self._seats), np.int64).T
                self._tell_of_games(games, seats)
        except BaseException:
            self.process.stop(0)
            raise
        return traits

    def _start_python(self) -> None:
        """No code of the agent's runs yet, so a failure is ours, and the clock stands still."""
        try:
            with tempfile.NamedTemporaryFile(prefix="ludo-") as file:
                file.truncate(SIZE)
                self._memory = mmap.mmap(file.fileno(), 0)
                command = [*PYTHON, "-u", "-m", "ludo_host", file.name]
                self.process.start(command, PYTHONIOENCODING="utf-8:backslashreplace")
                self.process.start_clock(moves=math.inf)
                while not self.process.output.endswith(READY):
                    self.process.wait()
        except (FaultError, OSError) as error:
            raise LudoError(f"cannot start Python for {self.name!r}: {error}") from None
        self.process.output.clear()

    def _load(self) -> Traits:
        source = self._source
        is_script = isinstance(source, tuple) and is_file(source[0])
        # A script sees its own folder first. Ours only serve for what it finds nowhere else.
        first_folders = [str(self._folder)] if is_script else [str(self._folder), *sys.path]
        last_folders = sys.path if is_script else []
        self.process.send(framed((first_folders, last_folders)))
        request = ("load_named", *source) if isinstance(source, tuple) else ("load_pickled", source)
        self.process.start_clock(is_preparing=True)
        try:
            reply = self._exchange(request)
        except FaultError as fault:
            raise self._not_loaded(f"it {fault.what}", fault.kind) from None
        if isinstance(reply, Failure):
            error = self._not_loaded(reply.error, reply.kind)
            error.add_note(reply.traceback)
            raise error
        assert isinstance(reply, Traits)
        return reply

    def _not_loaded(self, cause: str, kind: str) -> FaultError:
        fault = FaultError(f"could not be loaded: {cause}", kind, answered=[])
        return fault.worded(f"cannot load {self.name!r}: {cause}")

    def _exchange(self, request: tuple[Any, ...], sheet_rows: int = 0) -> Any:
        """Send a request, and wait for the reply. It may fill so many rows of the sheet."""
        try:
            self.process.send(framed(request))
            answered = 0
            while not self._has_reply():
                self.process.wait()
                answered_now = self._count_answers(sheet_rows)
                if answered_now > answered:
                    answered = answered_now
                    self.process.note_answer()
                    self.process.start_clock()
            reply = self.process.output[LENGTH.size :]
            self.process.output.clear()
        except BaseException as error:
            if sheet_rows and isinstance(error, FaultError):
                error.answered = self._answers_before_a_fault(sheet_rows)
            self.process.stop(0)  # its reply would be taken for that to the next request
            raise
        return pickle.loads(reply)

    def _has_reply(self) -> bool:
        output = self.process.output
        if len(output) < LENGTH.size:
            return False
        length: int = LENGTH.unpack_from(output)[0]
        return len(output) >= LENGTH.size + length

    def _request(self, *request: Any, sheet_rows: int = 0) -> Any:
        reply = self._exchange(request, sheet_rows)
        if isinstance(reply, NoPawnError):
            fault = wrong_answer(reply.args[0])
        elif isinstance(reply, Failure):
            self.process.supervision.messages.add_traceback(reply.traceback)
            fault = FaultError(f"raised {reply.error}", reply.kind)
        else:
            return reply
        if sheet_rows:
            fault.answered = self._answers_before_a_fault(sheet_rows)
        raise fault

    def _request_outside_a_move(self, *request: Any) -> Any:
        """It has the time for starting."""
        with self._lock:
            self.process.start_clock(is_preparing=True)
            return self._request(*request)

    def _ask(self, *request: str, arrays: dict[str, Array], sheet_rows: int = 0) -> Any:
        """A request about moves, on the clock that `begin_moves` has started."""
        with self._lock:
            if not self.process.is_running:
                self.begin_moves(1)
            self._memory[:sheet_rows] = UNANSWERED * sheet_rows
            reply = self._request(*request, put(self._memory, arrays), sheet_rows=sheet_rows)
            self.process.note_answer()
            if sheet_rows:
                return np.frombuffer(self._memory[:sheet_rows], np.int8)
            return take(self._memory, reply)["reply"] if isinstance(reply, dict) else reply

    def begin_moves(self, count: int) -> None:
        with self._lock:
            if not self.process.is_running:
                self._start()
            self.process.start_clock(count)

    def _seed(self, seed: int) -> None:
        self._latest_seed = seed
        self._seats = {}
        if self.process.is_running:
            self._request_outside_a_move("seed", seed)

    def _on_new_games(self, games: Array, seats: Array) -> None:
        if self.process.is_running:
            self._tell_of_games(games, seats)
        self._seats |= dict.fromkeys(zip(games.tolist(), seats.tolist(), strict=True))

    def _tell_of_games(self, games: Array, seats: Array) -> None:
        with self._lock:
            self._request_outside_a_move(
                "on_new_games", put(self._memory, {"games": games, "seats": seats})
            )

    def _count_answers(self, sheet_rows: int) -> int:
        first_unanswered = self._memory.find(UNANSWERED, 0, sheet_rows)
        return sheet_rows if first_unanswered < 0 else first_unanswered

    def _answers_before_a_fault(self, sheet_rows: int) -> list[int]:
        """The last row's is always left out, so that some row takes the fault."""
        return list(self._memory[: self._count_answers(sheet_rows - 1)])

    def _act_on_each(self, seen: dict[str, Array]) -> Any:
        return self._ask("act_on_each", self.way, arrays=seen, sheet_rows=len(seen["action_mask"]))

    def _act_on_batch(self, seen: dict[str, Array]) -> Any:
        return self._ask("act_on_batch", self.way, arrays=seen)

    def _choose(self, states: States, **more: Array) -> Any:
        return self._ask("choose", self.way, arrays={"rows": rows_of(states), **more})

    def _values(self, states: States) -> Any:
        return self._ask("values", arrays={"rows": rows_of(states)})

    def _respond(self, prompts: list[str]) -> Any:
        with self._lock:
            replies = self._request("respond", prompts)
            self.process.note_answer()
            return replies
