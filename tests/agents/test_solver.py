import itertools
import json

import numpy as np
import pytest

import oracle
from helpers import HOUSE, MIXES, at, decisions
from ludo_agents import arena, grade, load, solve
from ludo_agents.solver import solutions
from ludo_env import AgentError, LudoError, Position, Rules

pytestmark = pytest.mark.slow


def test_the_first_players_published_chance(solved, ludo):
    assert solved.first_player_chance == pytest.approx(0.510200, abs=1e-6)
    assert "chance to win is 0.510200" in ludo("solve", "--pawns", 2, "--rules", "classic")[1]


def check_bellman(rules, positions):
    """Each value is the mean over the faces of the best move, as the oracle plays it."""
    perfect = load("perfect")
    for position, value in zip(positions, perfect.win_chances(rules, positions), strict=True):
        state, best = (position.pawns, position.turn, position.sixes), []
        for die in range(1, 7):
            pawns = oracle.legal_moves(rules, *state, die) or [None]
            after = [Position(*oracle.play(rules, *state, die, pawn)) for pawn in pawns]
            best.append(perfect.win_chances(rules, after)[:, position.turn].max())
        assert value[position.turn] == pytest.approx(np.mean(best), abs=1e-6)


def test_two_pawn_values_solve_the_oracles_game(solved):
    check_bellman(solved.rules, decisions(solved.rules, ["blue", "yellow"])[0])
    check_bellman(Rules(), [at("red=h,28,h,9 green=4,h,4,h sixes=2")])


def test_one_pawn_values_solve_it_under_every_mix():
    for rules in MIXES[::2]:
        rules = Rules.parse(f"{rules},pawns=1")
        check_bellman(rules, decisions(rules, 2)[0][::3])


@pytest.mark.parametrize("switch", HOUSE[:-1])
def test_and_under_each_house_rule_in_a_table_of_its_own(switch):
    rules = Rules.parse(f"star,{switch},pawns=1")
    assert solve(rules).first_player_chance != solve("star,pawns=1").first_player_chance
    assert solutions.table_path(rules) != solutions.table_path(Rules.parse("star,pawns=1"))
    check_bellman(rules, decisions(rules, 2)[0][::3])


def test_grades(solved, ludo, size):
    games = size(400, long=2000)
    grades = [grade(name, games=games) for name in ("perfect", "hard", "heuristic", "random")]
    assert (grades[0]["best_moves"], grades[0]["points_lost"]) == (1, pytest.approx(0, abs=1e-4))
    assert grades[1]["points_lost"] < 1
    for better, worse in itertools.pairwise(grades):
        assert better["points_lost"] < worse["points_lost"]
        assert better["best_moves"] > worse["best_moves"]
    wins = arena(["random", "perfect"], solved.rules, 10 * games)["agents"][0]["win_rate"]
    assert grades[-1]["points_lost"] == pytest.approx(50 - 100 * wins, abs=size(2.5, long=1.2))
    assert json.loads(ludo("grade", "hard", "--games", games, "--json")[1]) == grades[1]


def test_larger_games_are_refused():
    with pytest.raises(LudoError, match="3,513,025,200 positions"):
        solve("star,pawns=3")
    with pytest.raises(AgentError, match="at most two pawns"):
        load("perfect").choose("star", [Rules().start(2)], [6])


def test_the_cache_is_used_and_mended(monkeypatch, caplog):
    first = solve("star,pawns=1")
    with monkeypatch.context() as patch:
        patch.setattr(solutions, "iterate", None)
        assert np.array_equal(solve("star,pawns=1").values, first.values)
    solutions.table_path(first.rules).write_bytes(b"torn")
    assert np.array_equal(solve("star,pawns=1").values, first.values)
    assert solutions.cached(first.rules)


def test_solving_needs_no_cache(home):
    home.touch()
    assert 0.5 < solve("star,pawns=1").first_player_chance < 0.53
