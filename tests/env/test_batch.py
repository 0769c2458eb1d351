import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from env.batches import history, threaded_history
from helpers import PRESETS, at, needs_fork, sample
from ludo_env import IllegalMoveError, LudoError, ludo_v0
from ludo_env.batch import BatchEnv, random_games
from ludo_env.support import jit

EVERY_OPTION = {"skip_forced": True, "reward": "shaped", "max_steps": 40, "events": True}


@pytest.mark.parametrize("options", [{}, EVERY_OPTION], ids=["plain", "options"])
@pytest.mark.parametrize(("rules", "players"), list(zip(PRESETS, (4, 2, 3), strict=True)))
@pytest.mark.slow
def test_compiled_batch_matches_interpreted_pettingzoo_step_for_step(rules, players, options):
    envs, env = (
        BatchEnv(3, rules, players, seed=7, **options),
        ludo_v0.env(rules, players, **options),
    )
    step, rng, games = envs.reset(), np.random.default_rng(0), 0
    with jit.force(compiled=False):
        env.reset(seed=7)
    seats = list(env.seats.values())
    while games < 2:
        for name, value in env.last()[0].items():
            assert np.array_equal(getattr(step, name)[0], value)
        assert (step.seat[0], envs.position(0), envs.die(0)) == (
            env.position.turn,
            env.position,
            env.die,
        )
        pawns = sample(step.action_mask, rng)
        step = envs.step(pawns)
        with jit.force(compiled=False):
            env.step(pawns[0])
            seen, _, terminated, truncated, info = env.last()
            assert (step.terminated[0], step.truncated[0]) == (terminated, truncated)
            assert step.rewards[0, seats].tolist() == list(env.rewards.values())
            assert step.ranking[0, seats].tolist() == info["ranking"]
            if options:
                assert step.events[0, seats].tolist() == info["events"]
            if truncated:
                assert np.array_equal(step.final_observation[0], seen["observation"])
            if terminated or truncated:
                games += 1
                env.reset()


@pytest.mark.slow
def test_results_do_not_depend_on_threads_or_batch_size():
    expected = history()
    assert history(threads=3) == expected
    assert history(games=3) == [field[:3] for field in expected]
    assert expected[0][0] != expected[0][1]


def test_arrays_are_reused_only_when_asked():
    for reuse in (False, True):
        envs = BatchEnv(2, reuse=reuse)
        first = envs.reset()
        second = envs.step(first.action_mask.argmax(axis=1))
        assert np.shares_memory(first.observation, second.observation) == reuse


def two_games():
    envs = BatchEnv(2, players=2, seed=0)
    envs.reset(options={"position": at("red=3,4,y,y green=9,y,y,y"), "die": 2})
    return envs


@pytest.mark.parametrize(
    ("pawns", "cause"),
    [
        ([0, 2], r"game 1: pawn 2 cannot move .* legal pawns are \[0, 1\]"),
        ([0, 4], "from 0 to 3, not 4"),
        ([0, -1], "from 0 to 3, not -1"),
        (np.array([0, 2**64 - 1], np.uint64), "from 0 to 3"),
        ([0.0, 1.0], "integers, not float64"),
        ([0, True], "integers, not bool"),
        (torch.zeros(2, requires_grad=True), "integers, not float32"),
        ([0, None], "integers"),
        ([[0], [1]], r"shape \(2,\), not \(2, 1\)"),
        ([0, [1]], "array of pawns"),
        (0, "shape"),
    ],
)
def test_bad_actions_change_no_game(pawns, cause):
    envs = two_games()
    with pytest.raises(IllegalMoveError, match=cause):
        envs.step(pawns)
    assert np.array_equal(envs.step([0, 1]).observation, two_games().step([0, 1]).observation)


@pytest.mark.parametrize(
    "pawns", [np.array([0, 1], np.uint8), torch.tensor([0, 1]), np.arange(4)[::2] // 2]
)
def test_any_integers_work(pawns):
    envs = two_games()
    envs.step(pawns)
    assert [envs.position(game).pawns[0][:2] for game in (0, 1)] == [(5, 4), (3, 6)]


def test_stepping_before_reset():
    with pytest.raises(LudoError, match="reset"):
        BatchEnv(2).step([0, 0])


@pytest.mark.parametrize("make", [BatchEnv, random_games])
def test_too_large_a_batch_is_refused_with_its_size(make):
    with pytest.raises(LudoError, match=r"10,000,000,000,000 games needs about [\d,]+ MiB"):
        make(10**13)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", [pytest.param("fork", marks=needs_fork), "spawn", "threads"])
@pytest.mark.slow
def test_under_fork_spawn_and_threads(method):
    expected = threaded_history(0)
    if method == "threads":
        with ThreadPoolExecutor(3) as threads:
            assert list(threads.map(threaded_history, range(3))) == [expected] * 3
    else:
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply_async(threaded_history, [0]).get(120) == expected
