"""Many positions as arrays: the door to the compiled engine, for users and for our own agents."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ludo_env.arrays.decoding import decode
from ludo_env.arrays.observation import check_kind, observations
from ludo_env.engine import core, easel, rows
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.position import Position, as_position, from_state
from ludo_env.engine.rules import (
    Rules,
    as_rules,
    check_move,
    checked_state,
    rules_name,
    rules_of,
    switch_bits,
)
from ludo_env.engine.switches import TEAMS
from ludo_env.errors import IllegalMoveError, LudoError, PositionError
from ludo_env.support.bits import members
from ludo_env.support.checks import as_array, brief, flag, integer, integers
from ludo_env.support.jit import Array

SHOWN = 6  # rows that a notebook draws
_SEATS = np.arange(4)
_SEAT_BITS = 1 << _SEATS
_MASKS = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.int8)  # (16, 4): each number's bits


class Afterstates(NamedTuple):
    after: "States"  # before the next roll
    rows: Array  # (afterstates,): the row that each came from
    pawns: Array  # (afterstates,): the pawn that was moved


class States:
    """Positions, each with its rules and perhaps a die to play. Immutable, and always valid."""

    __slots__ = ("_rows",)
    _rows: Array  # (rows, ROLLED_SIZE), int64: the rolled states of `core`

    def __init__(
        self,
        rules: Rules | str | Sequence[Rules | str],
        pawns: Any,
        turn: Any,
        sixes: Any = 0,
        die: Any = 0,
        seated: Any = True,
    ) -> None:
        """From arrays like this class's own. All but `pawns` may be one value for every row."""
        given = integers(pawns, "pawns", PositionError)
        if given.shape[1:] != (4, 4):
            raise PositionError(f"pawns must have shape (rows, 4, 4), not {given.shape}")
        count = len(given)
        in_use = _for_each(as_array(seated, "seats in use"), "seated", (count, 4), 0, 1)
        progress = _for_each(given, "pawns", given.shape, YARD, HOME)
        array = _blank(count)
        array[:, :16] = np.where(in_use[:, :, None], progress, HOME).reshape(count, 16)
        array[:, core.SEATED] = in_use @ _SEAT_BITS
        array[:, core.TURN] = _for_each(integers(turn, "turns"), "turn", (count,), 0, 3)
        array[:, core.SIXES] = _for_each(integers(sixes, "sixes"), "sixes", (count,), 0, 2)
        array[:, core.DIE] = _for_each(integers(die, "dice"), "the die", (count,), 0, 6)
        rule_sets = _rule_sets(rules, count)
        array[:, core.RULES] = [switch_bits(rule_set) for rule_set in rule_sets]
        array[:, core.PAWNS] = [rule_set.pawns for rule_set in rule_sets]
        if seated is True:
            array[:, core.SEATED] -= _empty_seats(array, given)
        self._rows = array
        if (row := rows.complete(array)) >= 0:
            with _naming(row):  # one of these calls says what is wrong
                checked_state(rule_sets[row % len(rule_sets)], self.position(row))

    @classmethod
    def of(
        cls,
        rules: Rules | str | Sequence[Rules | str],
        positions: Iterable[Position | str],
        dice: Any = None,
    ) -> "States":
        """From positions or their text. A die of 0 or None is not yet rolled."""
        if isinstance(positions, Position | str) or not np.iterable(positions):
            raise LudoError("expected a list of positions; put a single one in a list")
        listed = list(positions)
        rule_sets = _rule_sets(rules, len(listed))
        array = _blank(len(listed))
        for row, given in enumerate(listed):
            with _naming(row):
                state = checked_state(rule_sets[row % len(rule_sets)], as_position(given))
                array[row, : core.STATE_SIZE] = state
        if dice is not None:
            if isinstance(dice, list | tuple):
                dice = [0 if die is None else die for die in dice]
            array[:, core.DIE] = _for_each(integers(dice, "dice"), "the die", (len(array),), 0, 6)
            rows.complete(array)
        return from_rows(array)

    @classmethod
    def from_observations(cls, observations: Any) -> "States":
        """The inverse of `observe`, with each observer at seat 0. A narrowed mask holds."""
        return from_rows(decode(observations)[0])

    @classmethod
    def concatenate(cls, parts: Iterable["States"]) -> "States":
        return from_rows(np.concatenate([_blank(0), *map(rows_of, parts)]))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, which: Any) -> "States":
        """Some rows, chosen as in NumPy. One number gives one row."""
        if isinstance(which, slice):
            return from_rows(np.ascontiguousarray(self._rows[which]))
        index = which if type(which) is np.ndarray else as_array(which, "rows")
        are_rows = index.ndim <= 1 and (index.dtype.kind in "iub" or not index.size)
        if isinstance(which, tuple) or not are_rows:
            raise RowError(f"expected row numbers, a mask or a slice, not {brief(which)}")
        try:
            numbers = np.arange(len(self))[index] if index.dtype.kind == "b" else index
            return from_rows(self._rows.take(numbers.ravel().astype(np.intp), axis=0))
        except IndexError as error:
            raise RowError(f"there are {len(self)} rows: {error}") from None

    def __repr__(self) -> str:
        noun = "position" if len(self) == 1 else "positions"
        return f"<States of {len(self):,} {noun}>"

    def _repr_png_(self) -> bytes | None:
        """A few rows show as boards. More show only as their number."""
        if not 0 < len(self) <= SHOWN:
            return None
        shown = range(len(self))
        boards = [(self.position(row), self.rules(row), int(self.die[row])) for row in shown]
        return easel.png(boards, [f"row {row}: {rules_name(self.rules(row))}" for row in shown])

    def _column(self, item: int) -> Array:
        return _frozen(self._rows[:, item].copy())

    @property
    def pawns(self) -> Array:
        """(rows, 4, 4): the progress of each seat's pawns. An empty seat's lie at home."""
        return _frozen(self._rows[:, :16].copy().reshape(-1, 4, 4))

    @property
    def turn(self) -> Array:
        return self._column(core.TURN)

    @property
    def sixes(self) -> Array:
        return self._column(core.SIXES)

    @property
    def die(self) -> Array:
        """The roll to play; 0 where it is not yet rolled."""
        return self._column(core.DIE)

    @property
    def game(self) -> Array:
        """Which game of an environment or an arena each row is from. Else its first row number."""
        return self._column(core.GAME)

    @property
    def owner(self) -> Array:
        """The seat whose pawns move: `turn`, or its partner once its own pawns are home."""
        owners, _ = self._sides()
        return _frozen(owners)

    @property
    def seated(self) -> Array:
        """(rows, 4): which seats are in use."""
        return _frozen(_MASKS[self._rows[:, core.SEATED]].view(np.bool_))

    @property
    def winners(self) -> Array:
        """(rows, 4): which seats have won."""
        _, winners = self._sides()
        return _frozen(_MASKS[winners].view(np.bool_))

    @property
    def action_mask(self) -> Array:
        """(rows, 4), int8: which pawns may move."""
        return _frozen(_MASKS[self._rows[:, core.LEGAL]])

    def _sides(self) -> tuple[Array, Array]:
        """For each row: the seat whose pawns move, and a bit for each seat that has won."""
        owners = np.empty(len(self), np.int64)
        winners = np.empty(len(self), np.int64)
        rows.sides(self._rows, owners, winners)
        return owners, winners

    def _row(self, row: int) -> list[int]:
        state: list[int] = self._rows[integer(row, "the row", -len(self), len(self) - 1)].tolist()
        return state

    def position(self, row: int) -> Position:
        return from_state(self._row(row))

    def rules(self, row: int) -> Rules:
        return rules_of(self._row(row))

    def roll(self, dice: Any) -> "States":
        """The same positions, with a die for each to play, or one for all."""
        faces = _for_each(integers(dice, "dice"), "the die", (len(self),), 0, 6)
        out = np.empty_like(self._rows)
        if (row := rows.roll(self._rows, faces, out)) >= 0:
            raise LudoError(f"row {row}: the die must be a whole number from 1 to 6, not 0")
        return from_rows(out)

    def play(self, pawns: Any) -> "States":
        """The positions before the next roll. -1 is for a row where no pawn may move."""
        given = integers(pawns, "pawns", IllegalMoveError)
        chosen = _for_each(given, "the pawn", (len(self),), core.NO_PAWN, 3, IllegalMoveError)
        out = np.empty_like(self._rows)
        if (row := rows.play(self._rows, chosen, out)) >= 0:
            with _naming(row):
                refuse(self._row(row), int(chosen[row]))
        return from_rows(out)

    def afterstates(self, *, distinct: bool = False, passes: bool = False) -> Afterstates:
        """Where every legal move leads, by row and then by pawn.

        `distinct` keeps only the first of pawns that stand together. `passes` adds each row that
        has no move, with pawn -1: the turn passed on, or the same position if it has no roll.
        """
        distinct = flag(distinct, "distinct")
        passes = flag(passes, "passes")
        count = rows.count_afterstates(self._rows, distinct, passes)
        after = np.empty((count, core.ROLLED_SIZE), np.int64)
        origins, pawns = np.empty((2, count), np.int64)
        rows.expand(self._rows, distinct, passes, after, origins, pawns)
        return Afterstates(from_rows(after), origins, pawns)

    def observe(self, kind: str = "features") -> dict[str, Array]:
        """The observation of each seat to move, as an environment's dict with rows first."""
        return observations(self._rows, self._rows[:, core.TURN], check_kind(kind))


