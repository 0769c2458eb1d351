"""A game as Hard sees it: what each choice cost, and what the dice did."""

import functools
from collections.abc import Collection

import numpy as np

from ludo_agents.value.search import Moves, every_face
from ludo_cli.coach.hints import Choice, judge
from ludo_cli.coach.tutor import Lesson
from ludo_env import Record
from ludo_env.arrays.states import States, from_rows
from ludo_env.engine import core
from ludo_env.engine.position import from_state
from ludo_env.engine.record import passed_states
from ludo_env.support.jit import Array

LUCK, SKILL = "luck of the dice", "skill: own moves"


def _batch(states: list[list[int]]) -> States:
    rows = np.zeros((len(states), core.ROLLED_SIZE), np.int64)
    rows[:, : core.STATE_SIZE] = np.reshape(states, (-1, core.STATE_SIZE))
    return from_rows(rows)


class Analysis:
    """Each method judges only the positions that it needs, since the game is interpreted."""

    def __init__(self, record: Record) -> None:
        self.record, self.states = record, passed_states(record)
        self.dice = [*(die for _, die, _ in record.rolls), record.die or 0]

    @functools.cached_property
    def chances(self) -> Array:
        """(rolls + 1, 4): each seat's chance before each roll, and at the end."""
        return judge().values(_batch(self.states))

    def choices(self, seats: Collection[int]) -> list[tuple[int, int]]:
        """The number and the pawn of each roll that gave one of these seats a choice."""
        return [
            (roll, pawn)
            for roll, (seat, die, pawn) in enumerate(self.record.rolls)
            if seat in seats
            and pawn is not None
            and not core.only_move(self.states[roll], core.legal_pawns(self.states[roll], die))
        ]

    def costs(self, moves: list[tuple[int, int]]) -> tuple[Array, Array]:
        """The win chance that each move gave away, and what a pawn picked blindly would have."""
        if not moves:
            return np.zeros(0), np.zeros(0)
        rolls, pawns = zip(*moves, strict=True)
        rolled = _batch([self.states[roll] for roll in rolls]).roll([self.dice[r] for r in rolls])
        chances = Moves(judge().values, rolled).by_pawn()
        best = np.nanmax(chances, axis=1)
        return best - chances[np.arange(len(moves)), pawns], best - np.nanmean(chances, axis=1)

    def choice(self, roll: int) -> Choice:
        return Choice(self.record.rules, from_state(self.states[roll]), self.dice[roll])

    def mistakes(self, seats: Collection[int], least: float) -> dict[int, Lesson]:
        """By roll, the costliest first."""
        moves = self.choices(seats)
        costs, _ = self.costs(moves)
        worst = (moves[at] for at in np.argsort(-costs, kind="stable") if costs[at] >= least)
        return {roll: Lesson.against(self.choice(roll), pawn) for roll, pawn in worst}

    @functools.cached_property
    def causes(self) -> dict[int, dict[str, float]]:
        """For each seat, the change in its chance from start to end, in parts that add up."""
        chances = self.chances
        _, values = every_face(judge().values, _batch(self.states[:-1] or self.states))
        rolls = np.arange(len(self.record.rolls))
        after_best = values[rolls, np.array(self.dice[:-1], int) - 1]
        luck, moves = after_best - values.mean(axis=1)[rolls], chances[1:] - after_best
        movers, found = np.array([seat for seat, _, _ in self.record.rolls]), {}
        for seat in self.record.start.seats:
            parts = {
                LUCK: luck[:, seat].sum(),
                SKILL: moves[movers == seat, seat].sum(),
                "others' moves": moves[movers != seat, seat].sum(),
            }
            parts["unexplained"] = chances[-1, seat] - chances[0, seat] - sum(parts.values())
            found[seat] = {cause: float(change) for cause, change in parts.items()}
        return found
