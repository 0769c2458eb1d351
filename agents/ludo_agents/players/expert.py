"""A player that looks ahead where its two best moves are close."""

import numpy as np

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Expectimax, Moves
from ludo_env.arrays.states import States
from ludo_env.support.jit import Array

DEPTH = 2  # rolls
CLOSE = 0.02  # a move that is further behind by the static values is not searched


class Expert(ValueAgent):
    slow = True

    def __init__(self, static_values: Evaluator, depth: int = DEPTH) -> None:
        super().__init__("expert", static_values)
        self.evaluator = Expectimax(static_values, depth)

    def looking_ahead(self, depth: int) -> "Expert":
        """Its own search goes so many rolls further."""
        return Expert(self.static_values, DEPTH + depth)

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        moves = Moves(self.static_values, states, choices_only=True)
        best = moves.best()  # (rows,): an index into `moves`, as `second` is
        without_best = moves.chances.copy()
        without_best[best] = -np.inf
        second = moves.best(without_best)
        close = np.flatnonzero(moves.chances[best] - without_best[second] < CLOSE)
        if len(close):
            searched = self.evaluator(moves.after[np.concatenate([best[close], second[close]])])
            # (2, close rows): the mover's chance after the best move, and after the second.
            chances = searched.reshape(2, -1, 4)[:, np.arange(len(close)), states.turn[close]]
            best[close] = np.where(chances[1] > chances[0], second[close], best[close])
        pawns: Array = moves.pawns[best]
        return pawns
