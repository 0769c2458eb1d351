"""The features of a pawn on the track: who pursues it, and what that means to both."""

from typing import Any, NamedTuple

from ludo_agents.value.features import layout
from ludo_agents.value.features.layout import worth_of
from ludo_env.engine import core, threats
from ludo_env.engine.board import LAST, YARD, by_progress, seen_by, square_of
from ludo_env.engine.core import State
from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.jit import jitable


@jitable
def _by_progress(out: Any, at: int, amount: float, share: float) -> None:
    out[at] += amount * 0.5
    out[at + 1] += amount * share
    out[at + 2] += amount * share * share


@jitable
def _within(line: int, squares: int) -> int:
    """The nearest part of a line of pursuers, with bit `squares - distance` for each."""
    return line >> (threats.LINE - squares)


@jitable
def _by_distance(out: Any, at: int, line: int, span: int, amount: float, fall: float) -> None:
    """Add to one of `span` items for each pursuer that near: `amount`, less `fall` a square."""
    line = _within(line, span)
    while line:
        distance = span + 1 - bit_length(line)
        out[at + ((distance - 1) & 31)] += amount - fall * distance
        line ^= 1 << (span - distance)


class Rival(NamedTuple):
    """What all pawns of one seat need to know of another seat."""

    gap: int
    order: int  # in which it rolls; -1 if it is no opponent
    chasing: threats.Chase
    unsheltered: int


@jitable
def rival(state: State, seat: int, gap: int) -> Rival:
    roller = (seat + gap) & 3
    order = (roller - state[core.TURN]) & 3 if core.is_opponent(state, seat, roller) else -1
    other = core.owner(state, roller) & 3
    return Rival(gap, order, threats.chase(state, other), ~threats.shelter(state, other))


@jitable
def add_contact(
    state: State,
    seat: int,
    rivals: tuple[Rival, ...],
    progress: int,
    sheltered: int,
    blocks: int,
    out: Any,
    stride: int,
) -> None:
    """Add what one track pawn and its pursuers mean to each other, to their rows and its own."""
    order = (seat - state[core.TURN]) & 3
    at = stride * order
    share, worth = progress * (1 / LAST), worth_of(progress)
    soon = later = 1.0  # chances not to be hit
    all_near = all_middle = all_far = all_rest = 0
    for gap, their_order, chasing, unsheltered in rivals:
        place = seen_by(chasing.seat, seat, progress)
        if place > LAST or their_order < 0:
            continue
        line, theirs = threats.pursuers(chasing, place, True), stride * (their_order & 3)
        rest = count_bits(line) - count_bits(_within(line, 24))
        all_rest += rest
        out[theirs + layout.CHASING_FAR] += rest * (1 - sheltered) * worth * 0.125
        if not _within(line, 24):
            continue
        close = count_bits(_within(line, 6))
        middle = count_bits(_within(line, 12)) - close
        far = count_bits(_within(line, 24)) - middle - close
        all_near += close
        all_middle += middle
        all_far += far
        window = min(LAST - place, LAST - progress, 16) * (1 / 16)
        out[at + layout.WINDOW_12 + sheltered] += window * worth * (close + middle) * 0.5
        out[at + layout.WINDOW_24 + sheltered] += window * worth * far * 0.25
        if sheltered:
            _by_distance(out, at + layout.BEHIND_SHELTERED, line, 12, worth, 0.0)
        else:
            _by_distance(out, at + layout.BEHIND, line, 24, worth, 0.0)
        exposed = line & ((unsheltered & ((1 << place) - 1)) << (threats.LINE - place))
        _by_distance(out, theirs + layout.AHEAD, exposed, 12, worth_of(place), 1 / 40)
        if sheltered:
            out[theirs + layout.BESIEGING_6] += close * worth * 0.5
            out[theirs + layout.BESIEGING_24] += (2 * middle + far) * worth * 0.125
            continue
        hit = threats.turn_hit_chance(state, line, (their_order != 0) | (state[core.SIXES] < 2))
        first = hit * (their_order < order)
        soon *= 1 - first
        later *= 1 - (hit - first)
        out[at + layout.RISK + gap - 1] += 4 * hit * worth
        out[theirs + layout.PREY + 3 - gap] += 4 * hit * worth
        out[theirs + layout.STRIKE] += 4 * first * worth
        out[theirs + layout.STRIKE_PLAIN] += 4 * first
        out[theirs + layout.CHASING_12] += middle * worth * 0.5
        out[theirs + layout.CHASING_24] += far * worth * 0.25
    if sheltered:
        _by_progress(out, at + layout.BESIEGED_6, all_near * 0.5, share)
        _by_progress(out, at + layout.BESIEGED_24, (2 * all_middle + all_far) * 0.125, share)
        _by_progress(out, at + layout.IN_BLOCK, blocks * 0.5, share)
        out[at + layout.HOLDING_6] += blocks * all_near * 0.25
        out[at + layout.HOLDING_FAR] += blocks * (all_middle + all_far + all_rest) * 0.125
        out[at + layout.SAFE] += (1 - blocks) * worth
    else:
        _by_progress(out, at + layout.EXPOSED, 1.0, share)
        _by_progress(out, at + layout.HIT_SOON, 6 * (1 - soon), share)
        _by_progress(out, at + layout.HIT_LATER, 6 * (1 - later), share)
        _by_progress(out, at + layout.CHASED_12, all_middle * 1.0, share)
        _by_progress(out, at + layout.CHASED_24, all_far * 0.5, share)
        _by_progress(out, at + layout.CHASED_FAR, all_rest * 0.25, share)


