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


def _progress_by_square() -> Array:
    """(PAWN_PLANES, SQUARES): the progress that each square of a pawn's plane stands for."""
    table = np.full((layout.PAWN_PLANES, layout.SQUARES), YARD)
    for plane, progress in np.ndindex(layout.PAWN_PLANES, HOME + 1):
        table[plane, layout.square_in_plane(plane // 4, progress)] = progress
    return table


_PROGRESS_BY_SQUARE = _progress_by_square()


@jitable
def _count(value: float, most: int) -> int:
    """The whole number that was divided by `most`. It is from 0 to `most` for any value."""
    return int(value * most + 0.5) if 0 < value < 1 else most * int(value >= 1)


@kernel
def _decode(raw: Array, house: Array, rows: Array) -> int:
    """Fill zeroed `rows` from "raw" items. Returns the first row that is no position, or -1.

    `house` is (rows,): the bits of RULES that the raw items lack.
    """
    for index in range(len(raw)):
        seen = raw[index]
        state = rows[index]
        for seat in range(4):
            seated = _count(seen[layout.SEATED + seat], 1)
            state[core.SEATED] |= seated << seat
            if _count(seen[layout.TURN + seat], 1):
                state[core.TURN] = seat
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
    is_single = count == 1 and values.shape == (width,)
    if values.shape != (count, width) and not is_single:
        raise LudoError(f"{key} must have {width} items for each observation, not {values.shape}")
    ones = values.reshape(count, width) == 1
    wrong = (ones != (values != 0)).any(axis=1)
    if wrong.any():
        raise LudoError(f"row {wrong.argmax()}: {key} must hold only zeros and ones")
    bits: Array = ones @ (1 << np.arange(width, dtype=np.int64))
    return bits


def _values(given: Mapping[str, Any]) -> tuple[Array, str, bool]:
    """The numbers as a batch, their kind, and whether they came as a batch."""
    values = as_array(given.get("observation"), "an observation's numbers")
    if values.dtype.kind not in "fiub":
        raise LudoError(f"expected an observation, not {brief(given.get('observation', given))}")
    for kind, shape in layout.KINDS.items():
        if shape in (values.shape, values.shape[1:]):
            is_batch = values.shape != shape
            return values.astype(np.float32).reshape(-1, *shape), kind, is_batch
    shapes = " or ".join(map(str, layout.KINDS.values()))
    raise LudoError(f"an observation has shape {shapes}, or games before that, not {values.shape}")


def _raw_from_planes(planes: Array) -> Array:
    """(observations, planes): one number for each plane, as "raw" has it."""
    raw = planes[:, :, 0].copy()  # all but the pawns' planes have one value throughout
    squares = planes[:, : layout.PAWN_PLANES].argmax(axis=2)
    progress = _PROGRESS_BY_SQUARE[np.arange(layout.PAWN_PLANES), squares]
    raw[:, : layout.PAWN_PLANES] = (progress + 1) * layout.STEP
    return raw


def _house_bits(given: Mapping[str, Any], count: int) -> Array:
    """(observations,): the key `house_rules`, as bits of RULES."""
    if given.get("house_rules") is None:
        return np.zeros(count, np.int64)
    house = _flags(given, "house_rules", count, HOUSE_BITS) << FIRST_HOUSE_BIT
    newer = house & ~KNOWN_BITS
    if newer.any():
        raise LudoError(f"row {newer.argmax()}: house_rules has a rule of a newer release")
    return house


def _first_altered(values: Array, kind: str, rows: Array) -> int:
    """The first observation that its decoded row does not give back, or -1."""
    expected = layout.observations(rows, np.zeros(len(rows), np.int64), kind)["observation"]
    if kind == "features":
        hints_blanked = ~values[:, layout.RAW_SIZE :].any(axis=1)
        expected[hints_blanked, layout.RAW_SIZE :] = 0
    matches = layout.flattened(np.abs(expected - values) <= TOLERANCE).all(axis=1)
    return -1 if matches.all() else int(matches.argmin())


def _narrow(rows: Array, allowed: Array) -> None:
    """Keep only those legal pawns of each row that have a bit in `allowed`."""
    legal = rows[:, core.LEGAL]  # a view
    disjoint = (legal != 0) & (allowed != 0) & (legal & allowed == 0)
    if disjoint.any():
        raise LudoError(f"row {disjoint.argmax()}: action_mask allows none of the legal pawns")
    legal &= allowed


def decode(observations: Any) -> tuple[Array, bool]:
    """The rolled states in one observation or a batch, and whether it was a batch.

    The observer takes seat 0: the rules are the same from every seat.
    """
    given = observations if isinstance(observations, Mapping) else {"observation": observations}
    values, kind, is_batch = _values(given)
    count = len(values)
    raw = _raw_from_planes(values) if kind == "planes" else values
    house = _house_bits(given, count)
    rows = np.zeros((count, core.ROLLED_SIZE), np.int64)
    wrong = _decode(np.ascontiguousarray(raw), house, rows)
    if wrong < 0:
        wrong = _first_altered(values, kind, rows)
    if wrong >= 0:
        raise LudoError(
            f"row {wrong}: this observation offers no move, since no game gives it. Were its "
            "numbers cast to integers, rescaled or given noise, or is its key house_rules missing?"
        )
    if given.get("action_mask") is not None:
        _narrow(rows, _flags(given, "action_mask", count, 4))
    return rows, is_batch
