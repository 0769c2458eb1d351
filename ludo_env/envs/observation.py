"""The observation of `ludo_v0` and `Ludo-v0`. Any change to it is a new environment version."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, by_progress
from ludo_env.engine.core import State
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array, bit_length, kernel, shared, shared_large

# Seats count clockwise from the observer's.
PROGRESS = 0
SEATED = 16
TURN = 20
DIE = 24
SIXES = 30
SWITCHES = 31
PAWNS = 36
OWN = 37  # then, for each of the observer's pawns:
(
    IN_YARD,
    IN_COLUMN,
    IN_DANGER,
    MAY_MOVE,
    LANDING,
    CAPTURES,
    CAPTURED_PROGRESS,
    ENTERS_COLUMN,
    COMES_HOME,
    LANDS_SAFE,
    FORMS_BLOCK,
    LANDS_IN_DANGER,
) = range(12)
PER_PAWN = 12
SIZE = OWN + 4 * PER_PAWN

STEP = 1 / (HOME + 1)


@shared
def _furthest_victim(state: State, seat: int, progress: int) -> int:
    captured, furthest = core.victims(state, seat, progress), YARD
    while captured:
        victim = bit_length(captured) - 1
        furthest = max(furthest, state[victim])
        captured ^= 1 << victim
    return furthest


@shared_large
def observe(state: State, seat: int, die: int, legal: int, out: Array, mask: Array) -> None:
    """Write what a seat sees. `die` is 0 once the game is over; `legal` is the seat's own mask."""
    for item in range(SIZE):
        out[item] = 0
    for gap in range(4):
        other = (seat + gap) & 3
        if core.is_seated(state, other):
            out[SEATED + gap] = 1
            for pawn in range(4):
                out[PROGRESS + 4 * gap + pawn] = (state[4 * other + pawn] + 1) * STEP
    out[TURN + ((state[core.TURN] - seat) & 3)] = 1
    if die:
        out[DIE + die - 1] = 1
    out[SIXES] = state[core.SIXES] * 0.5
    for switch in range(5):
        out[SWITCHES + switch] = (state[core.SWITCHES] >> switch) & 1
    out[PAWNS] = state[core.PAWNS] * 0.25

    reach = threats.reach(state, seat)
    exposed = (reach & ~threats.shelter(state, seat)) << 1
    safe = by_progress(core.safe_squares(state), seat)
    prey = by_progress(core.prey(state, seat), seat)
    partners = by_progress(state[core.OCCUPIED + seat], seat) * (state[core.SWITCHES] & core.BLOCKS)
    for pawn in range(4):
        at = OWN + PER_PAWN * pawn
        progress = state[4 * seat + pawn]
        moves = (legal >> pawn) & 1
        target = core.landing(progress, die)
        spot = moves << target  # empty for a pawn that cannot move, which zeroes all below
        mask[pawn] = moves
        out[at + IN_YARD] = progress == YARD
        out[at + IN_COLUMN] = (progress > LAST) & (progress < HOME)
        out[at + IN_DANGER] = (exposed >> (progress + 1)) & 1
        out[at + MAY_MOVE] = moves
        out[at + LANDING] = moves * (target + 1) * STEP
        out[at + ENTERS_COLUMN] = moves & (progress <= LAST) & (target > LAST)
        out[at + COMES_HOME] = moves & (target == HOME)
        out[at + LANDS_SAFE] = spot & safe != 0
        out[at + FORMS_BLOCK] = spot & partners != 0
        out[at + LANDS_IN_DANGER] = spot & reach & ~safe & ~partners != 0
        if spot & prey:
            out[at + CAPTURES] = 1
            out[at + CAPTURED_PROGRESS] = (_furthest_victim(state, seat, target) + 1) * STEP


@kernel
def _observe_all(states: Array, seats: Array, dice: Array, out: Array, masks: Array) -> None:
    for row in range(len(states)):
        state, die = states[row], dice[row]
        moves = die != 0 and seats[row] == state[core.TURN]
        legal = core.legal_pawns(state, die) if moves else 0
        observe(state, seats[row], die, legal, out[row], masks[row])


def observations(states: Array, seats: Array, dice: Array) -> dict[str, Array]:
    """A batch of observations: of each state from a seat, with the die that lies on the table."""
    out, masks = np.empty((len(states), SIZE), np.float32), np.empty((len(states), 4), np.int8)
    states = np.ascontiguousarray(states[:, : core.STATE_SIZE])
    _observe_all(states, seats.astype(np.int64), dice.astype(np.int64), out, masks)
    return {"observation": out, "action_mask": masks}


@kernel
def _decode(values: Array, states: Array, dice: Array) -> int:
    """Returns the first row that is no observation of a seat with a move, or -1."""
    for row in range(len(values)):
        seen, state = values[row], states[row]
        sound = True
        for item in range(OWN):
            sound &= (seen[item] >= 0) & (seen[item] <= 1)
        if not sound or not seen[TURN]:
            return row
        for seat in range(4):
            seated = int(seen[SEATED + seat])
            state[core.SEATED] |= seated << seat
            for pawn in range(4 * seat, 4 * seat + 4):
                state[pawn] = int(seen[PROGRESS + pawn] * (HOME + 1) + 0.5) - 1 if seated else HOME
        for switch in range(5):
            state[core.SWITCHES] |= int(seen[SWITCHES + switch]) << switch
        state[core.SIXES] = int(seen[SIXES] * 2)
        state[core.PAWNS] = int(seen[PAWNS] * 4)
        for face in range(1, 7):
            dice[row] = face if seen[DIE + face - 1] else dice[row]
        core.index_state(state)
        if state[core.SEATED] not in (5, 7, 11, 13, 15) or state[core.WINNER] != core.NOBODY:
            return row
        if not dice[row] or not core.legal_pawns(state, dice[row]):
            return row
    return -1


def decode(observation: Any) -> tuple[Array, Array, bool]:
    """The states and dice in one observation or a batch, and whether it was a batch.

    The observer, who must have a move, takes seat 0: the rules are the same from every seat.
    """
    try:
        inner = observation["observation"] if isinstance(observation, Mapping) else observation
        values = np.asarray(inner, np.float32)
    except (KeyError, TypeError, ValueError):
        raise LudoError(f"expected an observation, not {brief(observation)}") from None
    if values.ndim not in (1, 2) or values.shape[-1] != SIZE:
        raise LudoError(
            f"an observation has shape ({SIZE},) or (games, {SIZE}), not {values.shape}"
        )
    rows = np.ascontiguousarray(values.reshape(-1, SIZE))
    states, dice = np.zeros((len(rows), core.STATE_SIZE), np.int64), np.zeros(len(rows), np.int64)
    if (row := _decode(rows, states, dice)) >= 0:
        raise LudoError(
            f"observation {row} offers no move: it is not this player's turn, the game is over, "
            "or the values were rescaled"
        )
    return states, dice, values.ndim == 2


def space() -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (4,), np.int8),
    )
