"""Pawns on the board: alone, in a block, or in a stack of several colours."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ludo_cli import palette
from ludo_cli.screen.board.surface import Surface
from ludo_env import COLORS
from ludo_env.drawing.grid import Cell

RAISED = ("", "", "²", "³", "⁴")
BRICKS = "▓"


class Mark(NamedTuple):
    """One character before the pawns of a square, wherever they leave room for it."""

    char: str
    color: str


class Group(NamedTuple):
    """The pawns of one colour on one square."""

    seat: int
    pawns: list[int]
    is_block: bool = False
    is_home: bool = False
    active: int | None = None  # the pawn that may move. Its number is always shown.
    is_lit: bool = False  # and this is the bright half of its beat

    @property
    def labels(self) -> tuple[str, str]:
        """With each pawn's number, and with their count or the active one's number."""
        letter, numbers = COLORS[self.seat][0].upper(), (str(pawn + 1) for pawn in self.pawns)
        short = RAISED[len(self.pawns)] if self.active is None else str(self.active + 1)
        return letter + "".join(numbers), letter + short

    @property
    def look(self) -> tuple[str, str, bool, bool]:
        """Its ink, its ground, and whether it is reversed and underlined."""
        seat = self.seat
        if self.is_lit:
            return palette.BRIGHT[seat], palette.DARK, False, self.is_block
        if self.is_block:
            return palette.BRIGHT[seat], palette.DARK, True, True
        if self.is_home:  # it lies on its own colour
            return palette.DARK, palette.PALE[seat][0], True, False
        return palette.PAWN_INK[seat], palette.PAWN[seat], True, False


def _label(group: Group, room: int) -> str:
    numbered, counted = group.labels
    return numbered if len(numbered) <= room else counted


def _token(surface: Surface, cell: Cell, group: Group, room: int) -> None:
    """A piece with rounded edges, as far as the square has room for them."""
    (x, rows), width, fill = surface.scale.box(cell), surface.scale.width, group.look[1]
    inner, top = width - 2, int(len(rows) > 2)
    if len(rows) == 1:
        text = _label(group, room)
        left = (width - len(text) + 1) // 2
        surface.write(x, rows[0], "▐" * left + text + "▌" * (width - left - len(text)), fill)
        surface.write(x + left, rows[0], text, *group.look)
        return
    if top:
        surface.write(x, rows[0], f" {'▄' * inner} ", fill)
    for y in rows[top:-1]:
        surface.write(x, y, f"▐{' ' * inner}▌", fill)
        text = _label(group, inner) if y == rows[(len(rows) - 1) // 2] else ""
        surface.write(x + 1, y, text.center(inner), *group.look)
    surface.write(x, rows[-1], f" {'▀' * inner} " if top else f"▝{'▀' * inner}▘", fill)


def _block(surface: Surface, cell: Cell, group: Group, room: int) -> None:
    """A wall that fills its square."""
    (x, rows), width = surface.scale.box(cell), surface.scale.width
    surface.fill(cell, palette.DARK)
    for y in rows:
        surface.write(x, y, BRICKS * width, palette.PAWN[group.seat])
    text = _label(group, width - 2 if group.active is None else room)
    surface.write(x + (width - len(text) + 1) // 2, rows[(len(rows) - 1) // 2], text, *group.look)


def _lines(groups: Sequence[Group], form: int, width: int) -> list[list[tuple[str, Group]]]:
    """Labels in lines of a square's width. None is broken."""
    lines: list[list[tuple[str, Group]]] = [[]]
    for group in groups:
        if sum(len(text) for text, _ in lines[-1]) + len(group.labels[form]) > width:
            lines.append([])
        lines[-1].append((group.labels[form], group))
    return lines


def _stack(surface: Surface, cell: Cell, groups: Sequence[Group], beside: Iterator[Cell]) -> None:
    width, own = surface.scale.width, surface.scale.box(cell)[1]
    lines = _lines(groups, 0, width)
    if len(lines) > len(own):
        lines = _lines(groups, 1, width)
    boxes = map(surface.scale.box, itertools.chain([cell], beside))
    spots = ((x, y) for x, rows in boxes for y in rows)
    for line, (x, y) in zip(lines, itertools.islice(spots, len(lines)), strict=True):
        spare, side = width - sum(len(text) for text, _ in line), x - cell[1] * width
        x += spare if side < 0 else 0 if side else (spare + 1) // 2  # it stays in one piece
        for text, group in line:
            surface.write(x, y, text, *group.look)
            x += len(text)


def draw(
    surface: Surface, cell: Cell, groups: Sequence[Group], beside: Iterator[Cell], mark: Mark | None
) -> None:
    """A stack that its square cannot hold goes on in the free squares `beside` it."""
    if len(groups) > 1:
        _stack(surface, cell, groups, beside)
    else:
        piece = _block if groups[0].is_block else _token
        piece(surface, cell, groups[0], max(surface.scale.width - bool(mark), 2))
    if mark:
        x, rows = surface.scale.box(cell)
        first = surface.glyphs[y := rows[(len(rows) - 1) // 2]][x].char
        surface.write(x, y, first if first.isalpha() else mark.char, palette.DARK, mark.color)
