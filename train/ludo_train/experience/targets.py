"""What each position of a round should have been valued at: its TD(lambda) target."""

from typing import NamedTuple

import numpy as np

from ludo_env.arrays.states import from_rows
from ludo_env.engine import core
from ludo_env.support.jit import Array
from ludo_train.learning.lessons import Lessons


class Step(NamedTuple):
    """One roll in every game. Values are the learner's estimates of each seat's chance to win."""

    before: Array  # (games, ROLLED_SIZE): the positions before it
    is_learners: Array  # (games, 4), bool: whether the learner has a seat
    expected: Array  # (games, 4), by seat: the value one roll on; 0 where it was not judged
    reached: Array  # (games, 4), by seat: the value of the position that the move led to; likewise
    # (games,): how much of the next step's error reaches back. It is lambda after a judged roll,
    # 1 after any other, and 0 after a win or a move that explored.
    carry: Array


def lambda_returns(expected: Array, reached: Array, carry: Array) -> Array:
    """(steps, games, 4): each `expected` value, plus `carry` times the error found in `reached`.

    Where the two are the same, this is plain TD(lambda). Where `expected` is the mean over all six
    faces, the luck of every roll cancels, and the target is nearly free of noise.
    """
    targets = expected.copy()
    for step in reversed(range(len(targets) - 1)):
        targets[step] += carry[step, :, None] * (targets[step + 1] - reached[step])
    return targets


def with_targets(steps: list[Step]) -> Lessons:
    """Every position of some steps, in their order."""
    before, is_learners, expected, reached, carry = map(np.stack, zip(*steps, strict=True))
    states = from_rows(before.reshape(-1, core.ROLLED_SIZE))
    targets = lambda_returns(expected, reached, carry).reshape(-1, 4)
    return Lessons(states, targets, is_learners.reshape(-1, 4) & states.seated)
