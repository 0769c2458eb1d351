"""Who plays a game, and under which rules."""

import os
from dataclasses import dataclass
from pathlib import Path

from ludo_agents import NAMES
from ludo_agents.players.catalog import names_code
from ludo_env import Rules
from ludo_env.engine.board import seating

HUMAN = "human"


@dataclass(frozen=True)
class Lineup:
    rules: Rules = Rules()  # noqa: RUF009 - it is immutable
    color: int = 0
    players: tuple[str, ...] = (HUMAN, "normal", "normal", "normal")  # clockwise from `color`

    def by_seat(self) -> dict[int, str]:
        return dict(zip(seats_from(self.color, len(self.players)), self.players, strict=True))


def seats_from(color: int, players: int) -> list[int]:
    """The seats in use, clockwise from one colour: the usual ones where it is among them."""
    usual = seating(players)
    seats = usual if color in usual else [(color + seat) % 4 for seat in usual]
    return sorted(seats, key=lambda seat: (seat - color) % 4)


def lasting_name(name: str) -> str:
    """A player's name in a form that means the same from any folder."""
    name = name.strip()
    if name.lower() in (HUMAN, *NAMES):
        return name.lower()
    source, colon, attribute = name.rpartition(":") if names_code(name) else (name, "", "")
    path = os.path.expanduser(source)  # noqa: PTH111 - pathlib raises for an unknown user
    if os.path.exists(path) and (not colon or path.endswith(".py")):  # noqa: PTH110
        return f"{Path(path).resolve()}{colon}{attribute}"
    return name


def short_name(name: str) -> str:
    """What to call a player on screen."""
    path = Path(name)
    return path.parent.name if path.name == "agent.safetensors" else path.name or name
