"""An exam goes on from its store after any interruption, and its CSV file lists every answer."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from agents.chats import Chat, Moody
from helpers import FIXTURES, timeless, written
from ludo_agents import arena, grade
from ludo_env import AgentError, FileError, LudoError

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sit(agent, decisions=70, **options):
    usual = {"store": "exam.db", "on_fault": "random"}
    return timeless(grade(agent, "star", decisions=decisions, **usual | options))


def rows(path="answers.csv"):
    with open(path, encoding="utf-8", newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


@pytest.mark.parametrize("error", [KeyboardInterrupt, ConnectionError])
def test_it_goes_on_and_asks_no_question_twice(error):
    unbroken = sit(whole := Moody(), store=None, csv="unbroken.csv")
    with pytest.raises((KeyboardInterrupt, AgentError)):
        sit(before := Moody(fails_after=60, error=error), csv="answers.csv")
    assert len(rows()) == 24
    assert sit(after := Moody(), csv="answers.csv") == unbroken
    assert [p for p in before.prompts + after.prompts if p in whole.prompts] == whole.prompts
    assert len(whole.prompts) == 70
    assert rows() == rows("unbroken.csv")


def test_an_agent_that_draws_at_random_gives_one_result_whatever_the_interruptions():
    class Guesser:
        def __init__(self, moves_left):
            self.moves_left = moves_left

        def act(self, seen):
            self.moves_left -= 1
            if self.moves_left < 0:
                raise KeyboardInterrupt
            return np.random.choice(np.flatnonzero(seen["action_mask"]))

    with pytest.raises(KeyboardInterrupt):
        sit(Guesser(16 + 30))  # the first are the fixed questions, asked twice
    assert sit(Guesser(8 + 40)) == sit(Guesser(70), store=None)


def test_one_store_holds_several_agents_papers_and_lengths():
    other = Chat(place=-1)
    other.name = "other"
    sittings = [(Chat(), 20, 2), (other, 20, 2), (Chat(), 30, 4), ("easy", 9, 2)]
    for agent, decisions, players in [*sittings, (Chat(), 40, 2), (Chat(), 10, 2)]:
        stored = sit(agent, decisions, players=players)
        assert stored == sit(agent, decisions, players=players, store=None)


def test_a_reply_that_ends_the_exam_is_kept():
    with pytest.raises(AgentError, match=r"no clear move.*set on_fault"):
        sit(Moody(), 8, on_fault="raise")
    assert sit(after := Moody(), 8) == sit(whole := Moody(), 8, store=None)
    assert not set(after.prompts) & set(whole.prompts)


def test_another_agent_of_the_same_name_is_refused(tmp_path, ludo):
    result = sit(Chat(), 10)
    with pytest.raises(LudoError, match=r'"Chat" is not the agent .* fixed questions otherwise'):
        sit(Chat(place=-1), 10)
    with pytest.raises(LudoError, match="seed = 0, and not 1"):
        sit(Chat(), 10, seed=1)
    assert sit(Chat(), 10, seed=None) == result

    code = "def act(seen): return seen['action_mask'].argmax()"
    written(tmp_path, {"mine.py": code})
    command = "grade", "mine.py:act", "--decisions", 5, "--store", "exam.db", "--json"
    assert json.loads(ludo(*command)[1]) == json.loads(ludo(*command)[1])
    written(tmp_path, {"mine.py": f"{code}  # edited"})
    status, _, errors = ludo(*command)
    assert (status, "a file that the text names" in errors) == (1, True)


def test_the_sheet_lists_each_question_reply_and_cost():
    result = sit(chat := Moody(), 30, store=None, csv="answers.csv")
    listed = rows()
    assert [row["question"] for row in listed] == chat.prompts
    assert [row["number"] for row in listed] == [str(number) for number in range(1, 31)]
    points = [float(row["points_lost"]) for row in listed]
    assert np.mean(points) == pytest.approx(result["points_per_decision"], abs=1e-4)
    by_fault = {row["fault"]: row for row in listed}
    assert by_fault[""]["reply"].endswith(f"rolled,\nI move pawn {by_fault['']['pawn']}.")
    assert by_fault["unreadable"]["reply"] == '\'=1+1, "what a game"\\x1b[2J \\ud83d'
    assert (by_fault["illegal"]["reply"], by_fault["illegal"]["pawn"]) == ("Pawn 7", "")

    with pytest.raises(FileError, match="holds other answers"):
        sit(unasked := Chat(), 30, store=None, csv="answers.csv")
    assert (unasked.prompts, rows()) == ([], listed)


def test_other_files_are_refused_and_left_alone(tmp_path, ludo):
    arena(["random", "random"], "pawns=1", 2, store="league.db")
    (tmp_path / "notes.txt").write_text("no database " * 20, encoding="utf-8")
    for name, message in [("league.db", "no Ludo exam store"), ("notes.txt", "not a database")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(FileError, match=message):
            sit("random", store=name)
        assert (tmp_path / name).read_bytes() == before
    sit("random", 5)
    assert "no Ludo tournament store" in ludo("standings", "exam.db")[2]
    with closing(sqlite3.connect("exam.db")) as database, database:
        database.execute("DELETE FROM answers WHERE question = 2")
    with pytest.raises(FileError, match="damaged: the answer to question 2 is missing"):
        sit("random", 5)
    with pytest.raises(LudoError, match="are for the exam"):
        grade("random", csv="answers.csv")


def test_version_1_of_an_exam_store():
    shutil.copy(FIXTURES / "exam-store-1.db", "exam.db")
    assert sit(after := Moody(), 24) == sit(whole := Moody(), 24, store=None)
    assert [prompt for prompt in after.prompts if prompt in whole.prompts] == whole.prompts[8:]
