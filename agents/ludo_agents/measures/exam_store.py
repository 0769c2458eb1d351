"""Exams' answers in one SQLite file, so that none is paid for twice. See `docs/formats.md`."""

from collections.abc import Sequence
from typing import NamedTuple

from ludo_agents.tournament.database import Database
from ludo_agents.tournament.interview import Answers
from ludo_env.errors import FaultError
from ludo_env.support.formats import Format


class Answer(NamedTuple):
    """What an agent did with one question."""

    pawn: int | None  # None after a fault
    reply: str | None  # its own words, if it chats
    fault: str | None  # one of `FaultError.KINDS`
    message: str | None  # what the fault was, as in "ended with status 1"
    seconds: float


class Sitting(NamedTuple):
    """One agent at one paper: the terms of its answers, and what it is known by."""

    number: int
    seed: int
    move_seconds: float | None
    digest: str  # of the text that names it, such as mine.py:Chat, and of the files in that
    fixed_answers: Answers  # to questions that are not the exam's


def _storable(text: str | None) -> str | None:
    """A model may write half of a character, which UTF-8 cannot hold."""
    return text and text.encode(errors="backslashreplace").decode()


class ExamStore(Database):
    FORMAT = Format("exam store")
    APPLICATION_ID = int.from_bytes(b"LudX")
    WRITER = "exam"
    UPGRADES = (
        (
            """CREATE TABLE sittings (number INTEGER PRIMARY KEY, name TEXT, paper TEXT, seed TEXT,
                move_seconds REAL, digest TEXT, fixed_answers TEXT, UNIQUE (name, paper))""",
            """CREATE TABLE answers (sitting INTEGER, question INTEGER, pawn INTEGER, reply TEXT,
                fault TEXT, message TEXT, seconds REAL, UNIQUE (sitting, question))""",
        ),
    )

    def sitting(self, name: str, paper: str) -> Sitting | None:
        """That of the agent of this name, if it has answered anything."""
        if not self._version:  # a new file has no tables
            return None
        query = """SELECT number, seed, move_seconds, digest, fixed_answers FROM sittings
            WHERE name = ? AND paper = ? AND number IN (SELECT sitting FROM answers)"""
        with self._using("read"):
            row = self._db.execute(query, (_storable(name), paper)).fetchone()
            if not row:
                return None
            number, seed, move_seconds, digest, answers = row
            return Sitting(number, int(seed), move_seconds, digest, Answers.read(answers))

    def begin(
        self,
        name: str,
        paper: str,
        seed: int,
        move_seconds: float | None,
        digest: str,
        fixed_answers: Answers,
    ) -> int:
        """Keep a new sitting, and return its number. It replaces one that never got an answer."""
        row = _storable(name), paper, str(seed), move_seconds, digest, fixed_answers.text()
        with self._first_transaction():
            query = "INSERT OR REPLACE INTO sittings VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            number = self._db.execute(query, row).lastrowid
        assert number is not None
        return number

    def answers(self, sitting: int) -> list[Answer]:
        """In the order of the questions, from the first on."""
        query = """SELECT question, pawn, reply, fault, message, seconds FROM answers
            WHERE sitting = ? ORDER BY question"""
        answers: list[Answer] = []
        with self._using("read"):
            for question, *fields in self._db.execute(query, (sitting,)):
                answer = Answer(*fields)
                if question != len(answers) + 1:
                    raise ValueError(f"the answer to question {len(answers) + 1} is missing")
                is_move = answer.fault is None and answer.pawn in range(4)
                if not is_move and answer.fault not in FaultError.KINDS:
                    raise ValueError(f"the answer to question {question} is no pawn and no fault")
                answers.append(answer)
        return answers

    def save(self, sitting: int, earlier: int, answers: Sequence[Answer]) -> None:
        """Add answers after so many earlier ones."""
        rows = [
            (sitting, question, pawn, _storable(reply), fault, _storable(message), seconds)
            for question, (pawn, reply, fault, message, seconds) in enumerate(answers, earlier + 1)
        ]
        with self._using("write"), self._db:
            self._db.executemany("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
