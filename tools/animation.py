"""Film the README's animation: a stretch of a real game, played through Textual's pilot."""

import argparse
import asyncio
import itertools
import os
import tempfile
from pathlib import Path

import matplotlib as mpl
from PIL import Image, ImageDraw, ImageFont
from rich.style import Style

from ludo_cli.coach.hints import Choice
from ludo_cli.coach.tutor import COSTLY
from ludo_cli.screen.app import LudoApp
from ludo_cli.screen.pages.flow import Flow
from ludo_cli.screen.pages.game import GameScreen
from ludo_cli.session.lineup import HUMAN, Lineup
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_env import Rules

COLUMNS = 80
ROWS = 22
WIDTH = 10
HEIGHT = 20
ROLLS = range(80, 160)
TURNS = 3
FONTS = [
    ImageFont.truetype(Path(mpl.get_data_path(), f"fonts/ttf/DejaVuSansMono{face}.ttf"), 16)
    for face in ("", "-Bold")
]
# Left, top, right and bottom, in halves. Drawn, since a font's own leave gaps.
BLOCKS = {"▄": (0, 1, 2, 2), "▀": (0, 0, 2, 1), "▌": (0, 0, 1, 2), "▐": (1, 0, 2, 2)}


def picture(app: LudoApp) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT))
    pen = ImageDraw.Draw(image)
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        cells = [(char, style or Style()) for text, style, _ in strip for char in text]
        for column, (char, style) in enumerate(cells):
            colors = [
                color.get_truecolor() if color else "grey" for color in (style.color, style.bgcolor)
            ]
            ink, ground = colors[::-1] if style.reverse else colors
            x, y = column * WIDTH, row * HEIGHT
            pen.rectangle((x, y, x + WIDTH, y + HEIGHT), ground)
            if char in BLOCKS:
                left, top, right, bottom = BLOCKS[char]
                across = WIDTH // 2
                down = HEIGHT // 2
                box = x + left * across, y + top * down, x + right * across, y + bottom * down
                pen.rectangle(box, ink)
            else:
                pen.text((x, y), char, ink, FONTS[bool(style.bold)])
    return image


def well_begun(preferences: Preferences) -> Session:
    """The first game that, past its opening, offers the person a capture that is clearly best."""
    lineup = Lineup(Rules.preset("star"), 0, (HUMAN, "easy", "normal", "hard"))
    seeds = itertools.count()
    while True:
        session = Session.new(lineup, preferences, next(seeds))
        for roll in range(ROLLS.stop):
            choice = Choice(lineup.rules, session.game.position, session.roll())
            if not session.asks_human:
                session.move(session.bot_move())
                continue
            captures = len(choice.pawns) > 2 and choice.stories[choice.best].victims
            if roll in ROLLS and captures and choice.cost(choice.ranked[1]) > COSTLY:
                return session
            session.move(choice.best if choice.pawns else None)


async def film() -> list[tuple[Image.Image, float]]:
    """The person first overlooks a capture, and then plays what the coach would."""
    frames = []
    preferences = Preferences(tutor=True)
    app = LudoApp(preferences, well_begun(preferences))

    async def shoot(seconds: float) -> None:
        await pilot.pause()
        frames.append((picture(app), seconds))

    async def press(key: str, seconds: float = 0) -> None:
        await pilot.press(key)
        if seconds:
            await shoot(seconds)
        while not screen.asking:
            await asyncio.sleep(0.01)

    Flow._pause = lambda self, seconds: shoot(seconds)  # type: ignore[method-assign]
    async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
        screen = app.screen
        assert isinstance(screen, GameScreen) and screen.choice
        worst = screen.choice.ranked[-1]
        await shoot(2)
        while screen.cursor != worst:
            await press("tab", 0.9)
        await press("enter", 4)
        await press("u")
        for _ in range(2 * TURNS):
            await shoot(1)
            await press(str(screen.choice.best + 1) if screen.choice else "space")
        await shoot(2)
    return frames


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default=Path(__file__).parent.parent / "docs/images/game.gif")
    path = parser.parse_args().out
    with tempfile.TemporaryDirectory() as home:
        os.environ["LUDO_HOME"] = home
        images, seconds = zip(*asyncio.run(film()), strict=True)
    first, *rest = images
    durations = [round(1000 * pause) for pause in seconds]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)
