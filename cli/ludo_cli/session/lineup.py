"""Who plays a game, and under which rules."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ludo_agents.players.spec import Spec
from ludo_env import Rules
from ludo_env.engine.board import seating

HUMAN = "human"
MATCH = "match"  # the level that follows the people's skill
MAX_NAME = 14  # characters


@dataclass(frozen=True)
class Lineup:
    rules: Rules = Rules()  # noqa: RUF009 - it is immutable
    color: int = 0  # the seat of the first of `players`
    players: tuple[str, ...] = (HUMAN, "normal", "normal", "normal")  # clockwise from `color`
    names: tuple[str, ...] = ()  # what the people are called, in the same order; "" for no name
    seats: tuple[int, ...] = ()  # in the same order, where they are not the usual ones

    @property
    def has_match(self) -> bool:
        return any(lasting_name(player) == MATCH for player in self.players)

    @property
    def lasting(self) -> "Lineup":
        """With each player in the form that means the same from any folder."""
        return replace(self, players=tuple(map(lasting_name, self.players)))

    def by_seat(self) -> dict[int, str]:
        seats = self.seats or seats_from(self.color, len(self.players))
        return dict(zip(seats, self.players, strict=True))

    def names_by_seat(self) -> dict[int, str]:
        named = zip(self.by_seat().items(), self.names, strict=False)
        return {seat: name for (seat, player), name in named if name and player == HUMAN}


class Matched(NamedTuple):
    """What `MATCH` stands for in one game."""

    level: str
    why: str


def seats_from(color: int, players: int) -> list[int]:
    """The seats in use, clockwise from one colour: the usual ones where it is among them."""
    usual = seating(players)
    return clockwise(color, usual if color in usual else [(color + seat) % 4 for seat in usual])


def clockwise(first: int, seats: Iterable[int]) -> list[int]:
    return sorted(seats, key=lambda seat: (seat - first) % 4)


def lasting_name(name: str) -> str:
    """A player's name in a form that means the same from any folder."""
    word = name.strip().lower()
    return word if word in (HUMAN, MATCH) else str(Spec.parse(name.strip()).lasting)
