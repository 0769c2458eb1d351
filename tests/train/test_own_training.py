"""Training with the user's model, start, tables, opponents and callback."""

import json
import re

import numpy as np
import pytest
import torch
from torch import nn

from helpers import ROOT, SHORT, TINY, decisions, long
from ludo_agents import arena, compare, load
from ludo_agents.value.encoders import Encoder
from ludo_agents.value.modules import Scorer
from ludo_env import AgentError, LudoError, Rules
from ludo_env.batch import States
from ludo_train import Settings, train
from ludo_train.experience.games import LEARNER, Games
from ludo_train.learning.learner import Learner
from ludo_train.learning.model import Model
from ludo_train.runs import folders
from ludo_train.settings.setups import judged_setups, setups
from ludo_train.workers.group import WorkerGroup
from train import models

pytestmark = pytest.mark.slow

QUICK = {key: value for key, value in TINY.items() if "layers" not in key} | {"optimizer": "adam"}
STILL = QUICK | {"games": 1, "learning_rate": 1e-9, "weight_decay": 0, "all_faces": False}
STILL |= {"parallel_games": 16, "round_rolls": 64}
MODELS = ROOT / "tests/train/models.py"
STATES = States.concatenate(States.of("star", decisions("star", n)[0][::9]) for n in (2, 4))


def weights(folder):
    return (folder / "agent.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("model", "workers"),
    [
        pytest.param(None, 1, id="ours"),
        pytest.param(models.Small, 1, id="own"),
        pytest.param(
            f"{MODELS}:Small", 2, id="own, two workers", marks=[pytest.mark.long, pytest.mark.gloo]
        ),
    ],
)
def test_a_stopped_run_resumes_to_the_very_same_weights(tmp_path, model, workers):
    settings = TINY | {"games": 120, "rules": SHORT, "workers": workers, "optimizer": "adam"}
    train(tmp_path / "whole", settings, model=model)
    half = train(tmp_path / "halves", settings, model=model, callback=lambda now: now.done > 0.4)
    assert (half["finished"], 48 <= half["games"] < 120) == (False, True)
    if model:
        with pytest.raises(LudoError, match=r"give --model or model= \(Small\) again"):
            train(tmp_path / "halves", resume=True)
    assert train(tmp_path / "halves", resume=True, model=model)["finished"]
    assert weights(tmp_path / "halves") == weights(tmp_path / "whole")


def test_an_own_model_learns_and_is_an_agent_everywhere(tmp_path, ludo, size):
    folder = tmp_path / "run"
    settings = {"games": size(400, long=1200), "rules": ["star"], "players": [2]}
    train(folder, QUICK | settings | {"sample": 0.5}, model=models.Small)
    assert (
        arena([load(folder, model=models.Small), "random"], "star", 300)["agents"][0]["win_rate"]
        > 0.7
    )
    with pytest.raises(
        AgentError, match=re.escape(f"model=Small); as text, {folder}@model=mine.py:Small")
    ):
        load(folder)
    with pytest.raises(AgentError, match="does not fit the stored weights"):
        load(folder, model=models.lazy)
    named = f"{folder}@model={MODELS}:Small"
    assert "wins!" in ludo("play", "--watch", "--pawns", 1, "--level", f"{named}+1", "easy")[1]
    train(tmp_path / "next", STILL | {"init": folder}, model=models.Small)
    assert folders.read_checkpoint(tmp_path / "next").tensors[
        "model.layers.1.weight"
    ] == pytest.approx(folders.read_checkpoint(folder).tensors["model.layers.1.weight"], abs=1e-6)


