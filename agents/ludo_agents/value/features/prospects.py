"""The features of a seat's next roll: for each face, the best that one of its moves does.

A network sees from sums how good a position is, but not which move a roll will force.
Stakes are whole numbers here: what a pawn is worth in steps, times chances in 36.
"""

from typing import Any, NamedTuple

from ludo_agents.value.features import layout
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, OWN_TRACK, TRACK, YARD, by_progress, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.switches import BLOCKS
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import jitable

NONE = 1 << 20  # worse than any move
POINT = 1 / 360  # a stake, as a feature


class _Board(NamedTuple):
    """Sets of places by the seat's progress."""

    chasers: int  # opponents, with bit `progress + 12`, round the corner too
    reach: int
    safe: int
    blocks: int  # where a pawn is in a block now
    cover: int  # where one that arrives is sheltered
    prey: int
    walls: int
    entry: int  # bit `face` for each that brings a pawn out


class _Runner(NamedTuple):
    progress: int
    faces: int  # bit `face` for each that it may play
    relief: int  # the stake that its leaving takes off the board; negative if it bares another
    is_sheltered: int
    breaks_block: int


@jitable
def _board(state: State, seat: int) -> _Board:
    squares = 0
    for other in range(4):
        squares |= state[core.OCCUPIED + other] * core.is_opponent(state, seat, other)
    behind = by_progress(squares, (seat + 3) & 3) & ((1 << 13) - 1)
    company = state[core.OCCUPIED + seat] if state[core.RULES] & BLOCKS else 0
    walls, entry = core.walls(state, seat), 0
    for face in range(1, 7):
        entry |= core.brings_out(state, face) << face
    return _Board(
        (by_progress(squares, seat) << 12) | (behind >> 1),
        threats.reach(state, seat),
        by_progress(core.safe_squares(state), seat),
        by_progress(state[core.BLOCKED] & state[core.STACKED + seat], seat),
        threats.shelter(state, seat) | by_progress(company, seat) | ~OWN_TRACK,
        by_progress(core.prey(state, seat), seat),
        walls,
        entry * (1 - (walls & 1)),
    )


@jitable
def _stake(board: _Board, progress: int, is_sheltered: int) -> int:
    """What a pawn risks there: by those within one roll, by those within two, and a little more."""
    if is_sheltered:
        return 0
    behind = board.chasers >> progress
    near = max(count_bits((behind >> 6) & 63), 1) * ((board.reach >> progress) & 1)
    return (progress + 10) * (6 * near + 2 * count_bits(behind & 63) + 1)


@jitable
def _runner(state: State, seat: int, board: _Board, pawn: int) -> _Runner:
    progress = state[4 * seat + pawn]
    if progress == YARD:
        return _Runner(progress, board.entry, 0, 0, 0)
    way = ((board.walls >> progress) & ~1) | (1 << 7)
    way |= core.overshoots(state, progress, 6) << min(HOME + 1 - progress, 7)
    faces = ((way & -way) - 1) & ~1
    if progress > LAST:
        return _Runner(progress, faces, 0, 0, 0)
    together = 0
    for other in range(4):
        together += state[4 * seat + other] == progress
    safe, in_block = (board.safe >> progress) & 1, (board.blocks >> progress) & 1
    breaks = in_block & (together == 2)
    relief = _stake(board, progress, safe) * (1 - in_block - breaks)
    return _Runner(progress, faces, relief, safe | in_block, breaks)


@jitable
def _booty(state: State, seat: int, target: int) -> int:
    """What the pawn is worth that a landing there captures."""
    most = 0
    for other in range(4):
        place = min(seen_by(other, seat, target), TRACK)
        there = (state[core.PLACES + other] >> (place + 1)) & core.is_opponent(state, seat, other)
        most = max(most, (place + 10) * there * (place <= LAST))
    return most


@jitable
def add_prospects(state: State, seat: int, out: Any, at: int) -> None:
    board = _board(state, seat)
    runners = (
        _runner(state, seat, board, 0),
        _runner(state, seat, board, 1),
        _runner(state, seat, board, 2),
        _runner(state, seat, board, 3),
    )
    for face in range(1, 7):
        gain = relief = -NONE
        bared, booty, sheltered, moves = NONE, 0, 0, 0
        keeps_blocks = on_track = 0
        for progress, faces, leaves, is_sheltered, breaks_block in runners:
            if not (faces >> face) & 1:
                continue
            target = core.landing(progress, face)
            covered = (board.cover >> target) & 1
            taken = _booty(state, seat, target) if (board.prey >> target) & 1 else 0
            saved = leaves - _stake(board, target, covered)
            gain, relief = max(gain, saved + 36 * taken), max(relief, saved)
            booty = max(booty, taken)
            bared = min(bared, (progress + 10) * (is_sheltered * (1 - covered) + breaks_block))
            sheltered = max(sheltered, (progress + 10) * (leaves > 0) * covered)
            keeps_blocks |= 1 - breaks_block
            on_track |= progress <= LAST
            moves |= (1 << target) | ((progress <= LAST < target) << (HOME + 1))
        item = at + layout.PROSPECTS + layout.PROSPECT_ITEMS * (face == 6)
        scale = 1.0 if face == 6 else 0.5
        if not moves:
            out[item + layout.STUCK] += scale * 0.5
            out[item + layout.STEPS_LOST] += scale * face * (1 / 6)
            continue
        out[item + layout.CAPTURES] += scale * (booty > 0)
        out[item + layout.BOOTY] += scale * booty * (1 / 40)
        outcome, weight = (layout.LOSS, POINT) if gain < 0 else (layout.GAIN, POINT / 4)
        out[item + outcome] += scale * abs(gain) * weight
        out[item + (layout.BURDEN if relief < 0 else layout.RELIEF)] += scale * abs(relief) * POINT
        out[item + layout.BARED] += scale * bared * (1 / 40)
        out[item + layout.SHELTERED] += scale * sheltered * (1 / 40)
        out[item + layout.BREAKS_BLOCK] += scale * (1 - keeps_blocks)
        out[item + layout.COLUMN_ONLY] += scale * (1 - on_track)
        out[item + layout.COMES_HOME] += scale * ((moves >> HOME) & 1)
        out[item + layout.LEAVES_TRACK] += scale * (moves >> (HOME + 1))
