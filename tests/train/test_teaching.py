"""Learning from a teacher's chances."""

import numpy as np
import pytest
import torch

from helpers import ROOT, TINY, decisions, long
from ludo_agents import arena, load
from ludo_agents.catalog import as_judge
from ludo_agents.value.evaluator import in_order_of_play
from ludo_env import LudoError
from ludo_env.batch import States
from ludo_train import Settings, train
from ludo_train.experience.teacher import labelled, shuffled
from ludo_train.learning.losses import loss_of
from ludo_train.runs import folders
from train import models

pytestmark = pytest.mark.slow

DUEL = TINY | {"rules": "star", "players": 2, "seat_layers": [16], "table_layers": [16]}


def lessons(rules):
    positions, dice = decisions(rules)
    rolled = States.of(rules, positions).roll(dice)
    return rolled, shuffled([labelled(as_judge("hard"), rolled)], np.random.default_rng(0))


@pytest.mark.parametrize("rules", ["star", "star,teams"])
def test_lessons_hold_the_teachers_chances_for_each_move_of_a_roll(rules):
    rolled, found = lessons(rules)
    assert np.count_nonzero(np.diff(found.rolls)) + 1 == len(set(found.rolls)) > 200
    positions = [rolled.position(row) for row in range(len(rolled))]
    by_pawn = load("hard").move_chances(rules, positions, rolled.die)
    for roll in set(found.rolls):
        own = found.rolls == roll
        expected = {chance for chance in by_pawn[roll] if chance < 1}
        assert set(found.targets[own][found.scored_seats[own]]) == expected


def test_contrast_counts_only_errors_that_differ_between_the_moves_of_a_roll():
    def contrast(errors):
        chances = found.targets + errors[:, None] * (found.scored_seats - 0.25) * 4 / 3
        scores = torch.from_numpy(np.log(in_order_of_play(found.states, chances))).float()
        high, low = (loss_of(scores, found, False, Settings(contrast=own)) for own in (100, 0))
        return float(high - low) / 100

    found = lessons("star")[1]
    found = found.take(np.flatnonzero(found.targets.min(axis=1) > 0.05))
    found = found.take(np.flatnonzero(np.bincount(found.rolls)[found.rolls] == 2))
    assert contrast(0.02 * (found.rolls % 2)) == pytest.approx(0, abs=1e-8)
    assert contrast(0.02 * (np.arange(len(found.rolls)) % 2)) == pytest.approx(1e-4, rel=0.01)


@pytest.mark.parametrize("model", [None, long(models.lazy)])
def test_a_student_beats_self_play_of_as_many_games(model, tmp_path):
    for name, own in {"taught": {"teacher": "hard"}, "alone": {"sample": 0.25}}.items():
        train(tmp_path / name, DUEL | own | {"games": 150, "optimizer": "adam"}, model=model)
    players = [load(tmp_path / name, model=model) for name in ("taught", "alone")]
    assert arena(players, "star", 400)["agents"][0]["interval"][0] > 0.55
    positions = decisions("star", 2)[0]
    learned, taught = (own.win_chances("star", positions) for own in (players[0], load("hard")))
    assert np.corrcoef(learned[:, 0], taught[:, 0])[0, 1] > 0.6
    assert folders.read_checkpoint(tmp_path / "taught").counters.players == {"hard": "hard-3"}


def test_a_taught_run_resumes_to_the_same_weights(tmp_path):
    settings = DUEL | {"teacher": "normal", "games": 40, "opponents": "random"}
    train(tmp_path / "whole", settings)
    assert not train(tmp_path / "parts", settings, callback=lambda now: True)["finished"]
    train(tmp_path / "parts", resume=True)
    files = [(tmp_path / name / "agent.safetensors").read_bytes() for name in ("whole", "parts")]
    assert files[0] == files[1]


def test_a_users_teacher_hears_of_games_is_checked_and_must_be_named_again(tmp_path):
    (tmp_path / "own.py").write_text(
        """
class Even:
    scale = 1
    games = set()

    def on_new_games(self, games, seats):
        self.games |= set(games.tolist())

    def values(self, states):
        assert set(states.game.tolist()) <= self.games
        return states.seated * self.scale / 2

class Percent(Even):
    scale = 100
""",
        encoding="utf-8",
    )
    with pytest.raises(LudoError, match="a teacher's values are from 0 to 1"):
        train(tmp_path / "run", DUEL | {"teacher": f"{tmp_path}/own.py:Percent"})
    assert not (tmp_path / "run").exists()
    train(tmp_path / "run", DUEL | {"teacher": f"{tmp_path}/own.py:Even", "games": 1})
    with pytest.raises(LudoError, match="give its teacher again"):
        train(tmp_path / "run", resume=True)


def test_a_teacher_changes_the_defaults_that_are_not_given():
    settings = Settings(init="hard", teacher="expert", explore=0.3)
    assert (settings.all_faces, settings.explore, settings.learning_rate) == (False, 0.3, 0.0025)
    assert Settings.load(ROOT / "checkpoints/hard.toml").teacher == ""
