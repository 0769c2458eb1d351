"""A player that looks ahead where its two best moves are close."""

import numpy as np

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.network import Evaluator
from ludo_agents.value.search import Expectimax, Moves
from ludo_env.engine import core
from ludo_env.support.jit import Array

# With these, even the interpreted search on screen answers within half a second.
DEPTH = 2
CLOSE = 0.02  # a move further behind at a glance is not looked into


class Expert(ValueAgent):
    slow = True

    def __init__(self, glance: Evaluator, seed: int | None = None) -> None:
        super().__init__("expert", Expectimax(glance, DEPTH), seed=seed)
        self.glance = glance

    def pick(self, states: Array, dice: Array, noise: Array) -> Array:
        moves, everyone = Moves(self.glance, states, dice[:, None]), np.arange(len(states))
        slots, chances = moves.slots[:, 0, :4], np.nan_to_num(moves.by_pawn(), nan=-1)
        best: Array = chances.argmax(axis=1)
        others = np.where(slots == slots[everyone, best, None], -1, chances)
        close = np.flatnonzero(chances[everyone, best] - others.max(axis=1) < CLOSE)
        if len(close):
            rivals = np.stack([best[close], others[close].argmax(axis=1)])
            values = self.evaluator(moves.after[slots[close, rivals].ravel()]).reshape(2, -1, 4)
            first, second = values[:, np.arange(len(close)), states[close, core.TURN]]
            best[close] = np.where(second > first, rivals[1], rivals[0])
        return best
