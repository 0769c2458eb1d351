"""What some choices gave away, by each move's chance: for a grade and for the exam."""

import heapq
from typing import Any

import numpy as np

from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.match import FORFEIT
from ludo_env.engine import core, moves
from ludo_env.engine.dice import first_of
from ludo_env.support.jit import Array, kernel

SAME = 1e-4  # points. Moves this close are equally good: the solved table is in single precision.
COSTLIEST = 5
ANY_PAWN = -3  # in place of a pawn: each legal one with the same chance, as `random` moves
KINDS = ("capture", "escape", "coming_out", "race")  # a decision is the first that it offers


@kernel
def _kinds(rows: Array, out: Array) -> None:
    for index in range(len(rows)):
        state = rows[index]
        offers = 1 << 3  # a bit for each of KINDS; any decision is a race at least
        view = moves.outlook(state, core.moving(state))
        for pawn in range(4):
            if (state[core.LEGAL] >> pawn) & 1:
                move = moves.describe(state, view, state[core.DIE], pawn)
                escapes = move.starts_in_danger and not move.lands_in_danger
                offers |= (move.victims != 0) | (escapes << 1) | (move.comes_out << 2)
        out[index] = first_of(offers)


def kinds_of(states: States) -> Array:
    """For rolled states: the index in `KINDS` of each."""
    out = np.empty(len(states), np.int64)
    _kinds(rows_of(states), out)
    return out


def worst(mistakes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    different = {(mistake["position"], mistake["die"]): mistake for mistake in mistakes}
    return heapq.nlargest(COSTLIEST, different.values(), lambda mistake: mistake["points_lost"])


class Mistakes:
    def __init__(self, states: States, pawns: Array, chances: Array) -> None:
        """For rolled states and the pawns that moved. `chances` is (rows, 4), NaN where illegal."""
        self.states = states
        self.pawns = pawns
        self.chances = chances  # the mover's, by pawn
        best = np.nanmax(chances, axis=1)
        chosen = np.select(
            [pawns == FORFEIT, pawns == ANY_PAWN],
            [0, np.nanmean(chances, axis=1)],
            default=chances[np.arange(len(pawns)), pawns],
        )
        self.points = 100 * (best - chosen)  # (rows,), as the next three
        self.matters = 100 * (best - np.nanmin(chances, axis=1)) > SAME
        self.are_best = self.points <= SAME
        self.kinds = kinds_of(states)

    def costliest(self, above: float = 0) -> list[dict[str, Any]]:
        points = np.where(self.pawns < 0, 0, self.points)  # a fault is no move
        return [
            {
                "position": str(self.states.position(row)),
                "die": int(self.states.die[row]),
                "played": int(self.pawns[row]),
                "best": int(np.nanargmax(self.chances[row])),
                "kind": KINDS[self.kinds[row]],
                "points_lost": float(points[row]),
            }
            for row in np.argsort(-points, kind="stable")[:COSTLIEST]
            if points[row] > max(above, SAME)
        ]