class RowError(LudoError, IndexError):
    """An `IndexError` too, so that a loop over the rows ends."""


def from_rows(array: Array) -> States:
    """States for rows that the engine made, and that nobody will change."""
    states = object.__new__(States)
    states._rows = array
    return states


def rows_of(states: States) -> Array:
    """The rolled rows, for kernels that only read them."""
    if not isinstance(states, States):
        raise LudoError(f"expected States, not {brief(states)}")
    return states._rows


def before_the_roll(states: States) -> States:
    """The same positions without their dice."""
    if not np.count_nonzero(rows_of(states)[:, core.DIE]):
        return states
    array = rows_of(states).copy()
    array[:, [core.DIE, core.LEGAL]] = 0
    return from_rows(array)


def with_mover_as_red(states: States) -> States:
    """The same positions, with each board turned until the seat to move is seat 0."""
    array = rows_of(states).copy()
    seats = (states.turn[:, None] + _SEATS) % 4  # (rows, 4): where each new seat comes from
    array[:, :16] = np.take_along_axis(states.pawns, seats[:, :, None], axis=1).reshape(-1, 16)
    array[:, core.SEATED] = np.take_along_axis(states.seated, seats, axis=1) @ _SEAT_BITS
    array[:, core.TURN] = 0
    rows.complete(array)
    array[:, core.LEGAL] = rows_of(states)[:, core.LEGAL]  # a narrowed mask holds
    return from_rows(array)


