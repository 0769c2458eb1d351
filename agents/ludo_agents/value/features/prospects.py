"""The features of a seat's next roll: for each face, the best that one of its moves does.

A network sees from sums how good a position is, but not which move a roll will force.
All is in whole numbers here. A pawn's *worth* is in steps, and its *stake* is that worth times
its chances in 36 to be captured.
"""

from typing import Any, NamedTuple

from ludo_agents.value.features import layout
from ludo_agents.value.features.layout import STEP_WORTH, WAIT_STEPS
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, OWN_TRACK, TRACK, YARD, by_progress, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.switches import BLOCKS
from ludo_env.engine.threats import SIX_SQUARES
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import jitable

HUGE = 1 << 20  # beyond any stake
CERTAIN = 36  # chances
STAKE_SCALE = 1 / 360  # from a stake to a feature


class _Board(NamedTuple):
    """Sets of places, with a bit for each progress of the seat."""

    opponents: int  # with bit `progress + 12`, so that the 12 squares before the start fit in
    reach: int  # where an opponent could land with one roll
    safe: int
    blocks: int  # where a pawn is in a block now
    refuges: int  # where one that arrives cannot be captured
    prey: int  # where one that arrives captures
    walls: int  # the opponents' blocks
    entry_faces: int  # no places: bit `face` for each that brings a pawn out


class _Runner(NamedTuple):
    """A pawn that might move."""

    progress: int
    faces: int  # bit `face` for each that it may play
    stake_lifted: int  # off the board, by its leaving; negative if that bares another pawn
    is_sheltered: int
    breaks_block: int


class _Best(NamedTuple):
    """Of the moves with one face. Each field may come from another move."""

    targets: int  # the places that they land on; 0 if there is no move
    booty: int  # the most worth that one captures
    relief: int  # the most by which one lowers the seat's stakes
    gain: int  # the same, with its booty as a stake
    bared: int  # the least worth that one takes out of shelter
    sheltered: int  # the most worth that one brings from risk to a refuge
    keeps_blocks: int  # whether any does
    is_outside_column: int  # whether any begins in the yard or on the track
    leaves_track: int  # whether any does


@jitable
def _board(state: State, seat: int) -> _Board:
    squares = 0  # with an opponent
    for other in range(4):
        squares |= state[core.OCCUPIED + other] * core.is_opponent(state, seat, other)
    # The 12 squares before the start are progress 1-12 of the seat before.
    before_start = (by_progress(squares, (seat + 3) & 3) & ((1 << 13) - 1)) >> 1
    company = state[core.OCCUPIED + seat] if state[core.RULES] & BLOCKS else 0
    walls = core.walls(state, seat)
    entry_faces = 0
    for face in range(1, 7):
        entry_faces |= core.brings_out(state, face) << face
    start_is_free = 1 - (walls & 1)
    return _Board(
        opponents=(by_progress(squares, seat) << 12) | before_start,
        reach=threats.reach(state, seat),
        safe=by_progress(core.safe_squares(state), seat),
        blocks=by_progress(state[core.BLOCKED] & state[core.STACKED + seat], seat),
        refuges=threats.shelter(state, seat) | by_progress(company, seat) | ~OWN_TRACK,
        prey=by_progress(core.prey(state, seat), seat),
        walls=walls,
        entry_faces=entry_faces * start_is_free,
    )


@jitable
def _stake(board: _Board, progress: int, is_sheltered: int) -> int:
    """What a pawn risks there: by those within one roll, by those within two, and a little more."""
    if is_sheltered:
        return 0
    behind = board.opponents >> progress  # bit `12 - distance` for each
    is_in_reach = (board.reach >> progress) & 1
    one_roll = max(count_bits((behind >> 6) & SIX_SQUARES), 1) * is_in_reach  # or from a yard
    two_rolls = count_bits(behind & SIX_SQUARES)
    return (progress + WAIT_STEPS) * (6 * one_roll + 2 * two_rolls + 1)


