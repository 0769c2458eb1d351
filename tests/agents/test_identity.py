"""A store asks each entrant who it is, and never mixes the games of unlike players."""

import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from helpers import FIXTURES, SHORT, first, long, program, written
from ludo_agents import arena, load
from ludo_agents.measures.arena import stored_standings
from ludo_agents.players.spec import Spec
from ludo_agents.tournament import driver
from ludo_agents.tournament.fingerprints import Fingerprint
from ludo_agents.tournament.interview import QUESTIONS, questions_from
from ludo_env import LudoError, Rules
from ludo_env.bots.match import Starts

pytestmark = pytest.mark.slow

FILES = {
    "agent.py": """
    import os
    from parts.taste import END
    def act(seen):
        if os.path.exists("crash") and not os.remove("crash"):
            os._exit(1)
        return seen["action_mask"].nonzero()[0][END]
    """,
    "bot.py": """
    import json, sys
    from parts.taste import END
    for line in sys.stdin:
        print(json.loads(line)["legal"][END], flush=True)
    """,
    "parts/taste.py": "END = 0",  # in a folder without `__init__.py`
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    written(tmp_path, FILES)
    monkeypatch.chdir(tmp_path)


def league(agent, games=6, **more):
    return arena({"Ada": agent, "Bo": "random"}, SHORT, games, store="a.db", **more)


def stored_games():
    with closing(sqlite3.connect("a.db")) as db:
        return db.execute("SELECT count(*) FROM games").fetchone()[0]


def edit(name="parts/taste.py", text="END = -1"):
    Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("rules", "players"), [("star", 2), ("classic", 4), ("open,teams", 4), (SHORT, 3)]
)
def test_the_questions_are_real_choices_of_the_tournaments_own_game(rules, players):
    rules = Rules.parse(rules)
    questions = questions_from(Starts.opening(rules, players), rules.start(players).seats)
    moves = questions.afterstates(distinct=True).rows.tolist()
    assert all(moves.count(row) > 1 and questions.rules(row) == rules for row in range(QUESTIONS))
    assert len({questions.position(row) for row in range(len(questions))}) == QUESTIONS


def test_a_game_without_choices_has_no_questions_and_withdraws_nobody():
    result = arena([lambda seen: 1 / 0, "random"], "pawns=1", 2, on_fault="forfeit", store="a.db")
    assert result["agents"][0]["withdrawn"] is None


@pytest.mark.parametrize("agent", ["agent.py:act", program("-m", "bot"), long("agent:act")])
def test_an_edit_to_a_file_that_no_text_names_shows_in_the_answers(agent):
    league(agent)
    assert league(agent, 8)["games"] == 8
    edit()
    with pytest.raises(LudoError, match=r'"Ada" has changed .* 16 of our 16 fixed questions'):
        league(agent, 10)
    assert stored_games() == 8


class Weighted:
    def __init__(self, end):
        self._weights = {"end": [end]}
        self.asked = 0

    def act(self, seen):
        self.asked += 1
        return seen["action_mask"].nonzero()[0][self._weights["end"][0]]


def test_an_object_is_known_by_its_answers_and_pays_little_for_that():
    agent = Weighted(0)
    decisions = league(agent, 200)["agents"][0]["decisions"]
    assert 2 * QUESTIONS < agent.asked - decisions < 2 * QUESTIONS + decisions / 20
    league(again := Weighted(0), 200)
    assert again.asked == QUESTIONS
    with pytest.raises(LudoError, match='"Ada" has changed'):
        league(Weighted(-1), 200)


def test_the_files_that_a_text_names_are_hashed_but_no_log_and_no_line_end():
    def digests():
        texts = "agent.py:act", "agent:act", program("bot.py", "calls.log"), "run"
        return [Fingerprint.of(Spec.parse(text)).digest() for text in texts]

    shutil.copytree(FIXTURES / "run-1", "run")
    edit("calls.log", "")
    before = digests()
    edit("calls.log", "1")
    unix = Path("agent.py").read_bytes().replace(b"\r\n", b"\n")
    Path("agent.py").write_bytes(unix.replace(b"\n", b"\r\n"))
    assert digests() == before
    edit("agent.py", "# another")
    edit("bot.py", "# another")
    shutil.copy(FIXTURES / "run-2/agent.safetensors", "run")
    assert not set(digests()) & set(before)