@pytest.mark.parametrize(
    ("encoder", "inputs"),
    [
        ("observation", 85),
        ("raw", 37),
        ("planes", 38 * 59),
        ("features-1", 768),
        (models.progress, 16),
    ],
)
def test_each_encoder(tmp_path, encoder, inputs):
    train(tmp_path, Settings(**QUICK, games=1, encoder=encoder), model=models.lazy)
    own = {"encoder": encoder} if callable(encoder) else {}
    agent = load(tmp_path, model=models.lazy, **own)
    assert agent.evaluator.module[1].weight.shape == (4, inputs)
    assert agent.values(STATES).sum(axis=1) == pytest.approx(1)
    assert np.array_equal(agent.values(STATES.roll(6)), agent.values(STATES))


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda: nn.Linear(208, 4), r"shape \(\d+, 4\).* it gave \(\d+, 4, 4\)"),
        (lambda: nn.Linear(5, 4), r"raised on inputs of shape \(\d+, 4, 208\): RuntimeError"),
        (lambda: models.lazy().requires_grad_(False), "cannot learn|could not be made"),
        (nn.Linear, "could not be made: TypeError"),
        (dict, "a model is a torch.nn.Module"),
        ("nowhere.py:Net", "cannot load"),
    ],
)
def test_a_faulty_model_is_reported_before_the_run_starts(tmp_path, model, cause):
    with pytest.raises(AgentError, match=cause):
        train(tmp_path / "run", QUICK, model=model)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "changes",
    [
        long({}),
        {"seat_layers": [200, 70], "table_layers": [130, 64]},
        {"rules": ["star,teams"]},
        {"encoder": models.with_more_inputs},
        {"opponents": ["easy"]},
    ],
    ids=["as it is", "wider", "house rules", "more inputs", "best response"],
)
def test_a_start_plays_as_it_did(tmp_path, changes):
    train(tmp_path, STILL | {"init": "hard-1"} | changes)
    own = {key: value for key, value in changes.items() if key == "encoder"}
    assert load(tmp_path, **own).values(STATES) == pytest.approx(
        load("hard-1").values(STATES), abs=1e-4
    )
    width = folders.read_checkpoint(tmp_path).tensors["model.seat.0.weight"].shape[1]
    assert width == (208 if "rules" in changes else 209 if own else 192)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"init": "hard", "seat_layers": [64, 64]}, "can widen each of them, but not narrow"),
        ({"init": "heuristic"}, "heuristic has none"),
        ({"init": "runs/None"}, "neither a level .* nor a file: runs/None"),
        ({"encoder": "planes"}, "give a model too"),
        ({"rules": ["teams"], "players": [2]}, "teams need four players"),
        ({"opponents": ["hrad"]}, "did you mean 'hard'"),
    ],
)
def test_bad_starts(tmp_path, settings, cause):
    with pytest.raises(LudoError, match=cause):
        train(tmp_path / "run", QUICK | settings)
    assert not (tmp_path / "run").exists()


def test_the_tables_are_those_listed_and_evaluation_follows_them():
    settings = Settings(rules=["star", "open,teams,pawns=2"], players=[2, 4])
    star, teams = Rules.preset("star"), Rules.parse("open,teams,pawns=2")
    assert dict(setups(settings)) == {(star, 2): 0.5, (star, 4): 0.5, (teams, 4): 1}
    assert judged_setups(settings) == list(dict(setups(settings)))
    assert judged_setups(Settings()) == [(star, 4)]
    mixed = [table.rules for table, _ in setups(Settings(house_share=0.3))]
    assert len({(r.entry, r.six_bonus, r.three_sixes, r.exact_home, r.teams) for r in mixed}) == 48


def test_a_team_learns(tmp_path, size):
    wider = {"seat_layers": [32], "table_layers": [32], "sample": 0.25, "eval_games": 60}
    rules, games, least = size(("star,teams,pawns=2", 600, 0.7), long=("star,teams", 800, 0.8))
    result = train(tmp_path, TINY | wider | {"rules": [rules], "games": games})
    assert result["curve"][-1]["random"] > least


def test_a_best_response_learns_that_it_has_the_edge(tmp_path):
    settings = {"rules": "star", "players": 2, "opponents": "random", "sample": 0.25}
    settings |= {"games": 1500, "optimizer": "adam"}
    train(tmp_path, TINY | settings | {"seat_layers": [32], "table_layers": [32], "explore": 0})
    chances = load(tmp_path).win_chances("star", [Rules().start(2)])[0]
    wins = compare(tmp_path, "random", "star", games=100)["a"]["win_rate"]
    assert wins > 0.8
    assert chances[[0, 2]] == pytest.approx(wins, abs=0.12)


@pytest.mark.parametrize(
    "given",
    [
        {"opponents": {"skill:20": 1, "random": 0, "skill:60": 3}},
        {"opponents": [("skill:20", 1), ("random", 0), ("skill:60", 3)]},
        {"opponents": ["skill:20", "random", "skill:60"], "opponent_weights": [1, 0, 3]},
    ],
)
def test_opponents_are_drawn_by_their_weights(given, tmp_path):
    settings = Settings(**given, parallel_games=2000)
    lineups = Games(settings, np.random.default_rng(0), opponents=3).lineups
    drawn = np.bincount(lineups[lineups != LEARNER])
    assert drawn / drawn.sum() == pytest.approx([0.25, 0, 0.75], abs=0.02)
    (tmp_path / "a.toml").write_text(settings.to_toml(), encoding="utf-8")
    typed = 'opponents = { "skill:20" = 1, random = 0, "skill:60" = 3 }\nparallel_games = 2000'
    (tmp_path / "b.toml").write_text(typed, encoding="utf-8")
    assert Settings.load(tmp_path / "a.toml") == Settings.load(tmp_path / "b.toml") == settings


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"opponents": {"easy": -1}}, "opponent_weights must be a number from 0"),
        ({"opponents": {"easy": 0}}, "not all 0"),
        ({"opponents": ["easy", "hard"], "opponent_weights": [1]}, "each of the 2 opponents"),
        ({"opponents": {"easy": 1}, "opponent_weights": [1]}, "leave out opponent_weights"),
    ],
)
def test_bad_weights_of_opponents(given, cause):
    with pytest.raises(LudoError, match=cause):
        Settings(**given)


