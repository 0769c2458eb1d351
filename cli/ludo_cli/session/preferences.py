"""The last choices, remembered between games."""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from ludo_cli.session.lineup import Lineup
from ludo_env import COLORS, LudoError, Rules
from ludo_env.engine.board import seat_of, seating
from ludo_env.support.checks import flag, one_of
from ludo_env.support.files import read_text, write_atomically
from ludo_env.support.folders import data_folder
from ludo_env.support.formats import Format

FORMAT = Format("preferences")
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
        path = data_folder() / "preferences.json"
        try:
            if not path.is_file():
                return cls()
            stored = json.loads(read_text(path))
            stored = FORMAT.upgraded(stored, stored["version"], "it")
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
            "version": FORMAT.version,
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
                data_folder().mkdir(parents=True, exist_ok=True)
                write_atomically(
                    data_folder() / "preferences.json", json.dumps(stored, indent=2).encode()
                )
