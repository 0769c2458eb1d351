"""`LudoText-v0`: its prompts, its rewards, and what becomes of a reply without a move."""

import copy
import hashlib
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import ludo_agents
from helpers import PRESETS, at
from ludo_env import AgentError, IllegalMoveError, LudoError, Rules, describe, describe_rules
from ludo_env.engine.rules import distinct_moves

CAPTURE = {"position": at("red=28,9,y,y green=4,20,y,y"), "die": 2}  # pawn 0 captures
ALL_MAY_MOVE = {"position": at("red=28,9,3,40 green=4,20,y,y"), "die": 2}


def make(**options):
    usual = {"rules": "star", "players": 2, "opponents": "random"}
    return gymnasium.make("LudoText-v0", **usual | options)


def game(env, seed):
    """Each prompt with its info, and then the steps' rewards. The last prompt is the game's end."""
    choices = random.Random(seed)
    asked = [env.reset(seed=seed)]
    rewards = []
    terminated = False
    while not terminated:
        pawn = choices.choice(asked[-1][1]["legal"])
        prompt, reward, terminated, _, info = env.step(f"With my 1, I move pawn {pawn}.")
        assert (info["fault"], info["illegal"]) == (None, False)
        asked.append((prompt, info))
        rewards.append(reward)
    return asked, rewards


@pytest.mark.parametrize("options", [{}, {"judge": "swift", "illegal": "lose", "players": 4}])
def test_it_passes_gymnasiums_checker(options):
    check_env(make(**options).unwrapped, skip_render_check=True)


@pytest.mark.parametrize(("rules", "players"), [("star", 2), ("open,teams,pawns=2", 4)])
def test_it_plays_the_game_of_ludo_v0_and_asks_only_about_choices(rules, players):
    table = {"rules": rules, "players": players, "opponents": "random", "reward": "shaped"}
    env = make(**table)
    (*asked, (ending, last)), rewards = game(env, seed=3)
    numbers = gymnasium.make("Ludo-v0", skip_forced=True, **table)
    numbers.reset(seed=3)
    choices = random.Random(3)
    for (prompt, info), reward in zip(asked, rewards, strict=True):
        assert (numbers.unwrapped.position, numbers.unwrapped.die) == (
            info["position"],
            info["die"],
        )
        assert len(distinct_moves(Rules.parse(rules), info["position"], info["die"])) > 1
        assert describe(rules, info["position"], info["die"], brief=True) in prompt
        assert prompt in env.observation_space
        assert info["rules"] == describe_rules(rules)
        assert numbers.step(choices.choice(info["legal"]))[1] == reward
    assert ("won" in ending, last["legal"], last["die"]) == (True, [], 0)
    with pytest.raises(LudoError, match="the game is over"):
        env.step("Pawn 0")


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_a_prompts_position_is_brief(preset, size):
    env = make(rules=preset, opponents="heuristic")
    lengths = []
    for seed in range(size(3, long=20)):
        for prompt, info in game(env, seed)[0][:-1]:
            position = describe(preset, info["position"], info["die"], brief=True)
            assert position in prompt
            lengths.append(len(position))
    assert 300 < np.mean(lengths) <= 600


def test_the_prompts_of_version_0_never_change():
    games = (game(make(rules=rules, players=3), 1)[0] for rules in ("classic", "star,entry=any"))
    text = "".join(prompt + info["rules"] for asked in games for prompt, info in asked)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "da0c035e8eb43d93"


@pytest.mark.slow
def test_a_judge_prices_each_move_and_changes_no_prompt():
    asked, rewards = game(make(judge="swift"), seed=5)
    assert [prompt for prompt, _ in asked] == [prompt for prompt, _ in game(make(), seed=5)[0]]
    judge = ludo_agents.load("swift")
    choices = random.Random(5)
    for (_, info), reward in zip(asked, rewards, strict=False):
        (chances,) = judge.move_chances("star", [info["position"]], [info["die"]])
        assert reward == pytest.approx(chances[choices.choice(info["legal"])] - np.nanmax(chances))
    assert min(rewards) < -0.02 < max(rewards) == 0


@pytest.mark.parametrize(
    ("start", "reply", "fault"),
    [
        (CAPTURE, "Pawn 3", "chose pawn 3, which may not move"),
        (CAPTURE, "I rolled a 1.", "replied 'I rolled a 1.', which ends on no clear move"),
        (ALL_MAY_MOVE, "", "no clear move"),
        (ALL_MAY_MOVE, "Pawn 4", "chose pawn 4"),
    ],
)
def test_a_reply_without_a_legal_move_follows_the_option(start, reply, fault):
    def after(reply, **options):
        env = make(**options)
        env.reset(seed=0, options=start)
        return env.step(reply)

    *played, info = after(reply, judge="swift")
    assert played == list(after("Pawn 0", judge="swift")[:4])
    assert (info["illegal"], fault in info["fault"]) == (True, True)

    prompt, reward, terminated, _, info = after(reply, illegal="lose")
    assert ("no legal move" in prompt, reward, terminated) == (True, -1, True)
    assert fault in info["fault"]
    chances = ludo_agents.load("swift").move_chances("star", [start["position"]], [start["die"]])
    assert after(reply, illegal="lose", judge="swift")[1] == pytest.approx(-np.nanmax(chances))

    env = make(illegal="raise")
    env.reset(seed=0, options=start)
    with pytest.raises(IllegalMoveError, match=fault):
        env.step(reply)
    assert env.step("Pawn 0")[0] == played[0]


def test_a_bare_name_means_the_generation_that_was_newest():
    def meant(environment, name):
        env = gymnasium.make(environment, players=2, opponents=name).unwrapped
        return env._versus.league.bots[0].exact_name

    assert [meant("LudoText-v0", name) for name in (None, "hard", "hard-1", "swift+1")] == [
        *("normal-2", "hard-3", "hard-1", "swift-1+1")
    ]
    assert [meant("Ludo-v0", name) for name in (None, "hard")] == ["normal-1", "hard-1"]


def test_a_copy_goes_on_as_its_original():
    env = make(judge="swift")
    env.reset(seed=1, options=CAPTURE)
    assert copy.deepcopy(env).step("Pawn 1")[:4] == env.step("Pawn 1")[:4]


def test_many_games_side_by_side():
    table = {"rules": "star,pawns=2,entry=any", "players": 2, "opponents": "random"}
    envs = gymnasium.make_vec("LudoText-v0", 2, **table)
    prompts, _ = envs.reset(seed=0)
    assert prompts[1] == make(**table).reset(seed=1)[0]
    assert sum(envs.step(["Pawn 0", "?"])[2].sum() for _ in range(60)) > 1
    with pytest.raises(LudoError, match="shared_memory"):
        gymnasium.make_vec("LudoText-v0", 2, vectorization_mode="async", **table)


class Scores:
    def values(self, states):
        return states.pawns.sum(axis=2)


def test_bad_input():
    with pytest.raises(AgentError, match="the judge must have `values`"):
        make(judge="heuristic")
    with pytest.raises(LudoError, match="leave out `reward`"):
        make(judge="swift", reward="shaped")
    with pytest.raises(LudoError, match="did you mean 'judge'"):
        make(juge="swift")
    env = make(judge=Scores())
    env.reset(seed=0, options=CAPTURE)
    with pytest.raises(LudoError, match="a reply is a text, not 0"):
        env.step(0)
    with pytest.raises(AgentError, match="values are from 0 to 1"):
        env.step("Pawn 0")
