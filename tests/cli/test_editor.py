"""The board editor."""

import threading

import pytest
from textual import events

from helpers import at
from ludo_agents import rollout
from ludo_agents.measures import rollouts
from ludo_cli.screen.app import LudoApp
from ludo_cli.screen.pages import editor
from ludo_cli.screen.pages.editor import EditorScreen
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.setup import Setup
from ludo_env import Rules
from piloting import BLUNDER, asked, click_square, click_text, sees, shown, text_of, until


def editing(position="red=y,y,y,y green=y,y,y,y", die=None, rules="classic"):
    preferences = Preferences(speed="instant")
    setup = Setup.of(Rules.parse(rules), at(position), die)
    return LudoApp(preferences, EditorScreen(setup, preferences))


async def test_keys_set_up_a_board_which_is_ranked_copied_and_played_without_a_save(home):
    app = editing()
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("up", "up", "left", "2", "up", "right", "4", "h", "tab", "x", "x", "tab")
        await pilot.press("1", "h", "down", "down", "left", "left", "left", "left", "left", "left")
        await pilot.press("d", "d", "c")
        assert app.clipboard == "red=10,6,y,h green=38,y,y,y turn=red sixes=0"
        assert "% captures G1" in text_of(app, "#panel")
        await pilot.press("p")
        await asked(pilot, "move")
        await pilot.press("1")
        await asked(pilot, "roll")
        assert app.session.game.events[2].kind == "capture"
        assert app.session.farewell().endswith(str(setup := app.session.setup))
        await pilot.press("q")
        await until(lambda: isinstance(app.screen, EditorScreen))
        assert (app.screen.setup, app.is_running) == (setup, True)
    assert not home.exists()


async def test_the_mouse_picks_up_and_puts_down_and_a_clash_is_explained():
    app = editing()
    async with app.run_test(size=(80, 24)) as pilot:
        await click_text(pilot, "G3")
        await click_square(pilot, 53)
        await sees(app, "A green pawn never comes there", "#message")
        await click_text(pilot, "G3")
        await click_square(pilot, 4)
        await click_text(pilot, "R2")
        await click_square(pilot, 4)
        assert str(app.screen.setup).startswith("red=y,4,y,y green=y,y,30,y")
        await pilot.press("p", "enter")
        await sees(app, "Red and green cannot share square 4, which is not safe.", "#message")
        assert app.screen.rolled_out is None


async def test_rules_turn_and_a_pasted_position():
    app = editing(BLUNDER)
    async with app.run_test(size=(80, 24)) as pilot:
        editor = app.screen
        await pilot.press("t", "o")
        await until(lambda: app.screen is not editor and app.screen.focused)
        for key in ("right", "right", "right", "down", "left", *["up"] * 3, "right", "enter"):
            await pilot.press(key)
            await pilot.pause()
        await until(lambda: editor.setup.rules.teams)
        setup = editor.setup
        assert (str(setup.rules), setup.turn) == ("open,teams,pawns=3", 2)
        assert setup.pawns[:2] == ((10, 18, -1, 56), (-1, -1, -1, 56))
        await sees(app, "R+G")
        app.post_message(events.Paste("red=1,2"))
        await sees(app, "That is no position")
        app.post_message(events.Paste('"Red=1,2,3,h blue=y,y,y,h turn=blue"\n'))
        await sees(app, "Blue to roll")
        assert not app.screen.setup.rules.teams


@pytest.mark.slow
async def test_its_rollout_is_that_of_the_command(monkeypatch):
    monkeypatch.setattr(rollouts, "GAMES", 36)
    app = editing(position := "red=40,48,h,h green=46,h,h,h turn=red", 2)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("enter")
        await until(lambda: (app.screen.rolled_out or {}).get("games") == 36)
        best = rollout("classic", position, 2, games=36)["moves"][0]
        await sees(app, f"R{best['pawn'] + 1} {best['chance']:.1%} ±", "#panel")


async def test_it_answers_while_it_thinks_and_drops_a_result_for_another_board(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(editor, "by_hard", lambda *_: (release.wait(30) for _ in range(1)))
    app = editing(BLUNDER, 2)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("enter")
        await sees(app, "Rolling out")
        await pilot.press("d")
        release.set()
        await pilot.pause(0.05)
        assert ("to move a 3" in shown(app), app.screen.rolled_out) == (True, None)
