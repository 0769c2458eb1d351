import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from helpers import TEXT, at, sample
from ludo_env import AgentError, IllegalMoveError, LudoError, Position

ONE_MOVE = {"position": at("red=3,y,y,y green=9,y,y,y"), "die": 2}
WINNING = {"position": at("red=55,h,h,h green=9,y,y,y"), "die": 1}


def make(**arguments):
    return gymnasium.make("Ludo-v0", **{"players": 2, "opponents": "random"} | arguments)


def episode(env, seed):
    seen, info = env.reset(seed=seed)
    rng, steps, over = np.random.default_rng(0), [], False
    while not over:
        assert seen["action_mask"].any()
        assert np.array_equal(seen["action_mask"], info["action_mask"])
        assert np.array_equal(seen["action_mask"], env.unwrapped.action_masks())
        seen, reward, terminated, truncated, info = env.step(sample(seen["action_mask"], rng))
        steps.append((env.unwrapped.position, reward))
        over = terminated or truncated
    return steps, seen, info


class Spy:
    def __init__(self):
        self.learner_gaps = set()

    def act(self, observation):
        self.learner_gaps.add(observation["observation"][16:20].tobytes())
        return observation["action_mask"].argmax()


@pytest.mark.parametrize("arguments", [{}, {"flat": True, "opponents": "random", "players": 2}])
def test_gymnasiums_checker_has_no_warning(arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make("Ludo-v0", **arguments).unwrapped)


@pytest.mark.slow
def test_the_reward_and_the_last_observation_are_the_learners():
    env, outcomes = make(players=3), set()
    for seed in range(16):
        steps, seen, info = episode(env, seed)
        position, seat = steps[-1][0], info["seat"]
        assert [reward for _, reward in steps] == [0] * (len(steps) - 1) + [
            1 if position.winner == seat else -0.5
        ]
        assert tuple(np.rint(seen["observation"][:4] * 57) - 1) == position.pawns[seat]
        assert info["ranking"][seat] == position.ranking[seat]
        outcomes.add((seat, position.winner == seat))
    assert {seat for seat, _ in outcomes} == {0, 1, 2}
    assert {won for _, won in outcomes} == {True, False}


@pytest.mark.slow
def test_a_seed_fixes_the_opponents_too():
    env = make(opponents=None, pool=["random", "easy", "heuristic"], players=4)
    assert episode(env, 3)[0] == episode(env, 3)[0] != episode(env, 4)[0]


def test_one_opponent_for_each_seat_clockwise_from_a_fixed_one():
    first, second = Spy(), Spy()
    env = make(players=3, opponents=[first, second], seat="blue")
    assert episode(env, 0)[2]["seat"] == 1
    assert first.learner_gaps == {
        np.float32([1, 0, 1, 1]).tobytes()
    }  # green, before the empty seat
    assert second.learner_gaps == {np.float32([1, 1, 1, 0]).tobytes()}


def test_a_pool_is_drawn_from_for_each_game():
    spies = Spy(), Spy()
    env, used = make(opponents=None, pool=spies), set()
    for seed in range(6):
        episode(env, seed)
        used.add(tuple(bool(spy.learner_gaps) for spy in spies))
        for spy in spies:
            spy.learner_gaps.clear()
    assert used == {(True, False), (False, True)}


def test_illegal_actions():
    env = make()
    env.reset(seed=0, options=ONE_MOVE)
    assert env.step(3)[4]["illegal"] is True
    env = make(illegal="lose")
    env.reset(seed=0, options=ONE_MOVE)
    assert env.step(3)[1:3] == (-1, True)
    with pytest.raises(LudoError, match="the game is over"):
        env.step(0)
    for env, action in ((make(illegal="raise"), 3), (make(), 4), (make(), 0.0)):
        env.reset(seed=0, options=ONE_MOVE)
        with pytest.raises(IllegalMoveError):
            env.unwrapped.step(action)


def test_the_step_limit_counts_the_learners_steps_and_events_include_the_bots():
    steps, _, info = episode(make(max_steps=30, events=True, seat=0), 1)
    assert len(steps) == 30
    assert info["events"][0, 1] == 1
    assert sorted(info["ranking"]) == [0, 0, 1, 2]


