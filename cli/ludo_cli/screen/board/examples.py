"""Pictures of the rules: the whole board, and corners of real positions whose roll is played."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text

from ludo_cli import palette
from ludo_cli.coach import guide, narration
from ludo_cli.coach.hints import Choice
from ludo_cli.screen.board.canvas import Canvas
from ludo_cli.screen.board.scene import Route, Scene
from ludo_cli.screen.board.surface import Scale
from ludo_cli.session.cast import Cast
from ludo_env import Position, Rules
from ludo_env.drawing.grid import SIDE, cell_of
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.game import Turn

SCALE = Scale(3, 2)
LETTERS = "abcdef"


class Example(NamedTuple):
    """Red plays a roll. The picture shows `rows`, and so many `columns` from the left."""

    title: str
    red: int  # the progress of its one pawn that is not home
    blue: tuple[int, ...]  # that of its first pawns. The others are where they begin.
    die: int
    rows: range = range(6, 9)  # red's arm of the board
    columns: int = 6

    def choice(self, rules: Rules) -> Choice:
        _, blue, *others = rules.start(4 if rules.teams else (0, 1)).pawns
        assert blue
        red = (self.red, HOME, HOME, HOME)
        blue = self.blue + blue[len(self.blue) :]
        return Choice(rules, Position((red, blue, *others), teams=rules.teams), self.die)

    def caption(self, rules: Rules) -> str:
        choice = self.choice(rules)
        pawn = choice.pawns[0] if choice.pawns else None
        return narration.turn(rules, Turn(choice.position, self.die, pawn), Cast({}))[0].text

    def picture(self, rules: Rules, mono: bool) -> Text:
        choice = self.choice(rules)
        routes = (Route.numbered(choice, pawn) for pawn in choice.pawns)
        canvas = Canvas(Scene.of(rules, choice.position, *routes), SCALE, mono=mono)
        return _cut_out(canvas, self.rows, self.columns)


def _cut_out(canvas: Canvas, rows: range, columns: int) -> Text:
    """In squares. At the scales of these pictures, each is one row of characters high."""
    lines = []
    for y in rows:
        runs = ((segment.text, segment.style or "") for segment in canvas.segments(y))
        lines.append(Text.assemble(*runs)[: columns * canvas.scale.width])
    return Text("\n").join(lines)


def whole_board(rules: Rules, scale: Scale, mono: bool) -> Text:
    """With arrows along red's way, and a letter on each of the guide's places."""
    pawns = ((YARD,) * 4,) * 4
    reds_way = Route(seat=0, pawn=0, origin=0, target=HOME)
    canvas = Canvas(Scene(rules, pawns, trails=(reds_way,)), scale, mono=mono)
    for letter, place in zip(LETTERS, guide.places(rules), strict=False):
        row, column = cell_of(0, 0, place.progress)
        cell = (row + 2, column + 1) if place.progress == YARD else (row, column)  # off the pawn
        canvas.fill(cell, palette.DARK)
        text = f"[{letter}]" if scale.width > 2 else f"{letter})"
        canvas.centred(cell, text, palette.WHITE, reverse=True)
    return _cut_out(canvas, range(SIDE), SIDE)


def examples(rules: Rules) -> Iterator[Example]:
    entry_die = {"six": 6, "one_or_six": 1, "any": 3}[rules.entry]
    yield Example("Coming out", red=YARD, blue=(), die=entry_die, rows=range(7))
    yield Example("A capture", red=1, blue=(43,), die=3)
    if rules.pawns > 1:
        yield Example("A block" if rules.blocks else "No blocks", red=1, blue=(42, 42), die=2)
    if rules.safe_squares:
        yield Example("A star is safe", red=44, blue=(34,), die=3)
    title = "The exact roll" if rules.exact_home else "Any roll gets home"
    yield Example(title, red=53, blue=(), die=5, columns=7)
