"""One frame of the board: a scene drawn on a surface, and what a click on it means."""

import functools
import itertools
import math
from collections.abc import Iterator

from ludo_cli import palette
from ludo_cli.screen.board import pieces
from ludo_cli.screen.board.scene import BETTER, LANDING, WARNING, WORSE, Route, Scene
from ludo_cli.screen.board.surface import Scale, Surface
from ludo_env import COLORS
from ludo_env.drawing.grid import GROUND, Cell, cell_of, occupants
from ludo_env.engine.board import HOME, LAST, YARD

STARTS = "►▼◄▲"
STEPS = ("↖↑↗", "← →", "↙↓↘")
RAYS = {"capture": ("╲│╱", "─ ─", "╱│╲"), "homecoming": ("✦✧✦", "✧ ✧", "✦✧✦")}
SIGNS = {BETTER: "#5fff87", WORSE: "#a8a8a8"}
TRACK = ("track", "start", "star")
MARGINS = {"yard": 0.0, "centre": 0.2, "column": 0.7}  # with the detour that avoids each


@functools.cache
def _margins(cell: Cell) -> list[Cell]:
    """Where a stack that is too large for its square goes on, the nearest first."""

    def distance(other: Cell) -> float:
        return math.dist(cell, other) + MARGINS[GROUND[other].kind]

    return sorted((other for other in GROUND if GROUND[other].kind in MARGINS), key=distance)


def _color(route: Route) -> str:
    return SIGNS.get(route.sign, palette.BRIGHT[route.seat])


class Canvas(Surface):
    """`pulse` is the bright half of the beat of the pawns that may move."""

    def __init__(self, scene: Scene, scale: Scale, pulse: bool = False, mono: bool = False) -> None:
        super().__init__(scale, mono)
        self.scene, self.pulse = scene, pulse
        self.pawns = occupants(scene.pawns, scene.rules.pawns)
        routes = (*scene.trails, *scene.landings, *scene.marks)
        self.landings = {route.cells[-1]: route for route in routes if route.sign}
        self._taken = {*self.pawns, *self.landings}
        self._markings()
        for route in scene.trails:
            self._trail(route)
        for route in self.landings.values():
            self._landing(route)
        for cell, chips in self.pawns.items():
            pieces.draw(self, cell, self._groups(chips), self._free_beside(cell), self._mark(cell))
        if scene.burst:
            self._burst(*scene.burst)

    def meant_at(self, x: int, y: int) -> list[int]:
        """The pawns that a click could mean: those shown there, and those shown to land there."""
        scene, cells = self.scene, self.scale.cells_at(x, y)
        if not scene.offers:
            return []
        chips = (chip for cell in sorted(cells) for chip in self.pawns.get(cell, ()))
        own = [pawn for seat, pawn in chips if seat == scene.offers[0].seat]
        places = scene.pawns[scene.offers[0].seat] or ()
        standing = [o.pawn for o in scene.offers if o.origin in (places[pawn] for pawn in own)]
        landing = [offer.pawn for offer in scene.landings if offer.cells[-1] in cells]
        return sorted({*standing, *landing}) or own[:1]

    def _free_beside(self, cell: Cell) -> Iterator[Cell]:
        for other in _margins(cell):
            if other not in self._taken:
                self._taken.add(other)
                yield other

    def _star(self, cell: Cell) -> str:
        return "★" * (self.scene.rules.safe_squares and GROUND[cell].kind in ("start", "star"))

    def _markings(self) -> None:
        for cell, (kind, seat) in GROUND.items():
            if kind == "start":
                self.centred(cell, self._star(cell) + STARTS[seat], palette.DEEP[seat])
            elif kind in TRACK:
                self.centred(cell, self._star(cell) or "·" * self.mono, palette.INK)
        digits = "₀₁₂₃₄₅" if self.scale.width == 2 else "012345"  # apart from a pawn's number
        for seat, progress in itertools.product(range(4), range(LAST + 1, HOME)):
            self.centred(cell_of(seat, 0, progress), digits[HOME - progress], palette.INK)
        for seat, own in enumerate(self.scene.pawns):
            if own is None:
                continue
            for pawn in range(self.scene.rules.pawns):
                self.centred(cell_of(seat, pawn, YARD), "○", palette.YARD[seat])
            self._name(seat)

    def _name(self, seat: int) -> None:
        row, col = cell_of(seat, 0, YARD)
        x, rows = self.scale.box((row + 1, col + 2))
        plays, name = seat == self.scene.turn, COLORS[seat].upper()
        lines = [(f"▸{name}◂", palette.DARK) if plays else (name, palette.INK)]
        if self.scene.rules.teams:
            lines.append((f"+{COLORS[seat ^ 2]}", palette.DEEP[seat ^ 2]))
        for y, (text, ink) in enumerate(lines, rows[-1]):
            self.write(x - (len(text) + 1) // 2, y, text, ink)

    def _trail(self, route: Route) -> None:
        ink = palette.INK if route.sign == WORSE else palette.DEEP[route.seat]
        for here, there in itertools.pairwise(route.cells):
            down, across = ((b > a) - (b < a) for a, b in zip(here, there, strict=True))
            if here not in self.pawns:
                self.centred(here, "  ", ink)
                self.centred(here, self._star(here) + STEPS[down + 1][across + 1], ink)

    def _landing(self, route: Route) -> None:
        self.fill(cell := route.cells[-1], _color(route))
        if cell not in self.pawns:
            text = (
                LANDING * route.sign.isdigit() + route.sign + WARNING * (cell in self.scene.dangers)
            )
            self.centred(cell, text[: self.scale.width], palette.DARK, True)

    def _mark(self, cell: Cell) -> pieces.Mark | None:
        if route := self.landings.get(cell):
            return pieces.Mark(LANDING if route.sign.isdigit() else route.sign, _color(route))
        return pieces.Mark(WARNING, palette.GOLD) if cell in self.scene.dangers else None

    def _groups(self, chips: list[tuple[int, int]]) -> list[pieces.Group]:
        scene, groups = self.scene, []
        for seat, own in itertools.groupby(chips, key=lambda chip: chip[0]):
            pawns = [pawn for _, pawn in own]
            at = (scene.pawns[seat] or ())[pawns[0]]
            is_block = scene.rules.blocks and len(pawns) > 1 and at <= LAST
            active = next((pawn for pawn in pawns if (seat, pawn) == scene.selected), None)
            if any((route.seat, route.origin) == (seat, at) for route in scene.landings):
                active = pawns[0]
            is_lit = active is not None and self.pulse
            groups.append(pieces.Group(seat, pawns, is_block, at == HOME, active, is_lit))
        return groups

    def _burst(self, cell: Cell, moment: str) -> None:
        for down, across in itertools.product((-1, 0, 1), repeat=2):
            other = cell[0] + down, cell[1] + across
            if other in GROUND and other not in self.pawns:
                self.fill(other, palette.GOLD if moment == "capture" else palette.WHITE)
                self.centred(other, RAYS[moment][down + 1][across + 1], palette.DEEP[0])
