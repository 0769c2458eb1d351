"""Looking ahead with an evaluator: the value of each move, and expectimax over the dice."""

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_env.arrays.states import States
from ludo_env.support.jit import Array, kernel

FACES = np.arange(1, 7, dtype=np.int64)


@kernel
def _best(origins: Array, scores: Array, out: Array) -> None:
    """For each state, its move with the highest score. A state's moves lie together."""
    for index in range(len(origins)):
        row = origins[index]
        if index == 0 or origins[index - 1] != row or scores[index] > scores[out[row]]:
            out[row] = index


class Moves:
    """Every different move of some rolled states, judged. A roll without one has its pass.

    With `choices_only`, a move that has no rival is not judged, and its values are 0.
    """

    def __init__(self, evaluator: Evaluator, states: States, choices_only: bool = False) -> None:
        self.states = states
        # Each is (moves,): where a move leads, which of the states it is from, and its pawn.
        self.after, self.origins, self.pawns = states.afterstates(distinct=True, passes=True)
        if choices_only:
            values = np.zeros((len(self.origins), 4))
            has_choice = np.bincount(self.origins) > 1  # (states,)
            rivals = has_choice.take(self.origins).nonzero()[0]
            if len(rivals):
                values[rivals] = evaluator(self.after[rivals])
        else:
            values = evaluator(self.after)
        self.revalue(values)

    def revalue(self, values: Array) -> None:
        self.values = values  # (moves, 4), by seat: the chances after each
        movers = self.states.turn.take(self.origins)
        self.chances = values[np.arange(len(values)), movers]  # (moves,): the mover's own

    def best(self, scores: Array | None = None) -> Array:
        """For each state, which move has the highest chance or score. The first wins a tie."""
        out = np.empty(len(self.states), np.int64)
        _best(self.origins, self.chances if scores is None else scores, out)
        return out

    def by_pawn(self) -> Array:
        """(states, 4): the mover's chance after each pawn's move; NaN where it is illegal."""
        states = self.states
        # (moves, 4): the progress of the mover's pawns. Those that stand together share a move.
        progress = states.pawns[np.arange(len(states)), states.owner][self.origins]
        together = progress == progress[np.arange(len(progress)), self.pawns, None]
        moves, pawns = np.nonzero(together & (states.action_mask[self.origins] == 1))
        out = np.full((len(states), 4), np.nan)
        out[self.origins[moves], pawns] = self.chances[moves]
        return out


def with_every_face(states: States) -> States:
    """Each state six times, with the faces 1 to 6."""
    return states[np.arange(len(states)).repeat(6)].roll(np.tile(FACES, len(states)))


def every_face(
    evaluator: Evaluator, states: States, guide: Evaluator | None = None
) -> tuple[Array, Array]:
    """The mover's best pawn for each face, (states, 6), and the chances after it, (states, 6, 4).

    Those are by seat. A `guide` chooses the pawns, so that the evaluator judges only one move for
    each face.
    """
    moves = Moves(guide or evaluator, with_every_face(states), choices_only=guide is not None)
    best = moves.best()
    values = evaluator(moves.after[best]) if guide else moves.values.take(best, axis=0)
    return moves.pawns[best].reshape(-1, 6), values.reshape(-1, 6, 4)


class Expectimax:
    """An evaluator that looks some rolls ahead of another.

    For each face, the mover plays what the static values favour; only that is followed up.
    """

    BATCH = 512  # bounds the memory of a deep search

    def __init__(self, static_values: Evaluator, depth: int) -> None:
        self.static_values = static_values
        self.deeper = Expectimax(static_values, depth - 1) if depth > 1 else None

    def __call__(self, states: States) -> Array:
        out = np.empty((len(states), 4))
        judge = self.deeper or self.static_values
        guide = self.static_values if self.deeper else None
        for start in range(0, len(states), self.BATCH):
            batch = slice(start, start + self.BATCH)
            _, by_face = every_face(judge, states[batch], guide)
            out[batch] = by_face.mean(axis=1)
        return out
