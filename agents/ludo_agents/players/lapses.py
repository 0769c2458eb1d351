"""A person's mistakes and habits: part of the board goes unnoticed, and some moves appeal."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.parts import Condition, part_of, router
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.engine import core, moves
from ludo_env.engine.board import (
    HOME,
    LAST,
    OWN_TRACK,
    TRACK,
    YARD,
    by_progress,
    seen_by,
    square_of,
)
from ludo_env.engine.core import State
from ludo_env.engine.dice import BITS, derive, first_of
from ludo_env.engine.rows import copy_rolled
from ludo_env.errors import LudoError
from ludo_env.support.bits import count_bits
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array, fixed_kernel, jitable, jitable_large, kernel

REACH = 12  # how far behind a square a pawn counts as a threat to it
# The fields of `Lapses` that are numbers, and where each lies in a row of `PackedLapses.shares`.
SHARES = ("miss_threat", "miss_capture", "hurry", "capture_taste", "minds_blocks")
MISS_THREAT, MISS_CAPTURE, HURRY, CAPTURE_TASTE, MINDS_BLOCKS = range(5)


class PackedLapses(NamedTuple):
    """Lapses, as kernels read them. The cases are the exceptions, and then the usual one."""

    shares: Array  # (cases, SHARES)
    routes: Array  # (cases, 2): by which `part_of` picks one


@dataclass(frozen=True)
class Lapses:
    """How a player falls short. Each is from 0 to 1, and all 0 is a player who sees everything."""

    miss_threat: float = 0.0  # the chance not to see each pawn that is close behind
    miss_capture: float = 0.0  # the chance not to see each capture that is on offer
    hurry: float = 0.0  # the share of win chance that it gives up to move its leading pawn
    capture_taste: float = 0.0  # the win chance that it gives up to capture
    minds_blocks: float = 0.0  # how much less often it misses a pawn that is behind its own block
    exceptions: tuple[tuple[Condition, "Lapses"], ...] = ()  # the first that fits a game holds

    def __post_init__(self) -> None:
        for name in SHARES:
            value = getattr(self, name)
            if type(value) not in (int, float) or not 0 <= value <= 1:
                raise LudoError(f"{name} must be a number from 0 to 1, not {brief(value)}")
        router([*(condition for condition, _ in self.exceptions), {}])  # it checks them

    @classmethod
    def read(cls, fields: Any) -> "Lapses":
        """The inverse of `asdict`."""
        fields = {**fields}
        pairs = fields.pop("exceptions", ())
        exceptions = tuple((condition, cls.read(case)) for condition, case in pairs)
        return cls(**fields, exceptions=exceptions)

    @classmethod
    def joined(cls, parts: Sequence["Lapses"], conditions: Sequence[Condition]) -> "Lapses":
        """Those of a player whose parts each bring their own. Only the last has exceptions."""
        *others, last = parts
        if all(other == last for other in others):
            return last
        exceptions = zip(conditions[:-1], others, strict=True)
        return replace(last, exceptions=(*exceptions, *last.exceptions))

    @functools.cached_property
    def packed(self) -> PackedLapses:
        cases = [*self.exceptions, ({}, self)]
        conditions = [condition for condition, _ in cases]
        shares = [[getattr(lapses, name) for name in SHARES] for _, lapses in cases]
        return PackedLapses(np.array(shares, np.float64), router(conditions))


@jitable
def _is_close_behind(place: int, places: int) -> bool:
    """Whether one of some places, a bit for each, lies within `REACH` ahead of this one.

    A place here is a square of the track, counted from the mover's start.
    """
    within_reach = (1 << REACH) - 1
    ahead = places >> (place + 1)
    round_the_corner = (places & within_reach) << (TRACK - 1 - place)
    return (ahead | round_the_corner) & within_reach != 0


@jitable
def _stakes(state: State, seat: int) -> tuple[int, int]:
    """Bits for the pawns that could be captured, and for the places a move leaves or lands on."""
    view = moves.outlook(state, seat)
    victims = 0
    places = 0
    for pawn in range(4):
        if (state[core.LEGAL] >> pawn) & 1:
            move = moves.describe(state, view, state[core.DIE], pawn)
            victims |= move.victims
            places |= 1 << move.target
            if move.origin != YARD:
                places |= 1 << move.origin
    return victims, places & OWN_TRACK


@jitable_large
def _overlook(state: State, noise: int, shares: Array) -> None:
    """Send the opponents that go unseen to their yards. The legal pawns stay the true ones."""
    seat = core.moving(state)
    victims, at_stake = _stakes(state, seat)
    blocks = by_progress(core.side_blocks(state, seat), seat)
    for pawn in range(16):
        if not core.is_opponent(state, seat, pawn >> 2) or not YARD < state[pawn] <= LAST:
            continue
        place = seen_by(seat, pawn >> 2, state[pawn])
        miss_chance = shares[MISS_THREAT] if _is_close_behind(place, at_stake) else 0.0
        if _is_close_behind(place, blocks):
            miss_chance *= 1 - shares[MINDS_BLOCKS]
        if (victims >> pawn) & 1:
            miss_chance = shares[MISS_CAPTURE]
        # One draw for each square: a stack is seen or missed whole.
        if derive(noise, place) < miss_chance * BITS:
            state[pawn] = YARD
    core.index_state(state)


@jitable
def _appeal(state: State, pawn: int, chance: float, hurry: float, taste: float) -> float:
    """What a move's chance counts for: less unless it moves the leader, and more if it captures."""
    seat = core.moving(state)
    lead = 0  # the most progress of a pawn that is not home; one in its yard never leads
    for other in range(4 * seat, 4 * seat + 4):
        if state[other] != HOME:
            lead = max(lead, state[other])
    progress = state[4 * seat + pawn]
    appeal = chance if progress == lead else chance * (1 - hurry)
    landing_square = square_of(seat, core.landing(progress, state[core.DIE]))
    if landing_square & core.prey(state, seat):
        appeal += taste
    return appeal


