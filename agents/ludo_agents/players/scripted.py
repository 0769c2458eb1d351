"""The two yardsticks. `heuristic` is fixed for good: published win rates are against it."""

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_env.engine import core, threats
from ludo_env.engine.board import LAST, YARD
from ludo_env.engine.core import State
from ludo_env.engine.dice import any_of
from ludo_env.support.jit import Array, count_bits, kernel, shared

TIE = 1e-9  # equal sums can round differently


@kernel
def _random(states: Array, dice: Array, noise: Array, out: Array) -> None:
    for row in range(len(states)):
        out[row] = any_of(core.legal_pawns(states[row], dice[row]), noise[row])


@shared
def _danger(state: State, seat: int, progress: int) -> float:
    if progress == YARD or progress > LAST or (threats.shelter(state, seat) >> progress) & 1:
        return 0.0
    missed = 1.0
    for gap in range(1, 4):
        missed *= 1 - threats.hitting_faces(state, (seat + gap) & 3, seat, progress) / 6
    return 1 - missed


@shared
def heuristic_score(state: State, die: int, pawn: int, after: State) -> float:
    """What `heuristic` thinks of a legal move. `after` is scratch space."""
    seat = state[core.TURN]
    origin = state[4 * seat + pawn]
    core.copy_state(state, after)
    captured = core.play(after, die, pawn)
    score = 0.05 * origin
    if captured:
        score += 15
        for victim in range(16):
            score += ((captured >> victim) & 1) * (state[victim] + 1)
    if origin == YARD:
        score += 22
    elif origin > LAST:
        score -= 6
    elif after[4 * seat + pawn] > LAST:
        score += 8
    for own in range(4 * seat, 4 * seat + 4):
        score -= 1.6 * _danger(after, seat, after[own]) * (after[own] + 12)
    return score


@kernel
def _heuristic(states: Array, dice: Array, noise: Array, after: Array, out: Array) -> None:
    for row in range(len(states)):
        best = legal = core.legal_pawns(states[row], dice[row])
        if count_bits(legal) > 1:
            top = -np.inf
            for pawn in range(4):
                if (legal >> pawn) & 1:
                    score = heuristic_score(states[row], dice[row], pawn, after)
                    if score > top + TIE:
                        top, best = score, 0
                    if score >= top - TIE:
                        best |= 1 << pawn
        out[row] = any_of(best, noise[row])


class RandomAgent(Agent):
    """Any legal pawn, each as likely."""

    def pick(self, states: Array, dice: Array, noise: Array) -> Array:
        out = np.empty(len(states), np.int64)
        _random(states, dice, noise, out)
        return out


class HeuristicAgent(Agent):
    """The legal move with the highest `heuristic_score`; ties are broken at random."""

    def pick(self, states: Array, dice: Array, noise: Array) -> Array:
        out = np.empty(len(states), np.int64)
        _heuristic(states, dice, noise, np.empty(core.STATE_SIZE, np.int64), out)
        return out
