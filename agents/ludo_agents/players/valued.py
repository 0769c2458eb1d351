"""Players that move to the afterstate with the best chance to win."""

from collections.abc import Sequence

import numpy as np

from ludo_agents.players.agent import Agent, dice_of, states_of
from ludo_agents.players.lapses import Lapses, pick_with_lapses
from ludo_agents.value.network import Evaluator
from ludo_agents.value.search import best_moves, move_values
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules
from ludo_env.support.jit import Array


class ValueAgent(Agent):
    """A trained, searching or perfect player."""

    def __init__(
        self, name: str, evaluator: Evaluator, lapses: Lapses | None = None, seed: int | None = None
    ) -> None:
        super().__init__(name, seed)
        self.evaluator = evaluator
        self.lapses = None if lapses == Lapses() else lapses

    def pick(self, states: Array, dice: Array, noise: Array) -> Array:
        if self.lapses:
            return pick_with_lapses(self.evaluator, self.lapses, states, dice, noise)
        return np.ravel(best_moves(self.evaluator, states, dice[:, None])[0])

    def win_chances(self, rules: Rules | str, positions: Sequence[Position]) -> Array:
        """Each seat's chance to win, before the roll: an array (positions, 4), by seat."""
        return self.evaluator(states_of(rules, positions))

    def move_chances(
        self, rules: Rules | str, positions: Sequence[Position], dice: Sequence[int] | Array
    ) -> Array:
        """The mover's chance to win after each pawn's move: (positions, 4), NaN where illegal."""
        states = states_of(rules, positions)
        return move_values(self.evaluator, states, dice_of(dice, len(states)))
