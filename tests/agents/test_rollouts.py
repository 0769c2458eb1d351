"""Rollouts, `ludo analyse`, and arenas from a position."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from helpers import at, decisions, first, timeless
from ludo_agents import arena, load, rollout
from ludo_agents.measures.arena import stored_standings
from ludo_agents.value.lines import Lines
from ludo_env import AgentError, LudoError, PositionError, Record, Rules
from ludo_env.batch import States
from ludo_env.engine.rules import distinct_moves

pytestmark = pytest.mark.slow
THREE_MOVES = "red=28,9,y,y green=8,20,y,y turn=red"
LATE = "red=45,38,h,h green=15,44,h,h turn=red"
QUICK = {"agent": "heuristic", "judge": "easy", "games": 12}


def test_every_move_gets_the_same_dice_and_the_first_rolls_are_spread_evenly():
    starts, keys = States.of("star", [THREE_MOVES, LATE]), np.array([7, 7])
    begun, dice, _ = Lines.of(starts, keys, range(1296), None)
    assert (begun.faces[:, ::2] == begun.faces[:, 1::2]).all()
    assert (dice[::2] == dice[1::2]).all()
    for rolls in (1, 2, 4):
        assert len({*map(tuple, begun.faces[:rolls, : 2 * 6**rolls].T)}) == 6**rolls
    later = Lines.of(starts, keys, range(100, 200), None)
    assert (later.starts.faces == begun.faces[:, 200:400]).all()


def test_each_spread_roll_is_fair_in_a_single_line():
    starts = States.of("star", [LATE])[np.zeros(6000, int)]
    faces = Lines.of(starts, np.arange(6000) << 20, range(1), None).starts.faces
    assert all(abs(np.bincount(roll)[1:] - 1000).max() < 110 for roll in faces)
    assert abs(np.bincount(6 * faces[0] + faces[1])[7:] - 6000 / 36).max() < 50


def test_moves_come_best_first_with_paired_intervals():
    best, *others = moves = rollout("star", THREE_MOVES, 6, games=36, rolls=4)["moves"]
    assert [move["pawn"] for move in moves] == [2, 0, 1]  # the two in the yard are one move
    assert (best["behind"], best["behind_interval"]) == (0, [0, 0])
    for move in others:
        low, high = move["behind_interval"]
        assert 0 < low < move["behind"] < high
        assert move["behind"] == pytest.approx(best["chance"] - move["chance"])
        assert move["interval"][0] < move["chance"] < move["interval"][1]


def test_intervals_hold_the_solved_values(solved, size):
    rules, perfect, judge, held = solved.rules, load("perfect"), load("hard-1"), []
    for seed in range(size(6, long=400)):
        rolls = zip(*decisions(rules, 2, seed), strict=True)
        for position, die in [r for r in rolls if len(distinct_moves(rules, *r)) > 1][-6:][:1]:
            truth = perfect.move_chances(rules, [position], [die])[0]
            how = {"agent": perfect, "judge": judge, "games": 72, "seed": seed}
            best, other = rollout(rules, position, die, **how)["moves"]
            gap = truth[best["pawn"]] - truth[other["pawn"]]
            pairs = (truth[best["pawn"]], best["interval"]), (gap, other["behind_interval"])
            held += [low <= value <= high for value, (low, high) in pairs]
            assert best["interval"][1] - best["interval"][0] < 0.05  # plain games give 0.2
    assert np.mean(held) >= size(0.85, long=0.93)


def test_with_a_perfect_judge_one_game_is_exact_and_so_is_a_short_one(solved):
    truth = load("perfect").move_chances(solved.rules, [at(LATE)], [3])[0]
    for rolls in (None, 3):
        how = {"agent": "perfect", "judge": "perfect", "games": 1, "rolls": rolls}
        for move in rollout(solved.rules, LATE, 3, **how)["moves"]:
            assert move["chance"] == pytest.approx(truth[move["pawn"]], abs=1e-4)


def test_it_estimates_the_agent_that_plays_and_not_the_judge():
    position = "red=10,20,h,h green=10,20,h,h turn=red"
    plain = arena([first, first], "star", 4000, position=position)["first_player"]
    found = rollout("star", position, agent=first, judge="easy", games=400)
    assert abs(found["chances"][0] - plain["win_rate"]) < 0.035
    assert sum(found["chances"]) == pytest.approx(1)
    assert found["intervals"][1] == [0, 0]


def test_partners_share_a_chance_and_a_finished_player_moves_for_the_other():
    position = "red=h,h,h,h blue=40,50,h,h green=30,45,h,h yellow=50,44,h,h turn=red teams"
    chances = rollout("star,teams", position, **QUICK)["chances"]
    assert chances[:2] == pytest.approx(chances[2:])
    assert chances[0] + chances[1] == pytest.approx(1)
    assert {m["pawn"] for m in rollout("star,teams", position, 2, **QUICK)["moves"]} == {0, 1}


def test_a_winning_move_and_a_roll_without_one():
    position = "red=54,h,h,h blue=50,h,h,h turn=red"
    assert rollout("classic", position, 2, **QUICK)["moves"][0]["chance"] == 1
    result = rollout("classic", position, 5, **QUICK)
    assert [move["pawn"] for move in result["moves"]] == [None]
    assert "home needs an exact 2" in result.report()


def test_a_seed_repeats_whoever_plays():
    how = QUICK | {"games": 300, "rolls": 6}
    alone = rollout("star", THREE_MOVES, 6, threads=1, **how)
    with ThreadPoolExecutor(2) as executor:
        assert rollout("star", THREE_MOVES, 6, executor=executor, **how) == alone
    assert rollout("star", THREE_MOVES, 6, seed=1, **how)["moves"] != alone["moves"]


def test_an_agents_faults_are_counted():
    how = QUICK | {"agent": lambda observation: 9}
    with pytest.raises(AgentError, match="illegal"):
        rollout("star", THREE_MOVES, 6, **how)
    assert rollout("star", THREE_MOVES, 6, on_fault="forfeit", **how)["faults"]["illegal"] == 36


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"position": "red=1,2 green=y,y,y,y turn=red"}, PositionError, "four pawns"),
        ({"position": "red=h,h,h,h green=y,y,y,y turn=red"}, PositionError, "game is over"),
        ({"position": 7}, PositionError, "expected a Position"),
        ({"rules": "star,pawns=2"}, PositionError, "other pawns must be home"),
        ({"die": 0}, LudoError, "the die must be"),
        ({"die": 2.5}, LudoError, "the die must be"),
        ({"games": 0}, LudoError, "games must be"),
        ({"rolls": 0}, LudoError, "rolls must be"),
        ({"judge": "random"}, AgentError, "must have `values`"),
    ],
)
def test_bad_arguments(changes, error, message):
    with pytest.raises(error, match=message):
        rollout(**{"rules": "star", "position": THREE_MOVES, "die": 6} | changes)


def test_analyse_draws_estimates_and_rolls_out(ludo):
    flags = "--die", 6, "--rules", "star", "--games", 36, "--rolls", 4
    status, out, err = ludo("analyse", THREE_MOVES, *flags)
    assert (status, err) == (0, "")
    assert out.index("die [6]") < out.index("Hard's estimate") < out.index("Pawn 2 is best")
    assert out.count("out of the yard; rolls again") == 2
    printed = json.loads(ludo("analyze", *THREE_MOVES.split(), *flags, "--json")[1])
    assert printed == rollout("star", THREE_MOVES, 6, games=36, rolls=4)


def test_analyse_says_when_moves_cannot_be_told_apart(ludo):
    out = ludo("analyse", "red=52,53,h,h green=y,y,y,y turn=red", "--die", 1, "--games", 6)[1]
    assert "cannot be told apart" in out


def test_analyse_from_the_start_finds_what_going_first_is_worth(ludo):
    flags = "--rules", "classic,pawns=1,entry=any", "--players", 2, "--games", 216
    assert "points above an equal share of 50.0%" in ludo("analyse", "start", *flags)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([THREE_MOVES, "--die", 7], "the die must be"),
        (["red=1,2,3,99 green=y,y,y,y turn=red"], "progress of a red pawn"),
        ([THREE_MOVES, "--players", 2], "names its own"),
        ([THREE_MOVES, "--games", -1], "games must be"),
        (["--players", "red,pink"], "colour"),
    ],
)
def test_analyse_refuses(arguments, message, ludo):
    status, _, err = ludo("analyse", *arguments)
    assert status == 1
    assert message in err


def test_an_arena_goes_on_from_a_position(tmp_path, ludo):
    lopsided, store = "red=50,h,h,h blue=y,y,y,y turn=blue", tmp_path / "a.db"
    how = {"position": lopsided, "store": store}
    result = arena(["random", "heuristic"], "star", 20, records=tmp_path / "games", **how)
    assert [entry["win_rate"] for entry in result["agents"]] == [0.5, 0.5]  # each is red in turn
    assert result["first_player"]["win_rate"] == 0
    record = Record.load(tmp_path / "games/game-000001.ludo")
    assert (record.start, record.replay().winner) == (at(lopsided), 0)
    assert timeless(stored_standings(store))["position"] == result["position"] == str(at(lopsided))
    with pytest.raises(LudoError, match="have position = red=50"):
        arena(["random", "heuristic"], "star", 20, players=["red", "blue"], store=store)
    with pytest.raises(LudoError, match="other players"):
        arena(["random"] * 3, Rules(), 20, players=3, position=lopsided)
    assert "From red=50" in ludo("arena", "random", "easy", "--position", lopsided, "--games", 2)[1]
