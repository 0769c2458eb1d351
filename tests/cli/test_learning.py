"""The tutor, the review and the puzzles, on screen and line by line."""

import asyncio
import json
import threading
from dataclasses import replace

import pytest

from helpers import random_game
from ludo_cli.coach.puzzles import CLEAR, Drill
from ludo_cli.coach.trial import Finding
from ludo_cli.screen.app import LudoApp
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import saved_games
from ludo_env import Record, Rules
from piloting import BLUNDER, app_at, asked, asking, sees, session_at, shown, text_of, until


def blundered():
    """A saved game with one bad move."""
    (session := session_at(BLUNDER, 2, "classic")).move(0)
    session.slot.release()
    return session


@pytest.mark.parametrize("window", [(80, 24), (40, 24)])
async def test_the_tutor_shows_the_better_move_and_takes_back(window):
    app = app_at(BLUNDER, 2, "classic", tutor=True)
    async with app.run_test(size=window) as pilot:
        await asked(pilot, "move")
        await pilot.press("1")
        await asked(pilot, "tutor")
        await sees(app, "✓ Move R2: R2 sends G1 back 46 squares", "#panel")
        assert [(r.target, r.sign) for r in app.screen.board.scene.trails] == [(12, "✗"), (20, "✓")]
        record = Record.load(saved_games("unfinished")[0])  # what quitting now would leave
        assert (record.rolls, record.die, record.taken_back) == ((), 2, ((0, 0),))
        await pilot.press("space", "u")
        await asked(pilot, "move")
        record = Record.load(saved_games("unfinished")[0])
        assert (record.rolls, record.die, record.helped) == ((), 2, True)
        await pilot.press("1")  # the same again, which it has spoken of
        await asked(pilot, "roll")


@pytest.mark.parametrize(("tutor", "keys"), [(False, ["1"]), (True, ["2"]), (True, ["1", "enter"])])
async def test_a_game_is_not_helped_unless_a_move_is_taken_back(tutor, keys):
    app = app_at(BLUNDER, 2, "classic", tutor=tutor)
    async with app.run_test() as pilot:
        for key in keys:
            await until(lambda: asking(app))
            await pilot.press(key)
        await asked(pilot, "roll")
        assert not Record.load(saved_games("unfinished")[0]).helped


async def test_a_hint_is_help_and_may_be_asked_for_while_the_die_rolls(monkeypatch):
    app, gate = app_at(BLUNDER, None, "classic,no_three_sixes", speed="fast"), asyncio.Event()
    async with app.run_test() as pilot:
        await asked(pilot, "roll")
        monkeypatch.setattr(app.screen.flow, "_pause", lambda seconds: gate.wait())
        await pilot.press("space", "h")
        assert not app.session.helped_seats
        gate.set()
        await sees(app, "best move first")
        assert Record.load(saved_games("unfinished")[0]).helped


async def test_undo_goes_back_past_the_bots_moves_without_the_tutor():
    app = app_at(BLUNDER, 2, "classic")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await pilot.press("u")
        await sees(app, "no move to take back")
        await pilot.press("1")
        await asked(pilot, "roll")
        replies = app.session.record.rolls
        await pilot.press("u")
        await asked(pilot, "move")
        record = Record.load(saved_games("unfinished")[0])
        assert (record.rolls, record.die, record.helped, len(replies)) == ((), 2, True, 2)
        await pilot.press("1")
        await asked(pilot, "roll")
        assert app.session.record.rolls == replies


async def test_a_lesson_without_a_plain_reason_is_completed_by_its_rollout(monkeypatch):
    release, found = threading.Event(), [Finding(1, "R2 is seldom hit.", "R2 is often hit.")]
    monkeypatch.setattr("ludo_cli.coach.trial.findings", lambda *_: release.wait(30) and found)
    app = app_at("red=26,4,0,y green=y,y,y,y", 5, "classic", tutor=True)
    async with app.run_test(size=(80, 24)) as pilot:
        await asked(pilot, "move")
        await pilot.press("1")
        await sees(app, "Playing both moves out", "#panel")
        release.set()
        await sees(app, "R2 is often hit.", "#panel")


