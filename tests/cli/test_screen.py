"""The full-screen game, played through Textual's pilot."""

import asyncio
import re
import sys
import threading
import time
import wave
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import needs_posix
from ludo_agents import ValueAgent
from ludo_agents.players.master import Master
from ludo_cli.screen.app import LudoApp
from ludo_cli.screen.widgets import sound
from ludo_cli.screen.widgets.log import GameLog
from ludo_cli.session.lineup import Lineup
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.saves import saved_games
from ludo_cli.session.session import Session
from ludo_env import AgentError, Record, Rules
from piloting import (
    app_at,
    asked,
    asking,
    click_square,
    click_text,
    sees,
    session_at,
    shown,
    text_of,
    until,
)

OVERLAP = "red=1,4,20,y green=49,y,y,y"


@pytest.mark.parametrize("mouse", [False, True], ids=["keyboard", "mouse"])
@pytest.mark.slow(compiled=False)
async def test_a_whole_game_then_the_review_and_a_rematch(mouse, size):
    preferences, rules = Preferences(speed="instant"), Rules.preset("star", pawns=2)
    session = size(
        session_at("red=48,49,h,h green=20,y,h,h", None, rules, "easy"),
        long=Session.new(Lineup(rules, 0, ("human", "easy")), preferences, 3),
    )
    app, moves = LudoApp(preferences, session), 0
    async with app.run_test(size=(80, 24)) as pilot:
        while True:
            await until(lambda: asking(app))
            if asking(app) == "end":
                break
            if asking(app) == "roll":
                await (pilot.click("#roll") if mouse else pilot.press("space"))
                continue
            pawn, turn, moves = app.screen.choice.pawns[-1], len(session.game.turns), moves + 1
            line = f" R{pawn + 1} {app.screen.choice.describe(pawn, False)[:4]}"
            await (click_text(pilot, line) if mouse else pilot.press("left", "enter"))
            await until(lambda: len(session.game.turns) > turn)  # noqa: B023
            assert session.game.turns[turn].pawn == pawn
        assert moves > size(0, long=3)
        await sees(app, f"1st  {session.cast.who(session.game.winner)}")
        await sees(app, "The dice were", "#panel")
        assert Record.load(saved_games("finished")[0]).replay().events == session.game.events
        log = app.screen.query_one(GameLog).entries
        assert sum(bool(re.search(r" rolls \d:", line.plain)) for line in log) == len(
            session.game.turns
        )

        await (click_text(pilot, "review") if mouse else pilot.press("v"))
        await sees(app, "Review: roll 1 of")
        await (click_text(pilot, "quit") if mouse else pilot.press("escape"))
        await (click_text(pilot, "rematch") if mouse else pilot.press("r"))
        await asked(pilot, "roll")
        assert (app.session.cast, app.session.game.winner) == (session.cast, None)


@pytest.mark.parametrize("window", [(80, 24), (40, 24)])
async def test_the_end_leaves_the_board_in_view_explains_the_ranks_and_closes(window):
    app = app_at("red=55,h,h,h blue=h,y,y,y green=50,50,50,50", 1)
    async with app.run_test(size=window) as pilot:
        await asked(pilot, "end")
        await sees(
            app, "1st Red 4 home 2nd Blue 1 home, 171 to go 3rd Green 0 home, 24 to go", "#panel"
        )
        assert all(text in shown(app) for text in ("R⁴", "G⁴", "pawns home, then squares", "wins!"))
        await pilot.press("space", "escape")
        await until(lambda: "2nd" not in shown(app))
        await sees(app, "Esc shows the result")
        await pilot.press("n")
        await sees(app, "New game")
        assert len(app.screen_stack) == 2


async def test_a_click_on_a_pawn_under_a_marker_asks():
    app = app_at(OVERLAP, 3, "classic")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await click_square(pilot, 4)
        await sees(app, "could mean R1 or R2", "#message")
        await click_square(pilot, -1, 3)
        await sees(app, "R4 cannot move: leaving the yard needs a 6.", "#message")
        assert not app.session.game.turns
        await click_square(pilot, 7)
        await until(lambda: app.session.game.turns)
        assert app.session.game.turns[0].pawn == 1


