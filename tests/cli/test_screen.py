"""The full-screen game, played through Textual's pilot."""

import asyncio
import threading
import time
import wave

import pytest
from textual.widgets import Checkbox, Input, Select

from helpers import at
from ludo_cli.screen import sound
from ludo_cli.screen.app import LudoApp
from ludo_cli.screen.dialogs import EndDialog, ReviewDialog
from ludo_cli.screen.game import GameScreen
from ludo_cli.screen.log import GameLog
from ludo_cli.screen.start import StartScreen
from ludo_cli.session.lineup import Lineup
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import Slot, saved_games
from ludo_cli.session.session import Session
from ludo_env import AgentError, Game, Record, Rules

CHOICE = "red=y,8,17,53 green=49,3,3,y"


def app_at(position=CHOICE, die=6, speed="instant", green="random"):
    game = Game("star", seed=1, position=at(position))
    if die:
        game.roll(die)
    return LudoApp(Preferences(speed=speed), Session(game, {0: "human", 2: green}, Slot()))


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def asking(app):
    return isinstance(app.screen, GameScreen) and app.screen.flow.asking


async def click_text(pilot, text):
    rows = shown(pilot.app).splitlines()
    y = next(y for y, row in enumerate(rows) if text in row)
    await pilot.click(offset=(rows[y].index(text), y))


@pytest.mark.parametrize("mouse", [False, True], ids=["keyboard", "mouse"])
@pytest.mark.slow(compiled=False)
async def test_a_whole_game_then_the_review_and_a_rematch(mouse):
    preferences = Preferences(speed="instant")
    session = Session.new(
        Lineup(Rules.preset("star", pawns=2), 0, ("human", "easy")), preferences, 3
    )
    app, moves = LudoApp(preferences, session), 0
    async with app.run_test(size=(80, 24)) as pilot:
        while True:
            await until(lambda: asking(app) or isinstance(app.screen, EndDialog))
            if not asking(app):
                break
            if asking(app) == "roll":
                await (pilot.click("#die") if mouse else pilot.press("space"))
                continue
            pawn, board, moves = session.choices()[-1], app.screen.board, moves + 1
            row, col = next(cell for cell, own in board.canvas.targets.items() if own == pawn)
            turn = len(session.game.turns)
            await (
                pilot.click("#squares", (3 * col + 1, row)) if mouse else pilot.press(str(pawn + 1))
            )
            await until(lambda: len(session.game.turns) > turn)  # noqa: B023
            assert session.game.turns[turn].pawn == pawn
        await pilot.pause()
        assert moves > 3
        assert f"1st  {session.title(session.game.winner)}" in shown(app)
        assert Record.load(saved_games("finished")[0]).replay().events == session.game.events
        log = app.screen_stack[-2].query_one(GameLog).entries
        assert sum(" rolls " in line.plain for line in log) == len(session.game.turns)

        await (pilot.click("#review") if mouse else pilot.press("v"))
        await until(
            lambda: isinstance(app.screen, ReviewDialog) and "luck" in app.screen.text.plain
        )
        await pilot.press("escape")
        await (pilot.click("#rematch") if mouse else pilot.press("r"))
        await until(lambda: asking(app))
        assert app.session.players == session.players
        assert app.session.game.winner is None


