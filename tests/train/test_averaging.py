"""A fine-tuned run's player is a running average of its weights."""

import numpy as np
import pytest
import torch

from helpers import TINY, decisions
from ludo_agents import load
from ludo_env import Rules
from ludo_train import train
from ludo_train.learning.averaging import AveragedWeights
from ludo_train.runs import folders

STAR = Rules.preset("star")
DUEL = {"rules": "star", "players": 2, "workers": 1, "eval_games": 0}


def chances(agent):
    return agent.win_chances(STAR, decisions(STAR, 2)[0][::10])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_average_follows_only_what_was_stepped_and_gives_the_weights_back(dtype):
    stepped, idle = (torch.nn.Parameter(torch.zeros(1, dtype=dtype)) for _ in range(2))
    average = AveragedWeights([stepped, idle], horizon=4)
    stepped.data += 16
    idle.data += 16
    for _ in range(2):
        average.update([stepped])
    with average.in_the_model():
        assert (stepped.item(), idle.item()) == (7, 0)
    assert (stepped.item(), idle.item()) == (16, 16)


@pytest.mark.slow
def test_it_changes_what_is_saved_and_shown_but_not_what_is_learned(tmp_path):
    shown = []
    settings = TINY | DUEL | {"games": 100, "sample": 0.5}
    train(tmp_path / "plain", settings)
    train(tmp_path / "averaged", settings | {"averaging": 20}, callback=shown.append)
    plain, averaged = (folders.read_checkpoint(tmp_path / name) for name in ("plain", "averaged"))
    for name, tensor in plain.part("model").items():
        assert np.array_equal(tensor, averaged.part("model")[name])
    saved = chances(load(tmp_path / "averaged"))
    assert saved != pytest.approx(chances(load(tmp_path / "plain")), abs=1e-3)
    assert np.array_equal(saved, chances(shown[-1].player))
    assert np.array_equal(saved, chances(load(tmp_path / "averaged/earlier/100.safetensors")))


@pytest.mark.slow
def test_a_stopped_run_goes_on_with_its_average(tmp_path):
    settings = TINY | DUEL | {"games": 100, "sample": 0.5, "averaging": 20}
    train(tmp_path / "whole", settings)
    stopped = train(tmp_path / "broken", settings, callback=lambda now: now.games > 30)
    assert not stopped["finished"]
    train(tmp_path / "broken", resume=True)
    assert np.array_equal(*(chances(load(tmp_path / name)) for name in ("whole", "broken")))


@pytest.mark.slow
def test_the_first_steps_of_a_best_response_do_not_spoil_hard(tmp_path):
    def given_away(player):
        """Points in a decision, by the chances of the player that the run began from."""
        judged = load("hard-2").move_chances(STAR, positions, dice)
        chosen = judged[np.arange(len(dice)), player.choose(STAR, positions, dice)]
        return 100 * np.mean(np.nanmax(judged, axis=1) - chosen)

    games = [decisions(STAR, 2, seed=seed) for seed in range(4)]
    positions = [position for game, _ in games for position in game]
    dice = [die for _, game in games for die in game]
    settings = DUEL | {"init": "hard-2", "opponents": "heuristic", "games": 60}
    settings |= {"parallel_games": 32, "batch": 256}
    train(tmp_path, settings)
    averaged = given_away(load(tmp_path))
    run = folders.read_checkpoint(tmp_path)
    latest = run.holding(model=run.part("model")).player
    (tmp_path / "latest.safetensors").write_bytes(latest.packed())
    assert averaged < 0.005 < 0.02 < given_away(load(tmp_path / "latest.safetensors"))