async def test_resigning_asks_first_and_leads_to_the_verdict_and_this_games_puzzles():
    app = app_at(BLUNDER, 2, "classic")
    async with app.run_test(size=(80, 24)) as pilot:
        await asked(pilot, "move")
        await pilot.press("1")
        await asked(pilot, "roll")
        await pilot.press("x")
        await sees(app, "Resign for Red (you)?")
        await until(lambda: app.screen.focused)
        await pilot.press("enter")
        await asked(pilot, "roll")
        assert saved_games("finished") == []
        await pilot.press("x")
        await sees(app, "Resign for Red (you)?")
        await pilot.press("y")
        await asked(pilot, "end")
        await sees(app, "The dice were", "#panel")
        assert all(
            text in text_of(app, "#panel") for text in ("0 of 1 choices", "R1 at roll 1. R2 was")
        )
        assert Record.load(saved_games("finished")[0]).resigned == 0
        await pilot.press("z")
        await sees(app, "Puzzle 1 of 1 [2]")


def test_the_dice_to_come_stay_the_same_after_taking_back():
    def dice(session):
        return [
            (session.roll(), session.move(next(iter(session.game.legal_moves), None)))[0]
            for _ in range(20)
        ]

    kept, undone = blundered(), blundered()
    undone.undo()
    undone.move(1)
    assert dice(kept) == dice(undone)


def test_the_plain_tutor(ludo):
    session_at(BLUNDER, 2, "classic").save()
    out = ludo("play", "--continue", "--tutor", typed="d\n1\nmaybe\ny\n2\n")[1]
    told = ("chance of being hit", "Tutor: that gives", "Better, R2: R2 sends G1", "Type y or n")
    assert all(text in out for text in (*told, "R1?", "R2!", "marked as helped"))
    record = Record.load(saved_games("unfinished")[0])
    assert (record.rolls[0], record.taken_back) == ((0, 2, 1), ((0, 0),))
    assert not Preferences.load().tutor


@pytest.mark.slow
@pytest.mark.usefixtures("no_findings")
async def test_the_review_steps_jumps_and_plays_on():
    record = Record.of(random_game("classic", 2, 3, 90), {0: "human", 2: "easy"})
    app = LudoApp(preferences := Preferences(speed="instant"), ReviewScreen(record, preferences))
    async with app.run_test(size=(80, 24)) as pilot:
        screen = app.screen
        await sees(app, "marks the", "#panel")
        await pilot.press("right", "right", "right", "left")
        assert "roll 3 of 90" in shown(app)
        assert screen.board.scene.pawns == record.replay().turns[2].position.pawns
        first, second, *_ = screen.seat_mistakes
        await pilot.press("down", "down")
        assert (screen.roll, record.rolls[second][0]) == (second, 0)
        assert "gives away" in text_of(app, "#message")
        assert "✓" in text_of(app, "#panel")
        await pilot.press("h")
        assert text_of(app, "#panel").count("%") == len(screen.mistakes[second].choice.pawns)
        await pilot.press("e")
        assert app.screen.setup.position() == record.replay().turns[second].position
        await pilot.press("escape", "up", "up")
        assert (screen.roll, "no earlier mistake" in shown(app)) == (first, True)
        await pilot.click("Graph", (screen.graph.size.width - 1, 3))
        await until(lambda: screen.roll > 85)
        await pilot.press("s")
        await sees(app, "luck of the dice")
        await pilot.press("escape", "home", "down", "p")
        await asked(pilot, "move")
        branch = app.session.record
        assert (branch.rolls, branch.die) == (record.rolls[:first], record.rolls[first][1])
        assert (branch.helped, branch.seed) == (True, record.seed)


