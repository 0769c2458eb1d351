"""A run's folder: its settings, its checkpoint, its weights and the record of how it was made."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ludo_agents.storage import TensorFormat
from ludo_agents.value.weights import FILE_NAME, MIGRATIONS, Design, pack_weights
from ludo_env.errors import FileError, HeldError, LudoError
from ludo_env.support.files import remove_drafts, write_atomically, writing
from ludo_env.support.jit import Array
from ludo_env.support.locks import locked
from ludo_env.support.shell import command_line
from ludo_train.settings import Settings, checked_settings

FORMAT = TensorFormat("run", MIGRATIONS)
CHECKPOINT, SETTINGS, RECORD, LOCK = "state.safetensors", "settings.toml", "record.json", ".lock"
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

    def done(self, settings: Settings) -> float:
        """The share of the run that is behind it."""
        by_games = self.games / settings.games if settings.games else 0
        by_time = self.seconds / (60 * settings.minutes) if settings.minutes else 0
        return min(max(by_games, by_time), 1.0)


@dataclass
class Checkpoint:
    """All that a run needs to go on, in one file, so that it is never half old and half new."""

    settings: Settings
    design: Design
    counters: Counters = field(default_factory=Counters)
    tensors: dict[str, Array] = field(default_factory=dict)

    def details(self) -> dict[str, Any]:
        own = {"settings": asdict(self.settings), "counters": asdict(self.counters)}
        return own | asdict(self.design)

    def part(self, name: str) -> dict[str, Array]:
        """The tensors of the "model", the "optimizer" or the "games" in flight."""
        named = ((key.partition("."), value) for key, value in self.tensors.items())
        return {rest: value for (part, _, rest), value in named if part == name}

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


def require_run(folder: Path) -> None:
    if not (folder / CHECKPOINT).exists():
        raise FileError(f"there is no run to resume in {folder}")


def read_checkpoint(folder: Path) -> Checkpoint:
    path = folder / CHECKPOINT
    return Checkpoint.of(*FORMAT.read(path), path)


def require_empty(folder: Path) -> None:
    if (folder / CHECKPOINT).exists():
        raise FileError(f"{folder} already holds a run: --resume it, or choose another folder")
    if folder.is_dir() and any(not item.name.startswith(".") for item in folder.iterdir()):
        raise FileError(f"{folder} is not empty: choose a new folder for the run")


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold the folder against other trainers."""
    with locked(folder / LOCK, f"another process is training in {folder}"):
        for name in (CHECKPOINT, SETTINGS, RECORD, FILE_NAME):
            remove_drafts(folder / name)
        yield


def _player(checkpoint: Checkpoint) -> bytes:
    lapses = asdict(checkpoint.settings.lapses)
    return pack_weights(checkpoint.part("model"), checkpoint.design, lapses)


def keep_earlier(folder: Path, checkpoint: Checkpoint, percent: int) -> None:
    """Keep the player as it is. A run that was extended passes the same share twice."""
    path = folder / "earlier" / f"{percent}.safetensors"
    if path.exists():
        path = path.with_stem(f"{percent}-after-{checkpoint.counters.games}-games")
    with writing(path):
        path.parent.mkdir(exist_ok=True)
    write_atomically(path, _player(checkpoint))


def record(checkpoint: Checkpoint) -> dict[str, Any]:
    settings, counters = checkpoint.settings, checkpoint.counters
    return {"seed": settings.seed, "finished": counters.done(settings) == 1, **asdict(counters)}


def save(folder: Path, checkpoint: Checkpoint) -> dict[str, HeldError]:
    """Write the run's files. Returns those that it had to leave, since they are open elsewhere."""
    command = command_line("ludo", "train", "--out", folder.name, "--config", SETTINGS)
    text = json.dumps({"version": 1, "command": command} | record(checkpoint), indent=2) + "\n"
    files = {
        CHECKPOINT: FORMAT.pack(checkpoint.tensors, checkpoint.details()),
        FILE_NAME: _player(checkpoint),
        SETTINGS: checkpoint.settings.to_toml().encode(),
        RECORD: text.encode(),
    }
    held = {}
    for name, data in files.items():
        try:
            write_atomically(folder / name, data)
        except HeldError as error:
            held[name] = error
    return held


def source_commit() -> str:
    """The commit of this code, where it runs from a checkout."""
    folder = str(Path(__file__).parent)

    def git(*words: str) -> str:
        command = ["git", "-C", folder, *words]
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, encoding="utf-8")

    try:
        git("ls-files", "--error-unmatch", "run.py")
        return git("describe", "--always", "--dirty", "--abbrev=12").strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
