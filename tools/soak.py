"""Play random games under all rule sets, check invariants after every roll, and test the dice."""

import argparse
import itertools
import math
import sys
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ludo_env.engine import core, dice
from ludo_env.engine.board import HOME, LAST, SEATINGS, YARD
from ludo_env.engine.rules import can_play, mixes, opening
from ludo_env.engine.switches import (
    BLOCKS,
    ENTRY_ON_ANY,
    ENTRY_ON_ONE,
    NO_EXACT_HOME,
    NO_SIX_BONUS,
    NO_THREE_SIXES,
    TEAMS,
)
from ludo_env.support.jit import Array, jitable, jitable_large, kernel
from ludo_env.support.machine import cores
from ludo_env.support.threads import in_order, submit

MAX_ROLLS = 100_000
FAULTS = (
    "none",
    "a pawn went astray",
    "colours share a square",
    "wrong turn, sixes or winner",
    "stale index",
    "endless",
)


@jitable
def is_home(state: Array, seat: int) -> bool:
    return (
        state[4 * seat] + state[4 * seat + 1] + state[4 * seat + 2] + state[4 * seat + 3]
        == 4 * HOME
    )


@jitable
def arrival(rules: int, was: int, die: int) -> int:
    """Where a pawn that moved must stand; -9 if it could not have moved."""
    if was == YARD:
        comes_out = die == 6 or rules & ENTRY_ON_ANY or (die == 1 and rules & ENTRY_ON_ONE)
        return 0 if comes_out else -9
    if was + die <= HOME:
        return was + die
    return HOME if was < HOME and rules & NO_EXACT_HOME else -9


@jitable_large
def fault(before: Array, after: Array, die: int, pawn: int) -> int:
    """An index into FAULTS, from the pawns alone."""
    rules = before[core.RULES]
    turn = before[core.TURN]
    across = 2 if rules & TEAMS else 0  # a seat's partner is `seat ^ across`
    seat = turn ^ across if is_home(before, turn) else turn
    mover = 4 * seat + pawn if pawn >= 0 else -1
    taken = blocked = finished = rivals = rival_blocks = 0
    for owner in (0, 2, 1, 3):
        if not across or owner < 2:  # the squares of earlier sides
            rivals = taken
            rival_blocks = blocked
        once = twice = 0
        for index in range(4 * owner, 4 * owner + 4):
            was = before[index]
            now = after[index]
            if index == mover:
                sound = now == arrival(rules, was, die)
            elif was != now:
                hit = mover >= 0 and (13 * owner + was) % 52 == (13 * seat + after[mover]) % 52
                is_prey = owner != seat and owner != seat ^ across and was <= LAST
                sound = hit and is_prey and now == YARD and after[mover] <= LAST
            else:
                sound = True
            if not sound:
                return 1
            square = (YARD < now <= LAST) << ((13 * owner + now) % 52)
            twice |= once & square
            once |= square
        if once & rivals & ~core.safe_squares(after) or twice & rival_blocks:
            return 2
        taken |= once
        blocked |= twice * (rules & BLOCKS)
        if once != after[core.OCCUPIED + owner] or twice != after[core.STACKED + owner]:
            return 4
        finished |= (is_home(after, owner) and is_home(after, owner ^ across)) << owner
    winners = core.winners(after)
    keeps_turn = after[core.TURN] == turn
    counts = die == 6 and keeps_turn and not winners and not rules & NO_THREE_SIXES
    must_keep = die == 6 and before[core.SIXES] < 2 and not rules & NO_SIX_BONUS
    if after[core.SIXES] != (before[core.SIXES] + 1) * counts or after[core.SIXES] > 2:
        return 3
    if not core.is_seated(after, after[core.TURN]) or (must_keep and not keeps_turn):
        return 3
    return 3 if finished & after[core.SEATED] != winners else 4 * (blocked != after[core.BLOCKED])


@kernel
def soak(lengths: Array, start: Array, key: int, game: Array, before: Array, pairs: Array) -> int:
    for row in range(len(lengths)):
        dice.deal(game, start, dice.derive(key, row), True)
        noise = dice.scramble(dice.derive(key, row))
        last = 0
        rolls = 0
        while game[core.WINNER] == core.NOBODY:
            core.copy_state(game, before)
            die = dice.roll(game)
            pawn = dice.any_of(core.legal_pawns(game, die), dice.derive(noise, rolls))
            core.play(game, die, pawn)
            found = 5 if rolls == MAX_ROLLS else fault(before, game, die, pawn)
            if found:
                return found
            # Only the first rolls count: when a game stops depends on its dice.
            if rolls % 2 and rolls < 8 * start[core.PAWNS]:
                pairs[6 * (last - 1) + die - 1] += 1
            last = die
            rolls = rolls + 1
        lengths[row] = rolls
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int, default=cores())
    arguments = parser.parse_args()
    every = itertools.product(mixes(), range(1, 5), SEATINGS)
    setups = [(rules, pawns, seats) for rules, pawns, seats in every if can_play(rules, len(seats))]
    each = math.ceil(arguments.games / len(setups))

    def play(index: int) -> tuple[int, Array, Array]:
        rules, pawns, seats = setups[index]
        start = opening(replace(rules, pawns=pawns), seats)
        lengths = np.zeros(each, np.int64)
        pairs = np.zeros(36, np.int64)
        rows = np.zeros((2, dice.GAME_SIZE), np.int64)
        return (
            soak.compiled(lengths, start, dice.seed_key(index, "soak"), *rows, pairs),
            lengths,
            pairs,
        )

    rolls = 0
    longest = 0
    pairs = np.zeros(36, np.int64)
    results = in_order(lambda index: submit(play, index), range(len(setups)), arguments.threads)
    for index, (found, lengths, counts) in tqdm(results, total=len(setups), disable=None):
        if found:
            print(f"{FAULTS[found]}: rules, pawns and seats {setups[index]}")
            return 1
        rolls = rolls + lengths.sum()
        longest = max(longest, lengths.max())
        pairs = pairs + counts
    chi_squared = ((pairs - pairs.mean()) ** 2 / pairs.mean()).sum()
    print(f"{each * len(setups):,} games in {len(setups)} setups, {rolls:,} rolls.")
    print(f"Every game ended, the longest after {longest:,} rolls, and every invariant held.")
    print(
        f"{pairs.sum():,} pairs of rolls: chi-squared {chi_squared:.1f} at 35 degrees of freedom."
    )
    return int(not 12.3 < chi_squared < 70)  # outside lie about 0.05% of fair dice


if __name__ == "__main__":
    sys.exit(main())
