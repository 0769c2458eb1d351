"""The board as a 15 x 15 grid of (row, column) cells, for everything that draws it."""

from typing import NamedTuple, TypeAlias

from ludo_env.engine.board import HOME, LAST, STAR, TRACK, YARD
from ludo_env.engine.position import Pawns

Cell: TypeAlias = tuple[int, int]

SIDE = 15
_YARD_SIDE = 6
# The track from red's start square up to blue's. The other quarters are the same, turned clockwise.
_QUARTER = (
    [(6, col) for col in range(1, 6)] + [(row, 6) for row in range(5, -1, -1)] + [(0, 7), (0, 8)]
)
_YARD_CORNERS = ((0, 0), (0, 9), (9, 9), (9, 0))  # by seat: the top left cell
# By face, with 0 for a blank die: which of its 3 x 3 places, in reading order, have a pip.
PIPS = ((), (4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


class Ground(NamedTuple):
    """A cell's kind: yard, nest (its inside), track, start, star, column, home or centre."""

    kind: str
    seat: int  # whose yard, column or quarter of the track it is in; 0 for the centre


def _turned(cell: Cell, quarters: int) -> Cell:
    """Clockwise, about the middle of the board."""
    row, col = cell
    for _ in range(quarters):
        row, col = col, SIDE - 1 - row
    return row, col


def cell_of(seat: int, pawn: int, progress: int) -> Cell:
    """Where a pawn is drawn. In the yard, each has a corner of its own, in reading order."""
    if progress == YARD:
        row, col = _YARD_CORNERS[seat]
        return row + 1 + 3 * (pawn // 2), col + 1 + 3 * (pawn % 2)
    if progress > LAST:
        return _turned((SIDE // 2, progress - LAST), seat)
    quarter, step = divmod((13 * seat + progress) % TRACK, 13)
    return _turned(_QUARTER[step], quarter)


def _yard(seat: int) -> dict[Cell, Ground]:
    top, left = _YARD_CORNERS[seat]
    cells = {}
    for row in range(_YARD_SIDE):
        for col in range(_YARD_SIDE):
            is_inside = 0 < row < _YARD_SIDE - 1 and 0 < col < _YARD_SIDE - 1
            cells[top + row, left + col] = Ground("nest" if is_inside else "yard", seat)
    return cells


def _path(seat: int) -> dict[Cell, Ground]:
    """A seat's quarter of the track, its column and its home."""
    special = {0: "start", STAR: "star", HOME: "home"}
    cells = {}
    for progress in [*range(len(_QUARTER)), *range(LAST + 1, HOME + 1)]:
        usual = "column" if progress > LAST else "track"
        cells[cell_of(seat, 0, progress)] = Ground(special.get(progress, usual), seat)
    return cells


def _ground() -> dict[Cell, Ground]:
    middle = range(_YARD_SIDE, SIDE - _YARD_SIDE)
    cells = {(row, col): Ground("centre", 0) for row in middle for col in middle}
    for seat in range(4):
        cells |= _yard(seat) | _path(seat)
    return cells


GROUND = _ground()


def occupants(by_seat: Pawns, pawns: int = 4) -> dict[Cell, list[tuple[int, int]]]:
    """The (seat, pawn) pairs on each cell, of the first `pawns` of each seat: those that play."""
    cells: dict[Cell, list[tuple[int, int]]] = {}
    for seat, progresses in enumerate(by_seat):
        for pawn, progress in enumerate((progresses or ())[:pawns]):
            cells.setdefault(cell_of(seat, pawn, progress), []).append((seat, pawn))
    return cells