async def test_playing_on_in_a_bots_place_runs_no_code_of_the_records():
    record = Record.of(random_game(rolls=4), {0: "hard", 1: "evil.py:act", 2: "easy", 3: "easy"})
    app = LudoApp(preferences := Preferences(speed="instant"), ReviewScreen(record, preferences))
    async with app.run_test() as pilot:
        await pilot.press("p")
        assert ["would run the code" in note.message for note in app._notifications] == [True]
        await pilot.press("tab", "p")
        await until(lambda: asking(app))
        assert app.session.cast.humans == [1]


@pytest.mark.slow(compiled=False)
async def test_puzzles_on_screen_begin_with_ones_own_mistake():
    blundered()
    app = LudoApp(Preferences(), PuzzleScreen(drill := Drill(Rules(), 2, 2, seed=1)))
    async with app.run_test(size=(40, 24)) as pilot:
        await asked(pilot, "move")
        assert "From your game of" in text_of(app, "#message")
        await pilot.press("2")
        await sees(app, "than R1, which you moved then", "#message")
        assert "✓ Move R2" in shown(app)
        assert "✗" not in shown(app)
        await pilot.press("enter")
        await asked(pilot, "move")
        assert "Hard's games" in text_of(app, "#message")
        await pilot.press(str(app.screen.choice.ranked[1] + 1))
        await sees(app, "That gives away")
        await pilot.resize_terminal(100, 40)
        await until(lambda: shown(app).count("●") == app.screen.puzzle.choice.die)
        await pilot.press("enter")
        await sees(app, "1 of 2 right", "#message")
    assert list(drill.streaks.values()) == [1]


@pytest.mark.slow(compiled=False)
def test_a_mistake_is_asked_until_it_is_got_right_twice_in_a_row(ludo):
    blundered()
    command = ("puzzles", "--count", 1, "--players", 2, "--seed", 1)
    outs = [ludo(*command, typed=f"{answer}\n")[1] for answer in (2, 1, 2, 2, 2)]
    assert ["from your game" in out for out in outs] == [True] * 4 + [False]
    assert ["1 of 1 right" in out for out in outs[:4]] == [True, False, True, True]


def test_a_move_that_was_taken_back_is_a_puzzle_too_but_only_its_players():
    session = blundered()
    session.cast = replace(session.cast, names={0: "Ada"})
    session.undo()
    session.move(1)
    assert Drill(Rules(), 2, name=" ada").next().played == 0
    assert Drill(Rules(pawns=1), 2, name="Bo").next() is None


@pytest.mark.slow(compiled=False)
def test_hards_puzzles_have_one_clearly_best_move():
    drill = Drill(Rules.preset("star"), 2, seed=5)
    for puzzle in (drill.next() for _ in range(4)):
        assert [puzzle.choice.cost(pawn) < CLEAR for pawn in puzzle.choice.pawns].count(True) == 1
        assert puzzle.lesson(puzzle.choice.best).cost >= CLEAR


@pytest.mark.parametrize("text", ["{", '{"version": 9}', '{"version": 1, "right in a row": 3}'])
def test_answers_that_cannot_be_read_are_kept(ludo, home, text):
    blundered()
    (home / "puzzles.json").write_text(text, encoding="utf-8")
    status, out, errors = ludo("puzzles", "--count", 1, typed="2\n")
    assert (status, "Right!" in out, "puzzles.json is not used" in errors) == (0, True, True)
    assert (home / "puzzles.json").read_text(encoding="utf-8") == text


def test_quitting_at_the_plain_tutors_question_takes_the_move_back(ludo):
    session_at(BLUNDER, 2, "classic").save()
    ludo("play", "--continue", "--tutor", typed="1\nq\n")
    record = Record.load(saved_games("unfinished")[0])
    assert (record.rolls, record.die, record.helped) == ((), 2, True)


def test_bare_review_takes_the_finished_game_over_one_hardly_begun(ludo):
    ludo("play", "--players", 2, "--pawns", 1, "--level", "random", "--seed", 1)
    ludo("play", "--rules", "star", "--seed", 1)
    assert json.loads(ludo("stats", "--json")[1])["unfinished"] == 1
    assert ludo("review")[1].startswith("Review: classic,pawns=1")
