"""Several people at one keyboard: leaving, resigning, help, and listening to the game."""

import json
import re
from dataclasses import replace

import pytest

from helpers import FIXTURES, at, random_game
from ludo_cli.coach.digest import digest
from ludo_cli.coach.summaries import sittings
from ludo_cli.screen.app import LudoApp
from ludo_cli.session.cast import Cast
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import Slot, saved_games
from ludo_cli.session.session import Session
from ludo_env import FileError, Game, Record, Rules
from piloting import asked, sees, until

THREE = "red=5,9,h,h blue=7,20,h,h green=3,30,h,h"
NAMES = {0: "Ada", 1: "Bo"}


def family(position=THREE, rules="classic", bot="skill:30"):
    """Ada is to move a 2."""
    game = Game(rules, seed=1, position=at(position))
    game.roll(2)
    players = {seat: "human" if seat in NAMES else bot for seat in game.start.seats}
    session = Session(game, Cast(players, NAMES), Slot())
    session.save()
    session.slot.release()
    return session


def last_record():
    return Record.load(saved_games("finished", "unfinished")[0])


def people(ludo):
    return {person["name"]: person for person in json.loads(ludo("stats", "--json")[1])["people"]}


@pytest.mark.usefixtures("no_word_on_luck")
def test_a_bot_takes_over_and_the_others_play_on_also_after_a_pause(ludo):
    family()
    out = ludo("play", "--continue", typed="x\ny\n")[1]
    assert "Ada has left, and Skill 30 takes over." in out
    assert (last_record().stand_ins, last_record().resigned) == (((0, 0, "skill:30"),), None)
    found = people(ludo)
    assert [(found[name]["games"], found[name]["unfinished"]) for name in ("Ada", "Bo")] == [
        (1, 0),
        (0, 1),
    ]
    out = ludo("play", "--continue", typed="1\n" * 500)[1]
    assert ("Red (bot for Ada)" in out, "Ada) to move" in out) == (True, False)
    found = people(ludo)
    assert (found["Ada"]["record"][0]["won"], found["Ada"]["recent"]) == (0, None)
    assert (found["Bo"]["games"], found["Bo"]["record"][0]["games"]) == (1, 1)


def test_nobody_can_end_the_others_game_without_a_winner(ludo):
    family()
    out = ludo("play", "--continue", typed="x\nn\n")[1]
    assert ("Resign for" in out, last_record().stand_ins) == (False, ())


def test_a_teams_resignation_names_the_winners(ludo):
    family(f"{THREE} yellow=y,y,y,y teams", "teams")
    out = ludo("play", "--continue", typed="x\nn\ny\n")[1]
    assert "Red (Ada) resigned, so Blue (Bo) and Yellow (skill:30) won." in out
    assert people(ludo)["Bo"]["record"][0]["won"] == 1


def test_an_old_resignation_leaves_the_others_nothing_to_go_on_with(ludo):
    record = Record.of(random_game("star,pawns=2", 3, rolls=30))
    Slot().write(replace(record, names=("Ada", "Bo", None, None), resigned=0), finished=True)
    bo = people(ludo)["Bo"]
    assert (bo["games"], bo["unfinished"], bo["without_result"], bo["record"]) == (1, 0, 1, [])


@pytest.mark.usefixtures("no_word_on_luck")
def test_help_marks_only_the_person_who_took_it(ludo):
    family()
    out = ludo("play", "--continue", typed="h\n")[1]
    assert ("Ada's game is marked as helped." in out, last_record().helped_seats) == (True, (0,))
    assert "Ada had help." in ludo("play", "--continue", typed="1\n" * 500)[1]
    assert {name: person["helped"] for name, person in people(ludo).items()} == {"Ada": 1, "Bo": 0}


