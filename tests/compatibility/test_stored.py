"""What users stored with a release opens, whole. Each file in `stored/` has its version."""

import json
import shutil

import pytest

from helpers import FIXTURES, at
from ludo_agents import load, solve
from ludo_agents.solver import solutions
from ludo_cli.coach.puzzles import Drill
from ludo_cli.session.preferences import Preferences
from ludo_env import Record, Rules
from ludo_train import Settings, run, train

RECORD = (FIXTURES / "record-1.ludo").read_text()


def test_version_1_of_the_record():
    record = Record.parse(RECORD)
    assert (record.players, record.seed, record.die) == ((None, "human", None, "hard"), 7, 4)
    assert record.replay().position == at("blue=30,y,0,0 yellow=y,39,y,9 turn=blue sixes=1")
    assert str(record) == RECORD


@pytest.mark.slow
def test_version_1_of_weights_and_runs(tmp_path):
    folder = shutil.copytree(FIXTURES / "run-1", tmp_path / "run")
    expected = json.loads((FIXTURES / "chances-1.json").read_text())
    for rules, position, chances in expected:
        assert load(folder).win_chances(rules, [at(position)])[0] == pytest.approx(
            chances, abs=1e-5
        )
    assert load(folder).lapses.hurry == 0.25
    saved = run.read_checkpoint(folder)
    assert saved.settings == Settings.load(folder / "settings.toml")
    assert (
        train(folder, {"games": saved.counters.games + 1}, resume=True)["updates"]
        > saved.counters.updates
    )


@pytest.mark.slow
def test_version_1_of_a_table():
    rules = Rules.parse("star,pawns=1")
    table = solutions.read_table(FIXTURES / "table-1.safetensors", rules)
    assert table.values == pytest.approx(solutions.solve(rules).values, abs=1e-6)


def test_version_1_of_the_preferences(home):
    home.mkdir()
    shutil.copy(FIXTURES / "preferences-1.json", home / "preferences.json")
    stored = Preferences.load()
    assert (stored.lineup.by_seat(), stored.speed, stored.sound) == (
        {1: "human", 3: "hard"},
        "fast",
        True,
    )


def test_version_2_of_the_record():
    record = Record.parse(text := (FIXTURES / "record-2.ludo").read_text())
    assert (record.names[0], record.helped, record.taken_back) == ("Ada", True, ((0, 0),))
    assert (record.players[2], str(record)) == ("hard-2", text)


def test_version_2_of_the_preferences_and_1_of_the_puzzles(home):
    home.mkdir()
    shutil.copy(FIXTURES / "preferences-2.json", home / "preferences.json")
    shutil.copy(FIXTURES / "puzzles-1.json", home / "puzzles.json")
    stored = Preferences.load()
    assert (stored.lineup.names_by_seat(), stored.tutor, stored.danger) == ({0: "Ada"}, True, False)
    key = "classic; red=10,18,y,y green=46,h,h,h turn=red sixes=0; 2"
    assert Drill(Rules(), 2).streaks == {key: 1}


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.slow
def test_later_versions_of_weights_and_runs(version, tmp_path):
    folder = shutil.copytree(FIXTURES / f"run-{version}", tmp_path / "run")
    for rules, position, chances in json.loads((folder / "chances.json").read_text()):
        found = load(folder).win_chances(rules, [at(position)])[0]
        assert found == pytest.approx(chances, abs=1e-5)
    before = run.read_checkpoint(folder).counters
    assert train(folder, {"games": before.games + 1}, resume=True)["updates"] > before.updates


def test_a_saved_game_goes_on_as_it_would_have(home, ludo):
    shutil.copytree(FIXTURES / "home", home)
    status, _, errors = ludo("play", "--continue", typed="1\n" * 500)
    assert (status, errors) == (0, "")
    assert Record.load(home / "finished/saved.ludo") == Record.load(FIXTURES / "continued.ludo")


def test_a_cached_table_is_found(home, monkeypatch):
    shutil.copytree(FIXTURES / "home", home)
    monkeypatch.setattr(solutions, "iterate", None)
    assert solve("open,pawns=1").first_player_chance == pytest.approx(0.519052, abs=1e-6)


@pytest.mark.slow
def test_a_half_finished_run_resumes(tmp_path):
    folder = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    position = at("red=3,20,y,h green=0,9,y,y")
    assert load(folder).win_chances("star", [position])[0, 0] == pytest.approx(0.555296, abs=1e-5)
    before = json.loads((folder / "record.json").read_text())
    result = train(folder, resume=True)
    assert (before["finished"], result["finished"]) == (False, True)
    assert 200 <= result["games"] < 230
    assert result["curve"][:4] == before["curve"]
    assert run.read_checkpoint(folder).tensors["optimizer.0.step"] == result["updates"] > 18
    assert Settings.load(folder / "settings.toml") == Settings.load(FIXTURES / "run/settings.toml")
    for path in (FIXTURES / "run/earlier").iterdir():
        assert (folder / "earlier" / path.name).read_bytes() == path.read_bytes()
