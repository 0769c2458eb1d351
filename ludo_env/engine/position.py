"""Where the pawns stand and who rolls next, with a one-line text form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ludo_env.engine import core, easel, flaws
from ludo_env.engine.board import COLORS, HOME, YARD, seat_of, seating
from ludo_env.engine.rule_text import MAX_TEXT
from ludo_env.engine.switches import TEAMS
from ludo_env.errors import LudoError, PositionError
from ludo_env.support.bits import members
from ludo_env.support.checks import brief, flag, integer, one_of, typed

Pawns: TypeAlias = tuple[tuple[int, ...] | None, ...]

_FINISHED = (HOME,) * 4
_TEXTS = {progress: str(progress) for progress in range(HOME)} | {YARD: "y", HOME: "h"}
_WORDS = {"y": YARD, "yard": YARD, "h": HOME, "home": HOME}


def _four(items: Any, what: str) -> tuple[Any, ...]:
    try:
        if len(items) == 4 and not isinstance(items, str | set | dict):
            return tuple(items)
    except TypeError:
        pass
    raise PositionError(f"{what}, not {brief(items)}")


def _checked_pawns(color: str, pawns: Any) -> tuple[int, ...]:
    return tuple(
        integer(progress, f"the progress of a {color} pawn", YARD, HOME, PositionError)
        for progress in _four(pawns, f"{color} must have four pawns")
    )


def _number(word: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,9}", word):
        raise PositionError(f"{brief(word)} is not a number")
    return int(word)


def _read_pawns(text: str) -> tuple[int, ...]:
    """One seat's pawns, from a text such as `y,3,17,h`."""
    return tuple(_WORDS[word] if word in _WORDS else _number(word) for word in text.split(","))


def _read_parts(text: str) -> dict[str, str]:
    """The text of each part of a position, by its name. That of "teams" is empty."""
    # A comma before a part's name ends the part before it; any other stands between pawns.
    text = re.sub(r";|,(?=\s*(?:[a-z]+\s*=|teams|$))", " ", text)
    parts: dict[str, str] = {}
    for word in re.sub(r"\s*([=,])\s*", r"\1", text).split():
        if word == "teams":
            parts[word] = ""
            continue
        name, equals, value = word.partition("=")
        if not equals:
            raise PositionError(f"expected a part such as red=y,3,17,h, not {brief(word)}")
        name = one_of(name, "part of a position", (*COLORS, "gold", "turn", "sixes"))
        name = "yellow" if name == "gold" else name
        if name in parts:
            raise PositionError(f"{name} is given twice")
        parts[name] = value
    return parts


