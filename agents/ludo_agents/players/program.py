"""An agent in a process of its own: any program, or a Python agent that cannot be trusted."""

import base64
import math
import shutil
import sys
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.players import protocol
from ludo_agents.players.agent import Agent
from ludo_agents.players.conversation import GRACE_SECONDS, Conversation, Errors
from ludo_agents.players.user_code import whereabouts
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.bot import wrong_answer
from ludo_env.engine import core
from ludo_env.engine.dice import seed_key
from ludo_env.errors import AgentError, FaultError
from ludo_env.support.children import PYTHON, ending
from ludo_env.support.jit import Array

START_SECONDS = 10.0
COMPILE_SECONDS = 300.0  # our server says when our own kernels keep its agent waiting
NUMBERS = 2**31  # games and seeds fit any language's integers
PATIENCE = 3  # failures in a row, after which a program is asked ten times less with each
TIMEOUT_RESTARTS = 40  # what a timeout costs, in restarts
MAX_NOTES = 1000


class Program(Agent):
    """It starts when it is first asked, and again after it has died or was stopped for a fault."""

    thread_safe, is_foreign = False, True
    move_seconds, start_seconds = math.inf, START_SECONDS
    restarts_left = math.inf  # after which it is not asked, until its owner allows more

    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.words, self.folder = list(words), Path.cwd()
        self._games: dict[int, int] = {}  # for each of our numbers, the one that it is told
        self._talk: Conversation | None = None
        self._errors = Errors()
        self._owes = 0  # answers
        self._failures = self._rest = 0  # in a row; and for how many decisions it is not asked
        self._fault = FaultError("")  # its last, which those count as
        super().__init__(name)

    @classmethod
    def found(cls, name: str, words: Sequence[str]) -> "Program":
        if not words:
            raise AgentError("exec: needs a command, as in  exec:node bot.js")
        if not (path := shutil.which(words[0])):
            cause = "is not executable" if Path(words[0]).is_file() else "was not found"
            raise AgentError(f"cannot run {name!r}: the program {words[0]} {cause}")
        return cls(name, [str(Path(path).absolute()), *words[1:]])

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts a process of its own."""
        return vars(self) | {"_talk": None, "_finalizer": None}

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        self.last_game = 0 if seed is None else seed_key(seed, "games") % NUMBERS

    def has_memory(self) -> bool:
        return True

    def on_new_games(self, games: Array, seats: Array) -> None:
        """A program hears of no new game, so each gets a new number."""
        for game in np.unique(games).tolist():
            self._games[game] = self.last_game = (self.last_game + 1) % NUMBERS

    def close(self, grace: float = GRACE_SECONDS) -> int | None:
        """End its process, and return its status if it ended by itself."""
        talk, self._talk = self._talk, None
        if not talk:
            return None
        self._finalizer.detach()
        return talk.close(grace)

    def _question(self, row: list[int], noise: int) -> dict[str, Any]:
        game = self._games.get(row[core.GAME], row[core.GAME])
        return protocol.question(row, game, noise % NUMBERS)

    def _start(self) -> Conversation:
        folder = self.folder if self.folder.is_dir() else None  # another machine may lack it
        self._errors.last.clear()
        self._talk, self._is_starting = Conversation(self.words, folder, self._errors), True
        self._finalizer = weakref.finalize(self, self._talk.close)
        return self._talk

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        pawns: list[int] = []
        self._failures, self._rest, self.restarts_left = 0, 0, math.inf
        for answer in self.answers(states, noise):
            if isinstance(answer, FaultError):
                self.close(0)
                where = whereabouts(states, len(pawns))
                raise FaultError.of(self.name, answer.kind, answer.what, where)
            pawns.append(answer)
        return pawns

    def answers(self, states: States, noise: Array) -> Iterator[int | FaultError]:
        """A number or a fault for each row. All questions go out at once; again on a restart."""
        rows, asked = zip(rows_of(states).tolist(), noise.tolist(), strict=True), None
        lines = [protocol.line_of(self._question(*row)) for row in rows]
        if self._talk and (self._owes or not self._talk.child.is_ours):
            self.close(0)  # it was interrupted, or this is a fork
        for index in range(len(lines)):
            if self._rest > 0 or self.restarts_left <= 0:
                self._rest = max(self._rest - 1, 0)
                yield self._fault
                continue
            try:
                if not asked or asked is not self._talk:
                    asked = self._ask(lines[index:])
                answer = self._answer(asked)
                self._failures, self._owes = 0, self._owes - 1
            except FaultError as fault:
                self._fail(answer := fault)
            yield answer

    def _ask(self, lines: list[bytes]) -> Conversation:
        if self._talk and self._talk.has_unread:
            self.restarts_left -= TIMEOUT_RESTARTS  # it will again, between answers that look good
            raise FaultError("wrote more lines than it had read", "unreadable")
        try:
            talk = self._talk or self._start()
        except OSError as error:
            raise FaultError(f"could not be started: {error.strerror}") from None
        self._owes = len(lines)
        talk.send(b"".join(lines))
        return talk

    def _answer(self, talk: Conversation) -> int | FaultError:
        """A fault after which it can go on is returned, and any other is raised."""
        is_compiling = False
        for _ in range(MAX_NOTES):
            line = self._line(talk, is_compiling)
            if not (isinstance(answer := protocol.read_answer(line), dict) and talk.has_notes):
                break
            if answer.get("kind") in FaultError.KINDS:
                return FaultError(str(answer.get("what")), answer["kind"])
            self._is_starting &= answer["note"] != protocol.READY
            is_compiling = answer["note"] == protocol.COMPILING
        if not isinstance(answer, int):
            raise wrong_answer(line.decode(errors="replace"))
        self._is_starting = False
        return answer

    def _line(self, talk: Conversation, is_compiling: bool) -> bytes:
        extra = COMPILE_SECONDS if is_compiling else self.start_seconds * self._is_starting
        start, seconds = time.perf_counter(), self.move_seconds + extra
        try:
            return talk.line(seconds)
        except TimeoutError:
            first = " of its start" * self._is_starting
            raise FaultError(
                f"gave no answer within {seconds:g} seconds{first}", "timeout"
            ) from None
        except EOFError:
            raise self._ending() from None
        finally:
            self.waited += (time.perf_counter() - start) * bool(extra)

    def _ending(self) -> FaultError:
        if (status := self.close()) is None:
            return FaultError("closed its output", "exit")
        said = [line.strip()[:200] for line in self._errors.last if line.strip()]
        last = [line for line in said if "Error" in line] or said
        words = f", after it said {last[-1]!r}" if last and status else ""
        return FaultError(f"ended {ending(status)}{words}", "crash" if status else "exit")

    def _fail(self, fault: FaultError) -> None:
        start = time.perf_counter()
        self.close(0)
        self.waited += time.perf_counter() - start
        self._fault, self._failures = fault, self._failures + 1
        self.restarts_left -= TIMEOUT_RESTARTS if fault.kind == "timeout" else 1
        if fault.kind == "timeout" and self._is_starting:  # that wait is much longer
            self._failures += PATIENCE - 1
        if self._failures >= PATIENCE:
            self._rest = 10 ** (self._failures - PATIENCE + 1)


class Hosted(Program):
    """A Python agent behind our own server, which seeds it and tells it of games as we would."""

    def __init__(self, name: str, packed: bytes) -> None:
        """`packed` is a pickle of the agent, or of its text."""
        self._greeting = protocol.line_of(
            {"path": sys.path, "agent": base64.b64encode(packed).decode()}
        )
        self._news: list[bytes] = []  # since it was last seeded; a new process needs them too
        super().__init__(name, [*PYTHON, "-m", "ludo_agents.players.serving"])

    def _tell(self, **news: Any) -> None:
        self._news.append(protocol.line_of(news))
        if self._talk:
            self._talk.send(self._news[-1])

    def seed(self, seed: int | None) -> None:
        self._news.clear()
        self._tell(reseed=seed)

    def on_new_games(self, games: Array, seats: Array) -> None:
        self._tell(games=games.tolist(), seats=seats.tolist())

    def _question(self, row: list[int], noise: int) -> dict[str, Any]:
        return super()._question(row, noise) | {"noise": noise}

    def _start(self) -> Conversation:
        talk = super()._start()
        talk.send(b"".join([self._greeting, *self._news]))
        return talk
