"""`describe`, read back and compared with the naive engine."""

import re

import pytest

import oracle
from helpers import EVERY_HOUSE_RULE, at, decisions, random_game
from ludo_env import COLORS, LudoError, PositionError, Rules, describe, describe_rules
from ludo_env.engine.rules import distinct_moves, mixes, rules_name

SETUPS = [
    ("classic", 4),
    ("star", ["red", "blue"]),
    ("open", 3),
    ("star,teams,pawns=2", 4),
    ("classic,entry=one_or_six,no_exact_home", 2),
    (EVERY_HOUSE_RULE, 4),
]
PAWNS = r"(\w+) pawns? ((?:\d(?:, | and )?)+)"


def named(color, numbers):
    return {(COLORS.index(color.lower()), int(pawn)) for pawn in re.findall(r"\d", numbers)}


def place(seat, progress):
    words = {-1: "the yard", 56: "home"} | dict.fromkeys(range(51, 56), "the column")
    return words.get(progress) or f"square {oracle.square(seat, progress)}"


def captured(rules, pawns, turn, die, pawn):
    after = oracle.play(rules, pawns, turn, 0, die, pawn)[0]
    seats = [seat for seat in range(4) if pawns[seat]]
    return {(s, i) for s in seats for i in range(4) if after[s][i] == -1 != pawns[s][i]}


def check_pawns(text, rules, pawns):
    told = {}
    for color, numbers, facts in re.findall(rf"(?m)^- {PAWNS}: (.*)\.$", text):
        told |= dict.fromkeys(named(color, numbers), facts.split(", "))
    assert len(told) == rules.pawns * sum(map(bool, pawns))
    for (seat, pawn), (where, *more) in told.items():
        progress = pawns[seat][pawn]
        square = oracle.square(seat, progress)
        assert where.removeprefix("on ").removeprefix("in ") == place(seat, progress)
        assert more == [
            *[f"{56 - progress} from home"] * (-1 < progress < 56),
            *["a star"] * (rules.safe_squares and square in oracle.MARKED),
            *["a block"] * (seat in oracle.block_owners(rules, pawns, square)),
        ]


def check_reach(text, rules, pawns):
    told = {
        (one, other, int(face))
        for *sides, faces in re.findall(rf"{PAWNS} can capture {PAWNS} with a (.*)\.", text)
        for one in named(*sides[:2])
        for other in named(*sides[2:])
        for face in re.findall(r"\d+", faces)
    }
    assert told == {
        ((seat, pawn), victim, die)
        for seat in range(4)
        for die in range(1, 7)
        if pawns[seat] and not oracle.is_home(pawns, seat)
        for pawn in oracle.legal_moves(rules, pawns, seat, 0, die)
        for victim in captured(rules, pawns, seat, die, pawn)
    }
    return len(told)


def check_moves(text, rules, position, die):
    state, owner, told = (position.pawns, position.turn, position.sixes), position.owner, []
    for numbers, *ends, facts in re.findall(r"(?m)^- Pawn (.*), from (.*) to (.*): (.*)\.$", text):
        for pawn in map(int, re.findall(r"\d", numbers)):
            told.append(pawn)
            after, turn, _ = oracle.play(rules, *state, die, pawn)
            assert ends == [place(owner, own[owner][pawn]) for own in (position.pawns, after)]
            victims = set().union(
                *(named(*own) for own in re.findall(PAWNS, facts.partition("stops")[0]))
            )
            assert victims == captured(rules, position.pawns, position.turn, die, pawn)
            wins = bool(oracle.winners(rules, after))
            assert ("wins" in facts, "rolls again" in facts) == (
                wins,
                turn == state[1] and not wins,
            )
            square = oracle.square(owner, after[owner][pawn])
            blocks = [owner in oracle.block_owners(rules, own, square) for own in (state[0], after)]
            assert ("forms a block" in facts) == (blocks == [False, True])
    assert sorted(told) == oracle.legal_moves(rules, *state, die)
    assert ("has no move, since" in text) == (not told)


@pytest.mark.parametrize(("rules", "players"), SETUPS)
def test_every_fact_agrees_with_the_oracle(rules, players, size):
    rules, threats = Rules.parse(rules), 0
    for seed in range(size(1, long=20)):
        for position, die, _ in random_game(rules, players, seed).turns[:: size(-5, long=-2)]:
            text = describe(rules, position, die)
            check_pawns(text, rules, position.pawns)
            threats += check_reach(text, rules, position.pawns)
            check_moves(text, rules, position, die)
            assert text.isascii()
            assert not re.search(r"\b(best|better|should|good|bad)\b|%", text)
    assert threats


def test_it_tells_the_rules_in_force_and_whose_turn_it_is():
    text = describe("star,no_home_bonus,entry=any", "red=3,y,y,y blue=y,y,y,y turn=blue sixes=2")
    assert "(star,no_home_bonus,entry=any)" in text
    assert "on any roll" in text
    assert "Not in this game: home bonus, teams." in text
    assert text.endswith("Blue has just rolled two 6s in a row.\nBlue is to roll.")
    assert describe("open", at("red=h,h,h,h green=y,y,y,y"), 3).endswith("over: red has won.")


def test_bad_arguments():
    with pytest.raises(PositionError, match="cannot share"):
        describe("classic", "red=26,y,y,y green=0,y,y,y turn=red")
    with pytest.raises(LudoError, match="the die must be"):
        describe("classic", Rules().start(), 7)


def test_reports_name_the_nearest_preset_and_the_name_reads_back():
    assert all(Rules.parse(rules_name(rules)) == rules for rules in mixes())
    rules = Rules.parse("star,no_home_bonus,teams,pawns=2")
    assert rules_name(rules) == "star,no_home_bonus,teams,pawns=2"
    assert str(rules) == "blocks,safe_squares,capture_bonus,roll_off,teams,pawns=2"


@pytest.mark.parametrize("preset", ["classic", "star", "open"])
def test_a_brief_position_leaves_out_only_the_rules_and_fits_600_characters(preset, size):
    rules, lengths = Rules.parse(preset), []
    told_once = set(describe_rules(rules).splitlines())
    for seed in range(size(2, long=6)):
        for position, die in zip(*decisions(rules, 2, seed), strict=True):
            if len(distinct_moves(rules, position, die)) > 1:
                brief = describe(rules, position, die, brief=True)
                facts = {
                    line for line in describe(rules, position, die).splitlines() if line[:1] == "-"
                }
                assert facts - told_once - {*brief.splitlines()} <= {
                    "- No pawn can capture another."
                }
                assert not told_once & {*brief.splitlines()} - {""}
                lengths.append(len(brief))
    assert sum(lengths) / len(lengths) < 600