@jitable
def add_details(
    state: State,
    seat: int,
    rivals: tuple[Rival, ...],
    progress: int,
    shelter: int,
    out: Any,
    stride: int,
) -> None:
    """Add what version 3 tells of one track pawn, beyond `add_contact`."""
    at = stride * ((seat - state[core.TURN]) & 3)
    worth, square = worth_of(progress), square_of(seat, progress)
    sheltered = (shelter >> progress) & 1
    own = by_progress(state[core.OCCUPIED + seat], seat)
    followers = (own & ((1 << progress) - 1)) << (threats.LINE - progress)
    _by_distance(out, at + layout.SPACING + 12 * sheltered, followers, 12, worth, 0.0)
    if square & state[core.BLOCKED] & state[core.STACKED + seat]:
        out[at + layout.BLOCK_AT + (progress & 63)] += 0.5
    if square & core.safe_squares(state):
        out[at + layout.SAFE_AT + ((2 * progress // 13) & 7)] += 1.0
    if not sheltered:
        refuges = (shelter | own | (1 << (LAST + 1))) >> (progress + 1)
        steps = bit_length(refuges & -refuges)
        out[at + layout.REFUGE + ((min(steps, 7) - 1 + (steps > 12)) & 7)] += worth
    for _, their_order, chasing, unsheltered in rivals:
        place = seen_by(chasing.seat, seat, progress)
        if place > LAST or their_order < 0:
            continue
        if square & state[core.OCCUPIED + chasing.seat]:
            out[at + layout.SHARING] += 0.5
            out[at + layout.SHARING_OWN] += worth
            out[at + layout.SHARING_THEIRS] += worth_of(place)
        line = threats.pursuers(chasing, place, True)
        waiting = line & ((~unsheltered & ((1 << place) - 1)) << (threats.LINE - place))
        theirs = stride * (their_order & 3)
        _by_distance(out, theirs + layout.WAITING, waiting, 12, worth_of(place), 1 / 40)
        if sheltered:
            continue
        _by_distance(out, at + layout.PURSUED, line, 12, 1.0, 0.0)
        _by_distance(out, at + layout.AMBUSHED, waiting, 12, worth, 0.0)
        if chasing.at_start and place <= 30:
            in_yard = 0
            for pawn in range(4):
                in_yard += state[4 * chasing.seat + pawn] == YARD
            out[at + layout.PAST_YARD + (min(place, 12) & 15)] += worth * (place <= 12)
            out[at + (layout.YARD_30 if place > 12 else layout.YARD_12)] += worth * in_yard * 0.5
