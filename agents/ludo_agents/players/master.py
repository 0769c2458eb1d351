"""A player that settles its close decisions by short rollouts.

A *line* is one short game from a position. Its *worth* is the value of its end, less its luck.
Hard, the strong network, plays each line's first rolls and judges its end. Swift, the quick one,
plays the rest and measures the luck. Lines come in rounds, and after each a move that is clearly
behind drops out. The dice follow from the position, so the same one always gets the same move.
It is first turned until the mover is red, since an observation does not say the seat.
"""

from collections.abc import Iterator

import numpy as np

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.lines import Lines, Luck, worths
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States, before_the_roll, rows_of, with_mover_as_red
from ludo_env.bots.match import Match
from ludo_env.engine import core
from ludo_env.engine.dice import derive
from ludo_env.engine.position import Position
from ludo_env.errors import AgentError
from ludo_env.support import jit
from ludo_env.support.jit import Array, kernel

RED = 0
BATCH = 32  # decisions at once, which bounds the memory
ROLLS = {2: 12, 3: 14, 4: 16}  # in a line, by players
HARDS_ROLLS = 4  # later slips of Swift's fall on many different positions, and even out
LINES_BY_ROUND = 18, 36, 72, 144, 216  # in all, for each move that is still in
MOST_LINES = LINES_BY_ROUND[-1]
CLOSE = 0.02  # a move that is further behind by the static values gets no line
TRUST = 24  # the static value counts for so many lines
CLEAR = 1.2  # standard errors behind, at which a move drops out


@kernel
def _dice_keys(rows: Array, out: Array) -> None:
    """A hash of each row's die and pawns."""
    for index in range(len(rows)):
        key = rows[index, core.DIE]
        for pawn in range(16):
            key = derive(key, rows[index, pawn] + 1)
        out[index] = key >> 1  # which leaves room to add a line's number


def _by_true_seat(values: Array, turns: Array) -> Array:
    """(rows, 4): values that are by seat with the mover as red, turned back."""
    return np.take_along_axis(values, (np.arange(4) - turns[:, None]) % 4, axis=1)


def _batches(states: States) -> Iterator[tuple[Array, int]]:
    """Some rows with as many players, and the rolls in each of their lines."""
    players = states.seated.sum(axis=1)
    for count, rolls in ROLLS.items():
        alike = np.flatnonzero(players == count)
        for start in range(0, len(alike), BATCH):
            yield alike[start : start + BATCH], rolls


def _keys_of(states: States) -> Array:
    """(states,): the keys of the dice of their lines."""
    keys = np.empty(len(states), np.int64)
    _dice_keys(rows_of(states), keys)
    return keys


def _with_static_values(totals: Array, lines: int, static_values: Array) -> Array:
    """The mean of so many lines, whose worths add up to `totals`, and of the static values."""
    means: Array = (totals + TRUST * static_values) / (lines + TRUST)
    return means


def _standard_errors(gaps: Array) -> Array:
    """(moves,): of the mean of each row of (moves, lines)."""
    errors: Array = gaps.std(axis=1) / np.sqrt(gaps.shape[1] - 1)
    return errors