def test_a_game_without_a_decision_is_dealt_again():
    env = make(rules="star,pawns=1", players=4)
    assert all(env.reset(seed=seed)[0]["action_mask"].any() for seed in range(60))


@pytest.mark.parametrize(
    ("opponent", "cause"),
    [(lambda seen: 1 / 0, "raised ZeroDivisionError"), (lambda seen: 7, "chose an illegal move")],
)
def test_a_failing_opponent_is_named_with_the_position(opponent, cause):
    env = make(opponents=opponent)
    with pytest.raises(AgentError, match=f"agent '<lambda>' {cause}") as error:
        episode(env, 0)
    with pytest.raises(LudoError, match="reset"):
        env.unwrapped.step(0)
    assert Position.parse(str(error.value).rsplit(" in ", 1)[1]).seats == (0, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponents": "nromal"}, "did you mean 'normal'"),
        ({"opponents": ["easy", "hard"]}, "a list of 1"),
        ({"opponents": 3}, "is no agent"),
        ({"seat": "blue"}, "not in this game"),
        ({"pool": ["easy"]}, "in place of"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(LudoError, match=cause):
        make(**arguments)


def vector(**arguments):
    envs = gymnasium.make_vec("Ludo-v0", 3, players=2, opponents="random", **arguments)
    envs.reset(seed=0, options=WINNING)
    return envs


def test_vector_next_step_autoreset():
    envs = vector(illegal="raise")
    assert envs.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    seen, rewards, terminated, _, info = envs.step([0, 0, 0])
    assert seen in envs.observation_space
    assert (rewards.tolist(), terminated.all(), info["_ranking"].all()) == ([1, 1, 1], True, True)
    assert (seen["observation"][:, 0] == 1).all()
    seen, rewards, terminated, _, _ = envs.step([3, 3, 3])
    assert (rewards.any(), terminated.any(), seen["action_mask"][:, 0].all()) == (
        False,
        False,
        True,
    )


def test_vector_same_step_autoreset():
    seen, rewards, terminated, _, info = vector(autoreset_mode=AutoresetMode.SAME_STEP).step(
        [0, 0, 0]
    )
    assert (rewards.tolist(), terminated.all(), seen["action_mask"][:, 0].all()) == (
        [1] * 3,
        True,
        True,
    )
    assert info["_final_obs"].all()
    assert info["final_obs"][1]["observation"][0] == 1
    assert info["final_info"]["ranking"][1].tolist() == [1, 0, 2, 0]


def test_vector_without_autoreset():
    envs = vector(autoreset_mode="Disabled")
    envs.step([0, 0, 0])
    seen, _ = envs.reset(options={"reset_mask": np.array([True, False, True])})
    assert seen["action_mask"][:, 0].tolist() == [1, 0, 1]
    with pytest.raises(LudoError, match="game 1 is over"):
        envs.step([0, 0, 0])


def test_a_vector_of_one_is_the_single_environment():
    envs = gymnasium.make_vec("Ludo-v0", 1, opponents="easy", reward="shaped", flat=True)
    env = gymnasium.make("Ludo-v0", opponents="easy", reward="shaped", flat=True)
    assert np.array_equal(envs.reset(seed=5)[0][0], env.reset(seed=5)[0])
    for pawn in range(40):
        for many, one in zip(envs.step([pawn % 4])[:4], env.step(pawn % 4)[:4], strict=True):
            assert np.array_equal(many[0], one)


@pytest.mark.slow
def test_gymnasiums_vector_wrappers_see_whole_episodes():
    envs = gymnasium.make_vec("Ludo-v0", 64, players=2, opponents="random")
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset(seed=0)
    for _ in range(120):
        envs.step(np.zeros(64, int))
    assert set(envs.return_queue) == {1, -1}


def test_a_vector_that_is_closed_as_python_shuts_down_prints_nothing():
    script = """
import os, gymnasium, ludo_env.bots.league
envs = gymnasium.make_vec("Ludo-v0", 2, opponents="random")
type(envs).__del__ = type(envs).close  # as in Gymnasium 1.2
os.kept = envs, ludo_env.bots.league  # until the modules are emptied
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, **TEXT)
    assert (done.returncode, done.stderr) == (0, "")
