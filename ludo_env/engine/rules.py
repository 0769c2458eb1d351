"""A rule set, and the checked way into `core`."""

import functools
import itertools
import operator
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ludo_env.engine import core, flaws
from ludo_env.engine.board import COLORS, HOME, YARD, seating, who_won
from ludo_env.engine.position import Position, as_position, from_state, to_state
from ludo_env.engine.rule_text import read_rules, write_by_preset, write_rules
from ludo_env.engine.switches import PRESETS, SWITCHES
from ludo_env.errors import IllegalMoveError, LudoError, PositionError
from ludo_env.support.bits import members
from ludo_env.support.checks import brief, flag, integer, one_of
from ludo_env.support.jit import Array

Players: TypeAlias = int | Iterable[int | str]


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The switches, and the number of pawns that each player brings home. Classic by default."""

    blocks: bool = SWITCHES["blocks"].default
    safe_squares: bool = SWITCHES["safe_squares"].default
    capture_bonus: bool = SWITCHES["capture_bonus"].default
    home_bonus: bool = SWITCHES["home_bonus"].default
    roll_off: bool = SWITCHES["roll_off"].default
    pawns: int = 4
    entry: str = SWITCHES["entry"].default
    six_bonus: bool = SWITCHES["six_bonus"].default
    three_sixes: bool = SWITCHES["three_sixes"].default
    exact_home: bool = SWITCHES["exact_home"].default
    teams: bool = SWITCHES["teams"].default

    def __post_init__(self) -> None:
        for name, switch in SWITCHES.items():
            given = getattr(self, name)
            if switch.is_on_or_off:
                object.__setattr__(self, name, flag(given, name))
            else:
                object.__setattr__(self, name, one_of(given, f"value for {name}", switch.choices))
        object.__setattr__(self, "pawns", integer(self.pawns, "pawns", 1, 4))

    @classmethod
    def preset(cls, name: str, *, pawns: int = 4) -> "Rules":
        """The rule set "classic", "star" or "open"."""
        return cls(**read_rules(one_of(name, "rule set", PRESETS)), pawns=pawns)

    @classmethod
    def parse(cls, text: str) -> "Rules":
        """Read the form that `str` gives: `star`, `open,blocks,teams`, `classic,entry=any`."""
        return cls(**read_rules(text))

    def __str__(self) -> str:
        return write_rules(vars(self))

    def start(self, players: Players = 4) -> Position:
        """The opening position, with the turn of the seat that starts where nobody rolls off."""
        seats = seating(players)
        seat_pawns = (YARD,) * self.pawns + (HOME,) * (4 - self.pawns)
        pawns = tuple(seat_pawns if seat in seats else None for seat in range(4))
        position = Position(pawns, seats[0], teams=self.teams)
        return replace(position, turn=core.first_without_roll_off(to_state(position)))

    def legal_moves(self, position: Position, die: int) -> tuple[int, ...]:
        """The indices of the pawns that may move, ascending. None may once the game is won."""
        state = checked_state(self, position)
        die = check_die(die)
        return members(core.legal_pawns(state, die)) if position.winner is None else ()

    def play(self, position: Position, die: int, pawn: int | None) -> Position:
        """The position before the next roll. `pawn` is None where none may move."""
        state = checked_state(self, position)
        die = check_die(die)
        core.play(state, die, check_move(state, die, pawn))
        return from_state(state)


def as_rules(rules: Rules | str | Mapping[str, Any]) -> Rules:
    """Rules from their text, or from their fields, which is how Gymnasium's specs store them."""
    if isinstance(rules, Mapping):
        names = [*SWITCHES, "pawns"]
        return Rules(**{one_of(name, "rule", names): value for name, value in rules.items()})
    if not isinstance(rules, Rules):
        return Rules.parse(rules)
    for name in ("legal_moves", "play"):
        if getattr(type(rules), name) is not getattr(Rules, name):
            raise LudoError(
                f"{type(rules).__name__} overrides Rules.{name}, which games, environments and "
                "agents never call: they follow the switches alone"
            )
    return rules


def mixes(names: Collection[str] = SWITCHES) -> list[Rules]:
    """Every combination of some switches, with the others at their defaults."""
    combinations = itertools.product(*(SWITCHES[name].choices for name in names))
    return [Rules(**dict(zip(names, values, strict=True))) for values in combinations]


def rules_name(rules: Rules | str) -> str:
    """For reports: the nearest preset and what differs, as in `star,no_home_bonus`."""
    return write_by_preset(vars(as_rules(rules)))


