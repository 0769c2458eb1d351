"""The line-by-line game, saves, the coach and the review, through the command."""

import json
import re
from dataclasses import replace

import pytest

from helpers import python, random_game
from ludo_cli.coach.analysis import Analysis
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import last_unfinished, saved_games
from ludo_env import Record
from ludo_env.drawing import words
from piloting import session_at

SHORT = ("play", "--plain", "--players", 2, "--rules", "star", "--seed", 7, "--level", "easy")
TO_THE_END = "1\n" * 500


def last_record():
    return Record.load(saved_games("finished", "unfinished")[0])


def test_a_whole_game_tells_every_roll(ludo):
    status, out, errors = ludo(*SHORT, typed=TO_THE_END)
    game = last_record().replay()
    assert (status, errors, saved_games("unfinished")) == (0, "", [])
    told = re.findall(r"(?m)^(\w+) rolls (\d):", out)
    assert told == [(words.name(turn.position.turn), str(turn.die)) for turn in game.turns]
    assert f"1st  {words.name(game.winner)}" in out
    assert re.search(r"Red \(you\): .*\d+ choices were right\. Worst move: R.* The dice were", out)


@pytest.mark.usefixtures("no_findings")
def test_it_can_be_listened_to(ludo):
    session_at("red=y,8,17,53 green=49,3,3,y", 6).save()
    out = ludo("play", "--continue", "--no-board", typed="?\nw\nR3\n")[1]
    assert not any(text in out for text in ("::::", "% to win"))
    told = ("w where", "R3: on square 17, 39 from home.", "R3 can capture G1 with a 6.")
    assert all(text in out for text in told)
    assert (last_record().rolls[0], last_record().helped) == ((0, 6, 2), False)
    assert "::::" in ludo("play", "--continue", "--no-board", typed="b\n")[1]
    assert "|" not in ludo("review", "--no-board")[1]


def test_a_hint_an_undo_and_a_resignation(ludo):
    ludo(*SHORT, typed="h\n")
    assert (asked := last_record()).helped
    ludo(*SHORT, typed="1\nu\nx\nn\n")
    assert last_record() == replace(asked, taken_back=last_record().taken_back) != asked
    assert "Red (you) resigned" in ludo("play", "--continue", typed="x\ny\n")[1]
    assert "Red (you) resigned, so Green (easy) won, helped" in ludo("review")[1]
    assert (len(saved_games("finished")), last_record().resigned) == (1, 0)


@pytest.mark.slow(compiled=False)
def test_over_a_real_pipe_without_numba_or_pytorch():
    script = "import sys, ludo_cli.main as m; m.main(['play'])\n"
    script += "assert not {'numba', 'torch'} & {*sys.modules}"
    assert "The game is saved" in python("-c", script, input="h\n1\n")


def test_wrong_entries_ask_again_and_case_and_spaces_do_not_matter(ludo):
    out = ludo(*SHORT, typed="9\n\nfly\n\x1b[2J\n H \nR\n  2 \n Q \n")[1]
    assert out.count("That is not a move") == 4
    assert "% to win" in out
    assert "Safe squares:" in out
    assert "\x1b" not in out
    assert out.count("to move a") == 2


