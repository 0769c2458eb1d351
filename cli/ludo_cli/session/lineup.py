"""Who plays a game, and under which rules."""

import os
from dataclasses import dataclass
from pathlib import Path

from ludo_agents.players.catalog import shipped_name, split_code, split_lookahead
from ludo_agents.players.importing import names_code
from ludo_env import Rules
from ludo_env.engine.board import seating

HUMAN = "human"
MAX_NAME = 14  # characters


@dataclass(frozen=True)
class Lineup:
    rules: Rules = Rules()  # noqa: RUF009 - it is immutable
    color: int = 0
    players: tuple[str, ...] = (HUMAN, "normal", "normal", "normal")  # clockwise from `color`
    names: tuple[str, ...] = ()  # what the people are called, in the same order; "" for no name

    def by_seat(self) -> dict[int, str]:
        return dict(zip(seats_from(self.color, len(self.players)), self.players, strict=True))

    def names_by_seat(self) -> dict[int, str]:
        named = zip(self.by_seat().items(), self.names, strict=False)
        return {seat: name for (seat, player), name in named if name and player == HUMAN}


def seats_from(color: int, players: int) -> list[int]:
    """The seats in use, clockwise from one colour: the usual ones where it is among them."""
    usual = seating(players)
    seats = usual if color in usual else [(color + seat) % 4 for seat in usual]
    return sorted(seats, key=lambda seat: (seat - color) % 4)


def _lasting_path(text: str) -> str:
    source, colon, attribute = text.rpartition(":") if names_code(text) else (text, "", "")
    path = os.path.expanduser(source)  # noqa: PTH111 - pathlib raises for an unknown user
    if os.path.exists(path) and (not colon or path.endswith(".py")):  # noqa: PTH110
        return f"{Path(path).resolve()}{colon}{attribute}"
    return text


def lasting_name(name: str) -> str:
    """A player's name in a form that means the same from any folder."""
    agent, depth = split_lookahead(name.strip())
    source, code = split_code(agent)
    is_word = source.lower() == HUMAN or shipped_name(source)
    lasting = source.lower() if is_word else _lasting_path(source)
    lasting += "".join(f"@{key}={_lasting_path(text)}" for key, text in code.items())
    return lasting if depth is None else f"{lasting}+{depth}"
