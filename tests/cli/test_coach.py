"""The coach's words and figures."""

import pytest

from helpers import at
from ludo_cli.coach import narration
from ludo_cli.coach.hints import Choice, risks
from ludo_cli.session.cast import Cast
from ludo_env import Event, Rules
from ludo_env.drawing import words
from ludo_env.engine.game import Turn

STAR = Rules.preset("star")


def told(rules, position, die, pawn):
    return [line.text for line in narration.turn(rules, Turn(at(position), die, pawn), Cast({}))]


@pytest.mark.parametrize(
    ("position", "die", "text"),
    [
        ("red=28,y,y,y green=4,y,y,y", 2, "captures G1, 26 from home"),
        ("red=12,y,y,y green=36,37,h,h", 1, "onto a star, 43 from home, escapes"),
        (
            "red=14,y,y,y green=37,38,h,h",
            1,
            "forward, 41 from home, stops within reach of two pawns",
        ),
        ("red=14,16,y,y green=38,h,h,h", 2, "forward, 40 from home, escapes, forms a block"),
        (
            "red=14,14,y,y green=44,h,h,h",
            1,
            "forward, 41 from home, threatens a capture, breaks a block",
        ),
        ("red=49,y,y,y green=y,y,y,y", 4, "safe in the column, 3 from home"),
        ("red=y,y,y,y green=y,y,y,y", 6, "out of the yard"),
        ("red=55,h,h,h green=y,y,y,y", 1, "comes home, wins"),
    ],
)
def test_moves_in_a_players_words(position, die, text):
    assert Choice(STAR, at(position), die).describe(0) == text


@pytest.mark.parametrize(
    ("position", "die", "why"),
    [
        ("red=y,y,y,h green=y,y,y,y", 3, "leaving the yard needs a 6"),
        ("red=28,h,h,h green=4,4,y,y", 3, "green's block is in the way"),
        ("red=y,y,y,y green=26,26,y,y", 6, "green's block is in the way"),
        ("red=54,y,h,h green=y,y,y,y", 3, "home needs an exact 2 and leaving the yard needs a 6"),
        ("red=3,y,y,y green=y,y,y,y sixes=2", 6, "a third 6 in a row is lost"),
    ],
)
def test_a_roll_without_a_move_says_why(position, die, why):
    assert told(Rules(), position, die, None)[0].startswith(f"Red rolls {die}: no move, {why}.")


@pytest.mark.parametrize(
    ("position", "die", "end"),
    [
        ("red=1,y,y,y green=y,y,y,y", 6, "49 from home. A 6 rolls again."),
        ("red=28,y,y,y green=4,y,y,y", 2, "R1 captures G1! A capture rolls again."),
        ("red=55,y,y,y green=y,y,y,y", 1, "That is 1 of 4. Coming home rolls again."),
        ("red=1,y,y,y green=y,y,y,y", 2, "53 from home."),
    ],
)
def test_another_roll_says_why(position, die, end):
    assert told(STAR, position, die, 0)[0].endswith(end)


@pytest.mark.parametrize(
    ("cast", "whom"),
    [
        (Cast({0: "human", 2: "easy"}, {0: "Ada"}), "your R1 and R3"),
        (Cast({0: "human", 2: "human"}, {0: "Ada"}), "Ada's R1 and R3"),
        (Cast({0: "easy", 2: "human"}), "R1 and R3"),
    ],
)
def test_a_capture_names_both_pawns_and_whose_they_are(cast, whom):
    turn = Turn(at("red=30,y,30,y green=y,1,y,y turn=green"), 3, 1)
    (line,) = narration.turn(Rules(blocks=False), turn, cast)
    assert line.text == line.brief == f"Green rolls 3: G2 captures {whom}!"


def test_a_list_of_rolls_leaves_the_details_out():
    turns = [
        Turn(at("red=y,y,y,y green=y,y,y,y"), 3, None),
        Turn(at("red=y,5,y,y green=y,y,y,y"), 6, 1),
    ]
    assert [narration.turn(STAR, turn, Cast({}))[0].brief for turn in turns] == [
        "Red rolls 3: no move.",
        "Red rolls 6: R2 moves on. A 6 rolls again.",
    ]


def test_the_roll_off_shows_its_ties():
    events = [Event("roll_off", *roll) for roll in ((0, 5), (1, 2), (2, 5), (0, 1), (2, 3))]
    assert list(narration.roll_off(events, 2)) == [
        "Roll-off: Red 5, Blue 2, Green 5. Red and Green tie and roll again.",
        "Roll-off: Red 1, Green 3.",
        "Green starts.",
    ]


def test_the_rules_in_force_are_told():
    text = "\n".join(words.rules_in_force(Rules.parse("entry=any,no_exact_home")))
    assert all(part in text for part in ("on any roll", "large enough", "A 6 rolls again"))
    assert "exact roll" not in text


def test_hints_put_the_best_move_first():
    choice = Choice(Rules(), at("red=10,18,y,y green=46,h,h,h"), 2)
    assert (choice.ranked, choice.cost(0) > 0.05) == ([1, 0], True)


@pytest.mark.parametrize(
    ("rules", "position", "risk"),
    [
        ("classic", "red=30,h,h,h green=1,h,h,h", 1 / 6),
        ("classic", "red=35,h,h,h green=1,h,h,h", 1 / 36),  # a 6 and a 2
        ("no_six_bonus", "red=35,h,h,h green=1,h,h,h", 0),
        ("classic", "red=30,h,h,h green=1,y,h,h", 1 / 6 + 1 / 18 + 1 / 216),
        ("classic", "red=30,29,29,h green=1,h,h,h", 0),  # behind its own block
        ("star", "red=34,h,h,h green=5,h,h,h", 0),
        ("classic", "red=30,h,h,h blue=15,h,h,h green=1,h,h,h", 1 - (5 / 6) ** 2),
    ],
)
def test_the_chance_of_being_hit(rules, position, risk):
    assert risks(Rules.parse(rules), at(position), 0)[0] == pytest.approx(risk)


@pytest.mark.parametrize(
    ("chance", "text"), [(0, "0%"), (1 / 216, "1%"), (1 / 6, "17%"), (0.999, "99%")]
)
def test_only_a_safe_pawn_has_no_risk(chance, text):
    assert words.risk(chance) == text


def test_a_risk_has_the_article_that_it_is_said_with():
    takes_an = [n for n in range(1, 100) if words.a_risk(n / 100).startswith("an ")]
    assert takes_an == [8, 11, 18, *range(80, 90)]
