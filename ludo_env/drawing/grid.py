"""The board as a 15 x 15 grid of (row, column) cells, for everything that draws it."""

from typing import NamedTuple, TypeAlias

from ludo_env.engine.board import HOME, LAST, STAR, TRACK, YARD
from ludo_env.engine.position import Pawns

Cell: TypeAlias = tuple[int, int]

SIDE = 15
# Red's quarter, at the top left. The other seats' are the same, turned clockwise.
_QUARTER = (
    [(6, col) for col in range(1, 6)] + [(row, 6) for row in range(5, -1, -1)] + [(0, 7), (0, 8)]
)
_YARD_CORNERS = ((0, 0), (0, 9), (9, 9), (9, 0))
# For no face, and then for each: which of a die's nine places have a pip.
PIPS = ((), (4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


class Ground(NamedTuple):
    """A cell's kind: yard, nest (its inside), track, start, star, column, home or centre."""

    kind: str
    seat: int


def _turned(cell: Cell, seat: int) -> Cell:
    row, col = cell
    for _ in range(seat):
        row, col = col, SIDE - 1 - row
    return row, col


def cell_of(seat: int, pawn: int, progress: int) -> Cell:
    """Where a pawn is drawn. In the yard, each has a corner of its own, in reading order."""
    if progress == YARD:
        row, col = _YARD_CORNERS[seat]
        return row + 1 + 3 * (pawn // 2), col + 1 + 3 * (pawn % 2)
    if progress > LAST:
        return _turned((7, progress - LAST), seat)
    quarter, step = divmod((13 * seat + progress) % TRACK, 13)
    return _turned(_QUARTER[step], quarter)


def _ground() -> dict[Cell, Ground]:
    cells = {(row, col): Ground("centre", 0) for row in range(6, 9) for col in range(6, 9)}
    for seat, (top, left) in enumerate(_YARD_CORNERS):
        for row in range(6):
            for col in range(6):
                inside = 0 < row < 5 and 0 < col < 5
                cells[top + row, left + col] = Ground("nest" if inside else "yard", seat)
        for progress in [*range(13), *range(LAST + 1, HOME + 1)]:
            usual = "column" if progress > LAST else "track"
            kind = {0: "start", STAR: "star", HOME: "home"}.get(progress, usual)
            cells[cell_of(seat, 0, progress)] = Ground(kind, seat)
    return cells


GROUND = _ground()


def occupants(seats: Pawns, pawns: int = 4) -> dict[Cell, list[tuple[int, int]]]:
    """The (seat, pawn) pairs on each cell. Pawns that a short game leaves out are left out."""
    cells: dict[Cell, list[tuple[int, int]]] = {}
    for seat, own in enumerate(seats):
        for pawn, progress in enumerate((own or ())[:pawns]):
            cells.setdefault(cell_of(seat, pawn, progress), []).append((seat, pawn))
    return cells
