"""Perfect play for two players with one or two pawns each, by value iteration on `core`.

A player's pawns are one of 1,711 unordered pairs of places. The two sit opposite each other,
so a position is the mover's pair, the other's pair and the count of sixes, whoever moves.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core
from ludo_env.engine.board import HOME, NEIGHBOURS, seating
from ludo_env.engine.core import State
from ludo_env.engine.rules import Players, Rules, can_play, checked_state
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array, jitable, kernel
from ludo_env.support.progress import bar

PLACES = HOME + 2
RESIDUAL = 1e-8
# Only a 6 looks at the count of sixes, so a pair of pairs has eight rolls: 1-5, and three 6s.
ROLLS = 8


def _hands(pawns: int) -> int:
    """In how many ways one player's pawns can stand."""
    return math.comb(PLACES + pawns - 1, pawns)


def positions(pawns: int, players: int = 2) -> int:
    return int(3 * _hands(pawns) ** players)


def is_solved(rules: Rules, players: Players) -> bool:
    """Whether a table can hold the game."""
    return seating(players) in ((0, 2), (1, 3)) and rules.pawns <= 2


def require_solvable(rules: Rules, players: Players = 2) -> None:
    if (seats := seating(players)) in NEIGHBOURS:
        raise LudoError("only two players who sit opposite each other can be solved")
    pawns, players = rules.pawns, len(seats) if can_play(rules, len(seats)) else 4
    if not is_solved(rules, players):
        raise LudoError(
            f"{players} players with {pawns} pawns each have {positions(pawns, players):,} "
            f"positions; only two players with one or two pawns ({positions(2):,}) can be solved"
        )


@jitable
def _hand(state: State, seat: int) -> int:
    """The number of a seat's two rear pawns, counted from home. The others must be home."""
    rear = second = 0
    for pawn in range(4 * seat, 4 * seat + 4):
        left = HOME - state[pawn]
        rear, second = max(rear, left), max(second, min(rear, left))
    # Pairs are listed by `second`, whose values begin PLACES, PLACES - 1, ... pairs each.
    earlier = second * PLACES - second * (second - 1) // 2
    return earlier + rear - second


@jitable
def _index(mover: int, other: int) -> int:
    """Pairs of hands in shells: a smaller game comes first, and a pair lies next to its mirror."""
    high, low = max(mover, other), min(mover, other)
    return high * high + 2 * low + (mover < other)


@jitable
def index_of(state: State) -> int:
    turn = state[core.TURN]
    return 3 * _index(_hand(state, turn), _hand(state, turn ^ 2)) + state[core.SIXES]


@kernel
def _link(hands: Array, start: Array, mover: int, state: Array, after: Array, links: Array) -> None:
    """Note where each roll leads from one hand: twice the index, plus 1 if the turn passes."""
    for other in range(len(hands)):
        core.copy_state(start, state)
        state[0], state[1] = hands[mover, 0], hands[mover, 1]
        state[8], state[9] = hands[other, 0], hands[other, 1]
        core.index_state(state)
        own = links[_index(mover, other)]
        for roll in range(ROLLS):
            die, state[core.SIXES] = min(roll + 1, 6), max(roll - 5, 0)
            legal = core.legal_pawns(state, die)
            for pawn in range(2):
                core.copy_state(state, after)
                moved = pawn if (legal >> pawn) & 1 else 1 - pawn
                core.play(after, die, moved if legal else core.NO_PAWN)
                own[roll, pawn] = 2 * index_of(after) + (after[core.TURN] != 0)


@jitable
def _best(links: Array, roll: int, values: Array) -> float:
    best = 0.0
    for pawn in range(2):
        passes = links[roll, pawn] & 1
        best = max(best, passes + (1 - 2 * passes) * values[links[roll, pawn] >> 1])
    return best


@kernel
def _sweep(order: Array, links: Array, values: Array) -> float:
    """Update the values in place. Returns the largest change."""
    change = 0.0
    for pair in order:
        own, plain = links[pair], 0.0
        for roll in range(5):
            plain += _best(own, roll, values)
        for sixes in range(2, -1, -1):
            value = (plain + _best(own, 5 + sixes, values)) / 6
            change = max(change, abs(value - values[3 * pair + sixes]))
            values[3 * pair + sixes] = value
    return change


@kernel
def _look_up(states: Array, values: Array, out: Array) -> None:
    for row in range(len(states)):
        turn, winner = states[row, core.TURN], states[row, core.WINNER]
        chance = 1.0 * (winner == turn)
        if winner == core.NOBODY:
            chance = float(values[index_of(states[row])])
        out[row, turn], out[row, turn ^ 2] = chance, 1 - chance


@dataclass(frozen=True, eq=False)
class Solution:
    """The mover's chance to win in every position, under perfect play."""

    rules: Rules
    values: Array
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


def iterate(rules: Rules, progress: bool = False) -> Solution:
    """Solve a game from nothing."""
    require_solvable(rules)
    left = [(rear, second) for second in range(PLACES) for rear in range(second, PLACES)]
    hands = HOME - np.array(left[: _hands(rules.pawns)], np.int64)
    start = np.array(checked_state(rules, replace(rules.start(2), turn=0)), np.int64)
    links = np.zeros((len(hands) ** 2, ROLLS, 2), np.int32)
    scratch = np.zeros((2, core.STATE_SIZE), np.int64)
    for mover in bar(progress, range(len(hands)), desc="listing moves"):
        _link.compiled(hands, start, mover, scratch[0], scratch[1], links)

    # Hand 0 has every pawn home: those pairs are won or lost, and are not swept.
    values = np.full((len(links), 3), 0.5)
    shells = np.arange(len(hands)) ** 2
    values[shells[1:]], values[shells[1:] + 1] = 0, 1
    order = np.setdiff1d(np.arange(len(links)), np.concatenate([shells, shells[1:] + 1]))
    change, sweeps = 1.0, 0
    digits = -math.log10(RESIDUAL)
    form = "{l_bar}{bar}| {elapsed}{postfix}"
    with bar(progress, desc="solving", total=100, bar_format=form) as shown:
        while change > RESIDUAL:
            change, sweeps = _sweep.compiled(order, links, values.ravel()), sweeps + 1
            shown.set_postfix_str(f"sweep {sweeps}, residual {change:.1e}", refresh=False)
            shown.update(round(-100 * math.log10(max(change, RESIDUAL)) / digits) - shown.n)
    return Solution(rules, values.ravel().astype(np.float32), change, sweeps)
