"""A rule set, and the checked way into `core`."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

from ludo_env.engine import core
from ludo_env.engine.board import COLORS, HOME, YARD, seating
from ludo_env.engine.position import MAX_TEXT, Position, from_state, to_state
from ludo_env.errors import IllegalMoveError, LudoError, PositionError
from ludo_env.support.checks import brief, flag, integer, one_of

SWITCHES = {
    "blocks": core.BLOCKS,
    "safe_squares": core.SAFE_SQUARES,
    "capture_bonus": core.CAPTURE_BONUS,
    "home_bonus": core.HOME_BONUS,
    "roll_off": core.ROLL_OFF,
}
PRESETS = {
    "classic": ("blocks", "roll_off"),
    "star": tuple(SWITCHES),
    "open": ("safe_squares", "capture_bonus"),
}

Players: TypeAlias = int | Iterable[int | str]


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Five switches, and the number of pawns that each player brings home. Classic by default."""

    blocks: bool = True
    safe_squares: bool = False
    capture_bonus: bool = False
    home_bonus: bool = False
    roll_off: bool = True
    pawns: int = 4

    def __post_init__(self) -> None:
        for name in SWITCHES:
            object.__setattr__(self, name, flag(getattr(self, name), name))
        object.__setattr__(self, "pawns", integer(self.pawns, "pawns", 1, 4))

    @classmethod
    def preset(cls, name: str, *, pawns: int = 4) -> "Rules":
        """The rule set "classic", "star" or "open"."""
        on = PRESETS[one_of(name, "rule set", PRESETS)]
        return cls(**{switch: switch in on for switch in SWITCHES}, pawns=pawns)

    @classmethod
    def parse(cls, text: str) -> "Rules":
        """Read the form that `str` gives: `star`, `open,blocks`, `blocks,roll_off,pawns=2`."""
        if not isinstance(text, str) or len(text) > MAX_TEXT:
            raise LudoError(f"rules must be a Rules or a name such as 'star', not {brief(text)}")
        words = re.sub(r"\s*=\s*", "=", text.lower().replace("-", "_")).replace(",", " ").split()
        on: set[str] = set()
        pawns, named = 4, 0
        for word in words:
            if count := re.fullmatch(r"pawns=([0-9]{1,9})", word):
                pawns = int(count[1])
            elif word in SWITCHES:
                on.add(word)
            else:
                on.update(PRESETS.get(one_of(word, "rule set", (*PRESETS, *SWITCHES, "none")), ()))
                named += 1
        if named > 1 or not (named or on):
            raise LudoError(f"name one rule set, or the switches that are on, not {brief(text)}")
        return cls(**{switch: switch in on for switch in SWITCHES}, pawns=pawns)

    def __str__(self) -> str:
        on = tuple(switch for switch in SWITCHES if getattr(self, switch))
        name = next((name for name in PRESETS if PRESETS[name] == on), ",".join(on) or "none")
        return name if self.pawns == 4 else f"{name},pawns={self.pawns}"

    def start(self, players: Players = 4) -> Position:
        """The opening position, with the turn of the seat that starts where nobody rolls off."""
        seats = seating(players)
        own = (YARD,) * self.pawns + (HOME,) * (4 - self.pawns)
        position = Position(tuple(own if seat in seats else None for seat in range(4)), seats[0])
        return replace(position, turn=core.first_without_roll_off(to_state(position)))

    def legal_moves(self, position: Position, die: int) -> tuple[int, ...]:
        """The indices of the pawns that may move, ascending. None may once the game is won."""
        state, die = checked_state(self, position), check_die(die)
        return pawns_in(core.legal_pawns(state, die)) if position.winner is None else ()

    def play(self, position: Position, die: int, pawn: int | None) -> Position:
        """The position before the next roll. `pawn` is None where none may move."""
        state, die = checked_state(self, position), check_die(die)
        core.play(state, die, check_move(state, die, pawn))
        return from_state(state)


def as_rules(rules: Rules | str) -> Rules:
    return rules if isinstance(rules, Rules) else Rules.parse(rules)


def switch_bits(rules: Rules) -> int:
    return sum(bit for name, bit in SWITCHES.items() if getattr(rules, name))


def rules_of(state: core.State) -> Rules:
    on = {name: bool(state[core.SWITCHES] & bit) for name, bit in SWITCHES.items()}
    return Rules(**on, pawns=state[core.PAWNS])


def pawns_in(mask: int) -> tuple[int, ...]:
    return tuple(pawn for pawn in range(4) if mask >> pawn & 1)


def check_die(die: int) -> int:
    return integer(die, "the die", 1, 6)


def checked_state(rules: Rules, position: Position) -> list[int]:
    """The row of `core` for a position that can occur under the rules."""
    if not isinstance(position, Position):
        raise PositionError(f"expected a Position, not {brief(position)}")
    state = to_state(position, switch_bits(rules), rules.pawns)
    for seat in position.seats:
        if any(progress != HOME for progress in state[4 * seat + rules.pawns : 4 * seat + 4]):
            raise PositionError(
                f"with pawns={rules.pawns}, {COLORS[seat]}'s other pawns must be home: {position}"
            )
    for one, other in itertools.combinations(position.seats, 2):
        both = state[core.OCCUPIED + one] & state[core.OCCUPIED + other]
        if squares := both & ~core.safe_squares(state):
            why = "which is not safe"
        elif squares := state[core.STACKED + one] & state[core.STACKED + other] * rules.blocks:
            why = "each with a block"
        else:
            continue
        raise PositionError(
            f"{COLORS[one]} and {COLORS[other]} cannot share square "
            f"{squares.bit_length() - 1}, {why}: {position}"
        )
    return state


def obstacle(state: core.State, die: int, pawn: int) -> str | None:
    """Why a pawn may not move, or None if it may."""
    seat = state[core.TURN]
    progress = state[4 * seat + pawn]
    if core.is_third_six(state, die):
        return "third 6"
    if progress == HOME:
        return "already home"
    if core.lacks_six(progress, die):
        return "needs a 6"
    if core.overshoots(progress, die):
        return "would overshoot"
    return "blocked" if core.is_blocked(core.walls(state, seat), progress, die) else None


def check_move(state: core.State, die: int, pawn: int | None) -> int:
    """The pawn as `core.play` takes it, or an error that names the legal ones."""
    if state[core.WINNER] != core.NOBODY:
        raise IllegalMoveError(f"the game is over: {COLORS[state[core.WINNER]]} has won")
    legal = pawns_in(core.legal_pawns(state, die))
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
