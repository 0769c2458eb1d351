"""The last choices, remembered between games."""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from ludo_cli.home import home
from ludo_cli.session.lineup import Lineup
from ludo_env import COLORS, LudoError, Rules
from ludo_env.engine.board import seat_of, seating
from ludo_env.support.checks import flag, one_of
from ludo_env.support.files import read_text, write_atomically

VERSION = 1
SPEEDS = {"slow": 1.8, "normal": 1.0, "fast": 0.35, "instant": 0.0}  # factors on every pause


@dataclass
class Preferences:
    lineup: Lineup = field(default_factory=Lineup)
    speed: str = "normal"
    sound: bool = False
    chances: bool = False
    trusted: list[str] = field(default_factory=list)  # agents of code that the user has named
    problem: str | None = None  # why the file could not be read; it is then left as it is

    @classmethod
    def load(cls) -> "Preferences":
        path = home() / "preferences.json"
        try:
            if not path.is_file():
                return cls()
            stored = json.loads(read_text(path))
            if stored["version"] != VERSION:
                raise LudoError("it is from a newer release")
            players = tuple(map(str, stored["players"]))
            seating(len(players))
            return cls(
                Lineup(Rules.parse(stored["rules"]), seat_of(stored["color"]), players),
                one_of(stored["speed"], "speed", SPEEDS),
                flag(stored["sound"], "sound"),
                flag(stored["chances"], "chances"),
                list(map(str, stored["trusted"])),
            )
        except (KeyError, OSError, RecursionError, TypeError, ValueError) as error:
            why = error if isinstance(error, LudoError) else "it is damaged"
            return cls(problem=f"{path} is not used: {why}. Delete it to have choices remembered.")

    def save(self) -> None:
        """Quietly: the saved game warns of a disk that cannot be written."""
        stored = {
            "version": VERSION,
            "rules": str(self.lineup.rules),
            "color": COLORS[self.lineup.color],
            "players": self.lineup.players,
            "speed": self.speed,
            "sound": self.sound,
            "chances": self.chances,
            "trusted": self.trusted,
        }
        if not self.problem:
            with suppress(OSError):
                home().mkdir(parents=True, exist_ok=True)
                write_atomically(home() / "preferences.json", json.dumps(stored, indent=2).encode())
