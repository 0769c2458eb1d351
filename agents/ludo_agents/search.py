"""Looking ahead with an evaluator: the value of each move, and expectimax over the dice."""

import numpy as np

from ludo_agents.network import Evaluator
from ludo_env import core
from ludo_env.jit import Array, kernel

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
def _best(states: Array, slots: Array, values: Array, pawns: Array, best: Array) -> None:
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
            pawns[row, face] = choice
            for other in range(4):
                best[row, face, other] = values[chosen, other]


def _evaluated(evaluator: Evaluator, states: Array, dice: Array) -> tuple[Array, Array]:
    after = np.empty((4 * dice.size, core.STATE_SIZE), np.int64)
    slots = np.empty((*dice.shape, 5), np.int64)
    count = _expand(states, np.ascontiguousarray(dice), after, slots)
    return slots, evaluator(after[:count])


def move_values(evaluator: Evaluator, states: Array, dice: Array) -> Array:
    """The mover's chance to win after each pawn's move: (states, 4), NaN where it is illegal."""
    slots, values = _evaluated(evaluator, states, dice[:, None])
    slots = slots[:, 0, :4]
    return np.where(slots == ILLEGAL, np.nan, values[slots, states[:, core.TURN, None]])


def best_moves(evaluator: Evaluator, states: Array, dice: Array) -> tuple[Array, Array]:
    """For dice of shape (states, faces): the mover's best pawn, and all seats' chances after it."""
    slots, values = _evaluated(evaluator, states, dice)
    pawns, best = np.empty(dice.shape, np.int64), np.empty((*dice.shape, 4))
    _best(states, slots, values, pawns, best)
    return pawns, best


def every_face(evaluator: Evaluator, states: Array) -> tuple[Array, Array]:
    """`best_moves` for the faces 1 to 6."""
    return best_moves(evaluator, states, np.tile(FACES, (len(states), 1)))


class Deeper:
    """An evaluator that looks one roll further than another, each seat playing for itself."""

    BATCH = 512  # bounds the memory of a deep search

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def __call__(self, states: Array) -> Array:
        out = np.empty((len(states), 4))
        for start in range(0, len(states), self.BATCH):
            part = slice(start, start + self.BATCH)
            out[part] = every_face(self.evaluator, states[part])[1].mean(axis=1)
        return out