@jitable
def perceive(state: State, noise: int, lapses: PackedLapses, seen: State) -> None:
    """Write the board as this player sees it."""
    copy_rolled(state, seen)
    shares = lapses.shares[part_of(state, lapses.routes)]
    if shares[MISS_THREAT] or shares[MISS_CAPTURE]:
        _overlook(seen, noise, shares)


@jitable
def best_pawn(seen: State, chances: Array, lapses: PackedLapses) -> int:
    """The choice, from the mover's chance after each different move. The first wins a tie."""
    shares = lapses.shares[part_of(seen, lapses.routes)]
    pawns_left = core.distinct(seen, seen[core.LEGAL])
    best = core.NO_PAWN
    top = -np.inf
    for move in range(count_bits(pawns_left)):
        pawn = first_of(pawns_left)
        pawns_left &= pawns_left - 1
        score = _appeal(seen, pawn, chances[move], shares[HURRY], shares[CAPTURE_TASTE])
        if move == 0 or score > top:
            best = pawn
            top = score
    return best


@kernel
def _perceive_all(rows: Array, noise: Array, lapses: PackedLapses, seen: Array) -> None:
    for index in range(len(rows)):
        perceive(rows[index], noise[index], lapses, seen[index])


@fixed_kernel
def _best_pawns(seen: Array, chances: Array, lapses: PackedLapses, out: Array) -> None:
    """`chances` is (moves,), as in `Moves`, where a row without a move has its pass."""
    first = 0
    for index in range(len(seen)):
        out[index] = best_pawn(seen[index], chances[first:], lapses)
        choices = core.distinct(seen[index], seen[index, core.LEGAL])
        first += max(count_bits(choices), 1)


def pick_best(evaluator: Evaluator, lapses: Lapses, states: States, noise: Array) -> Array:
    """The legal pawn that looks best on the board as this player sees it."""
    seen = rows_of(states)
    if lapses is not NO_LAPSES:
        seen = np.empty_like(seen)
        _perceive_all(rows_of(states), noise, lapses.packed, seen)
    pawns = np.empty(len(states), np.int64)
    judged = Moves(evaluator, from_rows(seen), choices_only=True)
    _best_pawns(seen, judged.chances, lapses.packed, pawns)
    return pawns


NO_LAPSES = Lapses()
