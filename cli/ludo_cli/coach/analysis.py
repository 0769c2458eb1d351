"""A game as Hard sees it: what each choice cost, and what the dice did."""

import functools
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ludo_agents.value.search import Moves, every_face
from ludo_cli.coach.hints import Choice, judge
from ludo_cli.coach.kinds import Kind, kind_of
from ludo_cli.coach.skill import Slips, slips_in_a_game, table_of
from ludo_cli.coach.tutor import Lesson
from ludo_env import Record
from ludo_env.arrays.states import States, from_rows
from ludo_env.engine import core
from ludo_env.engine.moves import story
from ludo_env.engine.position import from_state
from ludo_env.engine.record import passed_states
from ludo_env.support.jit import Array

LUCK = "luck of the dice"


def _batch(states: list[list[int]]) -> States:
    """Rows of `core`, with no die rolled."""
    rows = np.zeros((len(states), core.ROLLED_SIZE), np.int64)
    rows[:, : core.STATE_SIZE] = np.reshape(states, (-1, core.STATE_SIZE))
    return from_rows(rows)


class Judged(NamedTuple):
    """Some choices, as the coach sees them."""

    chances: Array  # (choices, 4): the mover's after each pawn's move; NaN where it is illegal
    pawns: Array  # (choices,): those that moved

    @property
    def best(self) -> Array:
        """(choices,): the pawns that should have."""
        best: Array = np.nanargmax(self.chances, axis=1)
        return best

    @property
    def costs(self) -> Array:
        """(choices,): the chance to win that each gave away."""
        played = self.chances[np.arange(len(self.pawns)), self.pawns]
        costs: Array = np.nanmax(self.chances, axis=1) - played
        return costs

    @property
    def blind_costs(self) -> Array:
        """(choices,): what a pawn picked blindly would have."""
        costs: Array = np.nanmax(self.chances, axis=1) - np.nanmean(self.chances, axis=1)
        return costs


class Analysis:
    """Each method judges only the positions that it needs, since the game is interpreted."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.states = passed_states(record)  # rows of `core`: before each roll, and at the end
        # One for each state. The last is 0, unless the game stopped between a roll and its move.
        self.dice = [*(die for _, die, _ in record.rolls), record.die or 0]

    @functools.cached_property
    def chances(self) -> Array:
        """(rolls + 1, 4): each seat's chance before each roll, and at the end."""
        return judge().values(_batch(self.states))

    def choices(self, seats: Collection[int]) -> list[tuple[int, int]]:
        """The number and the pawn of each roll that gave one of these seats a choice.

        Those of a bot that took over from a person are left out.
        """
        left_at = {seat: roll for seat, roll, _ in self.record.stand_ins}
        found = []
        for roll, (seat, die, pawn) in enumerate(self.record.rolls):
            has_left = seat in left_at and roll >= left_at[seat]
            if seat not in seats or has_left or pawn is None:
                continue
            state = self.states[roll]
            if not core.only_move(state, core.legal_pawns(state, die)):
                found.append((roll, pawn))
        return found

    def judged(self, moves: list[tuple[int, int]]) -> Judged:
        """`moves` are as `choices` gives them."""
        if not moves:
            return Judged(np.zeros((0, 4)), np.zeros(0, int))
        rolls, pawns = zip(*moves, strict=True)
        states = _batch([self.states[roll] for roll in rolls])
        rolled = states.roll([self.dice[roll] for roll in rolls])
        return Judged(Moves(judge().values, rolled).by_pawn(), np.array(pawns))

    def slips(self, judged: Judged) -> Slips:
        table = table_of(self.record.rules, len(self.record.start.seats))
        return slips_in_a_game(table, judged.chances, judged.pawns)

    def kind(self, roll: int, one: int, other: int) -> Kind:
        """What the choice between two pawns turned on."""
        state = self.states[roll]
        die = self.dice[roll]
        return kind_of(story(state, die, one), story(state, die, other))

    def chance_at(self, roll: int, seat: int) -> float:
        return float(judge().values(_batch([self.states[roll]]))[0, seat])

    def choice(self, roll: int) -> Choice:
        return Choice(self.record.rules, from_state(self.states[roll]), self.dice[roll])

    def mistakes(self, seats: Collection[int], least: float) -> dict[int, Lesson]:
        """The moves that gave away `least` or more: by roll, the costliest first."""
        moves = self.choices(seats)
        costs = self.judged(moves).costs
        worst = (moves[at] for at in np.argsort(-costs, kind="stable") if costs[at] >= least)
        return {roll: Lesson.against(self.choice(roll), pawn) for roll, pawn in worst}

    def _swings(self) -> tuple[Array, Array]:
        """What each die did to the chances, and what each move did beside the best one.

        Both are (rolls, 4), by the seat whose chance it is.
        """
        before_rolls = self.states[:-1] or self.states  # never an empty batch
        _, by_face = every_face(judge().values, _batch(before_rolls))  # (rolls, 6, 4)
        rolls = np.arange(len(self.record.rolls))
        faces = np.array(self.dice[:-1], int) - 1
        after_best = by_face[rolls, faces]
        by_dice = after_best - by_face.mean(axis=1)[rolls]
        by_moves = self.chances[1:] - after_best
        return by_dice, by_moves

    @functools.cached_property
    def causes(self) -> dict[int, dict[str, float]]:
        """For each seat, the change in its chance from start to end, in parts that add up."""
        by_dice, by_moves = self._swings()
        movers = np.array([seat for seat, _, _ in self.record.rolls])
        found = {}
        for seat in self.record.start.seats:
            parts = {
                LUCK: by_dice[:, seat].sum(),
                "own moves": by_moves[movers == seat, seat].sum(),
                "others' moves": by_moves[movers != seat, seat].sum(),
            }
            whole = self.chances[-1, seat] - self.chances[0, seat]
            parts["unexplained"] = whole - sum(parts.values())
            found[seat] = {cause: float(change) for cause, change in parts.items()}
        return found
