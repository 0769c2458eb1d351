"""An agent that is a program in any language: it reads a line for each question, and writes one."""

import errno
import logging
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.outside import protocol
from ludo_agents.outside.process import Process, Supervision
from ludo_agents.outside.protocol import MAX_LINE, NUMBER_LIMIT, Answer
from ludo_agents.outside.user_code import veiled
from ludo_agents.players.agent import Agent, blamed
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.bot import wrong_answer
from ludo_env.engine import core
from ludo_env.errors import AgentError, FaultError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array

SILENCE_SECONDS = 10.0  # after which a program that has not answered is named
STRAY_SECONDS = 1.0  # for the answer to follow a line that is none
MAX_STRAY_LINES = 1000  # before one answer
LEAST_SURPLUS_SECONDS = 0.0001  # that we listen for a surplus line, after a batch of bare numbers
MOST_SURPLUS_SECONDS = 0.01
SURPLUS = "wrote more lines than it was asked questions"
FLUSH = "a program must end each answer's line, and flush its output"
# Why a file may not run. Any other failure to start one, such as too many processes, is ours.
_BAD_FILE = (errno.ENOEXEC, errno.ENOENT, errno.EACCES)

_log = logging.getLogger("ludo_agents")


class Program(Agent):
    """All questions of a batch go out at once, and the answers come back in their order.

    A program either repeats each question's id, or answers with *bare* numbers.
    """

    thread_safe = False
    is_foreign = True

    def __init__(self, name: str, words: Sequence[str], supervision: Supervision) -> None:
        super().__init__(name)
        if not words:
            raise AgentError("exec: needs a command, as in  exec:node bot.js")
        self.words = list(words)
        self.process = Process(supervision)
        self._executable(AgentError)
        self._is_bare = False  # its first answer tells
        self._has_ever_answered = False
        self._questions = 0  # that it has been asked
        self._games = 0  # that it has been in
        self._game_numbers: dict[int, int] = {}  # for each of ours, the one that it is told
        self._was_named_as_silent = False

    @property
    def waited(self) -> float:  # type: ignore[override]
        return self.process.waited

    def close(self) -> None:
        self.process.stop()

    def has_memory(self) -> bool:
        return True

    def on_new_games(self, games: Array, seats: Array) -> None:
        """A program hears of no new game, so each gets a number that none has had."""
        for game in np.unique(games).tolist():
            self._games += 1
            self._game_numbers[game] = self._games % NUMBER_LIMIT

    def pick(self, states: States, dice: Array, noise: Array) -> list[Any]:
        try:
            return self._answers(states, noise)
        except BaseException as error:
            self.process.stop(0)  # whatever it writes now belongs to no later question
            if isinstance(error, FaultError):
                blamed(error, self.name, states)
            raise

    def _executable(self, refusal: type[LudoError]) -> str:
        """It is looked for at each start, since that may be on another machine."""
        word = self.words[0]
        is_path = os.sep in word or "/" in word
        path = shutil.which(str(self.process.folder / word) if is_path else word)
        if not path:
            cause = "is not executable" if Path(word).is_file() else "was not found"
            raise refusal(f"cannot run {self.name!r}: the program {word} {cause}")
        return str(Path(path).absolute())

    def _start(self) -> None:
        try:
            self.process.start([self._executable(LudoError), *self.words[1:]])
        except OSError as error:
            if error.errno in _BAD_FILE and error.filename == self._executable(LudoError):
                raise FaultError(f"could not be started: {error.strerror}", "crash", []) from None
            raise LudoError(f"cannot start a process for {self.name!r}: {error}") from None

    def _answers(self, states: States, noise: Array) -> list[Any]:
        if not self.process.is_running:
            self._start()
        elif self._is_bare and self.process.says_more(0):
            raise FaultError(SURPLUS, "unreadable", answered=[])
        ids = self._send(states, noise)
        began = time.perf_counter()
        answers: list[Any] = []
        try:
            for due in ids:
                answers.append(self._answer_to(due))
        except FaultError as fault:
            # After a wrong bare line, nothing shows that the lines still matched their questions.
            is_row_known = not (self._is_bare and _wrong_ones(states, answers))
            fault.answered = answers if is_row_known else None
            raise
        if self._is_bare:
            seconds_for_each = (time.perf_counter() - began) / len(ids)
            self._refuse_surplus(_wrong_ones(states, answers), seconds_for_each)
        return answers

    def _send(self, states: States, noise: Array) -> list[int]:
        """Ask about each row. Returns the questions' ids."""
        ids = []
        lines = []
        for row, key in zip(rows_of(states).tolist(), veiled(noise).tolist(), strict=True):
            self._questions += 1
            ids.append(self._questions % NUMBER_LIMIT)
            game = self._game_numbers.get(row[core.GAME], row[core.GAME])
            lines.append(protocol.question(row, ids[-1], game, key % NUMBER_LIMIT))
        self.process.send(b"".join(lines))
        return ids

    def _answer_to(self, due: int) -> Any:
        """What it gives as its pawn for the question with this id."""
        self.process.start_clock()
        line = self._line()
        answer = protocol.read_answer(line)
        if not self._has_ever_answered:
            self._is_bare = answer.id is None and isinstance(answer.pawn, int)
        if not self._is_bare and _is_stray(answer, due):
            answer = self._after_stray_lines(line, due)
        if answer.id not in (None, due):
            raise FaultError("answered another question than the one that was due", "unreadable")
        self._has_ever_answered = True
        self.process.note_answer()
        return answer.pawn

    def _after_stray_lines(self, line: bytes, due: int) -> Answer:
        """They are only messages, if the answer that is due follows soon."""
        text = brief(line.decode(errors="replace").strip())
        fault = FaultError(f"wrote {text} in place of an answer", "unreadable")
        self.process.shorten_clock(STRAY_SECONDS)
        for _ in range(MAX_STRAY_LINES):
            self.process.supervision.messages.add(line.decode(errors="replace") + "\n")
            try:
                line = self._line()
            except FaultError as failure:
                raise (fault if failure.kind == "timeout" else failure) from None
            answer = protocol.read_answer(line)
            if answer.id == due:
                return answer
            if not _is_stray(answer, due):
                break
        raise fault

    def _line(self) -> bytes:
        output = self.process.output
        while (end := output.find(b"\n", 0, MAX_LINE + 1)) < 0:
            if len(output) > MAX_LINE:
                raise FaultError(f"wrote a line of over {MAX_LINE >> 10} KiB", "unreadable")
            self._wait()
        line = bytes(output[:end])
        del output[: end + 1]
        return line

    def _wait(self) -> None:
        if self.process.silent_seconds > SILENCE_SECONDS and not self._was_named_as_silent:
            self._was_named_as_silent = True
            _log.warning(f"{self.name} has been silent for {SILENCE_SECONDS:g} seconds: {FLUSH}.")
        try:
            self.process.wait()
        except FaultError as fault:
            if fault.kind == "timeout" and not self._has_ever_answered:
                raise FaultError(f"{fault.what} ({FLUSH})", "timeout") from None
            raise

    def _refuse_surplus(self, wrong: list[Any], seconds_for_each: float) -> None:
        """Bare numbers match their questions only if there are just as many.

        Otherwise nothing shows which line was the surplus one, and the whole batch has failed.
        """
        patience = min(max(2 * seconds_for_each, LEAST_SURPLUS_SECONDS), MOST_SURPLUS_SECONDS)
        has_surplus = self.process.says_more(patience)
        if wrong and not has_surplus:
            # A wrong answer may be a late sign of one, so it is restarted. That also makes sure:
            # as it ends, all that it was still going to write arrives in this buffer.
            unread = self.process.output
            self.process.stop()
            has_surplus = bool(unread)
        if has_surplus:
            example = f": it {wrong_answer(wrong[0]).what}" if wrong else ""
            raise FaultError(SURPLUS + example, "unreadable")


def _is_stray(answer: Answer, due: int) -> bool:
    """For a program that repeats ids: whether a line has none, or that of an earlier question."""
    return answer.id is None or 0 < answer.id < due


def _wrong_ones(states: States, answers: list[Any]) -> list[Any]:
    """Of the answers to the first rows, those that are no legal pawn."""
    masks = rows_of(states)[:, core.LEGAL].tolist()
    return [
        answer
        for answer, legal in zip(answers, masks, strict=False)
        if not (type(answer) is int and 0 <= answer < 4 and legal >> answer & 1)
    ]
