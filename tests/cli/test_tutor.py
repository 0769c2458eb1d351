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
from ludo_cli.coach.tutor import COSTLY, NO_PLAIN_REASON, Lesson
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


@pytest.mark.slow
def test_every_stated_fact_is_true_and_nearly_every_lesson_has_a_reason(size):
    kinds, plain, without, each = set(), 0, 0, size(2, long=60)
    for taught in (own for table in TABLES for own in itertools.islice(lessons(*table), each)):
        told = getattr(taught, size("at_once", long="explained"))
        worse, better = (claims.Board(taught.choice, own) for own in (taught.worse, taught.better))
        kinds |= worse.check(re.sub(FINDING, "", told.worse).strip())
        kinds |= better.check(re.sub(FINDING, "", told.better).strip())
        assert told.worse.count(". ") == told.better.count(". ")
        assert (told.principle is None) == (NO_PLAIN_REASON in told.why) != taught.is_plain
        if taught.is_plain:
            claims.check_why(told.why, worse, better)
        plain, without = plain + taught.is_plain, without + ("Nor do" in told.why)
    print(f"Of {each * len(TABLES)} lessons, {plain} have a plain reason, and {without} none.")
    assert len(kinds) >= size(6, long=len(claims.KINDS) - 1)
    assert (plain > 0.7 * each * len(TABLES), without < 0.03 * each * len(TABLES)) == (True, True)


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
def test_without_a_plain_reason_it_says_so_and_shows_a_rollout():
    position = "red=y,4,10,y blue=y,36,y,y green=30,17,y,y yellow=37,y,y,y turn=green teams"
    taught = lesson("star,teams", position, 6, 1)
    assert "Playing both moves out" in taught.at_once.why
    assert taught.explained == taught.at_once
    assert taught.explained.why.startswith(f"{NO_PLAIN_REASON} A rollout played 1,296 games")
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


def test_every_principle_stands_on_the_strategy_page():
    page = (ROOT / "docs/strategy.md").read_text(encoding="utf-8")
    assert [principle for principle in Principle if principle not in page] == []