def test_a_loaded_player_is_the_one_that_its_name_means():
    league("hard-3")
    league(load("hard"))
    with pytest.raises(LudoError, match='"Ada" has changed'):
        league(load("hard+1"))


@pytest.fixture
def before_the_third_piece(monkeypatch):
    def arrange(change):
        def play(job, roster, piece):
            if piece.deals.start == 3:
                change()
            return original(job, roster, piece)

        original = driver.play_piece
        monkeypatch.setattr(driver, "play_piece", play)

    return arrange


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: edit("agent.py", "# another"), "a file that the text names"),
        (lambda: (edit(), edit("crash")), "fixed questions otherwise"),
        (lambda: (edit(text="END = (0,"), edit("crash")), "now it could not be loaded"),
    ],
    ids=["its file", "a helper, and a restart", "a broken helper, and a restart"],
)
@pytest.mark.usefixtures("few_questions")
def test_an_edit_in_mid_run_stops_the_arena_before_it_is_stored(
    change, cause, before_the_third_piece
):
    before_the_third_piece(change)
    with pytest.raises(LudoError, match=f'"Ada" has changed .*{cause}') as stop:
        league("agent.py:act", 14, on_fault="forfeit")
    assert stored_games() == stop.value.standings["games"] == 6


def test_so_does_an_object_that_changes(before_the_third_piece):
    agent = Weighted(0)
    before_the_third_piece(lambda: agent._weights.update(end=[-1]))
    with pytest.raises(LudoError, match='"Ada" has changed'):
        league(agent, 200)


def test_one_that_does_not_repeat_itself_is_told_so_and_plays_on(caplog):
    def gambler(seen):
        return unseeded.choice(seen["action_mask"].nonzero()[0])

    unseeded = random.Random(0)
    assert (league(gambler)["games"], league(gambler, 8)["games"]) == (6, 8)
    assert caplog.text.count("Ada does not repeat itself") >= 1


def test_one_slip_is_not_taken_for_a_change(caplog):
    def slips_once(seen):
        asked.append(1)
        return seen["action_mask"].nonzero()[0][-(len(asked) == 3)]

    asked = []
    league(first)
    assert "repeat" not in caplog.text
    assert league(slips_once, 8)["games"] == 8
    assert "Ada does not repeat itself" in caplog.text


def test_a_withdrawn_entrant_stays_so_in_the_store_and_cannot_return_mended():
    edit(text="raise KeyError('oops')")
    result = league("agent.py:act", on_fault="forfeit")
    assert "KeyError: 'oops'" in result["agents"][0]["withdrawn"]
    assert stored_standings("a.db")["agents"][1]["withdrawn"] == result["agents"][0]["withdrawn"]
    assert league("agent.py:act", 8, on_fault="forfeit")["agents"][0]["faults"]["crash"] == 8
    edit(text="END = 0")
    with pytest.raises(LudoError, match="it was withdrawn, and now it answers"):
        league("agent.py:act", 10, on_fault="forfeit")


class ElsewhereWithoutItsHelper(ThreadPoolExecutor):
    def submit(self, *arguments):
        if Path("parts").exists():
            shutil.rmtree("parts")
        return super().submit(*arguments)


@pytest.mark.usefixtures("few_questions")
def test_a_worker_that_lacks_something_charges_no_entrant():
    table = ["agent.py:act", "random"]
    refusal = pytest.raises(LudoError, match=r"on a worker, .*No module named 'parts'")
    with ElsewhereWithoutItsHelper(1) as executor, refusal:
        arena(table, SHORT, 2, on_fault="forfeit", executor=executor)
