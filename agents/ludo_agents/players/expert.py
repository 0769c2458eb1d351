"""A player that looks ahead where its two best moves are close."""

import numpy as np

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Expectimax, Moves
from ludo_env.arrays.states import States
from ludo_env.support.jit import Array

# With these, even the interpreted search on screen answers within half a second.
DEPTH = 2
CLOSE = 0.02  # a move further behind at a glance is not looked into


class Expert(ValueAgent):
    slow = searches = True

    def __init__(self, glance: Evaluator, seed: int | None = None) -> None:
        super().__init__("expert", glance, seed=seed)
        self.evaluator = Expectimax(glance, DEPTH)

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        moves = Moves(self.glance, states, choices_only=True)
        best, others = moves.best(), moves.chances.copy()
        others[best] = -np.inf
        second = moves.best(others)
        close = np.flatnonzero(moves.chances[best] - others[second] < CLOSE)
        if len(close):
            values = self.evaluator(moves.after[np.concatenate([best[close], second[close]])])
            first, other = values.reshape(2, -1, 4)[:, np.arange(len(close)), states.turn[close]]
            best[close] = np.where(other > first, second[close], best[close])
        pawns: Array = moves.pawns[best]
        return pawns
