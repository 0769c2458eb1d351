"""The last choices, remembered between games."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ludo_cli.session import remembered
from ludo_cli.session.lineup import Lineup
from ludo_env import COLORS, LudoError, Rules
from ludo_env.engine.board import seat_of, seating
from ludo_env.support.checks import brief, flag, one_of
from ludo_env.support.files import write_atomically
from ludo_env.support.folders import data_folder
from ludo_env.support.formats import Fields, Format

FILE = "preferences.json"
OPTIONS = ("sound", "chances", "danger", "tutor", "auto_roll")  # each on or off
SPEEDS = {"slow": 1.8, "normal": 1.0, "fast": 0.35, "instant": 0.0}  # factors on every pause


def _add_learning(stored: Fields) -> Fields:
    """From version 1 to 2."""
    return {"names": [], "danger": False, "tutor": False, "auto_roll": False} | stored


FORMAT = Format("preferences", (_add_learning,))


def _texts(stored: Fields, key: str) -> tuple[str, ...]:
    if not isinstance(stored[key], list):
        raise LudoError(f"{key} must be a list in brackets, not {brief(stored[key])}")
    return tuple(map(str, stored[key]))


@dataclass
class Preferences:
    lineup: Lineup = field(default_factory=Lineup)
    speed: str = "normal"
    sound: bool = False
    chances: bool = False
    danger: bool = False
    tutor: bool = False
    auto_roll: bool = False
    trusted: list[str] = field(default_factory=list)  # agents of code that the user has named
    problem: str | None = None  # why the file could not be read; it is then left as it is
    # For each choice that a flag overrides: the remembered value, which is the one to save.
    _overridden: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Preferences":
        path = data_folder() / FILE
        defaults = cls()._fields()
        try:
            stored = remembered.read(path, FORMAT, defaults) if path.is_file() else {}
            return cls._of(defaults | stored)
        except (LudoError, OSError) as error:
            return cls(problem=remembered.unused(path, error, "choices"))

    @classmethod
    def _of(cls, stored: Fields) -> "Preferences":
        """The inverse of `_fields`, with every value checked."""
        players = _texts(stored, "players")
        names = _texts(stored, "names")
        trusted = _texts(stored, "trusted")
        seating(len(players))  # raises for too few or too many
        lineup = Lineup(Rules.parse(stored["rules"]), seat_of(stored["color"]), players, names)
        options: dict[str, Any] = {name: flag(stored[name], name) for name in OPTIONS}
        speed = one_of(stored["speed"], "speed", SPEEDS)
        return cls(lineup, speed, trusted=list(trusted), **options)

    def for_now(self, name: str, value: Any) -> None:
        """Take a flag, which holds until the program ends and is not remembered."""
        self._overridden[name] = getattr(self, name)
        setattr(self, name, value)

    def change(self, name: str, value: Any) -> None:
        self._overridden.pop(name, None)
        setattr(self, name, value)
        self.save()

    def _fields(self) -> Fields:
        return {
            "rules": str(self.lineup.rules),
            "color": COLORS[self.lineup.color],
            "players": list(self.lineup.players),
            "names": list(self.lineup.names),
            **{name: getattr(self, name) for name in ("speed", *OPTIONS, "trusted")},
        }

    def save(self) -> None:
        """Quietly: the saved game warns of a disk that cannot be written."""
        stored = {"version": FORMAT.version, **self._fields(), **self._overridden}
        if not self.problem:
            with suppress(OSError):
                data_folder().mkdir(parents=True, exist_ok=True)
                write_atomically(data_folder() / FILE, json.dumps(stored, indent=2).encode())
