import numpy as np
import pytest

import ludo_agents
import oracle
from helpers import EVERY_HOUSE_RULE, PRESETS, at, decisions, long
from ludo_agents import ValueAgent, arena, load
from ludo_agents.players.expert import CLOSE
from ludo_agents.players.lapses import Lapses
from ludo_agents.value.features.layout import HIT_SOON
from ludo_env import AgentError, FileError, LudoError, Rules, ludo_v0
from ludo_env.batch import BatchEnv, States

HARD = load("hard")
PLAYERS = [name for name in ludo_agents.NAMES if name != "perfect"]


@pytest.mark.parametrize(
    "rules", [*PRESETS, "none", "classic,teams,entry=one_or_six", "entry=any,no_exact_home"]
)
def test_heuristic_plays_a_move_with_the_highest_score(rules):
    rules = Rules.parse(rules)
    positions, dice = (items[::-3] for items in decisions(rules))
    pawns = load("heuristic", 0).choose(rules, positions, dice)
    for position, die, pawn in zip(positions, dice, pawns, strict=True):
        scores = {
            legal: oracle.heuristic_score(rules, position.pawns, position.turn, die, legal)
            for legal in rules.legal_moves(position, die)
        }
        assert scores[pawn] == max(scores.values())


@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_ties_are_broken_evenly(name):
    pawns = load(name, 0).choose("classic", [at("red=y,y,h,y green=y,y,y,y")] * 900, [6] * 900)
    assert np.bincount(pawns).tolist() == pytest.approx([300, 300, 0, 300], abs=45)


@pytest.mark.parametrize(
    ("rules", "players", "expected"),
    [
        ("classic", 2, 85.6),
        long("star", 2, 89.7),
        ("open", 2, 89.6),
        long("classic", 4, 68.7),
        ("star", 4, 80.1),
        long("open", 4, 79.3),
    ],
)
@pytest.mark.slow
def test_heuristic_reproduces_its_published_win_rates(rules, players, expected, size):
    games, within = size((1500, 3), long=(10_000, 1.5))
    result = arena(["heuristic"] + ["random"] * (players - 1), rules, games)
    assert 100 * result["agents"][0]["win_rate"] == pytest.approx(expected, abs=within)


@pytest.mark.slow
@pytest.mark.parametrize("name", PLAYERS)
def test_act_and_choose_agree_and_are_legal(name):
    envs = BatchEnv(16, "star", 3, seed=0)
    step = envs.reset()
    for _ in range(60):
        step = envs.step(step.action_mask.argmax(axis=1))
    positions, dice = ([get(game) for game in range(16)] for get in (envs.position, envs.die))
    pawns = load(name, 1).act({"observation": step.observation, "action_mask": step.action_mask})
    assert pawns.tolist() == load(name, 1).choose("star", positions, dice)
    assert step.action_mask[np.arange(16), pawns].all()
    one = load(name, 1).act(
        {"observation": step.observation[0], "action_mask": step.action_mask[0]}
    )
    assert (type(one), one) == (int, pawns[0])


@pytest.mark.parametrize("name", PLAYERS)
def test_no_move_and_no_position(name):
    assert load(name).choose("star", [Rules().start()], [3]) == [None]
    assert load(name).choose("star", [], []) == []


def test_bad_questions():
    hard, env = load("hard"), ludo_v0.env()
    env.reset(seed=0)
    waiting = next(agent for agent in env.agents if agent != env.agent_selection)
    for observation, cause in (
        (env.observe(waiting), "not this player's turn"),
        (np.full(85, np.nan), "offers no move"),
        (np.zeros(3), "shape"),
        ({}, "expected an observation"),
    ):
        with pytest.raises(LudoError, match=cause):
            hard.act(observation)
    with pytest.raises(LudoError, match="a die for each"):
        hard.choose("star", [env.position], [1, 2])


def test_act_refuses_altered_numbers_and_honours_a_narrowed_mask():
    envs = BatchEnv(2, "star", 2, seed=0)
    step = envs.reset(options={"position": at("red=28,9,y,y green=8,4,y,y"), "die": 6})
    numbers, noise = step.observation, np.random.default_rng(0).normal(0, 0.02, (2, 85))
    for altered in (numbers.astype(int), numbers.astype(int) * 1.0, (numbers + noise).clip(0, 1)):
        with pytest.raises(LudoError, match="cast to integers, rescaled or given noise"):
            HARD.act(altered)
    assert HARD.act(numbers.astype(np.float16)).tolist() == HARD.act(numbers).tolist()
    for name in PLAYERS:
        masks = np.array([[0, 1, 0, 0], [0, 0, 0, 1]])
        assert load(name).act({"observation": numbers, "action_mask": masks}).tolist() == [1, 3]
    step = envs.reset(options={"position": at("red=28,9,y,y green=8,4,y,y"), "die": 1})
    with pytest.raises(LudoError, match="row 1: action_mask allows none of the legal pawns"):
        HARD.act({"observation": step.observation, "action_mask": masks})


@pytest.mark.parametrize("name", PLAYERS)
@pytest.mark.slow
def test_every_agent_plays_every_house_rule(name):
    rules = Rules.parse(f"{EVERY_HOUSE_RULE},pawns=2")
    positions, dice = (items[::-20] for items in decisions(rules))
    for position, die, pawn in zip(
        positions, dice, load(name).choose(rules, positions, dice), strict=True
    ):
        assert pawn in rules.legal_moves(position, die)


