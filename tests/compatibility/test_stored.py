"""What users stored with a release opens, whole. Each file in `stored/` has its version."""

import json
import os
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from compatibility import stored_3419bd8, stored_f63fa60
from helpers import FIXTURES, at, timeless
from ludo_agents import load, solve
from ludo_agents.solver import solutions
from ludo_cli.coach.puzzles import Drill
from ludo_cli.session.preferences import Preferences
from ludo_env import LudoError, Record, Rules
from ludo_train import Settings, train
from ludo_train.runs import folders

RECORD = (FIXTURES / "record-1.ludo").read_text(encoding="utf-8")
SECOND = stored_f63fa60.FOLDER
EXPECTED = json.loads((SECOND / "expected.json").read_bytes())
THIRD = stored_3419bd8.FOLDER
THIRD_EXPECTED = json.loads((THIRD / "expected.json").read_bytes())


def test_version_1_of_the_record():
    record = Record.parse(RECORD)
    assert (record.players, record.seed, record.die) == ((None, "human", None, "hard"), 7, 4)
    assert record.replay().position == at("blue=30,y,0,0 yellow=y,39,y,9 turn=blue sixes=1")
    assert str(record) == RECORD


@pytest.mark.slow
def test_version_1_of_weights_and_runs(tmp_path):
    folder = shutil.copytree(FIXTURES / "run-1", tmp_path / "run")
    expected = json.loads((FIXTURES / "chances-1.json").read_text(encoding="utf-8"))
    for rules, position, chances in expected:
        assert load(folder).win_chances(rules, [at(position)])[0] == pytest.approx(
            chances, abs=1e-5
        )
    assert load(folder).lapses.hurry == 0.25
    saved = folders.read_checkpoint(folder)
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
    record = Record.parse(text := (FIXTURES / "record-2.ludo").read_text(encoding="utf-8"))
    assert (record.names[0], record.helped, record.taken_back) == ("Ada", True, ((0, 0),))
    assert (record.players[2], str(record)) == ("hard-2", text)


def test_version_3_of_the_record():
    record = Record.parse(text := (FIXTURES / "record-3.ludo").read_text(encoding="utf-8"))
    assert (record.resigned, len(record.rolls), str(record)) == (2, 1, text)


def test_version_2_of_the_preferences_and_1_of_the_puzzles(home):
    home.mkdir()
    shutil.copy(FIXTURES / "preferences-2.json", home / "preferences.json")
    shutil.copy(FIXTURES / "puzzles-1.json", home / "puzzles.json")
    stored = Preferences.load()
    assert (stored.lineup.names_by_seat(), stored.tutor, stored.danger) == ({0: "Ada"}, True, False)
    key = "classic; red=10,18,y,y green=46,h,h,h turn=red sixes=0; 2"
    assert Drill(Rules(), 2).streaks == {key: 1}


@pytest.mark.parametrize("version", [2, 3, 4, 5])
@pytest.mark.slow
def test_later_versions_of_weights_and_runs(version, tmp_path):
    folder = shutil.copytree(FIXTURES / f"run-{version}", tmp_path / "run")
    for rules, position, chances in json.loads(
        (folder / "chances.json").read_text(encoding="utf-8")
    ):
        found = load(folder).win_chances(rules, [at(position)])[0]
        assert found == pytest.approx(chances, abs=1e-5)
    before = folders.read_checkpoint(folder).counters
    assert train(folder, {"games": before.games + 1}, resume=True)["updates"] > before.updates


