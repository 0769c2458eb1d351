"""Where a run stands: its settings, its counters and its tensors."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ludo_agents.players.trained import Weights
from ludo_agents.storage import TensorFormat
from ludo_agents.value.weights import MIGRATIONS, Design
from ludo_env.errors import FileError, LudoError
from ludo_env.support.jit import Array
from ludo_train.settings.fields import Settings, checked_settings

# Versions 4 and 5 only add settings, counters and tensors, whose defaults hold for older runs.
FORMAT = TensorFormat("run", (*MIGRATIONS, dict, dict))
TOTALS = ("games", "rolls", "seconds", "core_seconds")  # the counters that add up over stages


@dataclass
class Counters:
    """How far a run has come. Seconds leave out start-up and compilation."""

    games: int = 0
    rolls: int = 0
    rounds: int = 0
    updates: int = 0
    seconds: float = 0.0
    core_seconds: float = 0.0
    commits: list[str] = field(default_factory=list)
    players: dict[str, str] = field(default_factory=dict)  # what bare levels meant at its start
    curve: list[dict[str, float]] = field(default_factory=list)
    software: list[dict[str, str]] = field(default_factory=list)  # of each kind of worker

    def done(self, settings: Settings) -> float:
        """The share of the run that is behind it."""
        by_games = self.games / settings.games if settings.games else 0
        by_time = self.seconds / (60 * settings.minutes) if settings.minutes else 0
        return min(max(by_games, by_time), 1.0)

    def tenths(self, settings: Settings) -> int:
        """How many tenths of the run are behind it. Games are counted without rounding."""
        by_games = 10 * self.games // settings.games if settings.games else 0
        by_time = int(self.seconds / (6 * settings.minutes)) if settings.minutes else 0
        return 10 if self.done(settings) == 1 else min(max(by_games, by_time), 9)


@dataclass
class Checkpoint:
    """All that a run needs to go on, in one file, so that it is never half old and half new."""

    settings: Settings
    design: Design
    counters: Counters = field(default_factory=Counters)
    tensors: dict[str, Array] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return self.counters.done(self.settings) == 1

    def details(self) -> dict[str, Any]:
        details = {"settings": asdict(self.settings), "counters": asdict(self.counters)}
        return details | asdict(self.design)

    def part(self, name: str) -> dict[str, Array]:
        """The tensors of the "model", "optimizer", "average", "games" in flight or "player"."""
        prefix = f"{name}."
        return {
            key.removeprefix(prefix): tensor
            for key, tensor in self.tensors.items()
            if key.startswith(prefix)
        }

    @property
    def player(self) -> Weights:
        """What the player's file holds: the model's tensors, unless averaged or in integers."""
        return Weights(self.part("player") or self.part("model"), self.design, self.settings.lapses)

    def holding(self, **parts: dict[str, Array]) -> "Checkpoint":
        tensors = {f"{part}.{key}": value for part in parts for key, value in parts[part].items()}
        return replace(self, tensors=tensors)

    @classmethod
    def of(cls, tensors: dict[str, Array], details: dict[str, Any], name: object) -> "Checkpoint":
        try:
            settings = Settings(**checked_settings(details["settings"]))
            counters = Counters(**details["counters"])
            for counter, blank in vars(Counters()).items():
                if type(getattr(counters, counter)) is not type(blank):
                    raise TypeError(counter)
        except (AttributeError, KeyError, LudoError, TypeError) as error:
            raise FileError(f"{name} is damaged: its settings or counters ({error})") from None
        return cls(settings, Design.of(details, name), counters, tensors)
