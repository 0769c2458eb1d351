"""Two players on neighbouring seats, in every part of the product."""

import gymnasium
import numpy as np
import pytest

from helpers import at, decisions, first, long, random_game
from ludo_agents import arena, grade, load, solve
from ludo_env import AgentError, Game, Record, Rules, ludo_v0
from ludo_env.batch import States
from ludo_env.engine.board import NEIGHBOURS

RED_AND_BLUE = ["red", "blue"]


@pytest.mark.parametrize("seats", NEIGHBOURS)
def test_they_take_turns_and_survive_records_and_observations(seats):
    game = random_game("star,pawns=2", seats)
    assert {turn.position.turn for turn in game.turns} == set(seats)
    assert Record.parse(str(Record.of(game))).replay().position == game.position
    states, hard = States.of(game.rules, *decisions(game.rules, seats))[::8], load("hard")
    assert hard.act(states.observe()).tolist() == hard.moves(states).tolist()
    again = States(game.rules, states.pawns, states.turn)
    assert (again.seated == states.seated).all()


def test_the_default_stays_opposite():
    assert Game(players=2).start.seats == (0, 2)
    assert Rules(roll_off=False).start(["green", "blue"]).turn == 1


def test_the_environments_seat_them():
    env = ludo_v0.env("star,pawns=1", RED_AND_BLUE)
    env.reset(seed=0)
    assert env.unwrapped.position.seats == (0, 1)
    single = gymnasium.make("Ludo-v0", rules="star,pawns=1", players=RED_AND_BLUE)
    observation, ended = single.reset(seed=0)[0], False
    while not ended:
        observation, reward, ended, *_ = single.step(first(observation))
    assert abs(reward) == 1


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["classic", long("star"), long("open"), "star,pawns=2"])
def test_hard_plays_them_well(rules):
    """Its parts for two players would lose nine games in ten."""
    result = arena(["hard", "heuristic"], rules, 300, players=RED_AND_BLUE)
    assert result["agents"][0]["win_rate"] > 0.53
    assert "red and blue" in result.report()


@pytest.mark.slow
def test_the_solver_declines_them_and_no_table_is_misread(ludo):
    rules = solve("classic,pawns=1").rules
    states = States.of(rules, [at("red=5,h,h,h blue=40,h,h,h")])
    with pytest.raises(AgentError, match="opposite"):
        load("perfect").values(states)
    assert np.array_equal(load("expert").values(states), load("hard+2").values(states))
    assert grade("easy", rules, 2, players=RED_AND_BLUE)["judge"] == "expert"
    assert "opposite" in ludo("solve", "--players", "red,blue")[2]


def test_the_terminal_game_seats_the_colours_that_are_named(ludo):
    out = ludo("play", "--watch", "--color", "yellow", "red", "--pawns", 1, "--seed", 1)[1]
    assert "wins!" in out
    assert "Red (" in out and "Green" not in out and "Blue" not in out
    assert "one for each of 3" in ludo("play", "--color", "red", "blue", "--players", 3)[2]
