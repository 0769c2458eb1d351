"""One frame of the board: a scene drawn on a surface, and what a click on it means."""

import functools
import itertools
import math
from collections.abc import Iterator

from ludo_cli import palette
from ludo_cli.screen.board import pieces
from ludo_cli.screen.board.scene import (
    BETTER,
    BETTER_COLOR,
    LANDING,
    WARNING,
    WORSE,
    WORSE_COLOR,
    Route,
    Scene,
)
from ludo_cli.screen.board.surface import Scale, Surface
from ludo_env import COLORS
from ludo_env.drawing.grid import GROUND, Cell, cell_of, occupants
from ludo_env.engine.board import HOME, LAST, YARD

START_ARROWS = "►▼◄▲"  # by seat
# Both by the step to a neighbouring square: [down + 1][across + 1].
STEP_ARROWS = ("↖↑↗", "← →", "↙↓↘")
RAYS = {"capture": ("╲│╱", "─ ─", "╱│╲"), "homecoming": ("✦✧✦", "✧ ✧", "✦✧✦")}
SIGN_COLORS = {BETTER: BETTER_COLOR, WORSE: WORSE_COLOR}
# The kinds of square that a stack may spill onto, and how much farther away each counts.
SPILL_PENALTIES = {"yard": 0.0, "centre": 0.2, "column": 0.7}


@functools.cache
def _spill_cells(cell: Cell) -> list[Cell]:
    """Where a stack that is too large for its square goes on, the nearest first."""

    def distance(other: Cell) -> float:
        return math.dist(cell, other) + SPILL_PENALTIES[GROUND[other].kind]

    others = (other for other, ground in GROUND.items() if ground.kind in SPILL_PENALTIES)
    return sorted(others, key=distance)


def _landing_color(route: Route) -> str:
    return SIGN_COLORS.get(route.sign, palette.BRIGHT[route.seat])


def _step_arrow(here: Cell, there: Cell) -> str:
    """A pawn that comes out jumps several squares. Its arrow is that of one step."""
    down = max(-1, min(there[0] - here[0], 1))
    across = max(-1, min(there[1] - here[1], 1))
    return STEP_ARROWS[down + 1][across + 1]


