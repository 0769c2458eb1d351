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
    prey: int
    company: int  # where a pawn would stand in a block of its own colour
    danger: int


class Move(NamedTuple):
    """A move, as it looks on the board before it is played."""

    origin: int
    target: int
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
def describe(state: State, view: Outlook, die: int, pawn: int, may: int = 1) -> Move:
    """A pawn that `may` not move lands nowhere. Its target and its roll mean nothing."""
    origin = state[4 * view.seat + pawn]
    target = core.landing(origin, die)
    spot = may << target
    victims = core.victims(state, view.seat, target) if spot & view.prey else 0
    return Move(
        origin,
        target,
        victims,
        origin == YARD,
        (origin <= LAST) & (spot >> (LAST + 1) != 0),
        spot >> HOME != 0,
        spot & view.safe != 0,
        spot & view.company != 0,
        ((view.danger << 1) >> (origin + 1)) & 1 != 0,
        spot & view.danger & ~view.company != 0,
        core.rolls_again(state, die, victims != 0, target == HOME),
    )


@jitable
def furthest_victim(state: State, move: Move) -> int:
    """The highest progress among the pawns that a move captures."""
    left, furthest = move.victims, YARD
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
        if (move.victims >> (4 * other)) & 15:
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
    attackers_before: int
    attackers_after: int
    threatens: bool
    starts_safe: bool


def story(state: list[int], die: int, pawn: int) -> Story:
    seat, after = core.moving(state), list(state)
    move = describe(state, view := outlook(state, seat), die, pawn)
    core.play(after, die, pawn)
    had, has = (board[core.BLOCKED] & board[core.STACKED + seat] for board in (state, after))
    return Story(
        move,
        seat,
        tuple(divmod(victim, 4) for victim in range(16) if move.victims >> victim & 1),
        core.winners(after) != 0,
        has & ~had != 0,
        had & ~has != 0,
        len(threats.attackers(state, seat, move.origin)),
        len(threats.attackers(after, seat, move.target)),
        any((seat, pawn) in threats.attackers(after, at >> 2, after[at]) for at in range(16)),
        (view.safe << 1) >> (move.origin + 1) & 1 != 0,
    )
