"""What a game pays. Every scheme sums to zero over the players."""

from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.support.jit import Array, count_bits, shared, shared_large

WIN, RANK, SHAPED = range(3)


@shared_large
def add_potential(state: State, sign: float, rewards: Array) -> None:
    """Add each seat's lead over the others' mean, as a share of four pawns' whole way."""
    players, total = count_bits(state[core.SEATED]), 0
    for seat in range(4):
        total += core.total_progress(state, seat) * core.is_seated(state, seat)
    for seat in range(4):
        if core.is_seated(state, seat):
            lead = players * core.total_progress(state, seat) - total
            rewards[seat] += sign * lead / (228 * (players - 1))


@shared
def rank(state: State, loser: int, ranking: Array) -> None:
    """Write each seat's place. A `loser`, who forfeited, comes last."""
    for seat in range(4):
        if seat == loser:
            ranking[seat] = count_bits(state[core.SEATED])
        elif core.is_seated(state, seat):
            passes = loser != core.NOBODY and core.standing(state, loser) > core.standing(
                state, seat
            )
            ranking[seat] = core.place_of(state, seat) - passes


@shared_large
def pay(state: State, scheme: int, loser: int, ranking: Array, rewards: Array) -> None:
    """Add the rewards of a game that has ended."""
    others = count_bits(state[core.SEATED]) - 1
    for seat in range(4):
        if not core.is_seated(state, seat):
            continue
        if scheme == RANK:
            lead = 0
            for other in range(4):
                if ranking[other] != 0 and ranking[other] != ranking[seat]:
                    lead += 1 if ranking[other] > ranking[seat] else -1
            rewards[seat] += lead / others
        elif loser != core.NOBODY:
            rewards[seat] += -1.0 if seat == loser else 1 / others
        else:
            rewards[seat] += 1.0 if seat == state[core.WINNER] else -1 / others
