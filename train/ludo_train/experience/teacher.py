"""Lessons from a teacher, who judges every move of some of the rolls that its student meets."""

from typing import NamedTuple

import numpy as np

from ludo_agents.players.judge import Judge
from ludo_agents.value.evaluator import Evaluator
from ludo_env.arrays.states import States
from ludo_env.bots.bot import announce
from ludo_env.support.jit import Array
from ludo_train.experience.selfplay import SelfPlay
from ludo_train.learning.lessons import Lessons


class Labels(NamedTuple):
    """What a teacher has said of some rolls."""

    lessons: Lessons  # one for each move; their `rolls` count from 0
    shown: int  # how many rolls it was shown


def labelled(judge: Judge, rolled: States) -> Labels:
    with_a_move = np.flatnonzero(rolled.action_mask.any(axis=1))
    moves = judge.moves(rolled[with_a_move])
    rolls = with_a_move[moves.origins]  # (moves,): the row of each
    is_movers_seat = rolled.turn[rolls, None] == np.arange(4)
    lessons = Lessons(moves.after, moves.values, is_movers_seat, rolls)
    goes_on = ~moves.after.winners.any(axis=1)  # a win needs no model
    return Labels(lessons.take(np.flatnonzero(goes_on)), len(rolled))


def shuffled(labels: list[Labels], random: np.random.Generator) -> Lessons:
    """All their lessons. The rolls come in a random order, and the moves of each stay together."""
    numbered = []
    shown = 0
    for part in labels:
        assert part.lessons.rolls is not None
        numbered.append(part.lessons._replace(rolls=part.lessons.rolls + shown))
        shown += part.shown
    lessons = Lessons.concatenate(numbered)
    return lessons.take(np.argsort(random.permutation(shown)[lessons.rolls], kind="stable"))


class Teacher:
    def __init__(self, judge: Judge, student: SelfPlay) -> None:
        """The student plays the games, alone or against opponents."""
        self.judge = judge
        self.student = student
        self.games = student.games
        if judge.agent.has_memory():
            self.games.listen(self._announce)

    def _announce(self, numbers: Array) -> None:
        """A teacher is told of all the seats: those that are `True` in `seated`."""
        announce([(True, self.judge.agent)], numbers, self.games.states().seated[numbers])

    def play(self, evaluator: Evaluator) -> list[Labels]:
        """One round. Each roll is judged as it falls, for a teacher with memory."""
        settings = self.student.settings
        labels = []
        for _ in range(settings.round_rolls):
            roll = self.games.roll()
            is_shown = self.games.random.random(len(roll.pawns)) < settings.sample
            labels.append(labelled(self.judge, roll.states[is_shown]))
            self.student.step(evaluator, roll, is_last=len(labels) == settings.round_rolls)
        return labels

    def lessons(self, labels: list[Labels]) -> Lessons:
        return shuffled(labels, self.games.random)
