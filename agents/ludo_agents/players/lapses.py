"""A person's mistakes: playing well on a board of which part went unnoticed."""

from dataclasses import asdict, dataclass

import numpy as np

from ludo_agents.value.network import Evaluator
from ludo_agents.value.search import move_values
from ludo_env.engine import core
from ludo_env.engine.board import HOME, LAST, TRACK, YARD, seen_by
from ludo_env.engine.dice import BITS, derive
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array, kernel

GLANCE = 12  # how far behind a square a pawn counts as a threat to it


@dataclass(frozen=True)
class Lapses:
    """How a player falls short. Each is from 0 to 1, and all 0 is a player who sees everything."""

    miss_threat: float = 0.0  # the chance not to see each pawn that is close behind
    miss_capture: float = 0.0  # the chance not to see each capture that is on offer
    hurry: float = 0.0  # the share of win chance that it gives up to move its leading pawn

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if type(value) not in (int, float) or not 0 <= value <= 1:
                raise LudoError(f"{name} must be a number from 0 to 1, not {brief(value)}")


@kernel
def _overlook(
    states: Array, dice: Array, noise: Array, miss_threat: float, miss_capture: float, legal: Array
) -> None:
    """Note the legal pawns, then take the opponents that go unseen off the board."""
    for row in range(len(states)):
        state = states[row]
        seat = state[core.TURN]
        legal[row] = core.legal_pawns(state, dice[row])
        targets = threatened = 0
        for pawn in range(4):
            progress = state[4 * seat + pawn]
            if (legal[row] >> pawn) & 1:
                target = core.landing(progress, dice[row])
                targets |= core.victims(state, seat, target)
                threatened |= (1 << target) | ((1 << (progress + 1)) >> 1)
        threatened &= (1 << (LAST + 1)) - 1
        for pawn in range(16):
            if pawn >> 2 == seat or not YARD < state[pawn] <= LAST:
                continue
            place = seen_by(seat, pawn >> 2, state[pawn])
            ahead = (threatened >> (place + 1)) | ((threatened & 4095) << (TRACK - 1 - place))
            chance = miss_threat if ahead & ((1 << GLANCE) - 1) else 0.0
            if (targets >> pawn) & 1:
                chance = miss_capture
            # One draw for each square: a stack is seen or missed whole.
            if derive(noise[row], place) < chance * BITS:
                state[pawn] = YARD
        core.index_state(state)


def pick_with_lapses(
    evaluator: Evaluator, lapses: Lapses, states: Array, dice: Array, noise: Array
) -> Array:
    """The legal pawn that looks best on the board as this player sees it."""
    seen, legal = states.copy(), np.empty(len(states), np.int64)
    _overlook(seen, dice, noise, float(lapses.miss_threat), float(lapses.miss_capture), legal)
    values = move_values(evaluator, seen, dice)
    own = np.take_along_axis(states, 4 * states[:, core.TURN, None] + np.arange(4), axis=1)
    own = np.where(own == HOME, YARD, own)
    leads = (own == own.max(axis=1, keepdims=True)) & (own > YARD)
    values *= np.where(leads, 1, 1 - lapses.hurry)
    pawns: Array = np.where(legal[:, None] >> np.arange(4) & 1, values, -1).argmax(axis=1)
    return pawns
