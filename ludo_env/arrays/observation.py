"""The observations of `ludo_v0` and `Ludo-v0`. Any change to one is a new environment version."""

import numpy as np
from gymnasium import spaces

from ludo_env.engine import core, moves
from ludo_env.engine.board import HOME, LAST, TRACK, YARD, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.rows import copy_rolled
from ludo_env.engine.switches import FIRST_HOUSE_BIT, HOUSE_BITS
from ludo_env.support.checks import one_of
from ludo_env.support.jit import Array, jitable, jitable_large, kernel

# "raw" is the state. Seats count clockwise from the observer's.
PROGRESS = 0  # for each seat, for each pawn: `(progress + 1) * STEP`
SEATED = 16  # for each seat
TURN = 20  # one-hot, by seat
DIE = 24  # one-hot, by face; all 0 before the roll
SIXES = 30  # in halves
RULES = 31  # for each of the presets' five switches
PAWNS = 36  # in quarters
RAW_SIZE = 37

# "features" goes on, for each pawn that the observer moves:
IN_YARD = 0
IN_COLUMN = 1
IN_DANGER = 2
MAY_MOVE = 3
LANDING = 4
CAPTURES = 5
CAPTURED_PROGRESS = 6
ENTERS_COLUMN = 7
COMES_HOME = 8
LANDS_SAFE = 9
FORMS_BLOCK = 10
LANDS_IN_DANGER = 11
PER_PAWN = 12
SIZE = RAW_SIZE + 4 * PER_PAWN

# "planes" has a plane for each item of "raw", and one for the safe squares. A plane is the track
# from the observer's start square, and then the places that each seat has to itself.
SAFE_PLANE = RAW_SIZE
PAWN_PLANES = 16  # the first: each marks the square of one pawn
COLUMN_SQUARE = TRACK  # the first of five, which home follows
YARD_SQUARE = TRACK + 6
SQUARES = TRACK + 7

KINDS = {"features": (SIZE,), "raw": (RAW_SIZE,), "planes": (SAFE_PLANE + 1, SQUARES)}
STEP = 1 / (HOME + 1)  # one square, on a scale from 0 in the yard to 1 at home


def check_kind(kind: str) -> str:
    return one_of(kind, "observation", KINDS)


@jitable
def _write_state(state: State, seat: int, die: int, out: Array) -> None:
    """Write the items of "raw", as `seat` sees them."""
    for item in range(RAW_SIZE):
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
    for switch in range(FIRST_HOUSE_BIT):
        out[RULES + switch] = (state[core.RULES] >> switch) & 1
    out[PAWNS] = state[core.PAWNS] * 0.25


@jitable
def _write_hints(state: State, seat: int, die: int, legal: int, out: Array) -> None:
    """Write the items that "features" adds. `legal` has a bit for each pawn that may move."""
    view = moves.outlook(state, core.owner(state, seat) & 3)
    for pawn in range(4):
        at = RAW_SIZE + PER_PAWN * pawn
        may_move = (legal >> pawn) & 1  # a factor below: dice defeat branch prediction
        move = moves.describe(state, view, die, pawn, may_move)
        out[at + IN_YARD] = move.origin == YARD
        out[at + IN_COLUMN] = (move.origin > LAST) & (move.origin < HOME)
        out[at + IN_DANGER] = move.starts_in_danger
        out[at + MAY_MOVE] = may_move
        out[at + LANDING] = may_move * (move.target + 1) * STEP
        out[at + CAPTURES] = out[at + CAPTURED_PROGRESS] = 0
        out[at + ENTERS_COLUMN] = move.leaves_track
        out[at + COMES_HOME] = move.comes_home
        out[at + LANDS_SAFE] = move.lands_safe
        out[at + FORMS_BLOCK] = move.lands_in_block
        out[at + LANDS_IN_DANGER] = move.lands_in_danger
        if move.victims:
            out[at + CAPTURES] = 1
            out[at + CAPTURED_PROGRESS] = (moves.furthest_victim(state, move) + 1) * STEP


@jitable
def square_in_plane(gap: int, progress: int) -> int:
    """Where a pawn stands, of the seat that is `gap` seats after the observer's."""
    if progress == YARD:
        return YARD_SQUARE
    return seen_by(0, gap, progress) if progress <= LAST else COLUMN_SQUARE + progress - LAST - 1


