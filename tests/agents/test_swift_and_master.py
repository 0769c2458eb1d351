"""The two later players: Swift's integers and parts, and Master's rollouts."""

import numpy as np
import pytest

from helpers import ROOT, at, decisions
from ludo_agents import arena, compare, load
from ludo_agents.players.spec import Spec
from ludo_agents.tournament.driver import Driver
from ludo_agents.tournament.options import Options
from ludo_agents.value.search import every_face
from ludo_env.batch import States
from ludo_env.support import jit

pytestmark = pytest.mark.slow
SETUPS = [("star", 4), ("classic", 3), ("open", 2), ("star", ["red", "blue"]), ("open,teams", 4)]


def rolls(rules, players, step):
    return States.of(rules, *decisions(rules, players))[::step]


def test_swift_judges_alike_in_both_tiers_and_whoever_began():
    swift, states = load("swift"), States.concatenate(rolls(*own, 15) for own in SETUPS)
    compiled = swift.values(states)
    with jit.force(compiled=False):
        assert np.array_equal(swift.values(states), compiled)
    positions = decisions("star")[0][::30]
    assert np.array_equal(*(swift.win_chances(r, positions) for r in ("star", "star,no_roll_off")))


@pytest.mark.parametrize(("rules", "players"), SETUPS)
def test_swift_agrees_with_its_teacher(rules, players):
    states = rolls(rules, players, 2)
    assert np.abs(load("swift").values(states) - load("hard").values(states)).mean() < 0.025


def test_swift_is_small_and_beats_normal():
    assert (ROOT / "checkpoints/swift.safetensors").stat().st_size <= 5 * 10**6
    assert arena(["swift", "normal"], "star", 400)["agents"][0]["win_rate"] > 0.7


def test_a_guide_chooses_and_the_evaluator_judges():
    hard, easy, states = load("hard").values, load("easy").values, rolls("star", 4, 10)
    pawns, values = every_face(hard, states, easy)
    assert np.array_equal(pawns, every_face(easy, states)[0])
    assert np.array_equal(values[:, 2], hard(states.roll(3).play(pawns[:, 2])))


def test_master_moves_alike_in_any_batch_and_leaves_hard_only_where_moves_are_close(size):
    states = States.concatenate(rolls(*own, size(59, long=29)) for own in SETUPS)
    pawns = load("master", 1).moves(states)
    master = load("master", 2)
    assert [master.moves(states[row])[0] for row in range(0, len(states), 3)] == [*pawns[::3]]
    after = [
        load("hard").move_chances(states.rules(row), [states.position(row)], states.die[[row]])[0]
        for row in range(len(states))
    ]
    behind = np.nanmax(after, axis=1) - np.array(after)[np.arange(len(pawns)), pawns]
    assert 0 < behind.max() < 0.03


@pytest.mark.parametrize(
    ("name", "pawns"),
    [
        ("swift-1", "0030300000310121020200232030020230201003003230"),
        ("master-1", "0030300000310121220200232330020230221003003200"),
        pytest.param(
            "master-2", "0030300000310121220200232330220230221003003200", marks=pytest.mark.long
        ),
    ],
)
def test_their_moves_never_change(name, pawns):
    states = States.concatenate(rolls(*own, 29) for own in SETUPS)
    assert "".join(map(str, load(name).moves(states))) == pawns


def test_master_takes_a_win():
    assert load("master").choose("star", [at("red=53,h,h,h green=3,y,y,y")], [3]) == [0]


def test_master_plays_in_pieces_that_a_stop_need_not_wait_long_for():
    with Driver("star", 1000, 0, Options()) as driver:
        driver.enter("expert")
        driver.enter("master")
        assert [driver.piece_sizes([number], 2520).most_games for number in (0, 1)] == [252, 4]


def test_swift_may_measure_the_luck():
    table = ["hard-1", "normal"], "star", 30
    usual, swift = (
        arena(*table, **how)["agents"][0] for how in ({"luck": True}, {"judge": "swift"})
    )
    assert swift["win_rate"] == usual["win_rate"]
    assert 1.5 < swift["without_luck"]["saving"] != usual["without_luck"]["saving"]
    differences = (compare("easy", "random", games=40, judge=own) for own in (None, "swift"))
    assert len({result["difference"] for result in differences}) == 2


def test_a_run_that_has_a_players_name_needs_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "master").mkdir()
    (tmp_path / "master/agent.safetensors").write_bytes(b"")
    assert str(Spec.parse("master").exact) == "master-2"
    assert Spec.parse("./master").path.samefile(tmp_path / "master")