def refuse(state: list[int], pawn: Any) -> NoReturn:
    """Say why an answer to a rolled row is not allowed."""
    if not state[core.DIE] and state[core.WINNER] == core.NOBODY:
        raise IllegalMoveError(f"the die is not yet rolled in {from_state(state)}")
    passes = type(pawn) is int and pawn == core.NO_PAWN
    check_move(state, state[core.DIE], None if passes else pawn)
    raise IllegalMoveError(f"the mask allows only pawns {list(members(state[core.LEGAL]))}")


def _blank(count: int) -> Array:
    array = np.zeros((count, core.ROLLED_SIZE), np.int64)
    array[:, core.GAME] = np.arange(count)
    return array


def _empty_seats(array: Array, pawns: Array) -> Array:
    """(rows,): a bit for each seat that its `pawns`, (rows, 4, 4), show to be empty."""
    # An empty seat's pawns lie at home. So do a winner's, but the turn stays with a winner.
    is_empty = (pawns == HOME).all(axis=2) & (array[:, [core.TURN]] != _SEATS)
    has_teams = array[:, core.RULES] & TEAMS != 0  # then every seat is in use
    return np.where(has_teams, 0, is_empty @ _SEAT_BITS)


def _frozen(values: Array) -> Array:
    values.flags.writeable = False
    return values


@contextmanager
def _naming(row: int) -> Iterator[None]:
    """Put the row's number before the message of any refusal."""
    try:
        yield
    except LudoError as error:
        raise type(error)(f"row {row}: {error}") from None


def _rule_sets(rules: Rules | str | Sequence[Rules | str], count: int) -> list[Rules]:
    """One rule set for all rows, or one for each. A row's is at `row % len(result)`."""
    if not isinstance(rules, list | tuple):
        return [as_rules(rules)]  # type: ignore[arg-type]
    if len(rules) != count:
        raise LudoError(f"expected one rule set, or one for each of {count} rows, not {len(rules)}")
    return [as_rules(rule_set) for rule_set in rules]


def _for_each(
    values: Array,
    what: str,
    shape: tuple[int, ...],
    low: int,
    high: int,
    error: type[LudoError] = LudoError,
) -> Array:
    """Numbers within bounds as int64 of a shape. Without the rows' axis, they hold for all."""
    if values.shape not in (shape, shape[1:], ()) or values.dtype.kind not in "iubf":
        raise error(f"{what} must have shape {shape}, one for each row, not {values.shape}")
    full = values if values.shape == shape else np.broadcast_to(values, shape)
    if full.size and not low <= values.min() <= values.max() <= high:
        within = (full >= low) & (full <= high)  # false for a NaN too
        place = tuple(np.argwhere(~within)[0])
        raise error(f"row {place[0]}: {what} must be from {low} to {high}, not {full[place]}")
    return full.astype(np.int64, order="C")