async def test_the_cursor_shows_one_landing_at_a_time_and_enter_plays_it():
    app = app_at(OVERLAP, 3, "classic")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        landings = []
        for key in ("tab", "right", "down", "tab", "shift+tab", "up"):
            await pilot.press(key)
            landings += [route.target for route in app.screen.board.scene.landings]
        assert landings == [4, 7, 23, 4, 23, 7]
        assert "▸R2" in text_of(app, "#panel")
        assert "»2" in shown(app)
        await pilot.press("space")
        assert not app.session.game.turns
        await pilot.press("enter")
        await asked(pilot, "roll")
        assert app.session.game.turns[0].pawn == 1


@pytest.mark.parametrize("target", ["#roll", "#die", "Board"])
async def test_quick_clicks_all_count(target):
    app = app_at("red=y,y,y,y green=y,y,y,y", None)
    async with app.run_test() as pilot:
        await asked(pilot, "roll")
        rolls = []
        app.screen.action_roll = lambda: rolls.append(1)
        await pilot.click(target, times=3)
        await pilot.pause()
        assert len(rolls) == 3


async def test_space_skips_the_wait_for_the_next_turn(monkeypatch):
    monkeypatch.setitem(SPEEDS, "slow", 1000)
    app = app_at(speed="slow")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await pilot.press("2")
        assert app.screen.board.scene.pawns[0][1] == 9
        await pilot.press("space")
        await asked(pilot, "roll")
        assert not app.screen.flow.hurried.is_set()


async def test_auto_roll_asks_only_for_moves():
    app = app_at(die=None)
    async with app.run_test() as pilot:
        await asked(pilot, "roll")
        await pilot.press("a")
        for _ in range(3):
            await asked(pilot, "move")
            await pilot.press("tab", "enter")
    assert Preferences.load().auto_roll


async def test_a_capture_is_a_moment_and_its_move_stays_marked():
    app, scenes = app_at(), []
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        show = app.screen.board.show
        app.screen.board.show = lambda scene: (scenes.append(scene), show(scene))
        await pilot.press("3")
        await asked(pilot, "roll")
        assert [scene.burst for scene in scenes if scene.burst] == [((6, 14), "capture")]
        assert "✶ Red rolls 6: R3 captures G1! A 6 rolls again." in text_of(app, "#message")
        assert "→  →  → ★→  → ▐R3" in shown(app)


async def test_every_move_since_your_last_turn_stays_marked():
    app = app_at("red=1,9,y,y blue=2,y,y,y green=20,y,y,y yellow=h,h,h,30", 2, "open,no_six_bonus")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await pilot.press("1")
        await asked(pilot, "roll")
        await pilot.press("space")
        await asked(pilot, "move")
        moves = [event for event in app.session.game.events if event.kind == "move"][1:]
        assert [route[:4] for route in app.screen.board.scene.trails] == [
            (move.seat, move.pawn, move.origin, move.target) for move in moves
        ]
        assert len(moves) == 3


async def test_the_log_follows_the_game_after_it_was_scrolled():
    app = app_at(die=None)
    async with app.run_test() as pilot:
        await asked(pilot, "roll")
        log = app.screen.query_one(GameLog)
        while log.max_scroll_y < 3 or asking(app) != "roll":
            await pilot.press(*(["space"] if asking(app) == "roll" else ["tab", "enter"]))
            await until(lambda: asking(app))
        await pilot.pause()
        await pilot.press("up")
        await until(lambda: log.scroll_y < log.max_scroll_y)
        entries = len(log.entries)
        await pilot.press("space")
        await until(lambda: asking(app))
        await pilot.press(*["tab", "enter"] * (asking(app) == "move"))
        await until(lambda: len(log.entries) > entries and log.scroll_y == log.max_scroll_y)


@pytest.mark.parametrize("alone", [False, True])
async def test_a_pause_shows_on_your_own_turn_and_a_move_ends_it(alone):
    app = app_at()
    async with app.run_test(size=(80, 24)) as pilot:
        await asked(pilot, "move")
        await pilot.press(*"b" * alone, "p")
        assert "PAUSED" in shown(app)
        await pilot.press("2")
        await asked(pilot, "roll")
        assert "PAUSED" not in shown(app)


