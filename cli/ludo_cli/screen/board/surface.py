"""The empty board as characters, at any size, and writing on it."""

import functools
import itertools
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from ludo_cli import palette
from ludo_env.drawing.grid import GROUND, SIDE, Cell


class Scale(NamedTuple):
    """The size of a square. Half blocks let it be a row and a half high."""

    width: int
    halves: int

    @classmethod
    def fitting(cls, columns: int, rows: int) -> "Scale":
        """The largest, about square, whose board fits; or else the smallest."""
        sizes = [(3, 2), (4, 3), *((side, side) for side in range(4, rows // 7 + 1, 2))]
        scales = (cls(*size) for size in reversed(sizes))
        return next((s for s in scales if s.columns <= columns and s.rows <= rows), cls(2, 2))

    @property
    def columns(self) -> int:
        return SIDE * self.width

    @property
    def rows(self) -> int:
        return (SIDE * self.halves + 1) // 2

    def box(self, cell: Cell) -> tuple[int, range]:
        """A square's first column, and the rows that are wholly its own."""
        top = cell[0] * self.halves
        return cell[1] * self.width, range((top + 1) // 2, (top + self.halves) // 2)

    def cells_at(self, x: int, y: int) -> set[Cell]:
        """The squares that a character shows: two, where it is split."""
        return {((2 * y + half) // self.halves, x // self.width) for half in (0, 1)}


class Glyph(NamedTuple):
    char: str
    ink: str
    ground: str
    bold: bool = False
    reverse: bool = False  # without colour, this is what makes a pawn stand out
    underline: bool = False


def _paint(row: float, col: float) -> str:
    """The board's colour at a point, measured in squares."""
    if row >= SIDE:
        return palette.DARK
    kind, seat = GROUND[int(row), int(col)]
    down, across = row - SIDE / 2, col - SIDE / 2
    if kind in ("centre", "home"):
        side = (0 if across < 0 else 2) if abs(across) > abs(down) else (1 if down < 0 else 3)
        return palette.YARD[side]
    if kind in ("yard", "nest"):
        inside = max(abs(abs(down) - 4.5), abs(abs(across) - 4.5)) < 2.45
        return palette.PAPER[0] if inside else palette.YARD[seat]
    shade = (int(row) + int(col)) % 2
    return palette.PALE[seat][shade] if kind in ("start", "column") else palette.PAPER[shade]


@functools.lru_cache(maxsize=8)
def _empty_board(scale: Scale, mono: bool) -> list[list[Glyph]]:
    def glyph(x: int, y: int) -> Glyph:
        if mono:
            kinds = {GROUND[cell].kind for cell in scale.cells_at(x, y) if cell in GROUND}
            return Glyph("░" if kinds == {"yard"} else "▒" if kinds == {"centre"} else " ", "", "")
        rows = ((2 * y + half) / scale.halves for half in (0.5, 1.5))
        upper, lower = (_paint(row, (x + 0.5) / scale.width) for row in rows)
        return Glyph("▄" if upper != lower else " ", lower, upper)

    return [[glyph(x, y) for x in range(scale.columns)] for y in range(scale.rows)]


@functools.cache
def _style(mono: bool, ink: str, ground: str, bold: bool, reverse: bool, underline: bool) -> Style:
    if mono:
        return Style(bold=bold, reverse=reverse, underline=underline)
    return Style(color=ink, bgcolor=ground, bold=bold, underline=underline)


class Surface:
    def __init__(self, scale: Scale, mono: bool) -> None:
        self.scale, self.mono = scale, mono
        self.glyphs = [list(row) for row in _empty_board(scale, mono)]

    def write(
        self,
        x: int,
        y: int,
        text: str,
        ink: str,
        ground: str | None = None,
        reverse: bool = False,
        underline: bool = False,
    ) -> None:
        row = self.glyphs[y]
        for column, char in enumerate(text, x):
            colors = ink, ground or row[column].ground
            if char == "▀" and not self.mono:  # some fonts leave a gap above it
                char, colors = "▄", colors[::-1]
            row[column] = Glyph(char, *colors, True, reverse, underline)

    def centred(self, cell: Cell, text: str, ink: str, reverse: bool = False) -> None:
        x, rows = self.scale.box(cell)
        x += (self.scale.width - len(text)) // 2
        self.write(x, rows[(len(rows) - 1) // 2], text, ink, reverse=reverse)

    def fill(self, cell: Cell, color: str) -> None:
        """Wipe a square, to its very edges."""
        width, halves = self.scale
        x, own = self.scale.box(cell)
        for y in own:
            self.write(x, y, " " * width, color, color)
        for half in () if self.mono else (cell[0] * halves, (cell[0] + 1) * halves - 1):
            for column in range(x, x + width) if half // 2 not in own else ():
                _, lower, upper, *_ = self.glyphs[half // 2][column]
                colors = (color, upper) if half % 2 else (lower, color)
                self.glyphs[half // 2][column] = Glyph("▄", *colors)

    def segments(self, y: int) -> list[Segment]:
        runs = itertools.groupby(self.glyphs[y], key=lambda glyph: glyph[1:])
        return [
            Segment("".join(glyph.char for glyph in run), _style(self.mono, *look))
            for look, run in runs
        ]
