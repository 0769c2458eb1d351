"""Perfect play for two players with one or two pawns each, by value iteration on `core`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ludo_agents.solver.numbering import SIX_COUNTS, all_hands, index_of, pair_of, positions
from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core
from ludo_env.engine.board import NEIGHBOURS, seating
from ludo_env.engine.rules import Players, Rules, can_play, checked_state
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array, jitable, kernel
from ludo_env.support.progress import bar

RESIDUAL = 1e-8  # the sweeps end when no value changes by more
# Only a 6 looks at the count of sixes, so a pair of hands has eight rolls: 1-5, and three 6s.
FIRST_SIX = 5
ROLLS = FIRST_SIX + SIX_COUNTS
# The seats of the mover and of the other, while moves are listed.
RED = 0
GREEN = 2


def is_solved(rules: Rules, players: Players) -> bool:
    """Whether a table can hold the game."""
    return seating(players) in ((0, 2), (1, 3)) and rules.pawns <= 2


def require_solvable(rules: Rules, players: Players = 2) -> None:
    seats = seating(players)
    if seats in NEIGHBOURS:
        raise LudoError("only two players who sit opposite each other can be solved")
    count = len(seats) if can_play(rules, len(seats)) else 4  # teams need four
    if not is_solved(rules, count):
        raise LudoError(
            f"{count} players with {rules.pawns} pawns each have {positions(rules.pawns, count):,} "
            f"positions; only two players with one or two pawns ({positions(2):,}) can be solved"
        )


@kernel
def _link(hands: Array, start: Array, mover: int, state: Array, after: Array, links: Array) -> None:
    """Fill in the links of one hand against every other. `state` and `after` are scratch."""
    for other in range(len(hands)):
        core.copy_state(start, state)
        for pawn in range(2):
            state[4 * RED + pawn] = hands[mover, pawn]
            state[4 * GREEN + pawn] = hands[other, pawn]
        core.index_state(state)
        moves = links[pair_of(mover, other)]
        for roll in range(ROLLS):
            die = min(roll + 1, 6)
            state[core.SIXES] = max(roll - FIRST_SIX, 0)
            legal = core.legal_pawns(state, die)
            for pawn in range(2):
                core.copy_state(state, after)
                moved = pawn if (legal >> pawn) & 1 else 1 - pawn
                core.play(after, die, moved if legal else core.NO_PAWN)
                moves[roll, pawn] = 2 * index_of(after) + (after[core.TURN] != RED)


@jitable
def _best(moves: Array, roll: int, values: Array) -> float:
    """The mover's chance after its better move. `moves` is (ROLLS, 2): one pair's links."""
    best = 0.0
    for pawn in range(2):
        passes = moves[roll, pawn] & 1
        value = values[moves[roll, pawn] >> 1]
        best = max(best, passes + (1 - 2 * passes) * value)  # 1 - value if so, without a branch
    return best


@kernel
def _sweep(pairs: Array, links: Array, values: Array) -> float:
    """Update these pairs' values in place. Returns the largest change."""
    change = 0.0
    for pair in pairs:
        moves = links[pair]
        below_six = 0.0
        for roll in range(FIRST_SIX):
            below_six += _best(moves, roll, values)
        for sixes in range(SIX_COUNTS - 1, -1, -1):
            index = SIX_COUNTS * pair + sixes
            value = (below_six + _best(moves, FIRST_SIX + sixes, values)) / 6
            change = max(change, abs(value - values[index]))
            values[index] = value
    return change


@kernel
def _look_up(states: Array, values: Array, out: Array) -> None:
    """`out` is (states, 4), by seat."""
    for row in range(len(states)):
        turn = states[row, core.TURN]
        winner = states[row, core.WINNER]
        if winner == core.NOBODY:
            chance = float(values[index_of(states[row])])
        else:
            chance = 1.0 if winner == turn else 0.0
        out[row, turn] = chance
        out[row, turn ^ 2] = 1 - chance


@dataclass(frozen=True, eq=False)
class Solution:
    """The mover's chance to win in every position, under perfect play."""

    rules: Rules
    values: Array  # (positions,), by `index_of`
    residual: float  # the largest change in the last sweep
    sweeps: int

    @property
    def first_player_chance(self) -> float:
        start = checked_state(self.rules, self.rules.start(2))
        return float(self.values[index_of(start)])

    def __call__(self, states: States) -> Array:
        """As an `Evaluator`, for states that it covers."""
        out = np.zeros((len(states), 4))
        _look_up(rows_of(states), self.values, out)
        return out


def _links(rules: Rules, hands: Array, progress: bool) -> Array:
    """(pairs, ROLLS, 2): where each roll leads with each pawn.

    A link is twice the index of that position, plus 1 if the turn passes. A pawn that cannot move
    has the other's link.
    """
    start = np.array(checked_state(rules, replace(rules.start(2), turn=RED)), np.int64)
    links = np.zeros((len(hands) ** 2, ROLLS, 2), np.int32)
    state, after = np.zeros((2, core.STATE_SIZE), np.int64)
    for mover in bar(progress, range(len(hands)), desc="listing moves"):
        _link.compiled(hands, start, mover, state, after, links)
    return links


def _first_values(hands: int) -> tuple[Array, Array]:
    """A guess for every position, and the pairs of hands whose game is not over."""
    values = np.full((hands**2, SIX_COUNTS), 0.5)
    both_home = 0
    lost = np.arange(1, hands) ** 2  # each `pair_of(hand, 0)`
    won = lost + 1  # their mirrors
    values[lost] = 0
    values[won] = 1
    return values.ravel(), np.setdiff1d(np.arange(hands**2), [both_home, *lost, *won])


def iterate(rules: Rules, progress: bool = False) -> Solution:
    """Solve a game from nothing."""
    require_solvable(rules)
    hands = all_hands(rules.pawns)
    links = _links(rules, hands, progress)
    values, undecided = _first_values(len(hands))
    change = 1.0
    sweeps = 0
    form = "{l_bar}{bar}| {elapsed}{postfix}"
    with bar(progress, desc="solving", total=100, bar_format=form) as shown:
        while change > RESIDUAL:
            change = _sweep.compiled(undecided, links, values)
            sweeps += 1
            # How many of the wanted digits have settled.
            percent = 100 * math.log10(max(change, RESIDUAL)) / math.log10(RESIDUAL)
            shown.set_postfix_str(f"sweep {sweeps}, residual {change:.1e}", refresh=False)
            shown.update(round(percent) - shown.n)
    return Solution(rules, values.astype(np.float32), change, sweeps)