def can_play(rules: Rules, players: int) -> bool:
    """Whether no switch of these rules needs another number of players."""
    return all(
        switch.players in (None, players) or getattr(rules, name) == switch.default
        for name, switch in SWITCHES.items()
    )


@functools.lru_cache(maxsize=64)
def _bits_of_values(values: tuple[Any, ...]) -> int:
    pairs = zip(SWITCHES.values(), values, strict=True)
    return sum(switch.choices[value].bits for switch, value in pairs)


_switch_values = operator.attrgetter(*SWITCHES)


def switch_bits(rules: Rules) -> int:
    """The rules as the item RULES of a state."""
    return _bits_of_values(_switch_values(rules))


def rules_of(state: core.State) -> Rules:
    """The rules that a state is played by."""
    values = {}
    for name, switch in SWITCHES.items():
        bits = state[core.RULES] & switch.bits
        for value, choice in switch.choices.items():
            if choice.bits == bits:
                values[name] = value
    return Rules(**values, pawns=state[core.PAWNS])


def opening(rules: Rules, players: Players) -> Array:
    """The start of a game, as a row for kernels."""
    return np.array(checked_state(rules, rules.start(players)), np.int64)


def check_die(die: int) -> int:
    return integer(die, "the die", 1, 6)


def checked_state(rules: Rules, position: Position) -> list[int]:
    """The row of `core` for a position that can occur under the rules."""
    if not isinstance(position, Position):
        raise PositionError(f"expected a Position, not {brief(position)}")
    if position.teams != rules.teams:
        which = "lacks" if rules.teams else "has"
        raise PositionError(f"the rules are {rules}, but the position {which} 'teams': {position}")
    state = to_state(position, switch_bits(rules), rules.pawns)
    flaw, one, other = flaws.under_rules(state)
    if flaw == flaws.SIXES:
        raise PositionError(f"under {rules} the count of sixes stays 0: {position}")
    if flaw == flaws.EXTRA_PAWNS:
        raise PositionError(
            f"with pawns={rules.pawns}, {COLORS[one]}'s other pawns must be home: {position}"
        )
    if flaw == flaws.CLASH:
        squares = core.clash(state, one, other)
        why = "each with a block" if squares & core.safe_squares(state) else "which is not safe"
        raise PositionError(
            f"{COLORS[one]} and {COLORS[other]} cannot share square "
            f"{squares.bit_length() - 1}, {why}: {position}"
        )
    return state


def running(rules: Rules, position: Position | str) -> Position:
    """A position or its text, checked: it can occur under the rules, and nobody has won."""
    position = as_position(position)
    checked_state(rules, position)
    if position.winners:
        raise PositionError(f"the game is over in {position}")
    return position


def distinct_moves(rules: Rules, position: Position, die: int) -> list[int]:
    """A legal pawn for each different move: the first of those that stand together."""
    state = checked_state(rules, position)
    return list(members(core.distinct(state, core.legal_pawns(state, die))))


def obstacle(state: core.State, die: int, pawn: int) -> str | None:
    """Why a pawn may not move, or None if it may."""
    seat = core.moving(state)
    progress = state[4 * seat + pawn]
    if core.is_third_six(state, die):
        return "third 6"
    if progress == HOME:
        return "already home"
    if core.stays_in_yard(state, progress, die):
        faces = (face for face in range(1, 7) if core.brings_out(state, face))
        return "needs " + " or ".join(f"a {face}" for face in faces)
    if core.overshoots(state, progress, die):
        return "would overshoot"
    return "blocked" if core.is_blocked(core.walls(state, seat), progress, die) else None


def check_move(state: core.State, die: int, pawn: int | None) -> int:
    """The pawn as `core.play` takes it, or an error that names the legal ones."""
    if state[core.WINNER] != core.NOBODY:
        raise IllegalMoveError(f"the game is over: {who_won(members(core.winners(state)))}")
    legal = members(core.legal_pawns(state, die))
    if pawn is None:
        if not legal:
            return core.NO_PAWN
        why = "a player who can move must move"
    else:
        try:
            pawn = integer(pawn, "a pawn", 0, 3)
            if pawn in legal:
                return pawn
            why = f"pawn {pawn} cannot move ({obstacle(state, die, pawn)})"
        except LudoError as error:
            why = str(error)
    raise IllegalMoveError(
        f"{why}; the legal pawns are {list(legal)} for a {die} in {from_state(state)}"
    )