def test_ctrl_c_leaves_cleanly(ludo, monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("ludo_cli.plain.prompt.read", interrupt)
    status, out, _ = ludo(*SHORT)
    assert (status, "--continue" in out) == (0, True)


@pytest.mark.slow(compiled=False)
@pytest.mark.usefixtures("no_word_on_luck")
def test_continue_goes_on_exactly_with_the_rolled_die(ludo, size):
    command = *SHORT, "--pawns", size(2, long=4)
    ludo(*command, typed=TO_THE_END)
    whole = last_record()
    ludo(*command, typed="1\n" * 3)
    die = last_record().die
    assert f"to move a {die}" in ludo("play", "--continue", typed="1\n")[1].split("Move (")[0]
    ludo("play", "--continue", typed=TO_THE_END)
    assert last_record() == whole
    assert len(saved_games("finished")) == 2


def test_a_new_game_or_a_second_window_destroys_nothing(ludo):
    ludo(*SHORT)
    (slot, record), _ = last_unfinished()
    status, _, errors = ludo("play", "--continue")
    assert (status, "open in another window" in errors) == (1, True)
    ludo("play", "--seed", 1)
    assert len(saved_games("unfinished")) == 2
    assert Record.load(slot.path) == record
    slot.release()
    assert "Ludo, star" in ludo("play", "--continue", 2)[1]


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("record 1", "record 9", "version 9"), ("\nend", "", "cut short")]
)
def test_a_damaged_or_newer_save_is_kept_and_explained(ludo, old, new, cause):
    ludo(*SHORT)
    (path,) = saved_games("unfinished")
    path.write_text(text := path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    status, _, errors = ludo("play", "--continue")
    assert (status, cause in errors, path.read_text(encoding="utf-8")) == (1, True, text)


def test_newer_preferences_are_kept(ludo, home):
    home.mkdir()
    (home / "preferences.json").write_text('{"version": 9}', encoding="utf-8")
    assert "newer release" in ludo(*SHORT)[2]
    assert json.loads((home / "preferences.json").read_text(encoding="utf-8")) == {"version": 9}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2,\n"sound": true,\n}', "line 2 has a comma too many"),
        ('{"players": ["human", "easy",]}', "line 1 has a comma too many"),
        ('{"sound": True}', "line 1 is not JSON"),
        ('{"sond": true}', "did you mean 'sound'"),
        ('{"sound": "loud"}', "sound must be"),
        ('{"players": "human"}', "players must be a list"),
        ('{"rules": null}', "must be text"),
        ("[]", "an object in braces"),
        ("[" * 10**6, "while decoding a JSON array"),  # too deep
    ],
    ids=lambda text: text[:20],
)
def test_preferences_that_cannot_be_used_name_the_cause(home, text, cause):
    home.mkdir()
    (home / "preferences.json").write_text(text, encoding="utf-8")
    assert cause in Preferences.load().problem


def test_preferences_may_be_typed_in_any_case_and_in_part(home):
    home.mkdir()
    (home / "preferences.json").write_text('{"Sound": true, "Auto-roll": true}', encoding="utf-16")
    assert Preferences.load() == Preferences(sound=True, auto_roll=True)


def test_a_save_runs_only_code_that_the_user_has_named(ludo, tmp_path, home):
    bot = tmp_path / "bot.py"
    bot.write_text(
        "print('imported')\ndef act(seen): return seen['action_mask'].argmax()", encoding="utf-8"
    )
    ludo("play", "--level", f"{bot}:act")
    assert "imported" in ludo("play", "--continue")[2]
    (home / "preferences.json").unlink()
    status, out, errors = ludo("play", "--continue")
    assert (status, out, "would run the code" in errors) == (1, "", True)
    assert ludo("play", "--continue", "--level", f"{bot}:act")[0] == 0


@pytest.mark.parametrize(
    ("flags", "players"),
    [
        ("--color gold --players 2", (None, "normal-2", None, "human")),
        ("--color yellow --level human HARD", ("human", "hard-3", None, "human")),
        ("--watch --players 3 --level random --pawns 1", ("random", "random", "random", None)),
    ],
)
def test_seats(ludo, flags, players):
    ludo("play", *flags.split())
    assert last_record().players == players


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("paly", "did you mean play"),
        ("play --levle hard", "did you mean --level"),
        ("play --level hrad", "did you mean 'hard'"),
        ("play --players 5", "from 2 to 4"),
        ("play --players 4 --level easy hard", "one for each of 3"),
        ("play --rules teams --players 3", "teams need four players"),
        ("solve --rules teams", "only two players"),
        ("play --color pink", "choose from red"),
        ("play --seed -1", "the seed"),
        ("play --level perfect", "only games of two players"),
        ("play --continue", "no unfinished game"),
        ("play --continue --rules star", "takes no --rules"),
        ("play --name Ada Bo", "more names than"),
        ("play --name Wolfeschlegelsteinhausen", "at most 14"),
        ("puzzles --count 0", "--count must be"),
        ("puzzles --pawns 1", "no choice"),
        ("puzzles --rules teams --players 2", "teams need four players"),
        ("review", "no game to review"),
        ("review \x1b[2Jnone", "cannot read \\x1b[2Jnone"),
        ("arena hard", "2 to 256 agents"),
        ("arena hard easy --dask 127.0.0.1", "missing port number"),
        ("arena hard easy --games 0", "games must be"),
        ("arena hard easy --games many", "invalid int"),
        ("solve --pawns 4", "positions"),
        ("train --out x --minutes -1", "minutes must be"),
    ],
)
def test_bad_input_gets_one_clear_error(ludo, command, cause):
    status, out, errors = ludo(*command.split())
    assert (status > 0, out) == (True, "")
    assert cause in errors