class Master(ValueAgent):
    slow = True
    has_quick_values = False

    def __init__(self, hard: Evaluator, swift: Evaluator) -> None:
        super().__init__("master", hard)
        self.quick_values = swift

    def looking_ahead(self, depth: int) -> ValueAgent:
        if depth:
            raise AgentError(
                f"master's rollouts look further than {depth} rolls already, so it takes no "
                f"lookahead. Did you mean hard+{depth}?"
            )
        return Master(self.static_values, self.quick_values)

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        moves = self._searched_moves(states, choices_only=True)
        pawns: Array = moves.pawns[moves.best()]
        return pawns

    def values(self, states: States) -> Array:
        """(rows, 4), by seat: from as many lines of each position as a close move gets."""
        states = before_the_roll(states)
        values = self.static_values(states)
        running = np.flatnonzero(~states.winners.any(axis=1))
        turned = with_mover_as_red(states[running])
        with jit.force(compiled=True):  # interpreted, one answer would take minutes
            for rows, rolls in _batches(turned):
                lines = Lines.of(turned[rows], _keys_of(turned[rows]), range(MOST_LINES), rolls)
                totals = self._worths(lines, len(rows)).sum(axis=1)
                true_rows = running[rows]
                totals = _by_true_seat(totals, states.turn[true_rows])
                values[true_rows] = _with_static_values(totals, MOST_LINES, values[true_rows])
        return values.clip(0, 1)

    def judged_moves(self, states: States, choices_only: bool = False) -> Moves:
        """As its search leaves them. Where one move is clearly best, it searches none."""
        moves = self._searched_moves(states, choices_only)
        moves.revalue(moves.values.clip(0, 1))
        return moves

    def _searched_moves(self, states: States, choices_only: bool) -> Moves:
        """Without their luck, values may lie just outside 0 to 1. Their order still counts."""
        moves = Moves(self.static_values, states, choices_only)
        has_choice = np.flatnonzero(np.bincount(moves.origins, minlength=len(states)) > 1)
        turned = with_mover_as_red(states[has_choice])
        values = moves.values
        with jit.force(compiled=True):
            for rows, rolls in _batches(turned):
                of_these_rows = np.isin(moves.origins, has_choice[rows])  # (moves,)
                turns = states.turn[moves.origins[of_these_rows]]
                values[of_these_rows] = _by_true_seat(self._search(turned[rows], rolls), turns)
        moves.revalue(values)
        return moves

    def _search(self, states: States, rolls: int, close: float = CLOSE) -> Array:
        """(moves, 4), by seat: the chances after each move. Red moves, and has a choice."""
        moves = Moves(self.static_values, states)
        keys = _keys_of(states)
        row_of = moves.origins  # (moves,)
        values = moves.values.copy()  # (moves, 4): as far as they are known
        leaders = moves.best()[row_of]  # (moves,): the best move of each one's row
        behind = values[leaders] - values  # (moves, 4): as it was when a move was last compared
        is_in = behind[:, RED] < close  # (moves,): whether it may yet be chosen
        line_worths = np.zeros((len(row_of), MOST_LINES, 4))  # (moves, lines, 4)
        played = 0
        for count in LINES_BY_ROUND:
            has_rival = np.bincount(row_of, weights=is_in)[row_of] > 1
            rivals = np.flatnonzero(is_in & has_rival)
            if not len(rivals):
                break
            lines = Lines.of(moves.after[rivals], keys[row_of[rivals]], range(played, count), rolls)
            line_worths[rivals, played:count] = self._worths(lines, len(rivals))
            played = count
            totals = line_worths[rivals].sum(axis=1)
            values[rivals] = _with_static_values(totals, count, moves.values[rivals])
            leaders = moves.best(np.where(is_in, values[:, RED], -np.inf))[row_of]

            their_leaders = leaders[rivals]
            behind[rivals] = values[their_leaders] - values[rivals]
            gaps = line_worths[their_leaders, :count, RED] - line_worths[rivals, :count, RED]
            is_unclear = behind[rivals, RED] < CLEAR * _standard_errors(gaps)
            is_in[rivals] = is_unclear | (their_leaders == rivals)
        # On shared dice, a difference is far surer than a level. So a move keeps its distance.
        chances: Array = values[leaders] - behind
        return chances

    def _worths(self, lines: Lines, starts: int) -> Array:
        """(starts, lines, 4), by seat."""
        luck = Luck(len(lines.dice), self.quick_values)

        def values_in_a_line(states: States) -> Array:
            evaluator = self.static_values if luck.rolls < HARDS_ROLLS else self.quick_values
            return evaluator(states)

        player = ValueAgent("line", values_in_a_line)
        match = Match([player], lines.starts, 0, lines.dice, lines.lineups, {"luck": luck})
        match.judge = self.static_values
        return worths(match.play(), starts).swapaxes(0, 1)

    def warm_up(self) -> None:
        """Have its kernels compiled or loaded, which its first close decision would wait for."""
        states = States.of("star", [Position.parse("red=3,9,y,y green=4,y,y,y turn=red")], [2])
        with jit.force(compiled=True):
            self._search(with_mover_as_red(states), ROLLS[2], close=1)