class Canvas(Surface):
    """`pulse` is the bright half of the beat of the pawns that may move."""

    def __init__(self, scene: Scene, scale: Scale, pulse: bool = False, mono: bool = False) -> None:
        super().__init__(scale, mono)
        self.scene = scene
        self.pulse = pulse
        self.occupants = occupants(scene.pawns, scene.rules.pawns)  # (seat, pawn) pairs, by cell
        routes = (*scene.trails, *scene.landings, *scene.marks)
        self._landing_on = {route.cells[-1]: route for route in routes if route.sign}
        self._taken = {*self.occupants, *self._landing_on}
        self._draw_track()
        self._draw_columns()
        self._draw_yards()
        for route in scene.trails:
            self._draw_trail(route)
        for route in self._landing_on.values():
            self._draw_landing(route)
        for cell in self.occupants:
            pieces.draw(self, cell, self._groups(cell), self._take_beside(cell), self._mark(cell))
        if scene.burst:
            self._draw_burst(*scene.burst)

    def meant_at(self, x: int, y: int) -> list[int]:
        """The pawns that a click could mean: those shown there, and those shown to land there.

        If none is on offer, it is a pawn there that cannot move, so that the person is told why.
        """
        offers = self.scene.offers
        if not offers:
            return []
        owner = offers[0].seat
        cells = self.scale.cells_at(x, y)
        clicked = [
            pawn
            for cell in sorted(cells)
            for seat, pawn in self.occupants.get(cell, ())
            if seat == owner
        ]
        # By progress, since one offer stands for all the pawns in a yard or on a square.
        origins = {self._progress(owner, pawn) for pawn in clicked}
        standing = {offer.pawn for offer in offers if offer.origin in origins}
        landing = {offer.pawn for offer in self.scene.landings if offer.cells[-1] in cells}
        return sorted(standing | landing) or clicked[:1]

    def _progress(self, seat: int, pawn: int) -> int:
        return (self.scene.pawns[seat] or ())[pawn]

    def _take_beside(self, cell: Cell) -> Iterator[Cell]:
        """Free squares to spill onto. Each is taken as it is yielded."""
        for other in _spill_cells(cell):
            if other not in self._taken:
                self._taken.add(other)
                yield other

    def _star(self, cell: Cell) -> str:
        is_safe = self.scene.rules.safe_squares and GROUND[cell].kind in ("start", "star")
        return "★" if is_safe else ""

    def _draw_track(self) -> None:
        plain = "·" if self.mono else ""  # without shades, squares could not be counted
        for cell, (kind, seat) in GROUND.items():
            if kind == "start":
                self.centred(cell, self._star(cell) + START_ARROWS[seat], palette.DEEP[seat])
            elif kind in ("track", "star"):
                self.centred(cell, self._star(cell) or plain, palette.INK)

    def _draw_columns(self) -> None:
        """Each square says how far it is from home."""
        digits = "₀₁₂₃₄₅" if self.scale.width == 2 else "012345"  # apart from a pawn's number
        for seat, progress in itertools.product(range(4), range(LAST + 1, HOME)):
            self.centred(cell_of(seat, 0, progress), digits[HOME - progress], palette.INK)

    def _draw_yards(self) -> None:
        for seat, places in enumerate(self.scene.pawns):
            if places is None:
                continue
            for pawn in range(self.scene.rules.pawns):
                self.centred(cell_of(seat, pawn, YARD), "○", palette.YARD[seat])
            self._draw_name(seat)

    def _draw_name(self, seat: int) -> None:
        """In the middle of its yard, above any partner's."""
        row, col = cell_of(seat, 0, YARD)
        x, rows = self.scale.box((row + 1, col + 2))
        name = COLORS[seat].upper()
        lines = [(f"▸{name}◂", palette.DARK) if seat == self.scene.turn else (name, palette.INK)]
        if self.scene.rules.teams:
            partner = (seat + 2) % 4
            lines.append((f"+{COLORS[partner]}", palette.DEEP[partner]))
        for y, (text, ink) in enumerate(lines, rows[-1]):
            self.write(x - (len(text) + 1) // 2, y, text, ink)

    def _draw_trail(self, route: Route) -> None:
        ink = palette.INK if route.sign == WORSE else palette.DEEP[route.seat]
        for here, there in itertools.pairwise(route.cells):
            if here not in self.occupants:
                self.centred(here, "  ", ink)  # a square's own signs may be wider than the arrow
                self.centred(here, self._star(here) + _step_arrow(here, there), ink)

    def _draw_landing(self, route: Route) -> None:
        cell = route.cells[-1]
        self.fill(cell, _landing_color(route))
        if cell in self.occupants:  # they get a `_mark` instead
            return
        text = LANDING + route.sign if route.sign.isdigit() else route.sign
        if cell in self.scene.dangers:
            text += WARNING
        self.centred(cell, text[: self.scale.width], palette.DARK, reverse=True)

    def _mark(self, cell: Cell) -> pieces.Mark | None:
        if route := self._landing_on.get(cell):
            char = LANDING if route.sign.isdigit() else route.sign
            return pieces.Mark(char, _landing_color(route))
        return pieces.Mark(WARNING, palette.GOLD) if cell in self.scene.dangers else None

    def _groups(self, cell: Cell) -> list[pieces.Group]:
        by_seat: dict[int, list[int]] = {}
        for seat, pawn in self.occupants[cell]:
            by_seat.setdefault(seat, []).append(pawn)
        return [self._group(seat, pawns) for seat, pawns in by_seat.items()]

    def _group(self, seat: int, pawns: list[int]) -> pieces.Group:
        scene = self.scene
        progress = self._progress(seat, pawns[0])
        is_block = scene.rules.blocks and len(pawns) > 1 and progress <= LAST
        active: int | None
        if any(route.seat == seat and route.origin == progress for route in scene.landings):
            active = pawns[0]
        else:
            active = next((pawn for pawn in pawns if (seat, pawn) == scene.selected), None)
        is_lit = active is not None and self.pulse
        return pieces.Group(seat, pawns, is_block, progress == HOME, active, is_lit)

    def _draw_burst(self, cell: Cell, moment: str) -> None:
        for down, across in itertools.product((-1, 0, 1), repeat=2):
            other = cell[0] + down, cell[1] + across
            if other in GROUND and other not in self.occupants:
                self.fill(other, palette.GOLD if moment == "capture" else palette.WHITE)
                self.centred(other, RAYS[moment][down + 1][across + 1], palette.DEEP[0])