@pytest.mark.slow(compiled=False)
async def test_the_start_screen_sets_up_a_game_and_remembers_it():
    app = LudoApp(Preferences(speed="instant"))
    async with app.run_test(size=(80, 24)) as pilot:
        assert "Continue" not in shown(app)
        for name, value in {
            "count": 3,
            "color": 3,
            "seat1": "human",
            "seat2": "own",
            "preset": "open",
            "pawns": 3,
        }.items():
            app.screen.query_one(f"#{name}", Select).value = value
            await pilot.pause()
        await pilot.click("#blocks")
        await pilot.pause()
        assert app.screen.query_one("#preset", Select).value == "custom"
        app.screen.query_one("#own2", Input).value = "[b]hrad"
        await pilot.click("#begin")
        await pilot.pause(0.3)
        assert "unknown agent '[b]hrad'" in shown(app)
        app.screen.query_one("#own2", Input).value = "heuristic"
        await pilot.click("#begin")
        await until(lambda: asking(app))
        assert app.session.players == {3: "human", 0: "human", 1: "heuristic"}
        assert app.session.game.rules == Rules.parse("open,blocks,pawns=3")
        await pilot.press("space")
        await until(lambda: asking(app))
        events = app.session.game.events
        await pilot.press("q")

    app = LudoApp(Preferences.load())
    async with app.run_test(size=(40, 24)) as pilot:
        assert app.screen.query_one("#blocks", Checkbox).value
        assert app.screen.query_one("#color", Select).value == 3
        await pilot.press("enter")
        await until(lambda: asking(app))
        assert app.session.game.events == events
        await pilot.press("n")
        await until(lambda: isinstance(app.screen, StartScreen))
        assert app.screen.saved


async def test_house_rules_and_a_partner_from_the_start_screen():
    app = LudoApp(Preferences(Lineup(players=("human", "easy")), speed="instant"))
    async with app.run_test(size=(40, 24)) as pilot:
        await pilot.click("#teams")
        await pilot.click("#exact_home")
        app.screen.query_one("#entry", Select).value = "any"
        await pilot.pause()
        assert "Partner" in shown(app)
        await pilot.click("#begin")
        await until(lambda: asking(app))
        assert str(app.session.game.rules) == "classic,entry=any,no_exact_home,teams"


async def test_a_finished_player_clicks_the_partners_pawns():
    position = at("red=h,h,h,h blue=y,y,y,y green=3,9,y,y yellow=y,y,y,y turn=red teams")
    (game := Game("teams", position=position)).roll(2)
    players = dict(enumerate(["human", "easy", "easy", "easy"]))
    app = LudoApp(Preferences(speed="instant"), Session(game, players, Slot()))
    async with app.run_test() as pilot:
        await until(lambda: asking(app))
        await click_text(pilot, "G2")
        await until(lambda: game.turns)
        assert (game.events[1].owner, game.events[1].target) == (2, 11)


async def test_keys_count_where_events_have_another_clock(monkeypatch):
    monkeypatch.setattr("textual._time.get_time", lambda: time.monotonic() - 1000)  # as on Windows
    app = app_at()
    async with app.run_test() as pilot:
        await until(lambda: asking(app))
        await pilot.press("2")
        await pilot.pause()
        assert app.session.game.turns


@pytest.mark.slow(compiled=False)
async def test_older_games_can_be_continued(ludo):
    for rules in ("open", "star"):
        ludo("play", "--rules", rules, "--seed", 1)
    app = LudoApp(Preferences(speed="instant"))
    async with app.run_test(size=(40, 24)) as pilot:
        assert "4 players, star" in shown(app)
        await pilot.click("#older")
        await pilot.click("#continue")
        await until(lambda: asking(app))
        assert app.session.game.rules == Rules.preset("open")


@pytest.mark.slow(compiled=False)
async def test_a_game_that_ends_behind_the_rules_still_offers_a_new_one():
    app = app_at("red=55,h,h,h green=y,y,y,y", 1, "fast")
    async with app.run_test() as pilot:
        app.screen.action_rules()
        await until(lambda: isinstance(app.screen, EndDialog))
        await pilot.press("n")
        await until(lambda: isinstance(app.screen, StartScreen))
        assert len(app.screen_stack) == 2


