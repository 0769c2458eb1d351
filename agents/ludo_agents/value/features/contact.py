"""The features of a pawn on the track: who pursues it, and what that means to both.

Pursuers are counted in four bands: *near* is 1-6 squares behind, *middle* 7-12, *distant* 13-24,
and *far* is the rest.
"""

from typing import Any, TypeAlias

from ludo_agents.value.features import layout
from ludo_agents.value.features.layout import STEP_WORTH, worth_of
from ludo_agents.value.features.pursuit import (
    NO_OPPONENT,
    Rival,
    add_by_distance,
    line_behind,
    within,
)
from ludo_env.engine import core, threats
from ludo_env.engine.board import LAST, seen_by
from ludo_env.engine.core import State
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import jitable

Bands: TypeAlias = tuple[int, int, int, int]  # the pursuers of all opponents, from near to far
LONG_CHASE = 16  # more squares than these left on the track make no difference


@jitable
def add_contact(
    state: State,
    seat: int,
    rivals: tuple[Rival, ...],
    progress: int,
    sheltered: int,
    in_block: int,
    out: Any,
    stride: int,
) -> None:
    """Add what one track pawn and its pursuers mean to each other, to their rows and its own."""
    order = (seat - state[core.TURN]) & 3
    at = stride * order
    worth = worth_of(progress)
    missed_soon = missed_later = 1.0  # by those who roll before this seat, and after it
    all_near = all_middle = all_distant = all_far = 0
    for gap, their_order, chasing, their_shelter in rivals:
        place = seen_by(chasing.seat, seat, progress)  # the pawn's square, as their progress
        if place > LAST or their_order == NO_OPPONENT:
            continue
        theirs = stride * (their_order & 3)
        line = threats.pursuers(chasing, place, True)
        within_24 = count_bits(within(line, 24))
        far = count_bits(line) - within_24
        all_far += far
        out[theirs + layout.CHASING_FAR] += far * (1 - sheltered) * worth * 0.125
        if not within_24:
            continue
        near = count_bits(within(line, 6))
        middle = count_bits(within(line, 12)) - near
        distant = within_24 - middle - near
        all_near += near
        all_middle += middle
        all_distant += distant

        window = min(LAST - place, LAST - progress, LONG_CHASE) * (1 / LONG_CHASE)
        out[at + layout.WINDOW_12 + sheltered] += window * worth * (near + middle) * 0.5
        out[at + layout.WINDOW_24 + sheltered] += window * worth * distant * 0.25
        # With that fall, each pursuer adds what it is worth itself.
        exposed = line & line_behind(~their_shelter, place)
        add_by_distance(out, theirs + layout.AHEAD, exposed, 12, worth_of(place), STEP_WORTH)
        if sheltered:
            add_by_distance(out, at + layout.BEHIND_SHELTERED, line, 12, worth, 0.0)
            out[theirs + layout.BESIEGING_6] += near * worth * 0.5
            out[theirs + layout.BESIEGING_24] += (2 * middle + distant) * worth * 0.125
            continue
        add_by_distance(out, at + layout.BEHIND, line, 24, worth, 0.0)
        out[theirs + layout.CHASING_12] += middle * worth * 0.5
        out[theirs + layout.CHASING_24] += distant * worth * 0.25

        may_play_six = (their_order != 0) | (state[core.SIXES] < 2)
        hit = threats.turn_hit_chance(state, line, may_play_six)
        hit_soon = hit * (their_order < order)
        missed_soon *= 1 - hit_soon
        missed_later *= 1 - (hit - hit_soon)
        out[at + layout.RISK + gap - 1] += 4 * hit * worth
        out[theirs + layout.PREY + 3 - gap] += 4 * hit * worth  # to them, the gap is `4 - gap`
        out[theirs + layout.STRIKE] += 4 * hit_soon * worth
        out[theirs + layout.STRIKE_PLAIN] += 4 * hit_soon

    bands = all_near, all_middle, all_distant, all_far
    if sheltered:
        _add_sheltered(out, at, progress, bands, in_block)
    else:
        _add_exposed(out, at, progress, bands, 1 - missed_soon, 1 - missed_later)


@jitable
def _add_sheltered(out: Any, at: int, progress: int, bands: Bands, in_block: int) -> None:
    near, middle, distant, far = bands
    share = progress * (1 / LAST)
    _add_thrice(out, at + layout.BESIEGED_6, near * 0.5, share)
    _add_thrice(out, at + layout.BESIEGED_24, (2 * middle + distant) * 0.125, share)
    _add_thrice(out, at + layout.IN_BLOCK, in_block * 0.5, share)
    out[at + layout.HOLDING_6] += in_block * near * 0.25
    out[at + layout.HOLDING_FAR] += in_block * (middle + distant + far) * 0.125
    out[at + layout.SAFE] += (1 - in_block) * worth_of(progress)


@jitable
def _add_exposed(
    out: Any, at: int, progress: int, bands: Bands, hit_soon: float, hit_later: float
) -> None:
    _, middle, distant, far = bands
    share = progress * (1 / LAST)
    _add_thrice(out, at + layout.EXPOSED, 1.0, share)
    _add_thrice(out, at + layout.HIT_SOON, 6 * hit_soon, share)
    _add_thrice(out, at + layout.HIT_LATER, 6 * hit_later, share)
    _add_thrice(out, at + layout.CHASED_12, middle * 1.0, share)
    _add_thrice(out, at + layout.CHASED_24, distant * 0.5, share)
    _add_thrice(out, at + layout.CHASED_FAR, far * 0.25, share)


@jitable
def _add_thrice(out: Any, at: int, amount: float, share: float) -> None:
    """Plain, by `share`, and by that squared. It is the share of the track behind a pawn."""
    out[at] += amount * 0.5
    out[at + 1] += amount * share
    out[at + 2] += amount * share * share
