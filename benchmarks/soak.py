"""Play random games under all rule sets, check invariants after every roll, and test the dice."""

import argparse
import itertools
import math
import sys

import numpy as np
from tqdm import tqdm

from ludo_env import Rules
from ludo_env.engine import core, dice
from ludo_env.engine.board import HOME, LAST, YARD
from ludo_env.engine.rules import SWITCHES, checked_state
from ludo_env.support.jit import Array, kernel, shared_large
from ludo_env.support.machine import cores
from ludo_env.support.threads import in_order

MAX_ROLLS = 100_000
SEATINGS = [(0, 2), (1, 3), *itertools.combinations(range(4), 3), (0, 1, 2, 3)]
FAULTS = (
    "none",
    "a pawn went astray",
    "colours share a square",
    "wrong turn, sixes or winner",
    "stale index",
    "endless",
)


@shared_large
def fault(before: Array, after: Array, die: int, pawn: int) -> int:
    """An index into FAULTS, from the pawns alone. `before` is used up."""
    seat, mover = before[core.TURN], 4 * before[core.TURN] + pawn if pawn >= 0 else -1
    taken = blocked = finished = 0
    for owner in range(4):
        once = twice = home = 0
        for index in range(4 * owner, 4 * owner + 4):
            was, now = before[index], after[index]
            if index == mover:
                sound = (
                    now
                    == (0 if was == YARD and die == 6 else was + die if was >= 0 else -9)
                    <= HOME
                )
            elif was != now:
                hit = mover >= 0 and (13 * owner + was) % 52 == (13 * seat + after[mover]) % 52
                sound = (
                    hit and owner != seat and now == YARD and was <= LAST and after[mover] <= LAST
                )
            else:
                sound = True
            if not sound:
                return 1
            square = (YARD < now <= LAST) << ((13 * owner + now) % 52)
            once, twice, home = once | square, twice | (once & square), home + (now == HOME)
        if once & taken & ~core.safe_squares(after) or twice & blocked:
            return 2
        taken |= once
        blocked |= twice * (after[core.SWITCHES] & core.BLOCKS)
        if once != after[core.OCCUPIED + owner] or twice != after[core.STACKED + owner]:
            return 4
        finished |= (home == 4) << owner
    winners = 0 if after[core.WINNER] == core.NOBODY else 1 << after[core.WINNER]
    sixes = (before[core.SIXES] + 1) % 3 if die == 6 and not winners else 0
    seated = core.is_seated(after, after[core.TURN])
    if not seated or after[core.SIXES] != sixes or finished & after[core.SEATED] != winners:
        return 3
    return 4 * (blocked != after[core.BLOCKED])


@kernel
def soak(lengths: Array, start: Array, key: int, game: Array, before: Array, pairs: Array) -> int:
    for row in range(len(lengths)):
        dice.deal(game, start, dice.derive(key, row), True)
        noise, last, rolls = dice.scramble(dice.derive(key, row)), 0, 0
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
            last, rolls = die, rolls + 1
        lengths[row] = rolls
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int, default=cores())
    arguments = parser.parse_args()
    switches = itertools.product((False, True), repeat=len(SWITCHES))
    tables = list(itertools.product(switches, range(1, 5), SEATINGS))
    each = math.ceil(arguments.games / len(tables))

    def play(index: int) -> tuple[int, Array, Array]:
        on, pawns, seats = tables[index]
        rules = Rules(**dict(zip(SWITCHES, on, strict=True)), pawns=pawns)
        start = np.array(checked_state(rules, rules.start(seats)))
        lengths, pairs, rows = (
            np.zeros(each, np.int64),
            np.zeros(36, np.int64),
            np.zeros((2, dice.GAME_SIZE), np.int64),
        )
        return (
            soak.compiled(lengths, start, dice.seed_key(index, "soak"), *rows, pairs),
            lengths,
            pairs,
        )

    rolls, longest, pairs = 0, 0, np.zeros(36, np.int64)
    results = tqdm(
        in_order(play, range(len(tables)), arguments.threads), total=len(tables), disable=None
    )
    for table, (found, lengths, counts) in zip(tables, results, strict=True):
        if found:
            print(f"{FAULTS[found]}: switches, pawns and seats {table}")
            return 1
        rolls, longest, pairs = rolls + lengths.sum(), max(longest, lengths.max()), pairs + counts
    chi_squared = ((pairs - pairs.mean()) ** 2 / pairs.mean()).sum()
    print(f"{each * len(tables):,} games at {len(tables)} kinds of table, {rolls:,} rolls.")
    print(f"Every game ended, the longest after {longest:,} rolls, and every invariant held.")
    print(
        f"{pairs.sum():,} pairs of rolls: chi-squared {chi_squared:.1f} at 35 degrees of freedom."
    )
    return int(not 12.3 < chi_squared < 70)  # outside lie about 0.05% of fair dice


if __name__ == "__main__":
    sys.exit(main())