@pytest.mark.slow(compiled=False)
async def test_it_survives_resizing_and_always_shows_the_board_and_the_moves():
    app = app_at()
    async with app.run_test() as pilot:
        for size, cell in {
            (80, 24): (3, 1),
            (40, 24): (2, 1),
            (20, 8): None,
            (50, 50): (3, 1),
            (160, 55): (6, 3),
        }.items():
            await pilot.resize_terminal(*size)
            await pilot.pause(0.05)
            if cell:
                assert app.screen.board.cell == cell
                assert app.screen.region.contains_region(app.screen.query_one("#squares").region)
                assert all(text in shown(app) for text in ("Red (you)", "R4", "17 to 23", "q quit"))
        await pilot.resize_terminal(80, 33)
        await pilot.press("b")
        assert app.screen.board.cell == (4, 2)
        assert "17 to 23" not in shown(app)


async def test_hints_chances_rules_and_a_click_on_a_move():
    app = app_at()
    async with app.run_test(size=(100, 24)) as pilot:
        await pilot.press("4")
        assert "Pawn 4 cannot move: would overshoot" in shown(app)
        await click_text(pilot, "hint")
        await pilot.press("c")
        await pilot.pause()
        assert "% 17 to 23, captures Green" in shown(app)
        assert "%" in shown(app).split("▏")[1]
        await pilot.press("question_mark")
        assert "Capture bonus" in shown(app)
        await pilot.press("escape")
        app.clear_notifications()
        await click_text(pilot, "17 to 23")
        await until(lambda: app.session.game.turns)
        assert app.session.game.turns[0].pawn == 2
    assert Preferences.load().chances


async def test_pawns_walk_and_keys_meanwhile_play_nothing(monkeypatch):
    gate, steps = asyncio.Event(), []
    app = app_at(speed="slow")
    async with app.run_test() as pilot:
        await until(lambda: asking(app))
        screen = app.screen

        async def pause(seconds):
            steps.append(screen.board.scene.pawns[0][1])
            await gate.wait()

        monkeypatch.setattr(screen.flow, "_pause", pause)
        await pilot.press("2", "space", "1", "enter", "3")
        early = time.monotonic()
        gate.set()
        await until(lambda: asking(app))
        screen.flow.answer("roll", early)  # a key that waited in the queue
        await pilot.pause()
        assert steps[:6] == [9, 10, 11, 12, 13, 14]
        assert (len(app.session.game.turns), app.session.game.die, asking(app)) == (1, None, "roll")


async def test_the_screen_answers_while_a_bot_thinks_and_reports_its_failure():
    app, thinking, release = (
        app_at("red=y,y,y,y green=1,9,y,y turn=green", 2),
        threading.Event(),
        threading.Event(),
    )

    def slow():
        thinking.set()
        release.wait(30)
        raise AgentError("agent 'slow' raised")

    app.session.bot_move = slow
    async with app.run_test() as pilot:
        await until(thinking.is_set)
        await pilot.press("question_mark")
        assert "Advice" in shown(app)
        release.set()
        await until(lambda: app.return_value)
    assert str(app.return_value) == "agent 'slow' raised"


async def test_a_disk_that_cannot_be_written_gives_a_warning(home):
    home.touch()
    app = app_at()
    async with app.run_test() as pilot:
        await pilot.press("2")
        await until(lambda: asking(app) == "roll")
        await pilot.pause()
        assert ["cannot be saved" in note.message for note in app._notifications] == [True]


async def test_sound_is_off_at_first_and_a_key_turns_it_on(monkeypatch):
    played = []
    monkeypatch.setattr(sound.Speaker, "play", lambda self, name: played.append(name))
    for keys, expected in ((["3"], set()), (["m", "3", "space"], {"move", "capture", "roll"})):
        app = app_at()
        async with app.run_test() as pilot:
            await pilot.press(*keys)
            await until(lambda: asking(app))  # noqa: B023
        assert expected <= set(played) and bool(played) == bool(expected)


def test_sounds_are_wav_files_and_silent_without_a_player(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    speaker = sound.Speaker()
    for name in sound.TUNES:
        speaker.play(name)
        sound.write_tune(name, tmp_path / "a.wav")
        with wave.open(str(tmp_path / "a.wav")) as file:
            assert any(file.readframes(500))
    speaker.close()