async def test_every_key_is_answered_at_40_by_24(monkeypatch):
    monkeypatch.setattr(sound.Speaker, "program", None)
    app = app_at()
    async with app.run_test(size=(40, 24)) as pilot:
        await asked(pilot, "move")
        for key, answer in {
            "4": "R4 cannot move: home needs an exact 3.",
            "space": "Pick a pawn",
            "h": "best move first",
            "d": "Danger on",
            "t": "Tutor on",
            "a": "Auto-roll on",
            "c": "Chances on",
            "s": "Speed: slow",
            "m": "No sound",
            "b": "as large as this window allows",
        }.items():
            await pilot.press(key)
            await sees(app, answer, "#message")


async def test_a_finished_player_clicks_the_partners_pawns():
    app = app_at("red=h,h,h,h blue=y,y,y,y green=3,9,y,y yellow=y,y,y,y turn=red teams", 2, "teams")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await click_text(pilot, "G2")
        await until(lambda: app.session.game.turns)
        assert (app.session.game.events[1].owner, app.session.game.events[1].target) == (2, 11)


async def test_partners_are_marked_and_share_one_chance():
    app = app_at(
        "red=1,9,y,y blue=y,y,y,y green=y,y,y,y yellow=y,y,y,y teams", 2, "teams", chances=True
    )
    async with app.run_test(size=(80, 24)) as pilot:
        await asked(pilot, "move")
        assert re.findall(r"[┌└]\w+", shown(app)) == ["┌Red", "└Green", "┌Blue", "└Yellow"]
        shares = re.fullmatch(r"▏ R\+G (\d+)% ▏ B\+Y (\d+)%", text_of(app, "#chances"))
        assert int(shares[1]) + int(shares[2]) == 100


