"""Training in stages, from one file."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, TINY, decisions
from ludo_agents import arena, load
from ludo_agents.players.lapses import Lapses
from ludo_env import FileError, Rules
from ludo_train import train
from ludo_train.runs import folders
from ludo_train.settings.recipe import Recipe

STAGES = """
games = 20

[stage.first]
seed = 1

[stage.duel]
players = [2]
hurry = 0.5

[stage.crowd]
init = "first"
seed = 3
players = [4]

[parts]
duel = { players = 2 }
crowd = {}
"""


@pytest.fixture
def file(tmp_path):
    shared = "".join(f"{name} = {json.dumps(value)}\n" for name, value in TINY.items())
    (tmp_path / "recipe.toml").write_text(shared + STAGES, encoding="utf-8")
    return tmp_path / "recipe.toml"


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def opening(agent, players):
    return load(agent).win_chances("star", [Rules().start(players)])


def test_a_stage_takes_the_weights_and_settings_of_the_one_before_or_of_its_init(file):
    recipe = Recipe.load(file).with_flags({"minutes": 2})
    duel, crowd = (recipe.settings(Path("out"))[name] for name in ("duel", "crowd"))
    assert (duel["init"], duel["seed"], duel["players"]) == (str(Path("out/first")), 1, (2,))
    assert (crowd["init"], crowd["seed"], crowd["batch"]) == (duel["init"], 3, TINY["batch"])
    assert (crowd["minutes"], crowd["games"]) == (2, 0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seed = 3", "sead = 3", "line 20: .* did you mean 'seed'"),
        ("[stage.duel]", '[stage."../x"]', "a stage's name"),
        ("duel = {", "dual = {", "line 24: .* did you mean 'duel'"),
        ("crowd = {}", "crowd = { players = 4 }", "line 25: the last part"),
        ("crowd = {}", "crowd = 1", "must be a table"),
    ],
)
def test_a_bad_recipe_names_the_cause(file, old, new, cause):
    edit(file, old, new)
    with pytest.raises(FileError, match=cause):
        Recipe.load(file)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seed = 1", 'init = "crowd"', "stage first: its init, crowd, must come before"),
        ('init = "first"', 'init = "frist"', "stage crowd: init is neither a level"),
        ('init = "first"', 'init = "~nouser/x"', "stage crowd: init is neither a level"),
        ("seed = 3", 'opponents = ["hrad"]', "stage crowd: .* did you mean 'hard'"),
        ("seed = 3", 'opponents = ["perfect"]', "stage crowd: .* two players"),
        ("seed = 3", 'teacher = "random"', "stage crowd: the teacher must have `values`"),
        ("seed = 3", "seat_layers = [4]", "stage crowd: .* not narrow"),
        (
            "seed = 3",
            "seat_layers = [9]",
            r"duel has seat_layers \[8\].* crowd has seat_layers \[9",
        ),
        ("seed = 3", "house_share = 0.1", "must be alike, .* features-1 .* features-2"),
        ("seed = 3", 'opponents = ["easy"]', "must be alike, .* and opponents"),
        ("players = 2 }", "players = 1 }", "line 24: no game meets this condition"),
        ("players = 2 }", "players = 2, teams = true }", "line 24: no game meets"),
        ("{ players = 2 }", "{}", "line 25: no game meets .* the parts above"),
    ],
)
def test_a_fault_in_a_late_stage_stops_the_first(old, new, cause, file, ludo, tmp_path):
    edit(file, old, new)
    status, _, errors = ludo("train", "--config", file, "--out", tmp_path / "out")
    assert (status, (tmp_path / "out").exists()) == (1, False)
    assert re.search(cause, errors)


def test_a_thousand_stages_and_names_that_differ_in_a_hyphen(tmp_path):
    stages = "".join(f"[stage.p{number}]\n" for number in range(1100)) + "[stage.p-2]\n"
    parts = "[parts]\np-2 = { players = 2 }\np2 = {}"
    (tmp_path / "long.toml").write_text(f"seed = 5\n{stages}{parts}", encoding="utf-8")
    recipe = Recipe.load(tmp_path / "long.toml")
    assert (recipe.player_stages, recipe.settings(tmp_path)["p-2"]["seed"]) == (["p-2", "p2"], 5)


@pytest.mark.slow
def test_one_command_runs_the_stages_resumes_and_joins_the_parts(file, ludo, tmp_path):
    edit(file, "games = 20", 'games = 20\nrules = ["star,pawns=1"]')
    out = tmp_path / "out"
    train(out / "first", Recipe.load(file).settings(out)["first"])
    before = (out / "first" / folders.CHECKPOINT).read_bytes()
    assert "--resume" in ludo("train", "--config", file, "--out", out)[2]
    assert ludo("train", "--config", file, "--out", out, "--resume")[0] == 0
    assert (out / "first" / folders.CHECKPOINT).read_bytes() == before
    assert np.array_equal(opening(out, 2), opening(out / "duel", 2))
    assert np.array_equal(opening(out, 3), opening(out / "crowd", 3))
    assert load(out).lapses == Lapses(exceptions=(({"players": 2}, Lapses(hurry=0.5)),))
    record = json.loads((out / folders.RECORD).read_text(encoding="utf-8"))
    assert record["games"] == sum(own["games"] for own in record["stages"].values()) >= 60

    # A run from a player with parts trains those that its games need.
    layers = {"seat_layers": [], "table_layers": []}
    train(tmp_path / "more", TINY | layers | {"init": out, "games": 20, "players": [2]})
    assert opening(tmp_path / "more", 2) != pytest.approx(opening(out, 2), abs=1e-5)
    assert opening(tmp_path / "more", 4) == pytest.approx(opening(out, 4), abs=1e-3)


@pytest.mark.slow
def test_games_that_meet_no_condition_are_left_to_init_with_its_lapses(ludo, tmp_path):
    recipe = """
        init = "normal-2"
        workers = 1
        games = 1
        parallel_games = 8
        averaging = 0
        eval_games = 0
        [stage.close]
        players = [3]
        neighbour_share = 1
        [parts]
        close = { neighbours = true }
    """
    (tmp_path / "recipe.toml").write_text(recipe, encoding="utf-8")
    out = tmp_path / "out"
    assert ludo("train", "--config", tmp_path / "recipe.toml", "--out", out)[0] == 0
    assert np.array_equal(opening(out, (0, 1)), opening(out / "close", (0, 1)))
    assert opening(out, (0, 1)) != pytest.approx(opening("normal-2", (0, 1)), abs=1e-4)
    for text in ("star", "classic,entry=any"):  # one for each of Normal's parts
        rules = Rules.parse(text)
        positions, dice = (items[:60] for items in decisions(rules, 3))
        ours, theirs = (load(name, 1).choose(rules, positions, dice) for name in (out, "normal-2"))
        assert np.array_equal(ours, theirs)


@pytest.mark.slow
def test_parts_from_a_start_that_has_parts(file, ludo, tmp_path):
    edit(file, "seat_layers = [8]\ntable_layers = [8]", 'init = "hard"\noptimizer = "adam"')
    edit(file, "games = 20", 'games = 1\nrules = ["pawns=1,entry=any"]\nsample = 0.01')
    out = tmp_path / "out"
    assert ludo("train", "--config", file, "--out", out)[0] == 0
    for rules, players in [("star", 2), ("open", 2), ("star", 3), ("star", 4), ("teams", 4)]:
        position, stage = [Rules.parse(rules).start(players)], "duel" if players == 2 else "crowd"
        chances = [load(run).win_chances(rules, position) for run in (out, out / stage)]
        assert np.array_equal(*chances)
    assert len(load(out).evaluator.parts) == len(load("hard").evaluator.parts)


@pytest.mark.slow
def test_finished_stages_notice_what_has_changed(file, ludo, tmp_path):
    def again(*flags):
        status, _, errors = ludo(
            "train", "--config", file, "--out", out, "--resume-or-start", *flags
        )
        return errors if status else (out / "agent.safetensors").read_bytes()

    out = tmp_path / "out"
    edit(file, "games = 20", 'games = 20\nrules = ["pawns=1"]')
    assert (player := again()) == again() == again("--games", 10)
    assert "stage duel: it began from the weights of stage first" in again("--games", 500)
    edit(file, "hurry = 0.5", "")
    assert "stage duel: the run has hurry = 0.5, not 0.0" in again()
    edit(file, "players = [2]", "players = [2]\nhurry = 0.5\ngames = 150")
    assert again() != player
    assert folders.read_checkpoint(out / "duel").counters.games >= 150
    edit(file, 'init = "first"', "")
    assert "stage crowd: the run has init = " in again()


@pytest.mark.slow
def test_stages_with_the_names_of_levels_in_the_current_folder(ludo, tmp_path, monkeypatch):
    encoder = f"{ROOT / 'tests/train/models.py'}:with_more_inputs"
    shared = "".join(f"{name} = {json.dumps(value)}\n" for name, value in TINY.items())
    last = f"encoder = {json.dumps(encoder)}\nopponents = ['./normal']\nteacher = './normal'"
    text = f"{shared}games = 1\n[stage.normal]\n[stage.next]\n{last}"
    (tmp_path / "recipe.toml").write_text(text, encoding="utf-8")
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    status, printed, errors = ludo("train", "--config", "../recipe.toml", "--out", ".")
    assert status == 0, errors
    assert Path(folders.read_checkpoint(Path("next")).settings.init).samefile("normal")
    (command,) = re.findall("Rate it: +ludo (.*)", printed.replace("\\", "/"))
    assert ludo(*shlex.split(command), "--games", 2, "--rules", "pawns=1")[0] == 0


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.parametrize("name", ["hard-2", "hard-3"])
def test_a_recipe_of_hard_at_a_tiny_scale(name, ludo, tmp_path):
    recipe, tiny = ROOT / f"checkpoints/{name}.toml", "--games 8 --parallel-games 16 --batch 256"
    assert ludo("train", "--config", recipe, "--out", tmp_path, *tiny.split())[0] == 0
    made, shipped = load(tmp_path), load(name)
    assert (made.lapses, made.evaluator.width) == (shipped.lapses, shipped.evaluator.width)
    assert np.array_equal(made.evaluator.routes, shipped.evaluator.routes)
    assert arena([made, "random"], "star", 200)["agents"][0]["win_rate"] > 0.7