def test_a_stage_with_other_opponents_drops_the_weights_and_a_run_keeps_them(ludo, tmp_path):
    shared = "".join(f"{name} = {json.dumps(value)}\n" for name, value in TINY.items())
    stages = """
        games = 1
        rules = ["pawns=1"]
        [stage.mixed]
        opponents = { "skill:0" = 3, "skill:40" = 1 }
        [stage.harder]
        opponents = ["skill:80"]
    """
    (tmp_path / "recipe.toml").write_text(shared + stages, encoding="utf-8")
    assert ludo("train", "--config", tmp_path / "recipe.toml", "--out", tmp_path / "out")[0] == 0
    stored = (folders.read_checkpoint(tmp_path / "out" / name) for name in ("mixed", "harder"))
    assert [run.settings.opponent_weights for run in stored] == [(3, 1), ()]


def test_a_callback_sees_the_run_and_its_error_passes_on_after_a_save(tmp_path):
    seen = []

    def prune(now):
        seen.append((now, now.player.values(STATES)))
        if now.done > 0.3:
            raise LookupError("pruned")

    with pytest.raises(LookupError, match="pruned"):
        train(tmp_path, TINY | {"games": 200, "eval_games": 4}, callback=prune)
    last, values = seen[-1]
    assert (set(last.evaluation), last.games) == (
        {"random", "heuristic"},
        folders.read_checkpoint(tmp_path).counters.games,
    )
    assert np.array_equal(values, load(tmp_path).values(STATES))
    assert np.array_equal(seen[0][0].player.values(STATES), seen[0][1])
    assert not np.array_equal(seen[0][1], values)


def test_paths_in_a_file_keep_their_case(tmp_path):
    (tmp_path / "a.toml").write_text(
        "Init = 'Runs/First' # It's\nALL_FACES = False\nopponents = \"A.py:Net\"", encoding="utf-8"
    )
    settings = Settings.load(tmp_path / "a.toml")
    assert (settings.init, settings.all_faces, settings.opponents) == (
        "Runs/First",
        False,
        ("A.py:Net",),
    )
    assert (settings.learning_rate, Settings().learning_rate) == (0.0025, 0.006)


def test_a_stored_run_imports_nothing_by_itself(tmp_path):
    (tmp_path / "bot.py").write_text(
        "def act(seen): return seen['action_mask'].argmax()", encoding="utf-8"
    )
    opponents = {"opponents": [f"{tmp_path}/bot.py:act"]}
    train(
        tmp_path / "run", TINY | opponents | {"games": 1, "parallel_games": 4, "round_rolls": 200}
    )
    with pytest.raises(LudoError, match="give its opponents again"):
        train(tmp_path / "run", resume=True)
    assert train(tmp_path / "run", opponents, resume=True)["finished"]


def test_a_gpu_that_rounds_as_tf32_does_is_no_divergence(tmp_path, monkeypatch):
    def tf32(values):
        """With ten bits after the point, and the gradient of the exact number."""
        cut = (values.detach().contiguous().view(torch.int32) & -(1 << 13)).view(torch.float32)
        return values + (cut - values.detach())

    def linear(layer, inputs):
        rounded = tf32 if getattr(layer, "is_on_gpu", False) else torch.clone
        return nn.functional.linear(rounded(inputs), rounded(layer.weight), layer.bias)

    def placed(model, is_on_gpu):
        return model.apply(lambda layer: setattr(layer, "is_on_gpu", is_on_gpu))

    def checked(learner, states):
        exact = learner.design.network(learner.scorer.tensors())
        gaps.append(np.abs(learner.scorer(states) - exact(states)).max())
        return check(learner, states)

    gaps, check = [], Learner.weights
    monkeypatch.setattr(nn.Linear, "forward", linear)
    monkeypatch.setattr(Model, "to", lambda model, device: placed(model, True))
    monkeypatch.setattr(Learner, "weights", checked)
    assert train(tmp_path, STILL | {"init": "hard-1", "games": 30})["finished"]
    assert max(gaps) > 1e-3  # at which the CPU's own answers would count as a divergence


def test_the_gpus_path_on_the_cpu(tmp_path, monkeypatch):
    """It evaluates through PyTorch, meets empty batches, and takes its worker's GPU."""
    scorer = Scorer(models.Small, Encoder("features", 2), False)
    assert scorer(STATES[:0]).shape == (0, 4)
    monkeypatch.setattr(Learner, "evaluator", lambda self: self.scorer)
    assert train(tmp_path, TINY | {"games": 1, "parallel_games": 1})["finished"]

    chosen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    monkeypatch.setenv("LOCAL_RANK", "3")
    assert (WorkerGroup().device("cuda"), chosen) == (torch.device("cuda", 1), [1])
