"""The empty board as characters, at any size, and writing on it."""

import functools
import itertools
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from ludo_cli import palette
from ludo_env.drawing.grid import GROUND, SIDE, Cell

# In squares.
YARD_OFFSET = 4.5  # from the board's middle to a yard's, both down and across
NEST_REACH = 2.45  # from a yard's middle to the edge of its pale inside


class Scale(NamedTuple):
    """The size of a square. Half blocks let it be a row and a half high."""

    width: int  # in columns
    halves: int  # its height, in half rows

    @classmethod
    def fitting(cls, columns: int, rows: int) -> "Scale":
        """The largest, about square, whose board fits; or else the smallest."""
        largest = 2 * rows // SIDE
        scales = [cls(3, 2), cls(4, 3), *(cls(side, side) for side in range(4, largest + 1, 2))]
        for scale in reversed(scales):
            if scale.columns <= columns and scale.rows <= rows:
                return scale
        return cls(2, 2)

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


def middle(rows: range) -> int:
    """The row of a square that takes its text: the upper one, where two are in the middle."""
    return rows[(len(rows) - 1) // 2]


class Glyph(NamedTuple):
    char: str
    ink: str
    ground: str
    bold: bool = False
    reverse: bool = False  # without colour, this is what makes a pawn stand out
    underline: bool = False


def _color_at(row: float, col: float) -> str:
    """The board's colour at a point, measured in squares."""
    if row >= SIDE:
        return palette.DARK
    kind, seat = GROUND[int(row), int(col)]
    down, across = row - SIDE / 2, col - SIDE / 2
    if kind in ("centre", "home"):
        # Four triangles, each of the colour whose column leads into it.
        if abs(across) > abs(down):
            return palette.YARD[0 if across < 0 else 2]
        return palette.YARD[1 if down < 0 else 3]
    if kind in ("yard", "nest"):
        from_middle = max(abs(abs(down) - YARD_OFFSET), abs(abs(across) - YARD_OFFSET))
        return palette.PAPER[0] if from_middle < NEST_REACH else palette.YARD[seat]
    shade = (int(row) + int(col)) % 2
    return palette.PALE[seat][shade] if kind in ("start", "column") else palette.PAPER[shade]


def _empty_in_color(scale: Scale, x: int, y: int) -> Glyph:
    col = (x + 0.5) / scale.width
    upper = _color_at((2 * y + 0.5) / scale.halves, col)
    lower = _color_at((2 * y + 1.5) / scale.halves, col)
    return Glyph("▄" if upper != lower else " ", ink=lower, ground=upper)


def _empty_in_mono(scale: Scale, x: int, y: int) -> Glyph:
    kinds = {GROUND[cell].kind for cell in scale.cells_at(x, y) if cell in GROUND}
    if kinds == {"yard"}:
        return Glyph("░", "", "")
    return Glyph("▒" if kinds == {"centre"} else " ", "", "")


@functools.lru_cache(maxsize=8)
def _empty_board(scale: Scale, mono: bool) -> list[list[Glyph]]:
    glyph = _empty_in_mono if mono else _empty_in_color
    return [[glyph(scale, x, y) for x in range(scale.columns)] for y in range(scale.rows)]


@functools.cache
def _style(mono: bool, ink: str, ground: str, bold: bool, reverse: bool, underline: bool) -> Style:
    if mono:
        return Style(bold=bold, reverse=reverse, underline=underline)
    return Style(color=ink, bgcolor=ground, bold=bold, underline=underline)


class Surface:
    """`glyphs[y][x]` is a character of the terminal. With `mono`, no colour is used."""

    def __init__(self, scale: Scale, mono: bool) -> None:
        self.scale = scale
        self.mono = mono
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
        """In bold. Without a `ground`, each character keeps the one that it had."""
        row = self.glyphs[y]
        for column, char in enumerate(text, x):
            colors = ink, ground or row[column].ground
            if char == "▀" and not self.mono:  # some fonts leave a gap above it
                char, colors = "▄", colors[::-1]
            row[column] = Glyph(char, *colors, True, reverse, underline)

    def centred(self, cell: Cell, text: str, ink: str, reverse: bool = False) -> None:
        x, rows = self.scale.box(cell)
        x += (self.scale.width - len(text)) // 2
        self.write(x, middle(rows), text, ink, reverse=reverse)

    def fill(self, cell: Cell, color: str) -> None:
        """Wipe a square, to its very edges."""
        width, halves = self.scale
        x, rows = self.scale.box(cell)
        for y in rows:
            self.write(x, y, " " * width, color, color)
        if self.mono:
            return
        top = cell[0] * halves
        bottom = top + halves - 1
        for half_row in (top, bottom):
            if half_row // 2 not in rows:
                self._fill_half_row(half_row, range(x, x + width), color)

    def _fill_half_row(self, half_row: int, columns: range, color: str) -> None:
        """The other half of each character belongs to a neighbour, and keeps its colour."""
        y, is_lower = divmod(half_row, 2)
        row = self.glyphs[y]
        for x in columns:
            if is_lower:
                row[x] = Glyph("▄", ink=color, ground=row[x].ground)
            else:
                row[x] = Glyph("▄", ink=row[x].ink, ground=color)

    def segments(self, y: int) -> list[Segment]:
        """A row, in runs of glyphs that differ in nothing but their characters."""
        runs = itertools.groupby(self.glyphs[y], key=lambda glyph: glyph[1:])
        return [
            Segment("".join(glyph.char for glyph in run), _style(self.mono, *look))
            for look, run in runs
        ]