@dataclass(frozen=True, repr=False)
class Position:
    """A game between two rolls. Immutable and hashable.

    `pawns` has four seats, each None or the progress of its four pawns. `turn` is the seat about
    to roll, and `sixes` how many it has just rolled in a row. `teams` is for a game of two against
    two, which goes on until both partners are home.
    """

    pawns: Pawns
    turn: int = 0
    sixes: int = 0
    teams: bool = False

    def __post_init__(self) -> None:
        seats = _four(self.pawns, "a position must have four seats, None where empty")
        pawns = tuple(
            None if given is None else _checked_pawns(color, given)
            for color, given in zip(COLORS, seats, strict=True)
        )
        object.__setattr__(self, "pawns", pawns)
        object.__setattr__(self, "turn", integer(self.turn, "turn", 0, 3, PositionError))
        object.__setattr__(self, "sixes", integer(self.sixes, "sixes", 0, 2, PositionError))
        try:
            object.__setattr__(self, "teams", flag(self.teams, "teams"))
            flaw = flaws.of_seats(sum(1 << seat for seat in self.seats), self.turn, self.teams)
            if flaw == flaws.SEATING:
                seating(self.seats)  # it says why
        except LudoError as error:
            raise PositionError(str(error)) from None
        if flaw == flaws.EMPTY_TURN:
            raise PositionError(f"it is {COLORS[self.turn]}'s turn, but that seat is empty")
        if flaw == flaws.SHORT_TEAMS:
            raise PositionError(f"teams need four players, not {len(self.seats)}")
        if pawns.count(_FINISHED) > 1 and core.both_sides_home(to_state(self)):
            raise PositionError(
                "both teams have every pawn home, but a game ends with the first"
                if self.teams
                else "two players have every pawn home, but a game ends with the first"
            )

    @property
    def seats(self) -> tuple[int, ...]:
        """The seats in use, ascending."""
        return tuple(seat for seat, pawns in enumerate(self.pawns) if pawns is not None)

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that have won: none while the game runs, one, or a team."""
        return members(core.winners(to_state(self))) if _FINISHED in self.pawns else ()

    @property
    def winner(self) -> int | None:
        """The first of the `winners`, or None."""
        return next(iter(self.winners), None)

    def partner(self, seat: int) -> int | None:
        """The seat that plays with this one; None without teams."""
        other = core.partner(to_state(self), seat_of(seat))
        return other if self.teams else None

    @property
    def owner(self) -> int:
        """The seat whose pawns the next roll moves: the partner's, once the roller's are home."""
        return core.moving(to_state(self)) if self.teams else self.turn

    @property
    def ranking(self) -> dict[int, int]:
        """Each seat's place as things stand, from 1, best first. Equal players share a place."""
        state = to_state(self)
        places = {seat: core.place_of(state, seat) for seat in self.seats}
        return dict(sorted(places.items(), key=lambda item: item[1]))

    def __str__(self) -> str:
        return position_text(self.pawns, self.turn, self.sixes, self.teams)

    def __repr__(self) -> str:
        return f"Position.parse({str(self)!r})"

    def _repr_png_(self) -> bytes:
        return easel.png([(self, None, None)])

    @classmethod
    def parse(cls, text: str) -> "Position":
        """Read the form that `str` gives: `red=y,3,17,h green=0,0,y,y turn=red sixes=0`."""
        text = typed(text, "a position", MAX_TEXT, PositionError).lower()
        try:
            parts = _read_parts(text)
            if "turn" not in parts:
                raise PositionError("the position does not say whose turn it is, as in turn=red")
            pawns = tuple(_read_pawns(parts[color]) if color in parts else None for color in COLORS)
            sixes = _number(parts.get("sixes", "0"))
            return cls(pawns, seat_of(parts["turn"]), sixes, "teams" in parts)
        except LudoError as error:
            raise PositionError(str(error)) from None


def as_position(position: Position | str) -> Position:
    return Position.parse(position) if isinstance(position, str) else position


def position_text(pawns: Sequence[Sequence[int] | None], turn: int, sixes: int, teams: bool) -> str:
    seats = [
        f"{color}={','.join([_TEXTS[progress] for progress in seat_pawns])}"
        for color, seat_pawns in zip(COLORS, pawns, strict=True)
        if seat_pawns
    ]
    text = f"{' '.join(seats)} turn={COLORS[turn]} sixes={sixes}"
    return f"{text} teams" if teams else text


def to_state(position: Position, bits: int = 0, pawns: int = 4) -> list[int]:
    """A position as the row that `core` works on. `bits` and `pawns` are those of the rules."""
    state: list[int] = []
    for seat_pawns in position.pawns:
        state += seat_pawns or _FINISHED
    state += [0] * (core.STATE_SIZE - len(state))
    state[core.TURN] = position.turn
    state[core.SIXES] = position.sixes
    state[core.SEATED] = sum(1 << seat for seat in position.seats)
    state[core.RULES] = (bits | TEAMS) if position.teams else bits
    state[core.PAWNS] = pawns
    core.index_state(state)
    return state


def from_state(state: core.State) -> Position:
    """The position in a row of `core`."""
    pawns = tuple(
        tuple(state[4 * seat + pawn] for pawn in range(4)) if core.is_seated(state, seat) else None
        for seat in range(4)
    )
    return Position(pawns, state[core.TURN], state[core.SIXES], state[core.RULES] & TEAMS != 0)
