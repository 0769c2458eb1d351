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
CLOSE = 0.02  # a move further behind at a glance gets no line
TRUST = 24  # the glance counts for so many lines
CLEAR = 1.2  # standard errors behind, at which a move drops out


@kernel
def _keys(rows: Array, out: Array) -> None:
    for index in range(len(rows)):
        key = rows[index, core.DIE]
        for pawn in range(16):
            key = derive(key, rows[index, pawn] + 1)
        out[index] = key >> 1


class Master(ValueAgent):
    slow = searches = True

    def __init__(self, glance: Evaluator, guide: Evaluator, seed: int | None = None) -> None:
        super().__init__("master", glance, seed=seed)
        self.guide = guide

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        # With the mover at seat 0, an observation gets the same dice as its position.
        states = States.from_observations(states.observe("raw"))
        pawns, players = np.empty(len(states), np.int64), states.seated.sum(axis=1)
        with jit.force(compiled=True):  # interpreted, one answer would take minutes
            for count, rolls in ROLLS.items():
                own = np.flatnonzero(players == count)
                for rows in (own[start : start + BATCH] for start in range(0, len(own), BATCH)):
                    pawns[rows] = self._decide(states[rows], rolls)
        return pawns

    def _decide(self, states: States, rolls: int, close: float = CLOSE) -> Array:
        moves = Moves(self.glance, states, choices_only=True)
        origins, scores, best = moves.origins, moves.chances.copy(), moves.best()
        is_in = scores[best[origins]] - scores < close
        _keys(rows_of(states), keys := np.empty(len(states), np.int64))
        found, done = np.zeros((len(origins), ROUNDS[-1])), 0
        for lines in ROUNDS:
            rivals = np.flatnonzero(is_in & (np.bincount(origins, is_in)[origins] > 1))
            if not len(rivals):
                break
            starts, own = moves.after[rivals], keys[origins[rivals]]
            new = Lines.of(starts, own, range(done, lines), rolls)
            found[rivals, done:lines], done = self._worths(new, len(rivals)), lines
            totals = found[rivals].sum(axis=1) + TRUST * moves.chances[rivals]
            scores[rivals] = totals / (lines + TRUST)
            best = moves.best(np.where(is_in, scores, -np.inf))
            leaders = best[origins[rivals]]
            gaps = found[leaders, :lines] - found[rivals, :lines]
            error = gaps.std(axis=1) / np.sqrt(lines - 1)
            is_in[rivals] = (scores[leaders] - scores[rivals] < CLEAR * error) | (leaders == rivals)
        pawns: Array = moves.pawns[best]
        return pawns

    def _worths(self, lines: Lines, moves: int) -> Array:
        """(moves, lines), for the seat that chooses."""
        luck = Luck(len(lines.dice), self.guide)
        player = ValueAgent(
            "line", lambda states: (self.glance if luck.rolls < HARDS_ROLLS else self.guide)(states)
        )
        match = Match([player], lines.course, 0, lines.dice, lines.lineups, judge=self.glance)
        match.watchers["luck"] = luck
        return worths(match.play(), moves)[:, :, 0].T

    def warm_up(self) -> None:
        """Have its kernels compiled or loaded, which its first close decision would wait for."""
        states = States.of("star", [Position.parse("red=3,9,y,y green=4,y,y,y turn=red")], [2])
        with jit.force(compiled=True):
            self._decide(States.from_observations(states.observe("raw")), ROLLS[2], close=1)
