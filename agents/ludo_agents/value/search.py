"""Looking ahead with an evaluator: the value of each move, and expectimax over the dice."""

import numpy as np

from ludo_agents.value.network import Evaluator
from ludo_env.engine import core
from ludo_env.support.jit import Array, kernel

ILLEGAL = -1
FACES = np.arange(1, 7)


@kernel
def _expand(states: Array, dice: Array, after: Array, slots: Array) -> int:
    """Write the afterstates of each roll. `slots` says in which row a pawn's move ends.

    Pawns that stand together share a row. A roll without a move has its row in slot 4.
    """
    count = 0
    for row in range(len(states)):
        state = states[row]
        first = 4 * state[core.TURN]
        for face in range(dice.shape[1]):
            die, slot = dice[row, face], slots[row, face]
            over = state[core.WINNER] != core.NOBODY
            legal = 0 if over else core.legal_pawns(state, die)
            for pawn in range(5):
                slot[pawn] = ILLEGAL
                if not ((legal or 16) >> pawn) & 1:
                    continue
                for twin in range(pawn if legal else 0):
                    if state[first + twin] == state[first + pawn]:
                        slot[pawn] = slot[twin]
                if slot[pawn] == ILLEGAL:
                    core.copy_state(state, after[count])
                    if not over:
                        core.play(after[count], die, pawn if legal else core.NO_PAWN)
                    slot[pawn] = count
                    count += 1
    return count


@kernel
def _best(states: Array, slots: Array, values: Array, pawns: Array, rows: Array) -> None:
    for row in range(len(states)):
        seat = states[row, core.TURN]
        for face in range(slots.shape[1]):
            choice, chosen = core.NO_PAWN, slots[row, face, 4]
            for pawn in range(4):
                slot = slots[row, face, pawn]
                if slot != ILLEGAL and (
                    chosen == ILLEGAL or values[slot, seat] > values[chosen, seat]
                ):
                    choice, chosen = pawn, slot
            pawns[row, face], rows[row, face] = choice, chosen


class Moves:
    """Every move for some states and dice of shape (states, faces), judged by an evaluator."""

    def __init__(self, evaluator: Evaluator, states: Array, dice: Array) -> None:
        after = np.empty((4 * dice.size, core.STATE_SIZE), np.int64)
        self.states, self.slots = states, np.empty((*dice.shape, 5), np.int64)
        self.after = after[: _expand(states, np.ascontiguousarray(dice), after, self.slots)]
        self.values = evaluator(self.after)

    def best(self) -> tuple[Array, Array]:
        """For each roll: the mover's best pawn, and its row of `after` and `values`."""
        pawns, rows = np.empty((2, *self.slots.shape[:2]), np.int64)
        _best(self.states, self.slots, self.values, pawns, rows)
        return pawns, rows

    def by_pawn(self) -> Array:
        """The mover's chance after each pawn's move for the first face; NaN where it is illegal."""
        slots = self.slots[:, 0, :4]
        chances = self.values[slots, self.states[:, core.TURN, None]]
        return np.where(slots == ILLEGAL, np.nan, chances)


def move_values(evaluator: Evaluator, states: Array, dice: Array) -> Array:
    """The mover's chance to win after each pawn's move: (states, 4), NaN where it is illegal."""
    return Moves(evaluator, states, dice[:, None]).by_pawn()


def best_moves(evaluator: Evaluator, states: Array, dice: Array) -> tuple[Array, Array]:
    """For dice of shape (states, faces): the mover's best pawn, and all seats' chances after it."""
    moves = Moves(evaluator, states, dice)
    pawns, rows = moves.best()
    return pawns, moves.values.take(rows, axis=0)


def every_face(evaluator: Evaluator, states: Array) -> tuple[Array, Array]:
    """`best_moves` for the faces 1 to 6."""
    return best_moves(evaluator, states, np.tile(FACES, (len(states), 1)))


class Expectimax:
    """An evaluator that looks some rolls ahead of another.

    For each face, the mover plays what is best for itself at a glance; only that is followed up.
    """

    BATCH = 512  # bounds the memory of a deep search

    def __init__(self, glance: Evaluator, depth: int) -> None:
        self.glance = glance
        self.deeper = Expectimax(glance, depth - 1) if depth > 1 else None

    def __call__(self, states: Array) -> Array:
        out = np.empty((len(states), 4))
        for start in range(0, len(states), self.BATCH):
            part = states[start : start + self.BATCH]
            moves = Moves(self.glance, part, np.tile(FACES, (len(part), 1)))
            rows = moves.best()[1].ravel()
            values = self.deeper(moves.after[rows]) if self.deeper else moves.values[rows]
            out[start : start + self.BATCH] = values.reshape(-1, 6, 4).mean(axis=1)
        return out
