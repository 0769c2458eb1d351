"""What a model learns from: positions with their targets, from self-play or from a teacher."""

from typing import NamedTuple

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_env.arrays.states import States
from ludo_env.bots.bot import Bot
from ludo_env.support.jit import Array


class Lessons(NamedTuple):
    states: States  # before the roll
    targets: Array  # by seat
    ours: Array  # by seat: where the learner sat; in a teacher's lessons, who made the move
    rolls: Array | None = None  # in a teacher's lessons, the moves of one roll share a number

    def take(self, rows: Array) -> "Lessons":
        rolls = None if self.rolls is None else self.rolls[rows]
        return Lessons(self.states[rows], self.targets[rows], self.ours[rows], rolls)


class Teacher:
    """It judges every move of some of the rolls that its student meets."""

    def __init__(self, agent: Bot, chances: Evaluator) -> None:
        self.agent, self.chances = agent, chances
        self._rolls = 0
        self._labelled: list[tuple[States, Array, Array, Array]] = []

    def label(self, rolled: States) -> None:
        after, origins, _ = rolled.afterstates(distinct=True)
        goes_on = ~after.winners.any(axis=1)  # a win needs no model
        after, origins = after[goes_on], origins[goes_on]
        movers = rolled.turn[origins, None] == np.arange(4)
        self._labelled.append((after, self.chances(after), movers, self._rolls + origins))
        self._rolls += len(rolled)

    def lessons(self, random: np.random.Generator) -> Lessons:
        """All since the last call. The rolls are shuffled, and the moves of each stay together."""
        states, *arrays = zip(*self._labelled, strict=True)
        targets, movers, rolls = map(np.concatenate, arrays)
        order = np.argsort(random.permutation(self._rolls)[rolls], kind="stable")
        self._rolls, self._labelled = 0, []
        return Lessons(States.concatenate(states), targets, movers, rolls).take(order)
