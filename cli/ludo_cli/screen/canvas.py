"""The board as characters and colours, at any size."""

import functools
import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from ludo_cli import palette
from ludo_env import COLORS, Rules
from ludo_env.drawing.grid import GROUND, SIDE, Cell, cell_of, occupants
from ludo_env.engine.board import HOME
from ludo_env.engine.position import Pawns

ARROWS = "→↓←↑"
Chip = tuple[int, int]  # a seat and a pawn


class Glyph(NamedTuple):
    char: str
    ink: str
    ground: str
    bold: bool = False
    reverse: bool = False  # without colour, this is what makes a pawn stand out


@dataclass(frozen=True)
class Scene:
    """What is on the board. In an animation, `pawns` need not be a position that can occur."""

    rules: Rules
    pawns: Pawns
    turn: int | None = None
    landings: dict[int, int] = field(default_factory=dict)  # pawns that may move, and to where
    owner: int = 0  # whose pawns those are


def cell_size(width: int, height: int) -> tuple[int, int]:
    """The columns and rows of the largest cell, about square, whose board fits."""
    rows = max(1, min(height // SIDE, width // (2 * SIDE)))
    return max(2, min(width // SIDE, 2 * rows + (rows == 1))), rows


def label(seat: int, pawn: int) -> str:
    return f"{COLORS[seat][0].upper()}{pawn + 1}"


def _paint(row: float, col: float) -> str:
    """The board's colour at a point, measured in cells."""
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
def _empty_board(width: int, height: int, mono: bool) -> list[list[Glyph]]:
    def glyph(x: int, y: int) -> Glyph:
        if mono:
            kind = GROUND[y // height, x // width].kind
            return Glyph({"yard": "░", "centre": "▒"}.get(kind, " "), "", "")
        upper, lower = (_paint((y + half) / height, (x + 0.5) / width) for half in (0.25, 0.75))
        return Glyph("▀" if upper != lower else " ", upper, lower)

    return [[glyph(x, y) for x in range(SIDE * width)] for y in range(SIDE * height)]


class Canvas:
    """One frame. `pulse` is the bright half of the beat of the pawns that may move."""

    def __init__(
        self, scene: Scene, size: tuple[int, int], pulse: bool = False, mono: bool = False
    ) -> None:
        self.scene, (self.width, self.height), self.pulse, self.mono = scene, size, pulse, mono
        self.glyphs = [list(row) for row in _empty_board(*size, mono)]
        self.stacks: dict[str, list[Chip]] = {}  # those too large for a cell, by the letter there
        self.targets: dict[Cell, int] = {}  # the pawn that a click on a cell moves
        self._markings()
        cells = occupants(scene.pawns, scene.rules.pawns)
        for cell, chips in cells.items():
            self._pawns(cell, chips)
        for pawn, progress in reversed(scene.landings.items()):
            cell = cell_of(scene.owner, pawn, progress)
            if self.pulse or cell not in cells:
                self._landing(cell, pawn)
            self.targets[cell] = pawn
        for cell, chips in cells.items():
            if movable := [pawn for seat, pawn in chips if self._may_move(seat, pawn)]:
                self.targets[cell] = movable[0]

    def _may_move(self, seat: int, pawn: int) -> bool:
        return seat == self.scene.owner and pawn in self.scene.landings

    def _write(
        self, x: int, y: int, text: str, ink: str, ground: str | None = None, reverse: bool = False
    ) -> None:
        for column, char in enumerate(text, x):
            self.glyphs[y][column] = Glyph(
                char, ink, ground or self.glyphs[y][column].ground, True, reverse
            )

    def _centred(self, cell: Cell, text: str, ink: str) -> None:
        x, y = cell[1] * self.width, cell[0] * self.height
        self._write(x + (self.width - len(text)) // 2, y + (self.height - 1) // 2, text, ink)

    def _markings(self) -> None:
        for cell, (kind, seat) in GROUND.items():
            if kind == "start":
                self._centred(cell, ARROWS[seat], palette.DARK)
            elif kind == "star" and self.scene.rules.safe_squares:
                self._centred(cell, "★", palette.INK)
            elif self.mono and kind in ("track", "star", "column"):
                self._centred(cell, COLORS[seat][0] if kind == "column" else "·", "")
        for seat, own in enumerate(self.scene.pawns):
            if own is None:
                continue
            for pawn in range(self.scene.rules.pawns):
                self._centred(cell_of(seat, pawn, -1), "○", palette.YARD[seat])
            row, col = cell_of(seat, 0, -1)
            name = COLORS[seat].upper()
            name = f"▸{name}◂" if seat == self.scene.turn else name
            x, y = (col + 2) * self.width - (len(name) + 1) // 2, (row + 2) * self.height - 1
            self._write(x, y, name, palette.DARK if seat == self.scene.turn else palette.INK)

    def _colors(self, seat: int, pawn: int) -> tuple[str, str, bool]:
        if self.pulse and self._may_move(seat, pawn):
            return palette.BRIGHT[seat], palette.DARK, False
        if (self.scene.pawns[seat] or ())[pawn] == HOME:  # it lies on its own colour
            return palette.DARK, palette.PALE[seat][0], True
        return palette.PAWN_INK[seat], palette.PAWN[seat], True

    def _token(self, cell: Cell, text: str, ink: str, fill: str, reverse: bool) -> None:
        """A piece with rounded edges, as far as the cell has room for them."""
        x, y, width, height = cell[1] * self.width, cell[0] * self.height, self.width, self.height
        if height == 1:
            self._write(x + width - len(text), y, text, ink, fill, reverse)
            self._write(x, y, "▐"[: width - len(text)], fill)
            return
        inner, top = width - 2, int(height > 2)
        if top:
            self._write(x, y, f" {'▄' * inner} ", fill)
        for row in range(top, height - 1):
            self._write(x, y + row, f"▐{' ' * inner}▌", fill)
            line = text if row == (height - 1) // 2 else ""
            self._write(x + 1, y + row, line.center(inner), ink, fill, reverse)
        self._write(x, y + height - 1, f" {'▀' * inner} " if top else f"▝{'▀' * inner}▘", fill)

    def _pawns(self, cell: Cell, chips: list[Chip]) -> None:
        seat, pawn = next((chip for chip in chips if self._may_move(*chip)), chips[0])
        alike = all(other == seat for other, _ in chips)
        joined = label(*chips[0]) + "".join(str(index + 1) for _, index in chips[1:])
        across = self.width // 2
        if len(chips) == 1 or (alike and len(joined) <= self.width - 2 * (self.height > 1)):
            self._token(cell, joined, *self._colors(seat, pawn))
        elif len(chips) <= across * self.height:
            across = min(across, 2) if len(chips) <= 2 * self.height else across
            left = cell[1] * self.width + self.width // 2 - across
            top = cell[0] * self.height + (self.height - -(-len(chips) // across)) // 2
            for index, chip in enumerate(chips):
                x, y = left + 2 * (index % across), top + index // across
                self._write(x, y, label(*chip), *self._colors(*chip))
        elif (self.scene.pawns[seat] or ())[pawn] == HOME:
            self._token(cell, f"✓{len(chips)}", *self._colors(seat, pawn))
        else:
            letter = chr(ord("a") + len(self.stacks))
            self.stacks[letter] = chips
            ink, fill, reverse = self._colors(seat, pawn)
            colors = (ink, fill) if alike or not reverse else (palette.PAPER[0], palette.INK)
            self._token(cell, f"+{letter}", *colors, reverse)

    def _landing(self, cell: Cell, pawn: int) -> None:
        x, y, seat = cell[1] * self.width, cell[0] * self.height, self.scene.owner
        for row in range(self.height):
            self._write(x, y + row, " " * self.width, palette.DARK, palette.BRIGHT[seat])
        self._centred(cell, f"({pawn + 1})" if self.width == 3 else f"»{pawn + 1}", palette.DARK)

    def _style(self, glyph: Glyph) -> Style:
        if self.mono:
            return Style(bold=glyph.bold, reverse=glyph.reverse)
        return Style(color=glyph.ink, bgcolor=glyph.ground, bold=glyph.bold)

    def text(self) -> Text:
        text = Text(no_wrap=True)
        for row in self.glyphs:
            for _, group in itertools.groupby(row, key=lambda glyph: glyph[1:]):
                run = list(group)
                text.append("".join(glyph.char for glyph in run), self._style(run[0]))
            text.append("\n")
        text.right_crop()
        return text

    def legend(self) -> Text:
        """The pawns of each stack that its cell could not show."""
        text = Text()
        for letter, chips in self.stacks.items():
            text.append(f" +{letter}: ", "bold")
            for chip in chips:
                ink, fill, reverse = self._colors(*chip)
                text.append(label(*chip), self._style(Glyph("", ink, fill, True, reverse)))
                text.append(" ")
        return text
