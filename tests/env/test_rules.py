"""A scenario for each sentence of the rules."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import at
from ludo_env import Game, IllegalMoveError, LudoError, Position, PositionError, Rules

CLASSIC, STAR, OPEN = map(Rules.preset, ("classic", "star", "open"))
BARE = Rules(blocks=False)
Y = "y,y,y,y"

# Rules, position, die, and the pawns that may move. Green's progress p is red's p + 26.
LEGAL = {
    "the yard needs a 6": (CLASSIC, f"red={Y} green={Y}", 5, ()),
    "a 6 brings any pawn out": (CLASSIC, f"red={Y} green={Y}", 6, (0, 1, 2, 3)),
    "home needs the exact roll": (CLASSIC, f"red=52,53,54,h green={Y}", 3, (0, 1)),
    "the third 6 is not played": (CLASSIC, f"red=1,y,y,y green={Y} sixes=2", 6, ()),
    "other faces after two 6s are": (CLASSIC, f"red=1,y,y,y green={Y} sixes=2", 5, (0,)),
    "own pawns pass and share": (CLASSIC, f"red=1,2,4,4 green={Y}", 3, (0, 1, 2, 3)),
    "a block is not passed or landed on": (CLASSIC, "red=26,27,28,y green=4,4,y,y", 3, (0,)),
    "without blocks it is": (OPEN, "red=26,27,28,y green=4,4,y,y", 3, (0, 1, 2)),
    "three pawns block too": (CLASSIC, "red=28,y,y,y green=4,4,4,y", 3, ()),
    "a block blocks on a safe square": (STAR, "red=32,33,y,y green=8,8,y,y", 2, ()),
    "a block on the start shuts the yard": (STAR, "red=y,y,y,1 green=26,26,y,y", 6, (3,)),
    "a block past the start does not": (CLASSIC, "red=y,h,h,h green=27,27,y,y", 6, (0,)),
    "two colours are no block": (
        STAR,
        f"red=31,32,y,y blue=21,y,y,y green=8,y,y,y yellow={Y}",
        3,
        (0, 1),
    ),
    "a pawn leaves a square with a block": (STAR, "red=34,y,y,y green=8,8,y,y", 1, (0,)),
    "a block off the path is ignored": (CLASSIC, "red=49,y,y,y green=25,25,26,26", 4, (0,)),
    "a block on the last square is not": (CLASSIC, "red=49,y,y,y green=24,24,y,y", 4, ()),
    "a column holds no block": (CLASSIC, "red=24,50,y,y green=52,52,y,y", 4, (0, 1)),
    "a block across square 0": (CLASSIC, "red=1,1,y,y green=24,20,y,y turn=green", 5, (1,)),
    "nothing moves once the game is won": (CLASSIC, "red=h,h,h,h green=1,y,y,y turn=green", 1, ()),
}

# Rules, position, die, pawn, and the position after.
PLAYED = {
    "play passes clockwise": (
        CLASSIC,
        f"red={Y} blue={Y} green={Y}",
        1,
        None,
        f"red={Y} blue={Y} green={Y} turn=blue",
    ),
    "and skips empty seats": (
        CLASSIC,
        f"red={Y} blue={Y} green={Y} turn=green",
        1,
        None,
        f"red={Y} blue={Y} green={Y}",
    ),
    "a pawn comes out on its start": (
        CLASSIC,
        f"red={Y} green={Y}",
        6,
        2,
        f"red=y,y,0,y green={Y} sixes=1",
    ),
    "one pawn moves the whole roll": (
        CLASSIC,
        f"red=3,9,y,y green={Y}",
        4,
        1,
        f"red=3,13,y,y green={Y} turn=green",
    ),
    "a 6 without a move rolls again": (
        CLASSIC,
        f"red=53,h,h,h green={Y} sixes=1",
        6,
        None,
        f"red=53,h,h,h green={Y} sixes=2",
    ),
    "the third 6 ends the turn": (
        STAR,
        f"red=6,y,y,y green={Y} sixes=2",
        6,
        None,
        f"red=6,y,y,y green={Y} turn=green",
    ),
    "a bonus roll resets the sixes": (
        STAR,
        "red=28,y,y,y green=4,y,y,y sixes=2",
        2,
        0,
        f"red=30,y,y,y green={Y}",
    ),
    "a capture without a bonus": (
        CLASSIC,
        "red=28,y,y,y green=4,9,y,y",
        2,
        0,
        "red=30,y,y,y green=y,9,y,y turn=green",
    ),
    "passing captures nothing": (
        CLASSIC,
        "red=28,y,y,y green=4,y,y,y",
        3,
        0,
        "red=31,y,y,y green=4,y,y,y turn=green",
    ),
    "a stack is captured whole": (
        BARE,
        "red=28,y,y,y green=4,4,4,y",
        2,
        0,
        f"red=30,y,y,y green={Y} turn=green",
    ),
    "a star is safe": (
        STAR,
        "red=32,y,y,y green=8,y,y,y",
        2,
        0,
        "red=34,y,y,y green=8,y,y,y turn=green",
    ),
    "but not under classic": (
        CLASSIC,
        "red=32,y,y,y green=8,y,y,y",
        2,
        0,
        f"red=34,y,y,y green={Y} turn=green",
    ),
    "coming out captures": (
        CLASSIC,
        f"red={Y} green=26,y,y,y",
        6,
        0,
        f"red=0,y,y,y green={Y} sixes=1",
    ),
    "unless the start is safe": (
        OPEN,
        f"red={Y} green=26,26,y,y",
        6,
        0,
        "red=0,y,y,y green=26,26,y,y sixes=1",
    ),
    "nothing is captured in a column": (
        BARE,
        "red=50,y,y,y green=52,26,y,y",
        2,
        0,
        "red=52,y,y,y green=52,26,y,y turn=green",
    ),
    "home rolls again": (STAR, f"red=54,y,y,y green={Y}", 2, 0, f"red=h,y,y,y green={Y}"),
    "but not under open": (
        OPEN,
        f"red=54,y,y,y green={Y}",
        2,
        0,
        f"red=h,y,y,y green={Y} turn=green",
    ),
    "the last pawn home wins": (CLASSIC, f"red=50,h,h,h green={Y}", 6, 0, f"red=h,h,h,h green={Y}"),
}


@pytest.mark.parametrize("name", LEGAL)
def test_legal_moves(name):
    rules, position, die, expected = LEGAL[name]
    assert rules.legal_moves(at(position), die) == expected


@pytest.mark.parametrize("name", PLAYED)
def test_play(name):
    rules, position, die, pawn, expected = PLAYED[name]
    assert rules.play(at(position), die, pawn) == at(expected)


def test_a_move_earns_one_more_roll_at_most():
    after = STAR.play(at("red=24,y,y,y green=4,y,y,y"), 6, 0)
    assert after == at(f"red=30,y,y,y green={Y} sixes=1")
    assert STAR.play(after, 1, 0).turn == 2


def test_ranking_is_by_pawns_home_then_progress_and_ties_share():
    position = at("red=55,55,55,55 blue=h,y,y,y green=h,h,h,h yellow=h,y,y,y turn=green")
    assert position.winner == 2
    assert position.ranking == {2: 1, 1: 2, 3: 2, 0: 4}
    assert at("red=h,h,h,h blue=3,y,y,y green=1,2,y,y").ranking == {0: 1, 2: 2, 1: 3}


def test_presets():
    assert Rules() == CLASSIC
    assert Rules(safe_squares=True, capture_bonus=True, home_bonus=True) == STAR
    assert Rules(blocks=False, safe_squares=True, capture_bonus=True, roll_off=False) == OPEN


@pytest.mark.parametrize(
    ("players", "seats", "first"),
    [(2, (0, 2), 0), (3, (0, 1, 2), 0), (4, (0, 1, 2, 3), 3), (["Gold", "blue"], (1, 3), 3)],
)
def test_seats_and_the_first_player_without_a_roll_off(players, seats, first):
    game = Game(OPEN, players, seed=1)
    assert (game.position.seats, game.position.turn, game.events) == (seats, first, [])


def test_only_those_tied_for_highest_roll_again():
    ties = 0
    for seed in range(60):
        game = Game(CLASSIC, 4, seed)
        rolls, contenders = [(event.seat, event.die) for event in game.events], [0, 1, 2, 3]
        while len(contenders) > 1:
            faces, rolls = dict(rolls[: len(contenders)]), rolls[len(contenders) :]
            assert list(faces) == contenders
            contenders = [seat for seat in faces if faces[seat] == max(faces.values())]
            ties += len(contenders) > 1
        assert (rolls, [game.position.turn]) == ([], contenders)
    assert ties > 5


def test_a_short_game_is_an_endgame():
    assert replace(CLASSIC, pawns=1).start(2) == at("red=y,h,h,h green=y,h,h,h")


@pytest.mark.parametrize(
    ("die", "pawn", "cause"),
    [
        (3, None, "must move; the legal pawns are [0]"),
        (3, 1, "pawn 1 cannot move (needs a 6)"),
        (3, 2, "(would overshoot)"),
        (3, 3, "(already home)"),
        (5, 0, "(blocked); the legal pawns are []"),
        (3, 4, "from 0 to 3, not 4"),
        (3, 0.0, "whole number"),
        (3, False, "whole number"),
    ],
)
def test_an_illegal_move_says_why(die, pawn, cause):
    with pytest.raises(IllegalMoveError) as error:
        CLASSIC.play(at("red=26,y,54,h green=4,4,y,y"), die, pawn)
    assert cause in str(error.value)


@pytest.mark.parametrize("die", [0, 7, 2.0, True, "3", None, np.array([3])])
def test_a_bad_die_is_refused(die):
    with pytest.raises(LudoError, match="the die must be a whole number from 1 to 6"):
        CLASSIC.legal_moves(CLASSIC.start(), die)


@pytest.mark.parametrize(
    ("rules", "position", "cause"),
    [
        (CLASSIC, "red=34,y,y,y green=8,y,y,y", "share square 34, which is not safe"),
        (STAR, "red=34,34,y,y green=8,8,y,y", "each with a block"),
        (Rules(pawns=2), f"red={Y} green={Y}", "other pawns must be home"),
        (CLASSIC, f"red={Y}", "two to four"),
        (CLASSIC, f"red={Y} green={Y} turn=blue", "that seat is empty"),
        (CLASSIC, "red=h,h,h,h green=h,h,h,h", "two players have every pawn home"),
        (CLASSIC, f"red=57,y,y,y green={Y}", "from -1 to 56"),
        (CLASSIC, f"red=y,y,y green={Y}", "four pawns"),
        (CLASSIC, f"red={Y} green={Y} sixes=3", "from 0 to 2"),
        (CLASSIC, f"red={Y} gren={Y}", "did you mean 'green'"),
        (CLASSIC, f"red={Y} gold={Y} yellow={Y}", "yellow is given twice"),
    ],
)
def test_a_position_that_cannot_occur_says_why(rules, position, cause):
    with pytest.raises(PositionError, match=cause):
        rules.legal_moves(at(position), 1)


def test_positions_are_values():
    position = Position([np.array([-1, 3, 17, 56], np.int8), None, [0, 0, -1, -1], None], 0, 0)
    assert {position} == {at("red=y,3,17,h green=0,0,y,y")}
    assert repr(position) == "Position.parse('red=y,3,17,h green=0,0,y,y turn=red sixes=0')"
    with pytest.raises(AttributeError):
        position.turn = 2


def test_text_forms_forgive_typing():
    typed = "\ufeff  Blue = YARD, 3 ,17,Home\tGOLD=0,0,-1,y  Turn=Gold\r\n"
    assert Position.parse(typed) == Position((None, (-1, 3, 17, 56), None, (0, 0, -1, -1)), 3)
    assert Rules.parse(" Open, Blocks  pawns = 2") == replace(OPEN, blocks=True, pawns=2)
    with pytest.raises(LudoError, match="did you mean 'classic'"):
        Rules.preset("clasic")
    with pytest.raises(LudoError, match="blocks must be True or False"):
        Rules(blocks="no")
