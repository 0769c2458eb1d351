"""Lessons from self-play: the learner has every seat, and learns from its own later values."""

from typing import NamedTuple

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Moves, every_face
from ludo_env.support.jit import Array
from ludo_train.experience.games import LEARNER, Games, Roll
from ludo_train.experience.targets import Step, with_targets
from ludo_train.learning.lessons import Lessons
from ludo_train.settings.fields import Settings


class Choices(NamedTuple):
    """The moves of one roll, with their values as a `Step` has them."""

    pawns: Array  # (games,)
    expected: Array  # (games, 4), by seat
    reached: Array  # (games, 4), by seat


class SelfPlay:
    def __init__(self, settings: Settings, games: Games) -> None:
        self.settings = settings
        self.games = games

    def play(self, evaluator: Evaluator) -> list[Step]:
        """One round."""
        rolls = self.settings.round_rolls
        return [
            self.step(evaluator, self.games.roll(), is_last=number == rolls - 1)
            for number in range(rolls)
        ]

    def lessons(self, steps: list[Step]) -> Lessons:
        """A sample of a round's positions, in a random order and in whole batches."""
        lessons = with_targets(steps)
        positions = len(lessons.states)
        batches = max(1, round(positions * self.settings.sample / self.settings.batch))
        order = self.games.random.permutation(positions)
        return lessons.take(order[: batches * self.settings.batch])

    def step(self, evaluator: Evaluator, roll: Roll, is_last: bool) -> Step:
        """Choose and play a move in every game."""
        # A roll without a choice is not judged: its target is that of the next position.
        # A round's last has no next.
        judges_all = self.settings.all_faces or is_last
        judged = self.games.numbers if judges_all else np.flatnonzero(roll.needs_value)
        choices = self.choose(evaluator, roll, judged)
        is_learners = self.games.lineups == LEARNER
        carry = np.ones(len(roll.pawns))
        carry[judged] = self.settings.td_lambda
        goes_on = self.games.move(choices.pawns)
        carry[~goes_on] = 0
        return Step(roll.before, is_learners, choices.expected, choices.reached, carry)

    def choose(self, evaluator: Evaluator, roll: Roll, judged: Array) -> Choices:
        """The move that is best for the mover, in the games that are `judged`.

        With `all_faces`, every game is.
        """
        if self.settings.all_faces:
            return _over_all_faces(evaluator, roll)
        moves = Moves(evaluator, roll.states[judged])
        best = moves.best()
        pawns = roll.pawns.copy()
        pawns[judged] = moves.pawns[best]
        values = np.zeros((len(pawns), 4))
        values[judged] = moves.values[best]
        return Choices(pawns, expected=values, reached=values.copy())


def _over_all_faces(evaluator: Evaluator, roll: Roll) -> Choices:
    pawns, values = every_face(evaluator, roll.states)  # (games, 6), and (games, 6, 4)
    as_rolled = np.arange(len(pawns)), roll.states.die - 1
    return Choices(pawns[as_rolled], expected=values.mean(axis=1), reached=values[as_rolled])