@pytest.mark.slow
@pytest.mark.usefixtures("no_word_on_luck")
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
    before = json.loads((folder / "record.json").read_text(encoding="utf-8"))
    result = train(folder, resume=True)
    assert (before["finished"], result["finished"]) == (False, True)
    assert 200 <= result["games"] < 230
    assert result["curve"][:4] == before["curve"]
    assert folders.read_checkpoint(folder).tensors["optimizer.0.step"] == result["updates"] > 18
    assert Settings.load(folder / "settings.toml") == Settings.load(FIXTURES / "run/settings.toml")
    for path in (FIXTURES / "run/earlier").iterdir():
        assert (folder / "earlier" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", stored_f63fa60.PLAYERS)
def test_the_second_releases_players_judge_and_move_as_they_did(name):
    assert stored_f63fa60.judged(SECOND, name) == pytest.approx(EXPECTED[name], abs=1e-5)


@pytest.mark.parametrize("name", ["run", "own"])
@pytest.mark.slow
def test_the_second_releases_runs_resume(name, tmp_path):
    folder, own = shutil.copytree(SECOND / name, tmp_path / name), stored_f63fa60.PLAYERS[name]
    before = json.loads((folder / "record.json").read_bytes())
    given = {"encoder": own["encoder"]} if own else {}
    result = train(folder, given, resume=True, model=own.get("model"))
    assert (before["finished"], result["finished"]) == (False, True)
    assert result["curve"][: len(before["curve"])] == before["curve"] != []
    steps = folders.read_checkpoint(folder).tensors["optimizer.0.step"]
    assert steps == result["updates"] > before["updates"]
    assert Settings.load(folder / "settings.toml") == Settings.load(SECOND / name / "settings.toml")


@pytest.mark.slow
def test_the_second_releases_stages_resume(tmp_path, ludo, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SECOND / "stages", "stages")
    (tmp_path / "stages/agent.safetensors").unlink()
    assert ludo("train", "--out", "stages", "--config", SECOND / "stages.toml", "--resume")[0] == 0
    assert stored_f63fa60.judged(tmp_path, "stages") == pytest.approx(EXPECTED["stages"], abs=1e-5)


@pytest.mark.usefixtures("no_word_on_luck")
def test_the_second_releases_home(home, ludo, monkeypatch):
    shutil.copytree(SECOND / "home", home)
    for path in home.rglob("*.ludo"):
        assert str(Record.load(path)) == path.read_text(encoding="utf-8")
    stored = Preferences.load()
    assert (str(stored.lineup.rules), stored.lineup.names[0]) == ("star,teams,pawns=2", "Zoë")
    streaks = json.loads((home / "puzzles.json").read_bytes())["right in a row"]
    assert Drill(Rules(), 2).streaks == streaks != {}
    found = json.loads(ludo("stats", "--json")[1])
    assert all(found[key] == EXPECTED["stats"][key] for key in ("games", "unfinished"))
    dice = EXPECTED["stats"]["dice"]  # from Python 3.12 on, `sum` rounds less
    assert found["dice"] == dice | {"as_uneven": pytest.approx(dice["as_uneven"])}
    monkeypatch.setattr(solutions, "iterate", None)
    assert solve("star,entry=any,pawns=1").first_player_chance == pytest.approx(0.53072, abs=1e-6)

    (saved,) = home.glob("unfinished/*.ludo")
    assert ludo("play", "--continue", typed=stored_f63fa60.TO_THE_END)[::2] == (0, "")
    assert Record.load(home / "finished" / saved.name) == Record.load(SECOND / "continued.ludo")


@pytest.mark.slow
def test_the_second_releases_dataset_is_what_this_one_writes(tmp_path):
    stored_f63fa60.write_dataset(tmp_path / "now.npz")
    with np.load(SECOND / "dataset.npz") as then, np.load(tmp_path / "now.npz") as now:
        for key in then:
            if then[key].dtype.kind == "f":
                assert now[key] == pytest.approx(then[key], abs=5e-6, nan_ok=True), key
            else:
                assert (now[key].dtype, now[key].tolist()) == (then[key].dtype, then[key].tolist())


def test_the_third_releases_pickles_of_values_and_of_environments_without_bots():
    stored = pickle.loads((THIRD / "objects.pickle").read_bytes())
    assert stored["record"].replay().position == stored["game"].position
    assert np.array_equal(stored["states"].observe()["observation"], stored["step"].observation)
    assert np.array_equal(stored["after"].after.pawns, stored["states"].afterstates().after.pawns)
    fresh = stored_3419bd8.objects()
    for own in (stored, fresh):
        own["env"].step(0)
        own["seen"] = own["env"].last()[0]["observation"], own["batch"].step([0, 0]).observation
    assert all(map(np.array_equal, stored["seen"], fresh["seen"]))


def test_the_third_releases_resigned_game():
    text = (THIRD / "resigned.ludo").read_text(encoding="utf-8")
    record = Record.parse(text)
    assert (record.resigned, record.players[2], str(record)) == (0, "swift", text)


@pytest.mark.slow
def test_the_third_releases_taught_run_plays_and_resumes(tmp_path):
    folder = shutil.copytree(THIRD / "run", tmp_path / "run")
    assert stored_3419bd8.chances(folder) == pytest.approx(THIRD_EXPECTED["run"], abs=1e-5)
    before = json.loads((folder / "record.json").read_bytes())
    result = train(folder, resume=True)
    assert (before["finished"], result["finished"]) == (False, True)
    assert result["updates"] > before["updates"]


@pytest.fixture
def league(tmp_path, monkeypatch):
    """The third release's store, in the current folder with its entrants' files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    stored_3419bd8.write_entrants(tmp_path)
    return Path(shutil.copy(THIRD / "league.db", tmp_path))


def scores(result):
    keys = "name", "games", "win_rate", "decisions", "faults", "place"
    entries = sorted(result["agents"], key=lambda entry: entry["name"])
    return [[entry[key] for key in keys] for entry in entries]


@pytest.mark.slow
def test_the_third_releases_store_opens_and_goes_on(league, ludo):
    shown = json.loads(ludo("standings", league, "--json")[1])
    assert scores(shown) == scores(THIRD_EXPECTED["league"])
    assert league.read_bytes() == (THIRD / "league.db").read_bytes()
    longer = stored_3419bd8.league(80, store=league)
    assert scores(longer) == scores(THIRD_EXPECTED["longer league"])
    assert timeless(stored_3419bd8.league(80, store=league)) == timeless(longer)


@pytest.mark.slow
@pytest.mark.parametrize(("file", "name"), [("helper.py", "Ada"), ("bo.py", "Bo")])
def test_the_third_releases_store_refuses_an_entrant_that_was_edited_since(file, name, league):
    Path(file).write_bytes(Path(file).read_bytes() + b"# edited\n")
    with pytest.raises(LudoError, match=f'"{name}" has changed'):
        stored_3419bd8.league(80, store=league)
    assert league.read_bytes() == (THIRD / "league.db").read_bytes()


@pytest.mark.slow
def test_version_2_of_a_store_knows_its_entrants_by_the_same_questions(league):
    store = shutil.copy(FIXTURES / "store-2.db", league)
    assert scores(stored_3419bd8.league(80, store=store)) == scores(THIRD_EXPECTED["longer league"])
    Path("helper.py").write_bytes(b"pick = lambda mask: mask.nonzero()[0][-1]  # edited")
    with pytest.raises(LudoError, match=r'"Ada" has changed .* answers 16 of our 16'):
        stored_3419bd8.league(80, store=store)


def test_version_4_of_the_record():
    record = Record.parse(text := (FIXTURES / "record-4.ludo").read_text(encoding="utf-8"))
    assert (record.resigned, record.forfeit, str(record)) == (0, "illegal", text)


def test_version_5_of_the_record():
    record = Record.parse(text := (FIXTURES / "record-5.ludo").read_text(encoding="utf-8"))
    assert (record.helped, record.helped_seats, record.copied_rolls) == (True, (0,), 1)
    assert (record.stand_ins, str(record)) == (((1, 2, "skill:40"),), text)
