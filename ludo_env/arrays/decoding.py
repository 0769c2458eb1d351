"""From observations back to states. What no environment could have given is refused."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ludo_env.arrays import observation as layout
from ludo_env.engine import core
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.flaws import can_occur
from ludo_env.engine.switches import FIRST_HOUSE_BIT, HOUSE_BITS, KNOWN_BITS
from ludo_env.errors import LudoError
from ludo_env.support.checks import as_array, brief
from ludo_env.support.jit import Array, jitable, kernel

TOLERANCE = 0.004  # half-precision numbers pass; half a square does not

# For each pawn's plane, the progress that each square stands for.
_PROGRESS = np.full((layout.SEATED, layout.SQUARES), YARD)
for _plane, _progress in np.ndindex(layout.SEATED, HOME + 1):
    _PROGRESS[_plane, layout.square_in_plane(_plane >> 2, _progress)] = _progress


@jitable
def _count(value: float, most: int) -> int:
    """The whole number that was divided by `most`."""
    return int(value * most + 0.5) if 0 < value < 1 else most * int(value >= 1)


@kernel
def _decode(raw: Array, house: Array, rows: Array) -> int:
    """Returns the first row that is no position, or -1."""
    for index in range(len(raw)):
        seen, state = raw[index], rows[index]
        for seat in range(4):
            seated = _count(seen[layout.SEATED + seat], 1)
            state[core.SEATED] |= seated << seat
            state[core.TURN] = seat if _count(seen[layout.TURN + seat], 1) else state[core.TURN]
            for pawn in range(4 * seat, 4 * seat + 4):
                state[pawn] = _count(seen[layout.PROGRESS + pawn], HOME + 1) - 1 if seated else HOME
        state[core.RULES] = house[index]
        for switch in range(FIRST_HOUSE_BIT):
            state[core.RULES] |= _count(seen[layout.RULES + switch], 1) << switch
        state[core.SIXES] = _count(seen[layout.SIXES], 2)
        state[core.PAWNS] = max(_count(seen[layout.PAWNS], 4), 1)
        core.index_state(state)
        if not can_occur(state):
            return index
        for face in range(1, 7):
            if _count(seen[layout.DIE + face - 1], 1):
                core.set_die(state, face)
        state[core.GAME] = index
    return -1


def _flags(given: Mapping[str, Any], key: str, count: int, width: int) -> Array:
    """A key of zeros and ones, as the bits of one integer for each observation."""
    values = as_array(given[key], "zeros and ones")
    if values.shape not in ((count, width), (width,) * (count == 1) or None):
        raise LudoError(f"{key} must have {width} items for each observation, not {values.shape}")
    ones = values.reshape(count, width) == 1
    if (wrong := (ones != (values != 0)).any(axis=1)).any():
        raise LudoError(f"row {wrong.argmax()}: {key} must hold only zeros and ones")
    bits: Array = ones @ (1 << np.arange(width, dtype=np.int64))
    return bits


def _values(given: Mapping[str, Any]) -> tuple[Array, str, bool]:
    """The numbers as a batch, their kind, and whether they were one."""
    values = as_array(given.get("observation"), "an observation's numbers")
    if values.dtype.kind not in "fiub":
        raise LudoError(f"expected an observation, not {brief(given.get('observation', given))}")
    for kind, shape in layout.KINDS.items():
        if shape in (values.shape, values.shape[1:]):
            return values.astype(np.float32).reshape(-1, *shape), kind, values.shape != shape
    shapes = " or ".join(map(str, layout.KINDS.values()))
    raise LudoError(f"an observation has shape {shapes}, or games before that, not {values.shape}")


def _first_altered(values: Array, kind: str, rows: Array) -> int:
    expected = layout.observations(rows, np.zeros(len(rows), np.int64), kind)["observation"]
    if kind == "features":  # the hints may have been blanked
        expected[~values[:, layout.RAW_SIZE :].any(axis=1), layout.RAW_SIZE :] = 0
    sound = layout.flattened(np.abs(expected - values) <= TOLERANCE).all(axis=1)
    return -1 if sound.all() else int(sound.argmin())


def decode(observations: Any) -> tuple[Array, bool]:
    """The rolled states in one observation or a batch, and whether it was a batch.

    The observer takes seat 0: the rules are the same from every seat.
    """
    given = observations if isinstance(observations, Mapping) else {"observation": observations}
    values, kind, is_batch = _values(given)
    count, raw = len(values), values
    if kind == "planes":
        raw = values[:, :, 0].copy()
        squares = values[:, : layout.SEATED].argmax(axis=2)
        raw[:, : layout.SEATED] = (_PROGRESS[np.arange(layout.SEATED), squares] + 1) * layout.STEP
    house = np.zeros(count, np.int64)
    if given.get("house_rules") is not None:
        house = _flags(given, "house_rules", count, HOUSE_BITS) << FIRST_HOUSE_BIT
        if (newer := house & ~KNOWN_BITS).any():
            raise LudoError(f"row {newer.argmax()}: house_rules has a rule of a newer release")
    rows = np.zeros((count, core.ROLLED_SIZE), np.int64)
    wrong = _decode(np.ascontiguousarray(raw), house, rows)
    if wrong >= 0 or (wrong := _first_altered(values, kind, rows)) >= 0:
        raise LudoError(
            f"row {wrong}: this observation offers no move, since no game gives it. Were its "
            "numbers cast to integers, rescaled or given noise, or is its key house_rules missing?"
        )
    if given.get("action_mask") is not None:
        allowed, legal = _flags(given, "action_mask", count, 4), rows[:, core.LEGAL]
        if (apart := (legal != 0) & (allowed != 0) & (legal & allowed == 0)).any():
            raise LudoError(f"row {apart.argmax()}: action_mask allows none of the legal pawns")
        legal &= allowed
    return rows, is_batch
