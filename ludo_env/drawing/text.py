"""The board in plain ASCII."""

import itertools
from collections.abc import Mapping

from ludo_env.drawing.grid import GROUND, SIDE, Cell, cell_of, occupants
from ludo_env.engine.board import COLORS, YARD, who_won
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules

WIDTH = 4
ARROWS = ">v<^"
LEGEND = "Pawns are numbered from 0, as actions are. The game on screen counts from 1."


def _empty(cell: Cell, rules: Rules, stars_on_starts: bool) -> str:
    kind, seat = GROUND[cell]
    marks = {"yard": "::::", "nest": "", "centre": "####", "home": "HOME", "start": ARROWS[seat]}
    marks |= {"column": COLORS[seat][0], "star": "*" if rules.safe_squares else "."}
    return "*" * (kind == "start" and stars_on_starts) + marks.get(kind, ".")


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
    first = int(marks is not None)
    for cell, pawns in occupants(position.pawns, rules.pawns).items():
        groups = itertools.groupby(pawns, key=lambda pair: COLORS[pair[0]][0].upper())
        label = "".join(key + "".join(str(pawn + first) for _, pawn in own) for key, own in groups)
        label += (marks or {}).get(cell, "")
        if len(label) > WIDTH:
            notes.append(f"({chr(ord('a') + len(notes))}) {label}")
            label = notes[-1][:3]
        labels[cell] = label
    if die:
        row, col = cell_of(position.turn, 0, YARD)
        labels |= {(row + 1, col + 1): "die", (row + 1, col + 2): f"[{die}]"}
    starred = rules.safe_squares and marks is not None
    lines = [
        "".join(
            (labels.get((row, col)) or _empty((row, col), rules, starred)).center(WIDTH)
            for col in range(SIDE)
        )
        for row in range(SIDE)
    ]
    return "\n".join(lines + notes)


def status_line(position: Position, die: int | None) -> str:
    if position.winners:
        return who_won(position.winners)
    helps = f" for {COLORS[position.owner]}" * (position.owner != position.turn)
    return f"{COLORS[position.turn]} " + (f"to move a {die}" if die else "to roll") + helps
