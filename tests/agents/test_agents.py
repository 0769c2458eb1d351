import sys

import numpy as np
import pytest

import ludo_agents
import oracle
from helpers import PRESETS, at, decisions
from ludo_agents import ValueAgent, arena, load
from ludo_agents.players.expert import CLOSE
from ludo_agents.players.lapses import Lapses
from ludo_env import AgentError, FileError, LudoError, Rules, ludo_v0
from ludo_env.batch import BatchEnv

HARD = load("hard")
PLAYERS = [name for name in ludo_agents.NAMES if name != "perfect"]


@pytest.mark.parametrize("rules", [*PRESETS, "none"])
def test_heuristic_plays_a_move_with_the_highest_score(rules):
    rules = Rules.parse(rules)
    positions, dice = decisions(rules)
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
        ("star", 2, 89.7),
        ("open", 2, 89.6),
        ("classic", 4, 68.7),
        ("star", 4, 80.1),
        ("open", 4, 79.3),
    ],
)
@pytest.mark.slow
def test_heuristic_reproduces_its_published_win_rates(rules, players, expected):
    result = arena(["heuristic"] + ["random"] * (players - 1), rules, 10_000, threads=2)
    assert 100 * result["agents"][0]["win_rate"] == pytest.approx(expected, abs=1.5)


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
def test_expert_looks_two_rolls_ahead_between_its_two_best_moves():
    rules, expert, overruled = Rules.preset("star"), load("expert"), 0
    positions, dice = decisions(rules, 3)
    for position in [*positions[::60], positions[-1]]:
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
def test_each_lapse_causes_its_own_mistake():
    def habits(**lapses):
        agent = ValueAgent("careless", HARD.evaluator, Lapses(**lapses))
        entry = arena([agent, "heuristic"], "star", 400)["agents"][0]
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


@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.slow
def test_each_level_beats_the_one_below_and_errs_as_described(rules):
    ladder, habits = ["random", "easy", "normal", "hard"], {}
    for lower, higher in zip(ladder, ladder[1:], strict=False):  # noqa: RUF007
        habits[higher] = arena([higher, lower], rules, 2000, seed=11)["agents"][0]
        assert habits[higher]["win_rate"] > 0.62
    easy, normal, hard = habits.values()
    assert easy["takes_capture"] < normal["takes_capture"]
    assert easy["stops_in_reach"] > normal["stops_in_reach"] > hard["stops_in_reach"]


@pytest.mark.slow
def test_hard_beats_a_table_of_heuristics():
    assert (
        arena(["hard"] + ["heuristic"] * 3, "star", 2000, seed=11)["agents"][0]["win_rate"] > 0.36
    )


OWN = """
def last(observation):
    return observation["action_mask"].nonzero()[0][-1]

class First:
    def act(self, observation):
        return observation["action_mask"].argmax()
"""


def test_own_agents_load_from_files_and_modules(tmp_path, monkeypatch):
    folder = tmp_path / "mes pièces"
    folder.mkdir()
    (folder / "my_agents.py").write_text(OWN)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(folder)
    for spec, pawn in ((f"{folder}/my_agents.py:last", 3), ("my_agents:First", 0)):
        assert load(spec).choose("star", [Rules().start()], [6]) == [pawn]
    for spec, cause in (
        ("my_agents.py:lats", "did you mean 'last'"),
        ("my_agents.py", "say which function"),
        ("missing.py:act", "FileNotFoundError"),
        ("no_such_module:act", "ModuleNotFoundError"),
    ):
        with pytest.raises(AgentError, match=cause):
            load(spec)


def test_unknown_names():
    assert load(" Hard ").name == "hard"
    with pytest.raises(AgentError, match="did you mean 'heuristic'"):
        load("heuristik")
    with pytest.raises(FileError, match="no file or folder runs/none"):
        load("runs/none")