def test_a_seats_chance_is_its_teams():
    chances = HARD.win_chances("star,teams", decisions("star,teams")[0][::40])
    assert np.array_equal(chances[:, :2], chances[:, 2:])
    assert chances.sum(axis=1) == pytest.approx(2)


def test_the_features_follow_the_rules_in_force():
    def hit_soon(rules, text):
        states = States.of(rules, [text])
        return ludo_agents.features(states)[0, 1, HIT_SOON] / 3  # of the seat after the roller

    on_start = "red=y,y,y,y blue=39,h,h,h green=y,y,y,y turn=red"
    eight_ahead = "red=10,h,h,h blue=5,h,h,h green=y,y,y,y turn=red"
    chances = [hit_soon(rules, on_start) for rules in ("classic", "entry=one_or_six", "entry=any")]
    assert chances == pytest.approx([1 / 6, 2 / 6, 1])
    assert hit_soon("classic", eight_ahead) == pytest.approx(1 / 36)
    assert hit_soon("no_six_bonus", eight_ahead) == 0
    states = States.of("entry=any", [on_start])
    assert np.array_equal(
        ludo_agents.features(states)[..., :192], ludo_agents.features(states, version=1)
    )


def test_win_chances_go_by_seat():
    ahead, won = at("blue=y,y,y,y yellow=h,h,h,53 turn=blue"), at("red=y,y,y,y green=h,h,h,h")
    chances = HARD.win_chances("star", [ahead, won])
    assert chances == pytest.approx(np.array([[0, 0, 0, 1], [0, 0, 1, 0]]), abs=0.01)
    assert chances[0, 0] == chances[0, 2] == 0
    assert chances.sum(axis=1) == pytest.approx(1)


def looking_ahead(rules, position, depth):
    """Expectimax, one position at a time."""
    if not depth or position.winner is not None:
        return HARD.win_chances(rules, [position])[0]
    best = []
    for die in range(1, 7):
        after = [
            rules.play(position, die, pawn) for pawn in rules.legal_moves(position, die) or [None]
        ]
        chosen = after[HARD.win_chances(rules, after)[:, position.turn].argmax()]
        best.append(looking_ahead(rules, chosen, depth - 1))
    return np.mean(best, axis=0)


@pytest.mark.slow
def test_expert_looks_two_rolls_ahead_between_its_two_best_moves(size):
    rules, expert, overruled = Rules.preset("star"), load("expert"), 0
    positions, dice = decisions(rules, 3)
    for position in [*positions[:: size(200, long=60)], positions[-1]]:
        assert expert.win_chances(rules, [position])[0] == pytest.approx(
            looking_ahead(rules, position, 2)
        )
    glances, deep = (agent.move_chances(rules, positions, dice) for agent in (HARD, expert))
    for glance, chances, pawn in zip(
        glances, deep, expert.choose(rules, positions, dice), strict=True
    ):
        top = np.unique(glance[glance > np.nanmax(glance) - CLOSE])[-2:]
        assert chances[pawn] == chances[np.isin(glance, top)].max()
        overruled += glance[pawn] != top[-1]
    assert overruled > 0


@pytest.mark.slow
def test_each_lapse_causes_its_own_mistake(size):
    def habits(**lapses):
        agent = ValueAgent("careless", load("hard-1").evaluator, Lapses(**lapses))
        entry = arena([agent, "heuristic"], "star", size(150, long=400))["agents"][0]
        return np.array([entry["takes_capture"], entry["stops_in_reach"]])

    sharp = habits()
    captures, stops = habits(miss_capture=1) - sharp
    assert captures < -0.2
    assert stops < 0.06
    captures, stops = habits(miss_threat=1) - sharp
    assert captures > -0.1
    assert stops > 0.06

    capture_or_run = "classic", [at("red=10,30,y,y green=38,h,y,y")], [2]
    assert HARD.choose(*capture_or_run) == [0]
    assert ValueAgent("hasty", HARD.evaluator, Lapses(hurry=0.9)).choose(*capture_or_run) == [1]


@pytest.mark.parametrize("rules", [long("classic"), "star", long("open")])
@pytest.mark.slow
def test_each_level_beats_the_one_below_and_errs_as_described(rules, size):
    ladder, habits = ["random", "easy", "normal", "hard"], {}
    for lower, higher in zip(ladder, ladder[1:], strict=False):  # noqa: RUF007
        habits[higher] = arena([higher, lower], rules, size(500, long=2000), seed=11)["agents"][0]
        assert habits[higher]["win_rate"] > size(0.58, long=0.62)
    easy, normal, hard = habits.values()
    assert easy["takes_capture"] < normal["takes_capture"]
    assert easy["stops_in_reach"] > normal["stops_in_reach"] > hard["stops_in_reach"]


@pytest.mark.parametrize("rules", ["classic", long("star"), long("open")])
@pytest.mark.slow
def test_normal_beats_easy_where_pawns_come_out_on_any_roll(rules, size):
    result = arena(["normal", "easy"], f"{rules},entry=any", size(400, long=1000), seed=11)
    assert result["agents"][0]["win_rate"] > 0.58


@pytest.mark.slow
def test_hard_beats_a_table_of_heuristics(size):
    result = arena(["hard"] + ["heuristic"] * 3, "star", size(300, long=2000), seed=11)
    assert result["agents"][0]["win_rate"] > 0.36


def test_unknown_names():
    assert [load(name).name for name in (" Hard ", "easy-1")] == ["hard", "easy-1"]
    with pytest.raises(AgentError, match="did you mean 'heuristic'"):
        load("heuristik")
    with pytest.raises(FileError, match="no file or folder runs/none"):
        load("runs/none")
