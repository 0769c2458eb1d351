"""What a move does: the one description that observations, players and the coach read."""

from typing import NamedTuple

from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, by_progress, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.switches import BLOCKS
from ludo_env.support.bits import bit_length
from ludo_env.support.jit import jitable


class Outlook(NamedTuple):
    """The board for the pawns of one seat, as sets of places by its progress."""

    seat: int
    safe: int
    prey: int  # where a pawn would capture
    company: int  # where a pawn would stand in a block of its own colour
    danger: int  # where one roll of an opponent could capture it


class Move(NamedTuple):
    """A move, as it looks on the board before it is played."""

    origin: int  # the pawn's progress before the move
    target: int  # and after it
    victims: int  # a bit `4 * seat + index` for each pawn that it captures
    comes_out: bool
    leaves_track: bool  # for the column or home
    comes_home: bool
    lands_safe: bool
    lands_in_block: bool
    starts_in_danger: bool
    lands_in_danger: bool
    rolls_again: bool


@jitable
def outlook(state: State, seat: int) -> Outlook:
    company = state[core.OCCUPIED + seat] if state[core.RULES] & BLOCKS else 0
    return Outlook(
        seat,
        by_progress(core.safe_squares(state), seat),
        by_progress(core.prey(state, seat), seat),
        by_progress(company, seat),
        threats.exposure(state, seat),
    )


@jitable
def describe(state: State, view: Outlook, die: int, pawn: int, may_move: int = 1) -> Move:
    """With `may_move` 0, the pawn lands nowhere. Its target and `rolls_again` then mean nothing."""
    origin = state[4 * view.seat + pawn]
    target = core.landing(origin, die)
    lands_on = may_move << target  # a set of one place or none, so that few tests need a branch
    victims = core.victims(state, view.seat, target) if lands_on & view.prey else 0
    comes_out = origin == YARD
    leaves_track = (origin <= LAST) & (lands_on >> (LAST + 1) != 0)
    comes_home = lands_on >> HOME != 0
    lands_safe = lands_on & view.safe != 0
    lands_in_block = lands_on & view.company != 0
    starts_in_danger = ((view.danger << 1) >> (origin + 1)) & 1 != 0  # by one more, for the yard
    lands_in_danger = lands_on & view.danger & ~view.company != 0
    rolls_again = core.rolls_again(state, die, victims != 0, target == HOME)
    return Move(
        origin,
        target,
        victims,
        comes_out,
        leaves_track,
        comes_home,
        lands_safe,
        lands_in_block,
        starts_in_danger,
        lands_in_danger,
        rolls_again,
    )


@jitable
def furthest_victim(state: State, move: Move) -> int:
    """The highest progress among the pawns that a move captures."""
    left = move.victims
    furthest = YARD
    while left:
        victim = bit_length(left) - 1
        furthest = max(furthest, state[victim])
        left ^= 1 << victim
    return furthest


@jitable
def ends_in_danger(view: Outlook, move: Move) -> bool:
    """`lands_in_danger` after the move, when a victim may hit its start square from the yard."""
    strikes_back = False
    for other in range(4):
        if (move.victims >> (4 * other)) & 0b1111:
            strikes_back |= seen_by(other, view.seat, move.target) == 0
    return move.lands_in_danger or strikes_back


class Story(NamedTuple):
    """A legal move, and what it means for the rolls to come. For people, not for kernels."""

    move: Move
    owner: int  # the seat whose pawn moves
    victims: tuple[tuple[int, int], ...]  # seat and index
    wins: bool
    forms_block: bool
    breaks_block: bool
    attackers_before: int  # how many pawns could capture this one with a single roll
    attackers_after: int
    threatens: bool  # whether it could then capture with a single roll
    starts_safe: bool


def story(state: list[int], die: int, pawn: int) -> Story:
    seat = core.moving(state)
    view = outlook(state, seat)
    move = describe(state, view, die, pawn)
    after = list(state)
    core.play(after, die, pawn)
    blocks_before = state[core.BLOCKED] & state[core.STACKED + seat]
    blocks_after = after[core.BLOCKED] & after[core.STACKED + seat]
    threatens = any(
        (seat, pawn) in threats.attackers(after, other_pawn // 4, after[other_pawn])
        for other_pawn in range(16)
    )
    return Story(
        move=move,
        owner=seat,
        victims=tuple(divmod(victim, 4) for victim in range(16) if move.victims >> victim & 1),
        wins=core.winners(after) != 0,
        forms_block=blocks_after & ~blocks_before != 0,
        breaks_block=blocks_before & ~blocks_after != 0,
        attackers_before=len(threats.attackers(state, seat, move.origin)),
        attackers_after=len(threats.attackers(after, seat, move.target)),
        threatens=threatens,
        starts_safe=move.origin != YARD and (view.safe >> move.origin) & 1 != 0,
    )
