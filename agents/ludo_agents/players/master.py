"""A player that settles its close decisions by short rollouts.

Hard plays each line's first rolls and judges its end. Swift plays the rest and measures the luck.
Lines come in rounds, and after each a move that is clearly behind drops out. The dice follow from
the position, so the same one always gets the same move.
"""

import numpy as np

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.lines import Lines, Luck, worths
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.match import Match
from ludo_env.engine import core
from ludo_env.engine.dice import derive
from ludo_env.engine.position import Position
from ludo_env.support import jit
from ludo_env.support.jit import Array, kernel

BATCH = 32  # decisions at once, which bounds the memory
ROLLS = {2: 12, 3: 14, 4: 16}  # in a line, by players
HARDS_ROLLS = 4  # later slips of Swift's fall on many different positions, and even out
ROUNDS = 18, 36, 72, 144, 216  # the lines that a move has had after each
CLOSE = 0.02  # a move that is further behind by the static values gets no line
TRUST = 24  # the static value counts for so many lines
CLEAR = 1.2  # standard errors behind, at which a move drops out


@kernel
def _dice_keys(rows: Array, out: Array) -> None:
    for index in range(len(rows)):
        key = rows[index, core.DIE]
        for pawn in range(16):
            key = derive(key, rows[index, pawn] + 1)
        out[index] = key >> 1


def _with_mover_as_red(states: States) -> States:
    """So that a position gets the same dice as its observation, which does not say the seat."""
    return States.from_observations(states.observe("raw"))


class Master(ValueAgent):
    slow = True
    searches = True

    def __init__(self, hard: Evaluator, swift: Evaluator, seed: int | None = None) -> None:
        super().__init__("master", hard, seed=seed)
        self.quick_values = swift

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        states = _with_mover_as_red(states)
        players = states.seated.sum(axis=1)
        pawns = np.empty(len(states), np.int64)
        with jit.force(compiled=True):  # interpreted, one answer would take minutes
            for count, rolls in ROLLS.items():
                alike = np.flatnonzero(players == count)
                for start in range(0, len(alike), BATCH):
                    rows = alike[start : start + BATCH]
                    pawns[rows] = self._decide(states[rows], rolls)
        return pawns

    def _decide(self, states: States, rolls: int, close: float = CLOSE) -> Array:
        """A pawn for each row. Red is to move, and a line has so many rolls."""
        moves = Moves(self.static_values, states, choices_only=True)
        keys = np.empty(len(states), np.int64)
        _dice_keys(rows_of(states), keys)
        best = moves.best()  # (rows,): an index into `moves`
        row_of = moves.origins  # (moves,)
        scores = moves.chances.copy()  # (moves,): red's chance, as far as it is known
        is_in = scores[best[row_of]] - scores < close  # (moves,): whether it may yet be chosen
        worth = np.zeros((len(row_of), ROUNDS[-1]))  # (moves, lines), for red
        played = 0
        for lines in ROUNDS:
            has_rival = np.bincount(row_of, is_in)[row_of] > 1
            rivals = np.flatnonzero(is_in & has_rival)
            if not len(rivals):
                break
            new = Lines.of(moves.after[rivals], keys[row_of[rivals]], range(played, lines), rolls)
            worth[rivals, played:lines] = self._worths(new, len(rivals))
            played = lines
            totals = worth[rivals].sum(axis=1) + TRUST * moves.chances[rivals]
            scores[rivals] = totals / (lines + TRUST)
            best = moves.best(np.where(is_in, scores, -np.inf))

            leaders = best[row_of[rivals]]
            gaps = worth[leaders, :lines] - worth[rivals, :lines]
            error = gaps.std(axis=1) / np.sqrt(lines - 1)
            is_in[rivals] = (scores[leaders] - scores[rivals] < CLEAR * error) | (leaders == rivals)
        pawns: Array = moves.pawns[best]
        return pawns

    def _worths(self, lines: Lines, moves: int) -> Array:
        """(moves, lines), for red."""
        luck = Luck(len(lines.dice), self.quick_values)

        def values_in_a_line(states: States) -> Array:
            evaluator = self.static_values if luck.rolls < HARDS_ROLLS else self.quick_values
            return evaluator(states)

        player = ValueAgent("line", values_in_a_line)
        match = Match([player], lines.starts, 0, lines.dice, lines.lineups, {"luck": luck})
        match.judge = self.static_values
        return worths(match.play(), moves)[:, :, 0].T

    def warm_up(self) -> None:
        """Have its kernels compiled or loaded, which its first close decision would wait for."""
        states = States.of("star", [Position.parse("red=3,9,y,y green=4,y,y,y turn=red")], [2])
        with jit.force(compiled=True):
            self._decide(_with_mover_as_red(states), ROLLS[2], close=1)
