"""Setting up the full-screen game, and reading it as its player would."""

import asyncio

from helpers import at
from ludo_cli.screen.app import LudoApp
from ludo_cli.session.cast import Cast
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import Slot
from ludo_cli.session.session import Session
from ludo_env import Game
from ludo_env.drawing.grid import cell_of

CHOICE = "red=y,8,17,53 green=49,3,3,y"
# With a 2, pawn 2 captures a pawn that is nearly home, and pawn 1 does nothing.
BLUNDER = "red=10,18,y,y green=46,h,h,h"


def session_at(position=CHOICE, die=6, rules="star", bot="random"):
    game = Game(rules, seed=1, position=at(position))
    if die:
        game.roll(die)
    return Session(
        game, Cast({seat: bot if seat else "human" for seat in game.start.seats}), Slot()
    )


def app_at(position=CHOICE, die=6, rules="star", **options):
    return LudoApp(Preferences(**{"speed": "instant"} | options), session_at(position, die, rules))


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def text_of(app, selector):
    """A widget's words, with its lines joined."""
    x, y, width, height = app.screen.query_one(selector).region
    rows = shown(app).splitlines()[y : y + height]
    return " ".join(" ".join(row[x : x + width] for row in rows).split())


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


async def sees(app, text, selector=None):
    try:
        async with asyncio.timeout(30):
            await until(lambda: text in (text_of(app, selector) if selector else shown(app)))
    except TimeoutError:
        raise AssertionError(f"{text!r} is not in:\n{shown(app)}") from None


def asking(app):
    return getattr(app.screen, "asking", None)


async def asked(pilot, kind):
    await until(lambda: asking(pilot.app) == kind)
    await pilot.pause()


async def click_text(pilot, text):
    await sees(pilot.app, text)
    rows = shown(pilot.app).splitlines()
    y = next(y for y, row in enumerate(rows) if text in row)
    await pilot.click(offset=(rows[y].index(text), y))


async def click_square(pilot, progress, pawn=0):
    x, rows = pilot.app.screen.board.scale.box(cell_of(0, pawn, progress))
    await pilot.click("Board", (x + 1, rows[0]))
