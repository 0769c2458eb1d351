"""Pawns on the board: alone, in a block, or in a stack of several colours."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ludo_cli import palette
from ludo_cli.screen.board.surface import Surface, middle
from ludo_env import COLORS
from ludo_env.drawing.grid import Cell

RAISED = ("", "", "²", "³", "⁴")  # by the count of pawns
BRICKS = "▓"
SHORTEST_LABEL = 2  # columns: a letter and a number


class Mark(NamedTuple):
    """One character before the pawns of a square, wherever they leave room for it."""

    char: str
    color: str


class Look(NamedTuple):
    """In the order that `Surface.write` takes them."""

    ink: str
    ground: str
    reverse: bool
    underline: bool


class Group(NamedTuple):
    """The pawns of one colour on one square."""

    seat: int
    pawns: list[int]
    is_block: bool = False
    is_home: bool = False
    active: int | None = None  # the pawn that may move. Its number is always shown.
    is_lit: bool = False  # and this is the bright half of its beat

    @property
    def letter(self) -> str:
        return COLORS[self.seat][0].upper()

    @property
    def long_label(self) -> str:
        """With each pawn's number: R123."""
        return self.letter + "".join(str(pawn + 1) for pawn in self.pawns)

    @property
    def short_label(self) -> str:
        """With their count, as in R³, or else with the active one's number."""
        if self.active is None:
            return self.letter + RAISED[len(self.pawns)]
        return self.letter + str(self.active + 1)

    def label(self, room: int) -> str:
        return self.long_label if len(self.long_label) <= room else self.short_label

    @property
    def look(self) -> Look:
        seat = self.seat
        if self.is_lit:
            return Look(palette.BRIGHT[seat], palette.DARK, reverse=False, underline=self.is_block)
        if self.is_block:
            return Look(palette.BRIGHT[seat], palette.DARK, reverse=True, underline=True)
        if self.is_home:  # it lies on its own colour
            return Look(palette.DARK, palette.PALE[seat][0], reverse=True, underline=False)
        return Look(palette.PAWN_INK[seat], palette.PAWN[seat], reverse=True, underline=False)


def _flat_token(surface: Surface, cell: Cell, group: Group, room: int) -> None:
    """A piece on a square that is one row high. Its label has `room` columns."""
    x, (y,) = surface.scale.box(cell)
    width = surface.scale.width
    text = group.label(room)
    left = (width - len(text) + 1) // 2
    right = width - left - len(text)
    surface.write(x, y, "▐" * left + text + "▌" * right, group.look.ground)
    surface.write(x + left, y, text, *group.look)


def _round_token(surface: Surface, cell: Cell, group: Group) -> None:
    """A piece with rounded edges, as far as the square has rows for them."""
    x, rows = surface.scale.box(cell)
    inner = surface.scale.width - 2
    color = group.look.ground
    if len(rows) > 2:
        surface.write(x, rows[0], f" {'▄' * inner} ", color)
        surface.write(x, rows[-1], f" {'▀' * inner} ", color)
        body = rows[1:-1]
    else:
        surface.write(x, rows[-1], f"▝{'▀' * inner}▘", color)
        body = rows[:-1]
    for y in body:
        surface.write(x, y, f"▐{' ' * inner}▌", color)
        text = group.label(inner) if y == middle(rows) else ""
        surface.write(x + 1, y, text.center(inner), *group.look)


def _block(surface: Surface, cell: Cell, group: Group, room: int) -> None:
    """A wall that fills its square. Unless it may move, its label leaves a brick on each side."""
    x, rows = surface.scale.box(cell)
    width = surface.scale.width
    surface.fill(cell, palette.DARK)
    for y in rows:
        surface.write(x, y, BRICKS * width, palette.PAWN[group.seat])
    text = group.label(width - 2 if group.active is None else room)
    surface.write(x + (width - len(text) + 1) // 2, middle(rows), text, *group.look)


Label = tuple[str, Look]


def _length(line: Sequence[Label]) -> int:
    return sum(len(text) for text, _ in line)


def _lines(labels: Sequence[Label], width: int) -> list[list[Label]]:
    """Labels in lines of a square's width. None is broken."""
    lines: list[list[Label]] = [[]]
    for text, look in labels:
        if _length(lines[-1]) + len(text) > width:
            lines.append([])
        lines[-1].append((text, look))
    return lines


def _stack(surface: Surface, cell: Cell, groups: Sequence[Group], beside: Iterator[Cell]) -> None:
    width = surface.scale.width
    cell_x, cell_rows = surface.scale.box(cell)
    lines = _lines([(group.long_label, group.look) for group in groups], width)
    if len(lines) > len(cell_rows):
        lines = _lines([(group.short_label, group.look) for group in groups], width)
    # Lazily, since a square that is drawn from `beside` is lost to other stacks.
    boxes = map(surface.scale.box, itertools.chain([cell], beside))
    spots = ((x, y) for x, rows in boxes for y in rows)
    for line in lines:
        x, y = next(spots)
        spare = width - _length(line)
        if x < cell_x:  # a line beside the square leans against it, to stay one piece
            x += spare
        elif x == cell_x:
            x += (spare + 1) // 2
        for text, look in line:
            surface.write(x, y, text, *look)
            x += len(text)


def _mark(surface: Surface, cell: Cell, mark: Mark) -> None:
    """Where a pawn's letter is in its place, the letter stays and takes the mark's colour."""
    x, rows = surface.scale.box(cell)
    y = middle(rows)
    there = surface.glyphs[y][x].char
    surface.write(x, y, there if there.isalpha() else mark.char, palette.DARK, mark.color)


def draw(
    surface: Surface, cell: Cell, groups: Sequence[Group], beside: Iterator[Cell], mark: Mark | None
) -> None:
    """A stack that its square cannot hold goes on in the free squares `beside` it."""
    width = surface.scale.width
    room = max(width - 1, SHORTEST_LABEL) if mark else width
    _, rows = surface.scale.box(cell)
    if len(groups) > 1:
        _stack(surface, cell, groups, beside)
    elif groups[0].is_block:
        _block(surface, cell, groups[0], room)
    elif len(rows) == 1:
        _flat_token(surface, cell, groups[0], room)
    else:
        _round_token(surface, cell, groups[0])
    if mark:
        _mark(surface, cell, mark)