@jitable_large
def _spread_out(state: State, seat: int, out: Array) -> None:
    """Turn the raw observation at the front of `out` into planes."""
    for plane in range(PAWN_PLANES, RAW_SIZE):
        out[plane * SQUARES : (plane + 1) * SQUARES] = out[plane]
    out[: PAWN_PLANES * SQUARES] = 0  # only now: the raw items lay here
    for plane in range(PAWN_PLANES):
        gap = plane >> 2
        pawn = plane & 3
        other = (seat + gap) & 3
        if core.is_seated(state, other):
            out[plane * SQUARES + square_in_plane(gap, state[4 * other + pawn])] = 1
    for square in range(SQUARES):  # the safe squares lie alike from every seat
        out[SAFE_PLANE * SQUARES + square] = (core.safe_squares(state) >> square) & 1


@jitable_large
def observe(state: State, seat: int, idle: int, out: Array, mask: Array) -> None:
    """Write what a seat sees of a rolled state. `out` is flat, and its length says which kind.

    `mask` is (4,), by pawn. A seat that has no move gets the bits of `idle` there.
    """
    die = state[core.DIE]
    legal = state[core.LEGAL] * (seat == state[core.TURN])  # a product, to spare a branch
    _write_state(state, seat, die, out)
    if len(out) == SIZE:
        _write_hints(state, seat, die, legal, out)
    elif len(out) > SIZE:
        _spread_out(state, seat, out)
    for pawn in range(4):
        mask[pawn] = ((legal or idle) >> pawn) & 1


@kernel
def _observe_all(
    rows: Array, seats: Array, idle: int, unnarrowed: Array, out: Array, masks: Array
) -> None:
    """`observe` each row from its seat. `unnarrowed` is scratch space for one row."""
    for index in range(len(rows)):
        # The numbers tell of every legal move, even where a user has narrowed the mask.
        copy_rolled(rows[index], unnarrowed)
        core.set_die(unnarrowed, unnarrowed[core.DIE])
        observe(unnarrowed, seats[index], idle, out[index], masks[index])
        for pawn in range(4):
            withheld = unnarrowed[core.LEGAL] ^ rows[index, core.LEGAL]
            masks[index, pawn] &= ~(withheld >> pawn)


def blank(count: int, kind: str) -> Array:
    return np.empty((count, *KINDS[kind]), np.float32)


def flattened(observations: Array) -> Array:
    """A view with one row for each observation, as kernels take it."""
    if observations.ndim == 2:
        return observations
    return observations.reshape(len(observations), (SAFE_PLANE + 1) * SQUARES)


def house_rules(bits: Array) -> Array | None:
    """The key `house_rules`, (states, HOUSE_BITS), from each state's RULES.

    None where all have the usual rules.
    """
    house = bits >> FIRST_HOUSE_BIT
    if not house.any():
        return None
    return ((house[:, None] >> np.arange(HOUSE_BITS)) & 1).astype(np.float32)


def observations(rows: Array, seats: Array, kind: str, idle: int = 0) -> dict[str, Array]:
    """A batch of observations: of the rolled state `rows[i]`, from `seats[i]`."""
    out = blank(len(rows), kind)
    masks = np.empty((len(rows), 4), np.int8)
    scratch = np.empty(core.ROLLED_SIZE, np.int64)
    _observe_all(rows, seats.astype(np.int64), idle, scratch, flattened(out), masks)
    seen = {"observation": out, "action_mask": masks}
    if (house := house_rules(rows[:, core.RULES])) is not None:
        seen["house_rules"] = house
    return seen


def space(kind: str, has_house_rules: bool) -> spaces.Dict:
    parts: dict[str, spaces.Space[Array]] = {
        "observation": spaces.Box(0, 1, KINDS[kind], np.float32),
        "action_mask": spaces.Box(0, 1, (4,), np.int8),
    }
    if has_house_rules:
        parts["house_rules"] = spaces.Box(0, 1, (HOUSE_BITS,), np.float32)
    return spaces.Dict(**parts)  # type: ignore[arg-type]
