"""Training in stages, from one file."""

import json
from pathlib import Path

import numpy as np
import pytest

from helpers import TINY
from ludo_agents import load
from ludo_agents.players.lapses import Lapses
from ludo_env import FileError, Rules
from ludo_train import run, train
from ludo_train.recipe import Recipe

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


def opening(agent, players):
    return load(agent).win_chances("star", [Rules().start(players)])


def test_a_stage_takes_the_weights_and_settings_of_the_one_before_or_of_its_init(file):
    recipe = Recipe.load(file).with_flags({"minutes": 2})
    duel, crowd = (recipe.settings(name, Path("out")) for name in ("duel", "crowd"))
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
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(FileError, match=cause):
        Recipe.load(file)


def test_a_fault_in_a_late_stage_stops_the_first(file, ludo, tmp_path):
    file.write_text(
        file.read_text(encoding="utf-8").replace("seed = 1", 'init = "crowd"'), encoding="utf-8"
    )
    status, _, errors = ludo("train", "--config", file, "--out", tmp_path / "out")
    assert (status, "must come before" in errors, (tmp_path / "out").exists()) == (1, True, False)


@pytest.mark.slow
def test_one_command_runs_the_stages_resumes_and_joins_the_parts(file, ludo, tmp_path):
    out = tmp_path / "out"
    train(out / "first", Recipe.load(file).settings("first", out))
    before = (out / "first" / run.CHECKPOINT).read_bytes()
    assert "--resume" in ludo("train", "--config", file, "--out", out)[2]
    assert ludo("train", "--config", file, "--out", out, "--resume")[0] == 0
    assert (out / "first" / run.CHECKPOINT).read_bytes() == before
    assert np.array_equal(opening(out, 2), opening(out / "duel", 2))
    assert np.array_equal(opening(out, 3), opening(out / "crowd", 3))
    assert load(out).lapses == Lapses(exceptions=(({"players": 2}, Lapses(hurry=0.5)),))
    record = json.loads((out / run.RECORD).read_text(encoding="utf-8"))
    assert record["games"] == sum(own["games"] for own in record["stages"].values()) >= 60

    # A run from a player with parts trains those that its games need.
    layers = {"seat_layers": [], "table_layers": []}
    train(tmp_path / "more", TINY | layers | {"init": out, "games": 20, "players": [2]})
    assert opening(tmp_path / "more", 2) != pytest.approx(opening(out, 2), abs=1e-5)
    assert opening(tmp_path / "more", 4) == pytest.approx(opening(out, 4), abs=1e-3)
