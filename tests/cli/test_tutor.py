"""What the tutor's lessons say."""

import itertools
import random
import re

import pytest

import claims
import oracle
from helpers import ROOT, at
from ludo_agents import load
from ludo_cli.coach import trial
from ludo_cli.coach.guide import Principle
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.review import lesson_lines
from ludo_cli.coach.tutor import COSTLY, NO_PLAIN_REASON, ONLY_IN_PART, Lesson
from ludo_env import Game, Rules

TABLES = [
    *itertools.product(("classic", "star", "open"), (2, 4)),
    ("star,teams", 4),
    ("classic,entry=one_or_six", 3),
    ("open,entry=any,no_exact_home", 4),
    ("star,pawns=2", 2),
]
FINDING = r" ?(\w+ is captured in \d+% of the games|\w+ (cannot move on|ends with) \d[^A-Z]*)\."


def lesson(rules, position, die, pawn):
    return Lesson.against(Choice(Rules.parse(rules), at(position), die), pawn)


def lessons(rules, players):
    """On the costly moves of Easy and Normal."""
    for seed in itertools.count(2026):
        game, agent = Game(rules, players, seed), load(("easy", "normal")[seed % 2], seed)
        while game.winner is None:
            choice = Choice(game.rules, game.position, game.roll())
            (pawn,) = agent.choose(game.rules, [game.position], [game.die])
            game.move(pawn)
            if len(choice.pawns) > 1 and len(game.turns) % 3 == 0 and choice.cost(pawn) >= COSTLY:
                yield Lesson.against(choice, pawn)


def check(taught, told):
    """Returns the kinds of its sentences."""
    worse, better = (claims.Board(taught.choice, pawn) for pawn in (taught.worse, taught.better))
    kinds = worse.check(re.sub(FINDING, "", told.worse).strip())
    kinds |= better.check(re.sub(FINDING, "", told.better).strip())
    assert told.worse.count(". ") == told.better.count(". ")
    if better.victims() and not worse.victims():
        assert (" sends " in told.better.split(". ")[0], "get away" in told.why) == (True, True)
    if NO_PLAIN_REASON in told.why:
        assert not re.search("comes out|roll again|block stands", told.better), told
    else:
        claims.check_why(told.why, worse, better)
    assert taught.is_plain == (NO_PLAIN_REASON not in told.why and ONLY_IN_PART not in told.why)
    if told.principle:
        assert taught.is_plain
        claims.check_principle(told.principle, worse, better)
    return kinds


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES, ids=lambda table: "{} {}".format(*table))
def test_every_claim_is_true_and_most_lessons_have_a_plain_reason(table, size):
    taught = list(itertools.islice(lessons(*table), size(6, long=300)))
    kinds = set().union(*(check(lesson, lesson.at_once) for lesson in taught))
    plain = sum(lesson.is_plain for lesson in taught)
    without = sum(NO_PLAIN_REASON in lesson.at_once.why for lesson in taught)
    print(f"{table}: of {len(taught)}, {plain} are plain, and {without} have no plain reason.")
    assert len(kinds) >= size(2, long=10)
    assert plain >= size(0.3, long=0.5) * len(taught)


@pytest.mark.slow
def test_claims_beside_a_rollout_are_true_too(size):
    for table in size(TABLES[-1:], long=TABLES):
        subtle = (lesson for lesson in lessons(*table) if not lesson.is_plain)
        for taught in itertools.islice(subtle, size(1, long=2)):
            check(taught, taught.explained)


@pytest.mark.parametrize(
    ("rules", "position", "die", "pawn", "why"),
    [
        # Even the capture of a pawn that has hardly begun.
        ("classic", "red=24,30,h,h green=1,y,h,h", 3, 1, "Moving R2 lets G1 get away"),
        # A block that holds the last pawn is reason enough for any gap.
        ("star", "red=50,50,30,47 green=h,h,h,23", 1, 0, "Moving R1 lets G4 through."),
    ],
)
def test_the_plain_reason_comes_first(rules, position, die, pawn, why):
    taught = lesson(rules, position, die, pawn)
    assert taught.at_once.why.startswith(why)
    check(taught, taught.at_once)


def test_a_lesson_compares_says_why_and_gives_the_principle():
    assert lesson_lines(lesson("classic", "red=5,49,h,h green=20,h,h,h", 2, 0)) == [
        "Worse, R1: R2 stays 3 ahead of G1: a 17% risk.",
        "Better, R2: R2 is safe in the column.",
        f"Moving R1 risks R2's 49 squares. {Principle.COLUMN}",
    ]


def test_the_better_moves_own_risk_is_told_too():
    position = "red=22,35,5,0 blue=h,h,h,h green=h,55,47,31 yellow=y,26,h,15 turn=yellow teams"
    told = lesson("star,teams", position, 1, 1).explained
    assert ("an 8% risk" in told.worse, "a 20% risk" in told.better) == (True, True)


@pytest.mark.slow
def test_where_a_plain_reason_is_not_enough_it_says_so_and_shows_a_rollout():
    position = "red=y,4,10,y blue=y,36,y,y green=30,17,y,y yellow=37,y,y,y turn=green teams"
    taught = lesson("star,teams", position, 6, 1)
    assert "Playing both moves out" in taught.at_once.why
    assert taught.explained == taught.at_once
    assert f"captures B2. {ONLY_IN_PART} A rollout played 1,296 games" in taught.explained.why
    assert all(re.search(FINDING, text) for text in taught.explained[:2])


@pytest.mark.slow
def test_a_rollouts_figures_are_those_of_the_naive_engine(size):
    choice, chance = Choice(Rules(), at("red=30,49,h,h green=1,h,h,h"), 6), random.Random(1)
    hard, games, captured = load("hard"), size(150, long=3000), 0
    for _ in range(games):
        game = Game(
            choice.rules,
            position=choice.rules.play(choice.position, 6, 1),
            seed=chance.randrange(2**32),
        )
        state, was_hit = (game.position.pawns, game.position.turn, game.position.sixes), False
        while game.winner is None and len(game.turns) < trial.rolls_of(choice) and not was_hit:
            die = game.roll()
            legal = oracle.legal_moves(choice.rules, *state, die)
            (pawn,) = (
                hard.choose(game.rules, [game.position], [die]) if legal[1:] else legal or [None]
            )
            game.move(pawn)
            state = oracle.play(choice.rules, *state, die, pawn)
            was_hit = state[0][0][0] == -1
        captured += was_hit
    (found,) = (own.bad for own in trial.findings(choice, 0, 1) if own.bad.startswith("R1 is"))
    assert int(re.search(r"(\d+)%", found)[1]) / 100 == pytest.approx(
        captured / games, abs=1.5 / games**0.5
    )


@pytest.mark.slow
def test_a_rollout_counts_the_move_that_wins():
    choice = Choice(Rules(), at("red=50,54,h,h green=y,y,y,y"), 2)
    places = trial._play(choice, 0, 1).places
    assert (places[:, 0] == 56).all(axis=1).mean() > 0.3


def test_every_principle_stands_on_the_strategy_page():
    page = (ROOT / "docs/strategy.md").read_text(encoding="utf-8")
    assert [principle for principle in Principle if principle not in page] == []
