import copy
import pickle

import numpy as np
import pettingzoo
import pytest
import torch
from pettingzoo.test import api_test, seed_test

from helpers import PRESETS, at, sample
from ludo_env import Game, IllegalMoveError, LudoError, Position, ludo_v0
from ludo_env.batch import States

ABOUT_TO_WIN = {"position": at("red=55,h,h,h blue=h,y,y,y green=3,y,y,y yellow=3,y,y,y"), "die": 1}
ONE_MOVE = {"position": at("red=3,y,y,y green=9,y,y,y"), "die": 2}


def started(options, players=None, rules="classic", **settings):
    env = ludo_v0.env(rules, players or len(options["position"].seats), **settings)
    env.reset(seed=0, options=options)
    return env


def finish(env, seed=0):
    """Each agent's total reward, and the positions on the way."""
    rng, totals, positions = np.random.default_rng(seed), dict.fromkeys(env.agents, 0), []
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        positions.append(env.position)
        env.step(None if terminated or truncated else sample(seen["action_mask"], rng))
    return list(totals.values()), positions


@pytest.mark.filterwarnings(
    "ignore::UserWarning"
)  # it dislikes any dict, and waiting agents' masks
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.slow
def test_pettingzoos_own_checks(rules, players, size):
    api_test(ludo_v0.env(rules=rules, players=players), num_cycles=300)
    seed_test(lambda: ludo_v0.env(rules=rules, players=players), size(40, long=500))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_api_with_every_option():
    options = {"reward": "shaped", "events": True, "skip_forced": True, "max_steps": 50}
    api_test(ludo_v0.env(**options), num_cycles=300)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_registry():
    assert pettingzoo.make("aec", "ludo_v0", players=2).possible_agents == ["player_0", "player_1"]


def test_a_seed_gives_the_dice_of_game():
    env, game = ludo_v0.env("star", 3), Game("star", 3, seed=9)
    env.reset(seed=9)
    while game.winner is None:
        game.roll()
        if game.legal_moves:
            assert (env.position, env.die) == (game.position, game.die)
            assert env.seats[env.agent_selection] == game.position.turn
            assert tuple(np.flatnonzero(env.last()[0]["action_mask"])) == game.legal_moves
            env.step(game.legal_moves[-1])
        game.move(game.legal_moves[-1] if game.legal_moves else None)
    assert (env.position, env.die) == (game.position, None)


def test_reset_without_a_seed_goes_on_to_a_new_game():
    games = []
    for env in (ludo_v0.env(), ludo_v0.env()):
        env.reset(seed=1)
        first = finish(env)
        env.reset()
        games.append(finish(env))
    assert games[0] == games[1] != first


@pytest.mark.parametrize(
    ("reward", "expected"),
    [("win", [1, -1 / 3, -1 / 3, -1 / 3]), ("rank", [1, 1 / 3, -2 / 3, -2 / 3])],
)
def test_final_rewards_and_ranking(reward, expected):
    env = started(ABOUT_TO_WIN, reward=reward)
    env.step(0)
    assert list(env.rewards.values()) == expected
    assert env.infos["player_2"]["ranking"] == [1, 2, 3, 3]
    assert finish(env)[0] == expected


def test_shaping_adds_up_to_the_plain_reward():
    plain, shaped = ludo_v0.env(), ludo_v0.env(reward="shaped")
    plain.reset(seed=2), shaped.reset(seed=2)
    assert finish(shaped)[0] == pytest.approx(finish(plain)[0])
    env = started(ONE_MOVE, reward="shaped")
    env.step(0)
    assert env.rewards == pytest.approx({"player_0": 2 / 228, "player_1": -2 / 228})


def test_an_extra_roll_keeps_the_agent_and_events_are_counted():
    env = started(
        {"position": at("red=28,y,y,y green=4,9,y,y"), "die": 2}, rules="star", events=True
    )
    env.step(0)
    assert env.agent_selection == "player_0"
    assert env.last()[4]["events"] == [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0]]
    assert not env.observe("player_1")["action_mask"].any()


def test_the_observation_item_by_item():
    position = at("blue=y,3,17,h yellow=45,0,y,y turn=yellow sixes=1")
    env = started({"position": position, "die": 4}, rules="star")
    seen = env.last()[0]["observation"]
    assert np.rint(seen[:16] * 57).tolist() == [46, 1, 0, 0, 0, 0, 0, 0, 0, 4, 18, 57, 0, 0, 0, 0]
    assert seen[16:37].tolist() == [1, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0.5, 1, 1, 1, 1, 1, 1]
    assert seen[37:49] == pytest.approx([0, 0, 1, 1, 50 / 57, 0, 0, 0, 0, 0, 0, 1])
    assert seen[61:73].tolist() == [1] + [0] * 11
    assert env.state()[20:24].tolist() == [0, 0, 1, 0]

    env = started(
        {"position": at("red=28,32,30,54 green=y,y,y,y yellow=y,y,y,y"), "die": 2}, rules="star"
    )
    flags = env.last()[0]["observation"][37:].reshape(4, 12)[:, 7:]
    assert flags.tolist() == [[0, 0, 0, 1, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0], [0, 1, 0, 0, 0]]
    env = started({"position": at("red=28,49,y,y green=4,y,y,y"), "die": 2})
    moves = env.last()[0]["observation"][37:].reshape(4, 12)[:2, 5:8]
    assert moves == pytest.approx(np.array([[1, 5 / 57, 0], [0, 0, 1]]))


