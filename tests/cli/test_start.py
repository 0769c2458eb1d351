"""The start screen and the list of saved games."""

import pytest

from helpers import random_game
from ludo_cli.coach import guide
from ludo_cli.screen.app import LudoApp
from ludo_cli.screen.widgets.menu import Row
from ludo_cli.session.lineup import Lineup
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import Slot, delete, saved_games
from ludo_env import FileError, Record, Rules
from piloting import asked, asking, sees, shown, text_of, until


async def go_to(pilot, name, *keys):
    await until(lambda: pilot.app.screen.query(f"#{name}"))
    pilot.app.screen.query_one(f"#{name}").focus()
    await pilot.pause()
    await pilot.press(*keys)
    await pilot.pause()


async def in_saved_games(pilot, *keys):
    """A key that is sent before its screen is up would go to the screen below."""
    await go_to(pilot, "saved", "enter")
    await sees(pilot.app, "d delete")
    await pilot.press(*keys)


@pytest.mark.slow(compiled=False)
async def test_it_sets_up_a_game_and_remembers_it():
    app = LudoApp(Preferences(speed="instant"))
    async with app.run_test(size=(80, 24)) as pilot:
        assert "Continue" not in shown(app)
        await go_to(pilot, "count", "left")
        await go_to(pilot, "color", "left")
        await go_to(pilot, "name0", *"Zoq")
        await go_to(pilot, "seat1", "left", "left", "left")
        await go_to(pilot, "seat2", "left", "left", "left", "left")
        await go_to(pilot, "agent2", *"[b]hrad")
        await go_to(pilot, "tutor", "right")
        await go_to(pilot, "preset", "right", "right")
        assert text_of(app, "#meaning") == guide.PRESETS["open"]
        await go_to(pilot, "pawns", "left")
        assert "Blocks" not in shown(app)
        await go_to(pilot, "preset", "right")
        await go_to(pilot, "blocks", "space")
        assert ("Custom" in shown(app), "Blocks" in shown(app)) == (True, True)
        await pilot.press("enter")
        await sees(app, "unknown agent '[b]hrad'")
        app.screen.query_one("#agent2").value = "heuristic"
        await pilot.press("enter")
        await asked(pilot, "roll")
        assert app.session.cast.players == {3: "human", 0: "human", 1: "heuristic"}
        assert app.session.game.rules == Rules.parse("open,blocks,pawns=3")
        assert "Yellow (Zoq)" in shown(app)
        await pilot.press("space")
        await until(lambda: asking(app))
        events = app.session.game.events
        await pilot.press("q")

    app = LudoApp(Preferences.load())
    async with app.run_test(size=(40, 24)) as pilot:
        await sees(app, "heuristic, Zoq", "#meaning")
        assert app.preferences.tutor
        assert app.screen.query_one("#blocks").value
        assert app.screen.query_one("#name0").value == "Zoq"
        await pilot.press("enter")
        await until(lambda: asking(app))
        assert app.session.game.events == events
        await pilot.press("n")
        await sees(app, "Continue")


@pytest.mark.slow(compiled=False)
async def test_the_arrows_bring_every_row_into_view_and_it_explains_itself():
    app = LudoApp(Preferences())
    async with app.run_test(size=(40, 24)) as pilot:
        for row in [row for row in app.screen.query(Row) if row.display]:
            for _ in range(2):  # a field for a name may lie between two rows
                await pilot.press(*["down"] * (app.screen.focused is not row))
            await sees(app, f"▸ {row.label}")
            await sees(app, row.explained(), "#meaning")
            assert len(row.explained()) > 12


async def test_a_family_with_saved_games_fits_80_by_24():
    Slot().write(Record.of(random_game(rolls=3)), finished=False)
    app = LudoApp(Preferences(Lineup(players=("human",) * 4)))
    async with app.run_test(size=(80, 24)) as pilot:
        await sees(app, "Continue")
        await pilot.pause()
        assert app.screen.query_one("#form").max_scroll_y == 0


def test_a_game_that_is_open_elsewhere_is_not_deleted(home):
    (slot := Slot()).write(Record.of(random_game(rolls=3)), finished=False)
    with pytest.raises(FileError, match="another window"):
        delete(slot.path)
    slot.release()
    delete(slot.path)
    assert not [*(home / "unfinished").iterdir()]


async def test_house_rules_and_a_partner():
    app = LudoApp(Preferences(Lineup(players=("human", "easy")), speed="instant"))
    async with app.run_test(size=(80, 24)) as pilot:
        await go_to(pilot, "preset", "left")
        await go_to(pilot, "teams", "right")
        await sees(app, "Partner")
        await pilot.click("#entry", (17, 0))
        await pilot.click("#exact_home", (30, 0))
        await pilot.click("#begin")
        await until(lambda: asking(app))
        assert str(app.session.game.rules) == "classic,entry=any,no_exact_home,teams"


@pytest.mark.slow(compiled=False)
async def test_saved_games_are_listed_continued_and_reviewed(ludo, home, size):
    Slot().write(Record.of(random_game("pawns=1", 2)), finished=True)
    ludo("play", "--rules", "open", "--level", "easy", "hard-1", "--name", "Ada", "--seed", 1)
    for _ in range(later := size(2, long=12)):
        ludo("play", "--rules", "star", "--seed", 1)
    app = LudoApp(Preferences(speed="instant"))
    async with app.run_test(size=(40, 24)) as pilot:
        await in_saved_games(pilot, *["down"] * (later + 1))
        await sees(app, "human won")
        assert all(text in shown(app) for text in ("Ada, easy, hard-1", "open, 20", "0-0-0 home"))
        await pilot.press("enter")
        await sees(app, "Review: roll 1")
        await pilot.press("q")
        await in_saved_games(pilot, "d")
        await sees(app, "Delete this game for good?")
        await pilot.press("n")
        await until(lambda: "for good" not in shown(app))
        await pilot.press("d")
        await sees(app, "Delete this game for good?")
        await pilot.press("y")
        await until(lambda: "for good" not in shown(app))
        await pilot.press("escape")
        await go_to(pilot, "stats", "enter")
        assert len(saved_games("unfinished")) == later
        await sees(app, "Ada's games: 0 finished")
        await pilot.press("escape")
        await in_saved_games(pilot, *["down"] * (later - 1), "enter")
        await until(lambda: asking(app))
        assert app.session.game.rules == Rules.preset("open")
