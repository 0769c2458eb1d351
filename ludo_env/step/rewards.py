"""What a game pays. Every scheme sums to zero over the players, and partners get the same.

`rewards` and `ranking` are those of one game: (4,), by seat.
"""

from ludo_env.engine import core
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.core import State
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, jitable, jitable_large

WIN, RANK, SHAPED = range(3)  # the schemes
WHOLE_WAY = 4 * (HOME - YARD)


@jitable_large
def add_potential(state: State, sign: float, rewards: Array) -> None:
    """Add each side's mean lead over its opponents' mean, as a share of four pawns' whole way.

    A shaped reward is the change in this: `sign` is -1 before a move, and 1 after it.
    """
    total = 0
    for seat in range(4):  # a product, to spare a branch
        total += core.total_progress(state, seat) * core.is_seated(state, seat)
    for seat in range(4):
        if core.is_seated(state, seat):
            sides = count_bits(state[core.SEATED]) // count_bits(core.side(state, seat))
            lead = sides * core.side_progress(state, seat) - total
            rewards[seat] += sign * lead / (WHOLE_WAY * count_bits(core.opponents(state, seat)))


@jitable
def rank(state: State, loser: int, ranking: Array) -> None:
    """Write each seat's place. The side of a `loser`, who forfeited, comes last."""
    for seat in range(4):
        if not core.is_seated(state, seat):
            continue
        ranking[seat] = core.place_of(state, seat)
        if loser == core.NOBODY:
            continue
        if not core.is_opponent(state, loser, seat):
            ranking[seat] = 1 + count_bits(core.opponents(state, seat))
        elif core.standing(state, loser) > core.standing(state, seat):
            # The loser's side stood ahead of this seat, and now drops behind it.
            ranking[seat] -= count_bits(core.side(state, loser))


@jitable_large
def pay(state: State, scheme: int, loser: int, ranking: Array, rewards: Array) -> None:
    """Add the rewards of a game that has ended: by a win, or by the forfeit of a `loser`."""
    # One side gets 1 for its win, or -1 for its forfeit, and its opponents share the opposite.
    decider, prize = (state[core.WINNER], 1.0) if loser == core.NOBODY else (loser, -1.0)
    share = count_bits(core.side(state, decider)) / count_bits(core.opponents(state, decider))
    for seat in range(4):
        if not core.is_seated(state, seat):
            continue
        if scheme == RANK:
            lead = 0  # the players behind this seat, less those ahead of it
            for other in range(4):
                if ranking[other] != 0 and ranking[other] != ranking[seat]:
                    lead += 1 if ranking[other] > ranking[seat] else -1
            rewards[seat] += lead / count_bits(core.opponents(state, seat))
        else:
            rewards[seat] += -prize * share if core.is_opponent(state, decider, seat) else prize