async def test_without_colour_no_text_is_dimmed(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    app = app_at()
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        styles = [
            style for strip in app.screen._compositor.render_strips() for _, style, _ in strip
        ]
        assert all(style.color.is_default for style in styles if style and style.color)


async def test_master_gets_ready_while_the_screen_answers(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(Master, "warm_up", lambda self: release.wait(30))
    monkeypatch.setattr(Master, "pick", ValueAgent.pick)
    session = session_at("red=y,y,y,y green=1,9,y,y turn=green", 2, bot="master")
    app = LudoApp(Preferences(speed="instant"), session)
    async with app.run_test() as pilot:
        await sees(app, "Master is still getting ready", "#message")
        await pilot.press("s", "s", "s", "s")
        await sees(app, "Speed: instant")
        assert not session.game.turns
        release.set()
        await asked(pilot, "roll")


async def test_keys_count_where_events_have_another_clock(monkeypatch):
    monkeypatch.setattr("textual._time.get_time", lambda: time.monotonic() - 1000)  # as on Windows
    app = app_at()
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await pilot.press("2")
        await pilot.pause()
        assert app.session.game.turns


@pytest.mark.slow(compiled=False)
async def test_it_survives_resizing_and_always_shows_the_board_and_the_moves():
    app = app_at()
    async with app.run_test() as pilot:
        for size, scale in {
            (40, 24): (2, 2),
            (20, 8): None,
            (50, 50): (3, 2),
            (100, 30): (4, 3),
            (160, 55): (6, 6),
            (80, 24): (3, 2),
        }.items():
            await pilot.resize_terminal(*size)
            await pilot.pause(0.05)
            if scale:
                assert app.screen.board.scale == scale
                assert app.screen.region.contains_region(app.screen.board.region)
                for text in ("Red (you)", "R4", "captures G1", "q quit", "Roll"):
                    await sees(app, text)
        await pilot.press("b")
        assert app.screen.board.region.size == (60, 23)
        assert app.screen.region.contains_region(app.screen.board.region)
        await pilot.press("4")
        await sees(app, "cannot move")


async def test_hints_chances_rules_and_a_click_on_a_move():
    app = app_at()
    async with app.run_test(size=(100, 24)) as pilot:
        await click_text(pilot, "hint")
        await pilot.press("c")
        await sees(app, "% captures G1")
        assert "%" in shown(app).split("▏")[1]
        await pilot.press("question_mark")
        await sees(app, "Yard: pawns wait")
        assert [shown(app).count(f"[{letter}]") for letter in "abcdef"] == [2] * 6
        await pilot.press("pagedown")
        await sees(app, "R1 comes out")
        await pilot.press("escape")
        await click_text(pilot, "captures G1")
        await until(lambda: app.session.game.turns)
        assert app.session.game.turns[0].pawn == 2
    assert Preferences.load().chances


async def test_the_danger_overlay():
    app = app_at("red=30,45,y,y green=1,h,h,h", 1, "classic,no_six_bonus")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        assert "%" not in shown(app)
        await pilot.press("d")
        assert text_of(app, "#danger") == "Risk: R1 17% R2 0%"
        assert re.findall(r"!R\d|»\d!", text_of(app, "Board")) == ["!R1", "»1!"]
        assert "25 from home, 17% risk" in text_of(app, "#panel")


async def test_pawns_walk_and_keys_meanwhile_play_nothing(monkeypatch):
    gate, steps = asyncio.Event(), []
    app = app_at(speed="slow")
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        screen = app.screen

        async def pause(seconds):
            steps.append(screen.board.scene.pawns[0][1])
            await gate.wait()

        monkeypatch.setattr(screen.flow, "_pause", pause)
        await pilot.press("2", "1", "3")
        early = time.monotonic()
        gate.set()
        await asked(pilot, "roll")
        assert steps[:6] == [9, 10, 11, 12, 13, 14]
        await pilot.press("space")
        await asked(pilot, "move")
        screen.pressed_at = early  # a key that waited in the queue
        screen.action_pawn(1)
        await pilot.pause()
        assert (len(app.session.game.turns), asking(app)) == (1, "move")


async def test_the_screen_answers_while_a_bot_thinks_and_reports_its_failure():
    app = app_at("red=y,y,y,y green=1,9,y,y turn=green", 2)
    thinking, release = threading.Event(), threading.Event()

    def slow():
        thinking.set()
        release.wait(30)
        raise AgentError("agent 'slow' raised")

    app.first.bot_move = slow
    async with app.run_test() as pilot:
        await until(thinking.is_set)
        await pilot.press("question_mark")
        await sees(app, "The aim")
        release.set()
        await until(lambda: app.return_value)
    assert str(app.return_value) == "agent 'slow' raised"


async def test_a_disk_that_cannot_be_written_gives_a_warning(home):
    home.touch()
    app = app_at()
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await pilot.press("2")
        await asked(pilot, "roll")
        assert ["cannot be saved" in note.message for note in app._notifications] == [True]


@pytest.fixture
def players(tmp_path, monkeypatch):
    """Put programs that play sound on the path, each with its exit status. Gives their log."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(**statuses):
        for name, status in statuses.items():
            (tmp_path / name).write_text(
                f"#!/bin/sh\necho $0 $1 >> {tmp_path}/log\nexit {status}", encoding="utf-8"
            )
            (tmp_path / name).chmod(0o755)
        (tmp_path / "log").touch()
        return tmp_path / "log"

    return install


@needs_posix
@pytest.mark.parametrize(
    ("statuses", "works"), [({}, False), ({"aplay": 1}, False), ({"paplay": 1, "aplay": 0}, True)]
)
async def test_sound_is_on_only_where_something_plays_it(players, statuses, works):
    log, app = players(**statuses), app_at()
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        await pilot.press("m")
        await sees(app, "Sound on." if works else "No sound")
        assert app.screen.keys()["m"].is_on == Preferences.load().sound == works
        await pilot.press("3")
        await asked(pilot, "roll")
        await until(lambda: ("capture.wav" in log.read_text(encoding="utf-8")) == works)


@pytest.mark.parametrize("keys", ["3", "m3"])
async def test_sound_is_off_at_first_and_windows_needs_no_player(keys, monkeypatch):
    played = []
    winsound = SimpleNamespace(SND_FILENAME=1, SND_ASYNC=2)
    winsound.PlaySound = lambda path, flags: played.append(Path(path).name)
    monkeypatch.setitem(sys.modules, "winsound", winsound)
    monkeypatch.setattr(sound, "sys", SimpleNamespace(platform="win32"))
    app = app_at()
    async with app.run_test() as pilot:
        await asked(pilot, "move")
        for key in keys:
            await pilot.press(key)
            await sees(app, "Sound on." if key == "m" else "captures G1!")
        await asked(pilot, "roll")
    assert ("capture.wav" in played) == bool(played) == ("m" in keys)


def test_sounds_are_wav_files(tmp_path):
    for name in sound.TUNES:
        sound.write_tune(name, tmp_path / "a.wav")
        with wave.open(str(tmp_path / "a.wav")) as file:
            assert any(file.readframes(500))