def test_an_undo_past_the_leaving_keeps_the_bot_and_a_rematch_brings_everyone_back():
    session = family()
    session.move(0)
    session.game.roll(3)
    session.move(0)
    session.leave(0)
    assert session.undo()
    assert (session.record.stand_ins, session.helped_seats) == (((0, 1, "skill:30"),), {1})
    assert Record.parse(str(session.record)) == session.record
    assert (session.rematch().cast.humans, list(session.rematch().bots)) == ([0, 1], [2])
    session.slot.release()


@pytest.mark.usefixtures("no_word_on_luck")
def test_playing_on_from_a_review_credits_nobody_with_a_bots_moves_or_a_second_loss(ludo):
    family()
    ludo("play", "--continue", typed="x\ny\n" + "1\n" * 500)
    record = last_record()
    branch = Session.from_roll(record, len(record.rolls) - 2, [2], Preferences())
    branch.slot.release()
    assert (branch.cast.people, branch.cast.bots) == ([1, 2], {0: "skill:30"})
    assert last_record().copied_rolls == len(record.rolls) - 2
    assert [game.slips.choices for game in sittings()[0] if not game.is_over] == [0, 0]
    assert people(ludo)["Ada"]["games"] == 1


def test_a_stand_in_in_a_save_runs_no_code(ludo):
    session = family()
    replace(session.record, stand_ins=((0, 0, "mine.py:act"),)).save(session.slot.path)
    assert "would run the code mine.py:act" in ludo("play", "--continue")[2]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("3 skill:40", "9 easy", "line 10: the roll's number must be .* 1 to 4"),
        ("3 skill:40", "easy", "line 10: expected a roll's number and a bot"),
        ("3 skill:40", "3 Human", "line 10: expected a roll's number and a bot"),
        ("blue left", "yellow left", "yellow is named above"),
        ("helped: red", "helped: rde", "line 8: .* did you mean 'red'"),
        ("helped: red", "helped: red, yellow", "yellow is named above"),
    ],
)
def test_a_bad_record_of_a_family(old, new, cause):
    text = (FIXTURES / "record-5.ludo").read_text(encoding="utf-8")
    with pytest.raises(FileError, match=cause):
        Record.parse(text.replace(old, new))


async def test_leaving_on_screen():
    app = LudoApp(Preferences(speed="instant"), family())
    async with app.run_test(size=(80, 24)) as pilot:
        await asked(pilot, "move")
        await pilot.press("x")
        await sees(app, "Let a bot take over for Red (Ada)")
        await pilot.press("y")
        await until(lambda: app.session.game.turns)
        await asked(pilot, "roll")
        await sees(app, "Blue (Bo)  space rolls")


def test_a_digest_has_a_line_for_each_player():
    game = Game(
        "classic",
        position=at("red=y,y,y,y blue=y,39,50,h green=y,y,y,y yellow=15,y,y,y turn=yellow"),
    )
    for die, pawn in [(1, 0), (2, None), (6, 0), (6, 2), (1, 0), (3, None), (2, 0), (1, None)]:
        game.roll(die)
        game.move(pawn)
    cast = Cast({0: "easy", 1: "easy", 2: "easy", 3: "human"})
    assert digest(Rules(), game.turns, cast) == [
        "Yellow, with no choice: Y1 moved 3.",
        "Blue: B1 came out and moved 1; B3 came home.",
        "Red and Green could not move.",
    ]


@pytest.mark.usefixtures("no_word_on_luck")
def test_without_a_board_a_few_lines_lie_between_two_decisions_and_no_capture_is_lost(ludo):
    out = ludo(
        "play", "--no-board", "--level", "easy", "--pawns", 2, "--seed", 3, typed="2\n" * 999
    )[1]
    between = re.findall(r"(?s)q quit: 2\n(.*?)Red \(you\) to move", out)
    assert len(between) > 5
    assert max(text.count("\n") for text in between) <= 6
    captures = [event for event in last_record().replay().events if event.kind == "capture"]
    assert len(captures) > 3
    assert len(re.findall("(?<!was )captured|(?m:^Red rolls .*captures)", out)) == len(captures)
