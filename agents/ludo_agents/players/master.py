"""A player that settles its close decisions by short rollouts.

Swift plays the lines, and Hard judges them. They come in rounds, and after each a move that is
clearly behind drops out. The dice follow from the position, so the same one gets the same move.
"""

from typing import NamedTuple

import numpy as np

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.lines import Lines, Luck, worths
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.match import Match
from ludo_env.engine import core
from ludo_env.engine.dice import derive
from ludo_env.support import jit
from ludo_env.support.jit import Array, kernel

BATCH = 32  # decisions at once, which bounds the memory


class Effort(NamedTuple):
    close: float  # a move further behind at a glance gets no line
    rolls: int  # in a line
    rounds: tuple[int, ...] = (6, 12, 24, 48, 96)  # the lines that a move has had after each


EFFORTS = {2: Effort(0.02, 8), 3: Effort(0.02, 12), 4: Effort(0.02, 16)}  # by players
TRUST = 4  # the glance counts for so many lines
CLEAR = 1.5  # standard errors behind, at which a move drops out


@kernel
def _keys(rows: Array, out: Array) -> None:
    for index in range(len(rows)):
        key = rows[index, core.DIE]
        for pawn in range(16):
            key = derive(key, rows[index, pawn] + 1)
        out[index] = key >> 1


class Master(ValueAgent):
    slow = True

    def __init__(self, glance: Evaluator, guide: ValueAgent, seed: int | None = None) -> None:
        super().__init__("master", glance, seed=seed)
        self.guide = guide

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        # With the mover at seat 0, an observation gets the same dice as its position.
        states = States.from_observations(states.observe("raw"))
        pawns, players = np.empty(len(states), np.int64), states.seated.sum(axis=1)
        with jit.force(compiled=True):  # interpreted, one answer would take minutes
            for count, effort in EFFORTS.items():
                own = np.flatnonzero(players == count)
                for rows in (own[start : start + BATCH] for start in range(0, len(own), BATCH)):
                    pawns[rows] = self._decide(states[rows], effort)
        return pawns

    def _decide(self, states: States, effort: Effort) -> Array:
        moves = Moves(self.glance, states, choices_only=True)
        origins, scores, best = moves.origins, moves.chances.copy(), moves.best()
        is_in = scores[best[origins]] - scores < effort.close
        _keys(rows_of(states), keys := np.empty(len(states), np.int64))
        found, done = np.zeros((len(origins), effort.rounds[-1])), 0
        for lines in effort.rounds:
            rivals = np.flatnonzero(is_in & (np.bincount(origins, is_in)[origins] > 1))
            if not len(rivals):
                break
            starts, own = moves.after[rivals], keys[origins[rivals]]
            new = Lines.of(starts, own, range(done, lines), effort.rolls)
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
        luck = Luck(len(lines.dice), self.glance, self.guide.glance)
        match = Match([self.guide], lines.course, 0, lines.dice, lines.lineups, judge=self.glance)
        match.watchers["luck"] = luck
        return worths(match.play(), moves)[:, :, 0].T

    def looking_ahead(self, depth: int) -> ValueAgent:
        return ValueAgent(self.name, self.glance).looking_ahead(depth)
