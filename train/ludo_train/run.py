"""A run's folder: its settings, its checkpoint, its weights and the record of how it was made."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import filelock

from ludo_agents.storage import Format
from ludo_agents.value.weights import FILE_NAME, write_weights
from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import remove_drafts, write_atomically
from ludo_env.support.jit import Array
from ludo_train.settings import Settings, checked_settings

FORMAT = Format("run", 1)
CHECKPOINT, SETTINGS, RECORD, LOCK = "state.safetensors", "settings.toml", "record.json", ".lock"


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
    curve: list[dict[str, float]] = field(default_factory=list)

    def done(self, settings: Settings) -> float:
        """The share of the run that is behind it."""
        by_games = self.games / settings.games if settings.games else 0
        by_time = self.seconds / (60 * settings.minutes) if settings.minutes else 0
        return min(max(by_games, by_time), 1.0)


@dataclass
class Checkpoint:
    """All that a run needs to go on, in one file, so that it is never half old and half new."""

    settings: Settings
    counters: Counters = field(default_factory=Counters)
    tensors: dict[str, Array] = field(default_factory=dict)

    def pack(self) -> bytes:
        details = {"settings": asdict(self.settings), "counters": asdict(self.counters)}
        return FORMAT.pack(self.tensors, details)

    @classmethod
    def of(cls, tensors: dict[str, Array], details: dict[str, Any], name: object) -> "Checkpoint":
        try:
            settings = Settings(**checked_settings(details["settings"]))
            counters = Counters(**details["counters"])
            for counter in fields(Counters):
                if type(getattr(counters, counter.name)) is not type(
                    getattr(Counters(), counter.name)
                ):
                    raise TypeError(counter.name)
        except (AttributeError, KeyError, LudoError, TypeError) as error:
            raise FileError(f"{name} is damaged: its settings or counters ({error})") from None
        return cls(settings, counters, tensors)


def read_checkpoint(folder: Path) -> Checkpoint:
    path = folder / CHECKPOINT
    if not path.exists():
        raise FileError(f"there is no run to resume in {folder}")
    return Checkpoint.of(*FORMAT.read(path), path)


def require_empty(folder: Path) -> None:
    if (folder / CHECKPOINT).exists():
        raise FileError(f"{folder} already holds a run: --resume it, or choose another folder")
    if folder.exists() and any(not item.name.startswith(".") for item in folder.iterdir()):
        raise FileError(f"{folder} is not empty: choose a new folder for the run")


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold the folder against other trainers. The system frees the lock of one that is killed."""
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise FileError(f"another process is training in {folder}") from None
    except OSError as error:
        raise FileError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        for name in (CHECKPOINT, SETTINGS, RECORD, FILE_NAME):
            remove_drafts(folder / name)
        yield
    finally:
        lock.release()


def save(folder: Path, checkpoint: Checkpoint, weights: dict[str, Array]) -> None:
    settings, counters = checkpoint.settings, checkpoint.counters
    record = {
        "version": 1,
        "command": f"ludo train --out {folder.name} --config {SETTINGS}",
        "seed": settings.seed,
        "finished": counters.done(settings) == 1,
        **asdict(counters),
    }
    try:
        write_atomically(folder / CHECKPOINT, checkpoint.pack())
        write_weights(folder / FILE_NAME, weights, settings.lapses)
        write_atomically(folder / SETTINGS, settings.to_toml().encode())
        write_atomically(folder / RECORD, (json.dumps(record, indent=2) + "\n").encode())
    except OSError as error:
        raise FileError(
            f"cannot write {error.filename}: {error.strerror}. The last checkpoint is unharmed"
        ) from None


def source_commit() -> str:
    """The commit of this code, where it runs from a checkout."""
    git = ["git", "-C", str(Path(__file__).parent)]
    try:
        subprocess.run(
            [*git, "ls-files", "--error-unmatch", "run.py"], check=True, capture_output=True
        )
        describe = [*git, "describe", "--always", "--dirty", "--abbrev=12"]
        return subprocess.run(describe, check=True, capture_output=True, text=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
