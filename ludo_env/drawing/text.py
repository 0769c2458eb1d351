"""The board in plain ASCII."""

import itertools
from collections.abc import Mapping

from ludo_env.drawing.grid import GROUND, SIDE, Cell, cell_of, occupants
from ludo_env.engine.board import COLORS, YARD, who_won
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules

WIDTH = 4  # characters in a cell
ARROWS = ">v<^"  # by seat: the way on from its start square
LEGEND = "Pawns are numbered from 0, as actions are. The game on screen counts from 1."


def _empty(cell: Cell, rules: Rules, stars_on_starts: bool) -> str:
    kind, seat = GROUND[cell]
    signs = {
        "yard": "::::",
        "nest": "",
        "track": ".",
        "start": f"*{ARROWS[seat]}" if stars_on_starts else ARROWS[seat],
        "star": "*" if rules.safe_squares else ".",
        "column": COLORS[seat][0],
        "home": "HOME",
        "centre": "####",
    }
    return signs[kind]


def _label(pawns: list[tuple[int, int]], first: int) -> str:
    """For the (seat, pawn) pairs on one cell, numbered from `first`: R01G2."""
    label = ""
    for seat, pairs in itertools.groupby(pawns, key=lambda pair: pair[0]):
        label += COLORS[seat][0].upper() + "".join(str(first + pawn) for _, pawn in pairs)
    return label


def board_text(
    position: Position,
    rules: Rules,
    marks: Mapping[Cell, str] | None = None,
    die: int | None = None,
) -> str:
    """The board. A pawn is its colour's letter and its index: R0, or R01 for two.

    With `marks` it is the terminal game's: pawns count from 1, a marked cell shows its mark after
    them, and safe start squares carry the star.
    What does not fit a cell is spelled out below the board. A `die` lies in the mover's yard.
    """
    labels: dict[Cell, str] = {}
    notes: list[str] = []
    first = 0 if marks is None else 1
    for cell, pawns in occupants(position.pawns, rules.pawns).items():
        label = _label(pawns, first) + (marks or {}).get(cell, "")
        if len(label) > WIDTH:
            reference = f"({chr(ord('a') + len(notes))})"
            notes.append(f"{reference} {label}")
            label = reference
        labels[cell] = label
    if die:
        row, col = cell_of(position.turn, 0, YARD)
        labels |= {(row + 1, col + 1): "die", (row + 1, col + 2): f"[{die}]"}
    stars_on_starts = rules.safe_squares and marks is not None
    lines = []
    for row in range(SIDE):
        cells = [(row, col) for col in range(SIDE)]
        texts = [labels.get(cell) or _empty(cell, rules, stars_on_starts) for cell in cells]
        lines.append("".join(text.center(WIDTH) for text in texts))
    return "\n".join(lines + notes)


def status_line(position: Position, die: int | None) -> str:
    if position.winners:
        return who_won(position.winners)
    task = f"to move a {die}" if die else "to roll"
    if position.owner != position.turn:
        task += f" for {COLORS[position.owner]}"
    return f"{COLORS[position.turn]} {task}"