@jitable
def _runner(state: State, seat: int, board: _Board, pawn: int) -> _Runner:
    progress = state[4 * seat + pawn]
    if progress == YARD:
        return _Runner(progress, board.entry_faces, 0, 0, 0)
    # Bit `steps` for each thing that stops it: a wall, the die's end, and overshooting home.
    stops = ((board.walls >> progress) & ~1) | (1 << 7)
    stops |= core.overshoots(state, progress, 6) << min(HOME + 1 - progress, 7)
    faces = ((stops & -stops) - 1) & ~1  # all below the first stop
    if progress > LAST:
        return _Runner(progress, faces, 0, 0, 0)
    together = 0
    for other in range(4):
        together += state[4 * seat + other] == progress
    is_safe = (board.safe >> progress) & 1
    in_block = (board.blocks >> progress) & 1
    breaks_block = in_block & (together == 2)
    sign = 1 - in_block - breaks_block  # 1 outside a block, 0 if the block holds, -1 if it breaks
    stake_lifted = _stake(board, progress, is_safe) * sign
    return _Runner(progress, faces, stake_lifted, is_safe | in_block, breaks_block)


@jitable
def _booty(state: State, seat: int, target: int) -> int:
    """What the pawn is worth that a landing there captures."""
    most = 0
    for other in range(4):
        place = min(seen_by(other, seat, target), TRACK)
        there = (state[core.PLACES + other] >> (place + 1)) & core.is_opponent(state, seat, other)
        most = max(most, (place + WAIT_STEPS) * there * (place <= LAST))
    return most


@jitable
def _best(state: State, seat: int, board: _Board, runners: tuple[_Runner, ...], face: int) -> _Best:
    targets = booty = sheltered = 0
    gain = relief = -HUGE
    bared = HUGE
    keeps_blocks = is_outside_column = leaves_track = 0
    for progress, faces, stake_lifted, is_sheltered, breaks_block in runners:
        if not (faces >> face) & 1:
            continue
        target = core.landing(progress, face)
        worth = progress + WAIT_STEPS
        finds_refuge = (board.refuges >> target) & 1
        captured = _booty(state, seat, target) if (board.prey >> target) & 1 else 0
        stake_saved = stake_lifted - _stake(board, target, finds_refuge)
        pawns_bared = is_sheltered * (1 - finds_refuge) + breaks_block
        targets |= 1 << target
        booty = max(booty, captured)
        relief = max(relief, stake_saved)
        gain = max(gain, stake_saved + CERTAIN * captured)
        bared = min(bared, worth * pawns_bared)
        sheltered = max(sheltered, worth * (stake_lifted > 0) * finds_refuge)
        keeps_blocks |= 1 - breaks_block
        is_outside_column |= progress <= LAST
        leaves_track |= progress <= LAST < target
    return _Best(
        targets,
        booty,
        relief,
        gain,
        bared,
        sheltered,
        keeps_blocks,
        is_outside_column,
        leaves_track,
    )


@jitable
def _add_face(out: Any, at: int, face: int, best: _Best) -> None:
    first = at + layout.PROSPECTS + layout.PROSPECT_ITEMS * (face == 6)
    scale = 1.0 if face == 6 else 0.5
    if not best.targets:
        out[first + layout.STUCK] += scale * 0.5
        out[first + layout.STEPS_LOST] += scale * face * (1 / 6)
        return
    out[first + layout.CAPTURES] += scale * (best.booty > 0)
    out[first + layout.BOOTY] += scale * best.booty * STEP_WORTH
    gain_item = layout.LOSS if best.gain < 0 else layout.GAIN
    gain_scale = STAKE_SCALE if best.gain < 0 else STAKE_SCALE / 4  # captures make gains larger
    out[first + gain_item] += scale * abs(best.gain) * gain_scale
    relief_item = layout.BURDEN if best.relief < 0 else layout.RELIEF
    out[first + relief_item] += scale * abs(best.relief) * STAKE_SCALE
    out[first + layout.BARED] += scale * best.bared * STEP_WORTH
    out[first + layout.SHELTERED] += scale * best.sheltered * STEP_WORTH
    out[first + layout.BREAKS_BLOCK] += scale * (1 - best.keeps_blocks)
    out[first + layout.COLUMN_ONLY] += scale * (1 - best.is_outside_column)
    out[first + layout.COMES_HOME] += scale * ((best.targets >> HOME) & 1)
    out[first + layout.LEAVES_TRACK] += scale * best.leaves_track


@jitable
def add_prospects(state: State, seat: int, out: Any, at: int) -> None:
    board = _board(state, seat)
    runners = (  # a tuple, since a kernel cannot allocate a list
        _runner(state, seat, board, 0),
        _runner(state, seat, board, 1),
        _runner(state, seat, board, 2),
        _runner(state, seat, board, 3),
    )
    for face in range(1, 7):
        _add_face(out, at, face, _best(state, seat, board, runners, face))
