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
    title: str
    red: int  # its one pawn that is not home
    blue: tuple[int, ...]
    die: int
    rows: range = range(6, 9)  # red's arm of the board
    columns: int = 6

    def choice(self, rules: Rules) -> Choice:
        start = rules.start(4 if rules.teams else (0, 1))
        blue = (*self.blue, *(start.pawns[1] or ())[len(self.blue) :])
        pawns = ((self.red, HOME, HOME, HOME), blue, *start.pawns[2:])
        return Choice(rules, Position(pawns, teams=rules.teams), self.die)

    def caption(self, rules: Rules) -> str:
        choice = self.choice(rules)
        played = Turn(choice.position, self.die, next(iter(choice.pawns), None))
        return narration.turn(rules, played, Cast({}))[0].text

    def picture(self, rules: Rules, mono: bool) -> Text:
        choice = self.choice(rules)
        routes = (Route.of(choice, pawn, str(pawn + 1)) for pawn in choice.pawns)
        canvas = Canvas(Scene.of(rules, choice.position, *routes), SCALE, mono=mono)
        return _cut_out(canvas, self.rows, self.columns)


def _cut_out(canvas: Canvas, rows: range, columns: int) -> Text:
    lines = (Text.assemble(*((s.text, s.style or "") for s in canvas.segments(y))) for y in rows)
    return Text("\n").join(line[: columns * canvas.scale.width] for line in lines)


def whole_board(rules: Rules, scale: Scale, mono: bool) -> Text:
    """With arrows along red's way, and a letter on each of the guide's places."""
    pawns = ((YARD,) * 4,) * 4
    canvas = Canvas(Scene(rules, pawns, trails=(Route(0, 0, 0, HOME),)), scale, mono=mono)
    for letter, place in zip(LETTERS, guide.places(rules), strict=False):
        row, column = cell_of(0, 0, place.progress)
        cell = (row + 2, column + 1) if place.progress == YARD else (row, column)  # off the pawn
        canvas.fill(cell, palette.DARK)
        canvas.centred(
            cell, f"[{letter}]" if scale.width > 2 else f"{letter})", palette.WHITE, True
        )
    return _cut_out(canvas, range(SIDE), SIDE)


def examples(rules: Rules) -> Iterator[Example]:
    die = {"six": 6, "one_or_six": 1, "any": 3}[rules.entry]
    yield Example("Coming out", YARD, (), die, range(7))
    yield Example("A capture", 1, (43,), 3)
    if rules.pawns > 1:
        yield Example("A block" if rules.blocks else "No blocks", 1, (42, 42), 2)
    if rules.safe_squares:
        yield Example("A star is safe", 44, (34,), 3)
    yield Example(
        "The exact roll" if rules.exact_home else "Any roll gets home", 53, (), 5, columns=7
    )
