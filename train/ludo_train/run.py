"""A run's folder: its settings, its checkpoint, its weights and the record of how it was made."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ludo_agents.storage import TensorFormat
from ludo_agents.value.weights import FILE_NAME, MIGRATIONS, Design, pack_weights
from ludo_env.errors import FileError, HeldError, LudoError
from ludo_env.support.files import reading, remove_drafts, write_atomically, writing
from ludo_env.support.jit import Array
from ludo_env.support.locks import locked
from ludo_env.support.shell import command_line
from ludo_train.settings import Settings, checked_settings

# Version 4 only adds settings and counters, whose defaults hold for older runs.
FORMAT = TensorFormat("run", (*MIGRATIONS, dict))
CHECKPOINT, SETTINGS, RECORD, LOCK = "state.safetensors", "settings.toml", "record.json", ".lock"
EARLIER = "earlier"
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
        own = {"settings": asdict(self.settings), "counters": asdict(self.counters)}
        return own | asdict(self.design)

    def part(self, name: str) -> dict[str, Array]:
        """The tensors of the "model", the "optimizer", the "games" in flight or the "player"."""
        named = ((key.partition("."), value) for key, value in self.tensors.items())
        return {rest: value for (part, _, rest), value in named if part == name}

    @property
    def player(self) -> dict[str, Array]:
        """The tensors of the player's file. Only a network of pairs trains in another form."""
        return self.part("player") or self.part("model")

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


def exists(folder: Path) -> bool:
    with reading(folder):
        return (folder / CHECKPOINT).exists()


def require_run(folder: Path) -> None:
    if not exists(folder):
        raise FileError(f"there is no run to resume in {folder}")


def read_checkpoint(folder: Path) -> Checkpoint:
    path = folder / CHECKPOINT
    return Checkpoint.of(*FORMAT.read(path), path)


def require_empty(folder: Path, stages: Collection[str] = ()) -> None:
    """A kill before the first checkpoint may have left hidden files, and a stage's folder."""
    if exists(folder):
        raise FileError(f"{folder} already holds a run: --resume it, or choose another folder")
    for item in folder.iterdir() if folder.is_dir() else ():
        if item.name in stages and item.is_dir():
            require_empty(item)
        elif not item.name.startswith("."):
            raise FileError(f"{folder} is not empty: choose a new folder for the run")


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold the folder against other trainers."""
    with locked(folder / LOCK, f"another process is training in {folder}"):
        for name in (CHECKPOINT, SETTINGS, RECORD, FILE_NAME, f"{EARLIER}/*"):
            remove_drafts(folder / name)
        yield


def _player(checkpoint: Checkpoint) -> bytes:
    lapses = asdict(checkpoint.settings.lapses)
    return pack_weights(checkpoint.player, checkpoint.design, lapses)


def keep_earlier(folder: Path, checkpoint: Checkpoint, percent: int) -> None:
    """Keep the player as it is. A run passes a share twice if it is extended, or was killed."""
    data = _player(checkpoint)
    stems = percent, f"{percent}-after-{checkpoint.counters.games}-games"
    for path in (folder / EARLIER / f"{stem}.safetensors" for stem in stems):
        with writing(path):
            path.parent.mkdir(exist_ok=True)
            if not path.exists():
                write_atomically(path, data)
            if path.read_bytes() == data:
                return


def record(checkpoint: Checkpoint) -> dict[str, Any]:
    about = {"seed": checkpoint.settings.seed, "finished": checkpoint.is_finished}
    return about | asdict(checkpoint.counters)


def save(folder: Path, checkpoint: Checkpoint) -> dict[str, HeldError]:
    """Write the run's files. Returns those that it had to leave, since they are open elsewhere."""
    state = FORMAT.pack(checkpoint.tensors, checkpoint.details())
    held = {}
    for name, data in ({CHECKPOINT: state} | _derived(folder, checkpoint)).items():
        try:
            write_atomically(folder / name, data)
        except HeldError as error:
            held[name] = error
    return held


def mend(folder: Path) -> None:
    """Bring a run's other files up to its checkpoint, after which a kill may have come."""
    with claimed(folder):
        for name, data in _derived(folder, read_checkpoint(folder)).items():
            write_atomically(folder / name, data)


def _derived(folder: Path, checkpoint: Checkpoint) -> dict[str, bytes]:
    command = command_line("ludo", "train", "--out", folder.name, "--config", SETTINGS)
    text = json.dumps({"version": 1, "command": command} | record(checkpoint), indent=2) + "\n"
    settings = checkpoint.settings.to_toml()
    return {FILE_NAME: _player(checkpoint), SETTINGS: settings.encode(), RECORD: text.encode()}