@pytest.mark.slow
def test_the_review_blames_random_moves_and_not_hards(ludo, size):
    ludo("play", "--watch", "--level", "hard", "random", "--seed", 2, "--pawns", size(2, long=4))
    game = last_record().replay()
    analysis = Analysis(last_record())
    causes = analysis.causes
    assert causes[0]["own moves"] > -0.02  # its taste for captures costs a little
    assert causes[2]["own moves"] < -0.05
    assert analysis.chances[-1, game.winner] == 1
    mistakes = analysis.mistakes([2], 0)
    worst = next(iter(mistakes))
    assert mistakes[worst].cost == max(lesson.cost for lesson in mistakes.values())
    status, out, _ = ludo("review", "--color", "green")
    assert (status, "luck of the dice" in out) == (0, True)
    assert f"Roll {worst + 1}, a {game.turns[worst].die}:" in out
    assert re.search(r"G\d+!", out)


@pytest.mark.parametrize("rolls", [0, 20])
def test_review_of_an_unfinished_game_keeps_names_as_text(ludo, tmp_path, rolls):
    Record.of(random_game(rolls=rolls), {0: "[bold]x\x1b[2J"}).save(tmp_path / "game.ludo")
    assert "Red ([bold]x\\x1b[2J)" in ludo("review", tmp_path / "game.ludo")[1]


@pytest.mark.usefixtures("no_word_on_luck")
def test_a_team_game_says_when_a_player_begins_to_move_the_partners_pawns(ludo):
    command = "play --rules star,teams,entry=one_or_six --pawns 1 --seed 3 --level easy human easy"
    out = ludo(*command.split(), typed=TO_THE_END)[1]
    game = last_record().replay()
    assert last_record().players == ("human", "easy", "human", "easy")
    helper = words.name(next(event.seat for event in game.events if event.owner is not None))
    assert (
        out.index(f"{helper} has every pawn home, and now moves")
        < re.search(rf"{helper} rolls \d for", out).start()
    )
    assert re.search(r"(?m)^\w+ \(\w+\) and \w+ \(\w+\) win!$", out)
    assert " and " in ludo("review")[1].splitlines()[0]


@pytest.mark.slow
def test_perfect_solves_before_the_game_begins(ludo, monkeypatch, home):
    tables = []
    monkeypatch.setattr(
        "ludo_cli.plain.game.PlainGame.play", lambda *_: tables.extend(home.glob("cache/*"))
    )
    assert ludo("play", "--level", "perfect", "--players", 2, "--pawns", 1)[0] == 0
    assert len(tables) == 1


def test_a_gif_never_takes_the_place_of_another_kind_of_file(ludo, tmp_path):
    (record := Record.of(random_game(rolls=3))).save(path := tmp_path / "game.ludo")
    assert "is no GIF" in ludo("review", path, "--gif", path)[2]
    assert Record.load(path) == record
    assert [ludo("review", path, "--gif", tmp_path / "a.gif")[0] for _ in range(2)] == [0, 0]


def test_watching_and_flags_leave_the_remembered_choices_alone(ludo):
    ludo("play", "--name", "Zoë", "--level", "easy", "--speed", "fast", "--tutor")
    ludo("play", "--watch", "--pawns", 1, "--level", "random")
    remembered = Preferences.load()
    assert (remembered.lineup.players[:2], remembered.speed) == (("human", "easy"), "normal")
    assert "Red (Zoë)" in ludo("play", "--players", 2)[1]
