"""Who could be captured: every measure of danger, for observations, players and the coach.

`reach` and `hit_chance` ignore blocks on the way, as the observation and `heuristic` are defined
to. `attackers`, `risks` and the networks' features heed them.
"""

from typing import NamedTuple

from ludo_env.engine import core
from ludo_env.engine.board import HOME, LAST, YARD, by_progress, by_square, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.switches import NO_SIX_BONUS
from ludo_env.support.bits import bit_length, count_bits, members
from ludo_env.support.jit import jitable

# A line is the pawns behind some square, with bit `LINE - distance` for each. So the six bits from
# `LINE - 6` up are those within one roll. The yard lies 6 before the start square.
LINE = 62
SIX_SQUARES = 0b111111


@jitable
def shelter(state: State, seat: int) -> int:
    """The places, by progress, where a seat's pawns cannot be captured: safe, or in a block."""
    return by_progress(core.safe_squares(state) | core.side_blocks(state, seat), seat)


@jitable
def reach(state: State, seat: int) -> int:
    """The places, by progress, where an opponent could land with one roll."""
    squares = 0
    for gap in range(1, 4):
        other = (seat + gap) & 3
        if gap != 2 or core.partner(state, seat) == seat:  # not a partner
            places = state[core.PLACES + other]
            # Its bits are at `progress + 1`: read by progress, they are one step ahead already.
            one_step = places & ((1 << (LAST + 2)) - 2)  # only the pawns on the track
            up_to_three = one_step | (one_step << 1) | (one_step << 2)
            up_to_six = up_to_three | (up_to_three << 3)
            from_yard = places & 1  # onto the start square
            squares |= by_square(up_to_six | from_yard, other)
    return by_progress(squares, seat)


@jitable
def exposure(state: State, seat: int) -> int:
    """The places, by progress, that are in danger: within reach, and unsheltered."""
    return reach(state, seat) & ~shelter(state, seat)


@jitable
def is_exposed(state: State, seat: int, progress: int) -> bool:
    """Whether a pawn could be captured where it stands, if an opponent got there."""
    return YARD < progress <= LAST and not (shelter(state, seat) >> progress) & 1


class Chase(NamedTuple):
    """How one seat's pawns can come, with bit `progress + 6` for each place."""

    seat: int
    runners: int  # where its pawns stand; the yard is bit 0
    walls: int  # the blocks in its way
    at_start: int  # the line that reaches its start square: the yard, for each face that leaves it


@jitable
def chase(state: State, seat: int) -> Chase:
    places = state[core.PLACES + seat]
    entry_line = core.entry_faces(state) << (LINE - 6)
    runners = ((places >> 1) << 6) | (places & 1)
    walls = core.walls(state, seat) << 6
    at_start = entry_line * (places & 1)  # 0 with an empty yard: a product, to spare a branch
    return Chase(seat, runners, walls, at_start)


@jitable
def pursuers(chasing: Chase, place: int, heeds_blocks: bool) -> int:
    """The line of a seat's pawns that could come to its progress `place`."""
    behind = (1 << (place + 6)) - 1
    # All that lies behind the nearest block on the way.
    cut_off = ((1 << bit_length(chasing.walls & behind)) - 1) >> 1 if heeds_blocks else 0
    line = (chasing.runners & behind & ~cut_off) << (LINE - 6 - place)
    return line if place else chasing.at_start


@jitable
def turn_hit_chance(state: State, line: int, may_play_six: bool) -> float:
    """The chance that a line of pursuers hits in one turn: directly, or after a 6.

    It counts the pairs of rolls that hit, out of 36. Products stand for branches, for speed.
    """
    near = (line >> (LINE - 6)) & SIX_SQUARES  # bit `6 - distance`, for distances 1 to 6
    beyond = (line >> (LINE - 12)) & SIX_SQUARES  # the same, once they have moved a 6
    second_roll = count_bits(near | beyond) * (state[core.RULES] & NO_SIX_BONUS == 0)
    after_six = 6 if near & 1 else second_roll  # where the 6 itself hits, any second roll will do
    without_six = 6 * count_bits(near >> 1)
    return (without_six + after_six * may_play_six) * (1 / 36)


@jitable
def hit_chance(state: State, seat: int, progress: int) -> float:
    """The chance that a pawn is hit, if each opponent has one roll."""
    if not is_exposed(state, seat, progress):
        return 0.0
    missed = 1.0
    for gap in range(1, 4):
        if core.is_opponent(state, seat, (seat + gap) & 3):
            other = core.owner(state, (seat + gap) & 3)
            place = seen_by(other, seat, progress)
            if place <= LAST:
                line = pursuers(chase(state, other), place, False)
                missed *= 1 - count_bits(line >> (LINE - 6)) / 6
    return 1 - missed


def attackers(state: State, seat: int, progress: int) -> list[tuple[int, int]]:
    """The seat and index of each pawn that could capture this one with a single roll."""
    if not is_exposed(state, seat, progress):
        return []
    found = []
    for other in range(4):
        place = seen_by(other, seat, progress)
        if core.is_opponent(state, seat, other) and place <= LAST:
            line = pursuers(chase(state, other), place, True)
            for pawn in range(4):
                origin = state[4 * other + pawn]
                distance = place + 6 if origin == YARD else place - origin
                if 1 <= distance <= 6 and line >> (LINE - distance) & 1:
                    found.append((other, pawn))
    return found


def _hits_in_turn(state: list[int], seat: int, rolls: int) -> list[float]:
    """For each pawn of `seat`: the chance that the mover can capture it within so many rolls."""
    hunter = core.moving(state)
    chances = [0.0] * 4
    for die in range(1, 7):
        best = [0.0] * 4  # for each pawn, by the move that is worst for that pawn
        choices = members(core.distinct(state, core.legal_pawns(state, die)))
        for pawn in choices or (core.NO_PAWN,):
            target = victims = 0
            if pawn != core.NO_PAWN:
                target = core.landing(state[4 * hunter + pawn], die)
                victims = core.victims(state, hunter, target)
            later = [0.0] * 4
            if rolls > 1 and core.rolls_again(state, die, victims != 0, target == HOME):
                after = state.copy()
                core.play(after, die, pawn)
                if after[core.WINNER] == core.NOBODY:
                    later = _hits_in_turn(after, seat, rolls - 1)
            for index in range(4):
                hit_now = (victims >> (4 * seat + index)) & 1
                best[index] = max(best[index], later[index], hit_now)
        chances = [chance + most / 6 for chance, most in zip(chances, best, strict=True)]
    return chances


def hits(state: list[int], hunter: int, seat: int) -> list[float]:
    """For each pawn of `seat`: the chance that one turn of the hunter's can capture it."""
    hunters_turn = state.copy()
    hunters_turn[core.TURN] = hunter
    hunters_turn[core.SIXES] = 0
    return _hits_in_turn(hunters_turn, seat, rolls=3)


def risks(state: list[int], seat: int) -> list[float]:
    """For each pawn, the chance of being hit where it stands, if every opponent tries for it.

    Each opponent has one turn on the board as it is, with up to three rolls. For people: it
    plays out every roll, and so heeds every rule.
    """
    pawns = state[4 * seat : 4 * seat + 4]
    if not any(is_exposed(state, seat, progress) for progress in pawns):
        return [0.0] * 4
    missed = [1.0] * 4
    for other in members(core.opponents(state, seat)):
        found = hits(state, other, seat)
        missed = [chance * (1 - hit) for chance, hit in zip(missed, found, strict=True)]
    return [1 - chance for chance in missed]
