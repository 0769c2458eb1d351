"""The two yardsticks. `heuristic` is fixed for good: published win rates are against it."""

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core, dice, moves, threats
from ludo_env.engine.board import LAST
from ludo_env.engine.core import State
from ludo_env.step.replies import waits_for
from ludo_env.step.stepping import Playing, take_turn
from ludo_env.support.jit import Array, fixed_kernel, jitable, jitable_large, kernel

TIE = 1e-9  # equal sums can round differently

# What `heuristic` scores a move by, in squares.
PER_PROGRESS = 0.05  # of the pawn that moves
CAPTURE = 15  # besides the squares that the victims lose
COMING_OUT = 22
MOVING_IN_COLUMN = -6
LEAVING_TRACK = 8
CAUTION = 1.6  # how many times the expected loss of its pawns counts
LOST_PAWN = 12  # what a pawn's capture costs, besides its progress


@jitable
def heuristic_score(state: State, pawn: int, after: State) -> float:
    """What `heuristic` thinks of a legal move. `after` is scratch space."""
    seat = core.moving(state)
    move = moves.describe(state, moves.outlook(state, seat), state[core.DIE], pawn)
    score = PER_PROGRESS * move.origin
    if move.victims:
        score += CAPTURE
        for victim in range(16):
            if (move.victims >> victim) & 1:
                score += state[victim] + 1
    if move.comes_out:
        score += COMING_OUT
    elif move.origin > LAST:
        score += MOVING_IN_COLUMN
    elif move.leaves_track:
        score += LEAVING_TRACK
    core.copy_state(state, after)
    core.play(after, state[core.DIE], pawn)
    for index in range(4 * seat, 4 * seat + 4):
        progress = after[index]
        score -= CAUTION * threats.hit_chance(after, seat, progress) * (progress + LOST_PAWN)
    return score


@jitable_large
def _best_scored(state: State, after: State) -> int:
    """A bit for each legal pawn with the highest score."""
    best = 0
    top = -np.inf
    for pawn in range(4):
        if (state[core.LEGAL] >> pawn) & 1:
            score = heuristic_score(state, pawn, after)
            if score > top + TIE:
                top = score
                best = 0
            if score >= top - TIE:
                best |= 1 << pawn
    return best


@jitable
def _choice(state: State, noise: int, by_score: bool, after: State) -> int:
    pawns = state[core.LEGAL]
    if by_score and not core.only_move(state, pawns):
        pawns = _best_scored(state, after)
    return dice.any_of(pawns, noise)


@kernel
def _pick(rows: Array, noise: Array, by_score: bool, after: Array, out: Array) -> None:
    for index in range(len(rows)):
        out[index] = _choice(rows[index], noise[index], by_score, after)


@fixed_kernel
def _reply(rows: Array, bot: int, playing: Playing, by_score: bool, after: Array) -> int:
    moved = 0
    for row in rows:
        game = playing.games[row]
        while waits_for(game, bot):
            take_turn(game, _choice(game, dice.noise(game), by_score, after), playing)
            moved += 1
    return moved


class ScriptedAgent(Agent):
    """`heuristic` plays the move with the highest score, and `random` any. Ties go by chance."""

    can_reply = True

    def __init__(self, name: str, seed: int | None = None) -> None:
        super().__init__(name, seed)
        self.by_score = name == "heuristic"

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        out = np.empty(len(states), np.int64)
        _pick(rows_of(states), noise, self.by_score, np.empty(core.STATE_SIZE, np.int64), out)
        return out

    def reply(self, rows: Array, number: int, playing: Playing) -> int:
        after = np.empty(core.STATE_SIZE, np.int64)
        return _reply.compiled(rows, number, playing, self.by_score, after)
