"""What users of Gymnasium and PettingZoo count on, beyond those libraries' checkers."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import ludo_agents
from helpers import at, first, python
from ludo_env import LudoError, Rules, ludo_v0
from ludo_env.batch import BatchEnv

WINNING = {"position": at("red=55,h,h,h green=9,y,y,y"), "die": 1}
MIDDLE = {"position": at("red=3,20,y,y green=9,30,y,y"), "die": 2}


def single(**arguments):
    return gymnasium.make("Ludo-v0", **{"players": 2, "opponents": "random"} | arguments)


def vector(**arguments):
    return gymnasium.make_vec("Ludo-v0", 3, **{"players": 2, "opponents": "random"} | arguments)


def batch():
    return BatchEnv(3, players=2, illegal="play")


def aec():
    return ludo_v0.env(players=2, illegal="play")


def future(env, steps=12):
    env = getattr(env, "unwrapped", env)
    is_many, seen = hasattr(env, "num_envs") or isinstance(env, BatchEnv), []
    for _ in range(steps):
        env.step([0, 0, 0] if is_many else 0)
        seen.append(env.states().observe()["observation"].tolist())
    return seen


@pytest.mark.parametrize("make", [single, vector, batch, aec])
def test_a_reseeded_copy_keeps_the_position_and_rolls_other_dice(make):
    env = make()
    env.reset(seed=0, options=MIDDLE)
    copies = [getattr(twin, "unwrapped", twin) for twin in (copy.deepcopy(env) for _ in range(4))]
    for twin, seed in zip(copies[1:], (1, 1, 2), strict=True):
        twin.reseed(seed)
        assert (twin.states().position(0), twin.states().die[0]) == tuple(MIDDLE.values())
    same, one, one_again, two = map(future, copies)
    assert future(env) == same != one == one_again != two


def test_a_subclass_of_rules_that_changes_them_is_refused():
    class Stubborn(Rules):
        def legal_moves(self, position, die):
            return ()

    class Named(Rules):
        title = "ours"

    for make in (ludo_v0.env, lambda rules: single(rules=rules), lambda rules: BatchEnv(1, rules)):
        with pytest.raises(LudoError, match=r"Stubborn overrides Rules\.legal_moves"):
            make(Stubborn())
        make(Named()).reset()


def test_options_of_reset_are_never_ignored_in_silence():
    with pytest.raises(LudoError, match="unknown option of reset 'colour'"):
        batch().reset(options={"colour": 1})
    for make in (single, vector, aec):
        with pytest.raises(LudoError, match="did you mean 'position'"):
            make().reset(options={"postion": WINNING["position"]})
        with pytest.warns(UserWarning, match="ignoring .* 'colour'"):
            make().reset(options={"colour": 1})


def test_what_pettingzoo_hands_out_never_changes():
    env, kept = ludo_v0.env("star,pawns=1", 2), []
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen, _, over, _, info = env.last()
        assert info is env.infos[env.agent_selection]
        assert over or "note" not in info
        info["note"] = len(kept)
        held = [info, env.infos, env.rewards, env.terminations]
        kept.append((held, copy.deepcopy(held)))
        env.step(None if over else first(seen))
    assert all(held == then for held, then in kept[:-2])
    assert all(len(held[1]) == len(then[1]) == len(held[2]) for held, then in kept)


def test_a_truncated_batch_says_whose_the_final_observation_is():
    envs = BatchEnv(2, players=2, seed=0, max_steps=2)
    endless = BatchEnv(2, players=2, seed=0)
    for env in (envs, endless):
        env.reset(options=MIDDLE)
    assert envs.step([0, 0]).final_seat.tolist() == [-1, -1]
    step = endless.step([0, 0])
    cut, step = envs.step(pawns := step.action_mask.argmax(axis=1)), endless.step(pawns)
    assert np.array_equal(cut.final_seat, step.seat)
    assert np.array_equal(cut.final_observation, step.observation)
    assert len(cut) == 10


@pytest.mark.parametrize("idle_mask", [{}, {"idle_mask": "ones"}])
def test_an_agent_acts_on_a_batch_with_finished_games(idle_mask):
    envs = vector(**idle_mask)
    envs.reset(seed=0, options=WINNING)
    seen = envs.step([0, 0, 0])[0]
    assert envs.step(ludo_agents.load("hard").act(seen))[0]["action_mask"][:, 0].all()


def test_no_mask_is_empty_where_idle_masks_are_ones():
    env, envs, turns = (
        single(idle_mask="ones"),
        vector(idle_mask="ones"),
        ludo_v0.env(players=2, idle_mask="ones"),
    )
    for each in (env, envs, turns):
        each.reset(seed=0, options=WINNING)
    assert turns.observe("player_1")["action_mask"].all()
    assert turns.observe("player_0")["action_mask"].tolist() == [1, 0, 0, 0]
    turns.step(0)
    assert turns.last()[0]["action_mask"].all()
    for each, action in ((env, 0), (envs, [0, 0, 0])):
        seen, *_, info = each.step(action)
        assert np.all([seen["action_mask"], info["action_mask"], each.unwrapped.action_masks()])


def test_pettingzoos_order_is_enforced():
    env = ludo_v0.env(render_mode="ansi")
    for call in (env.agent_iter, env.state, env.render, lambda: env.observe("player_0")):
        with pytest.raises(AssertionError, match=r"reset\(\) needs to be called before"):
            call()
    env.reset()
    with pytest.raises(AssertionError, match=r"need to call step\(\)"):
        list(env.agent_iter(5))


@pytest.mark.parametrize("make", [single, vector])
def test_np_random_seeds_the_game(make):
    def game(seed):
        env = make()
        env.np_random = np.random.default_rng(seed)
        env.reset()
        return future(env)

    assert game(1) == game(1) != game(2)
    env, again = make(), make()
    env.reset()
    again.reset(seed=env.np_random_seed)
    assert future(env) == future(again)


def test_call_get_attr_and_set_attr():
    envs = vector(rules="star")
    seen, _ = envs.reset(seed=0)
    assert np.array_equal(envs.call("action_masks"), seen["action_mask"])
    assert envs.get_attr("position") == tuple(map(envs.states().position, range(3)))
    assert envs.get_attr("rules") == (Rules.preset("star"),) * 3
    assert envs.get_attr("observation_space") == (envs.single_observation_space,) * 3
    envs.set_attr("note", ["a", "b", "c"])
    assert envs.get_attr("note") == ("a", "b", "c")
    with pytest.raises(LudoError, match="opponents cannot be set"):
        envs.set_attr("opponents", "hard")
    with pytest.raises(AttributeError):
        envs.get_attr("nothing")


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ({"max_episode_steps": -1, "disable_env_checker": True}, None),
        ({"max_episode_steps": 2, "max_steps": None}, 2),
        ({"max_episode_steps": 2, "max_steps": 3}, 2),
        ({"max_episode_steps": 3, "max_steps": 2, "autoreset_mode": "same-step"}, 2),
    ],
)
def test_step_limits(arguments, limit):
    envs = vector(**arguments)
    envs.reset(seed=0)
    steps = [step for step in range(1, 4) if envs.step([0, 0, 0])[3].all()]
    assert steps == ([limit] if limit else [])


def test_seeds_for_single_games_give_what_sync_vector_env_gives():
    ours, theirs = vector(), vector(vectorization_mode="sync")
    mask = np.array([True, False, True])
    for reset in ({"seed": [5, 9, 7]}, {"seed": 20, "options": {"reset_mask": mask}}):
        results = [[envs.reset(**copy.deepcopy(reset))[0]] for envs in (ours, theirs)]
        for own, envs in zip(results, (ours, theirs), strict=True):
            own += [envs.step([0, 1, 2])[0] for _ in range(5)]
        assert np.array_equal(*([seen["observation"] for seen in own] for own in results))


def test_a_spec_with_a_rules_object_survives_json():
    rules = Rules.parse("open,no_exact_home,pawns=2")
    assert (
        gymnasium.make(EnvSpec.from_json(single(rules=rules).spec.to_json())).unwrapped.rules
        == rules
    )


@pytest.mark.slow
def test_an_environment_with_an_opponent_from_a_file_unpickles_elsewhere(tmp_path, monkeypatch):
    (tmp_path / "bot.py").write_text(
        "class Cycle:\n"
        "    calls = 0\n"
        "    def act(self, seen):\n"
        "        self.calls += 1\n"
        "        legal = seen['action_mask'].nonzero()[0]\n"
        "        return legal[self.calls % len(legal)]\n",
        encoding="utf-8",
    )
    monkeypatch.chdir(tmp_path)
    env = single(opponents="bot.py:Cycle")
    env.reset(seed=0, options=MIDDLE)
    env.step(0)
    (tmp_path / "env.pickle").write_bytes(pickle.dumps(env))
    script = f"import pickle; env = pickle.load(open({str(tmp_path / 'env.pickle')!r}, 'rb'))\n"
    script += "for _ in range(9): env.step(0)\nprint(env.unwrapped.position)"
    twin = copy.deepcopy(env)
    assert future(env, 9) == future(twin, 9)
    assert python("-c", script, cwd=tmp_path.anchor) == f"{env.unwrapped.position}\n"


def test_the_text_picture_explains_its_numbers():
    env = ludo_v0.env(render_mode="ansi")
    env.reset()
    assert "numbered from 0, as actions are" in env.render()


def test_a_position_may_have_commas_between_its_parts():
    for text in ("red=y,y,y,y, green=y,y,y,y, turn=red", "red=y,y,y,y,green=y,y,y,y;turn=0,"):
        assert at(text) == Rules().start(2)


@pytest.mark.parametrize("limit", ["max_episode_steps", "max_steps"])
def test_a_truncated_game_ends_as_it_does_in_sync_vector_env(limit):
    def ending(mode):
        envs = vector(vectorization_mode=mode, **{limit: 1})
        envs.reset(seed=[1, 2, 3], options=MIDDLE)
        *_, terminated, truncated, info = envs.step([0, 0, 0])
        return terminated.tolist(), truncated.tolist(), info["ranking"].tolist()

    assert ending(None) == ending("sync")
    assert (ending(None)[1], np.any(ending(None)[2])) == ([True] * 3, limit == "max_steps")
