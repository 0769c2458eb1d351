"""A searching player is itself in every role: as a source of chances, a judge and a teacher."""

import numpy as np
import pytest

from helpers import at, decisions
from ludo_agents import arena, load, rollout
from ludo_agents.catalog import as_judge
from ludo_agents.value.search import Expectimax
from ludo_env import LudoError
from ludo_env.batch import States
from ludo_train.experience.teacher import labelled

pytestmark = pytest.mark.slow
searchers = pytest.mark.parametrize("name", ["expert", "master"])


def rolls(rules, players, step):
    return States.of(rules, *decisions(rules, players))[::step]


@pytest.fixture(scope="module")
def states():
    return States.concatenate([rolls("star", 4, 29), rolls("open", 2, 29)])


@pytest.fixture(scope="module")
def chances(states):
    return {name: load(name).move_chances(states) for name in ("hard", "expert", "master")}


@searchers
def test_its_move_is_the_best_by_its_own_chances_which_are_not_hards(name, states, chances):
    played = chances[name][np.arange(len(states)), load(name).moves(states)]
    assert played == pytest.approx(np.nanmax(chances[name], axis=1), abs=1e-6)
    assert 0.002 < np.nanmax(np.abs(chances[name] - chances["hard"])) < 0.06


@searchers
def test_its_values_are_its_own_and_by_the_true_seat(name, states):
    after = states.play(load("hard").moves(states))
    values = load(name).values(after)
    assert 0.002 < np.abs(values - load("hard").values(after)).max() < 0.06
    assert values.sum(axis=1) == pytest.approx(1, abs=0.01)


@searchers
def test_it_teaches_its_own_chances(name, states, chances):
    lessons = labelled(as_judge(name, role="teacher"), states).lessons
    for roll in set(lessons.rolls):
        own = lessons.rolls == roll
        taught = set(lessons.targets[own][lessons.scored_seats[own]])
        assert taught == {chance for chance in chances[name][roll] if chance < 1}


def test_lookahead_deepens_experts_search(states):
    after = states[:2].play(load("hard").moves(states[:2]))
    deeper = Expectimax(load("hard").values, 3)(after)
    assert load("expert+1").values(after) == pytest.approx(deeper)


def test_master_refuses_the_roles_that_make_no_sense_for_it():
    with pytest.raises(LudoError, match=r"takes no lookahead. Did you mean hard\+1"):
        load("master+1")
    with pytest.raises(LudoError, match="master cannot measure luck"):
        arena(["random", "easy"], games=2, judge="master")
    with pytest.raises(LudoError, match="master cannot measure luck"):
        rollout("star", at("red=3,y,y,y green=4,y,y,y"), 6, judge="master")


def test_a_solved_table_in_the_cache_changes_nothing_for_expert(solved):
    states = rolls(solved.rules, 2, 10)
    after = states.play(load("hard").moves(states))
    values = load("expert").values(after)
    assert np.array_equal(values, Expectimax(load("hard").values, 2)(after))
    assert np.abs(values - solved(after)).max() > 1e-3


def test_move_chances_takes_rolled_states_of_any_rules(states, chances):
    hard = load("hard")
    for row in range(len(states)):
        alone = hard.move_chances(states.rules(row), [states.position(row)], states.die[[row]])
        assert np.array_equal(alone[0], chances["hard"][row], equal_nan=True)
    with pytest.raises(LudoError, match="row 0: the die is not yet rolled"):
        hard.move_chances(states.play(hard.moves(states)))
    with pytest.raises(LudoError, match="give nothing beside them"):
        hard.move_chances(states, dice=states.die)
    with pytest.raises(LudoError, match="or rolled States"):
        hard.move_chances("star")