def test_the_observation_is_the_whole_state():
    env, rng = ludo_v0.env("open,blocks,pawns=3", 3), np.random.default_rng(0)
    env.reset(seed=0)
    while env.die:
        seen, (pawns, turn, sixes, _) = env.last()[0], vars(env.position).values()
        states = States.from_observations(seen)
        assert states.position(0) == Position(pawns[turn:] + pawns[:turn], 0, sixes)
        assert (states.rules(0), states.die[0]) == (env.rules, env.die)
        env.step(sample(seen["action_mask"], rng))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_goes_on_alike_and_apart(clone):
    env = started(ONE_MOVE)
    env.step(0)
    twin = clone(env)
    assert finish(twin) == finish(env)


@pytest.mark.parametrize(
    "action",
    [1, 4, -1, 0.0, False, np.False_, None, "0", [0], np.zeros(1, int), torch.tensor(False), 2**70],
)
@pytest.mark.slow
def test_a_bad_action_names_the_legal_ones_and_changes_nothing(action):
    env = started(ONE_MOVE)
    with pytest.raises(IllegalMoveError, match=r"legal pawns are \[0\]"):
        env.step(action)
    assert finish(env) == finish(started(ONE_MOVE))


@pytest.mark.parametrize("action", [np.int8(0), np.uint64(0), np.array(0), torch.tensor(0)])
def test_other_integers_work(action):
    env = started(ONE_MOVE)
    env.step(action)
    assert env.position.pawns[0] == (5, -1, -1, -1)


def test_illegal_can_play_or_lose():
    env = started(ONE_MOVE, illegal="play")
    env.step(3)
    assert env.position.pawns[0][0] == 5
    assert [info["illegal"] for info in env.infos.values()] == [True, False]
    env.step(sample(env.last()[0]["action_mask"], np.random.default_rng(0)))
    assert not env.infos["player_0"]["illegal"]

    env = started(ABOUT_TO_WIN, illegal="lose")
    env.step(3)
    assert env.infos["player_0"]["ranking"] == [4, 1, 2, 2]
    assert finish(env)[0] == [-1, 1 / 3, 1 / 3, 1 / 3]


def test_skip_forced_asks_only_real_decisions():
    env = ludo_v0.env(skip_forced=True)
    env.reset(seed=0)
    while env.die:
        legal = env.rules.legal_moves(env.position, env.die)
        assert len({env.position.pawns[env.position.turn][pawn] for pawn in legal}) > 1
        env.step(legal[0])
    assert started(ABOUT_TO_WIN, skip_forced=True).last()[2] is False


def test_a_step_limit_truncates():
    env = started(ONE_MOVE, max_steps=1)
    env.step(0)
    assert env.last()[1:4] == (0, False, True)
    assert env.last()[4]["ranking"] == [2, 1]


def test_stepping_before_reset_or_after_the_end():
    env = ludo_v0.env()
    for call in (lambda: env.step(0), env.last, env.state):
        with pytest.raises(LudoError, match=r"call reset\(\) first"):
            call()
    env.reset(options=ABOUT_TO_WIN)
    env.step(0)
    with pytest.raises(LudoError, match="last action is None"):
        env.step(0)
    finish(env)
    with pytest.raises(LudoError, match="the game is over"):
        env.step(None)


def test_bad_arguments():
    with pytest.raises(LudoError, match="for 4 players"):
        started(ONE_MOVE, players=4)
    with pytest.raises(LudoError, match="the game is over"):
        started({"position": at("red=h,h,h,h green=y,y,y,y")})
    with pytest.raises(LudoError, match="did you mean 'skip_forced'"):
        ludo_v0.env(skip_force=True)
    with pytest.raises(LudoError, match="from 2 to 4"):
        ludo_v0.env(players=5)


def test_rendering(capsys):
    text = started(ONE_MOVE, render_mode="ansi").render()
    assert text.splitlines()[6][16:20].strip() == "R0"
    assert text.endswith("red to move a 2\n")
    started(ONE_MOVE, render_mode="human")
    assert capsys.readouterr().out == text + "\n"
    image = started(ONE_MOVE, render_mode="rgb_array").render()
    assert (image.shape, image.dtype) == ((512, 512, 3), np.uint8)
    assert image[16 + 6 * 32 + 16, 16 + 4 * 32 + 8].tolist() == pytest.approx([217, 58, 63], abs=9)
    assert ONE_MOVE["position"]._repr_png_().startswith(b"\x89PNG")
