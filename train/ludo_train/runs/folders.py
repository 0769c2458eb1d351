"""A run's folder: its settings, its checkpoint, its weights and the record of how it was made."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ludo_agents.value.weights import FILE_NAME
from ludo_env.errors import FileError, HeldError
from ludo_env.support.files import reading, remove_drafts, write_atomically, writing
from ludo_env.support.locks import locked
from ludo_env.support.shell import command_line
from ludo_train.runs.checkpoint import FORMAT, Checkpoint

CHECKPOINT = "state.safetensors"
SETTINGS = "settings.toml"
RECORD = "record.json"
LOCK = ".lock"
EARLIER = "earlier"


def exists(folder: Path) -> bool:
    """Whether it holds a run."""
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
    if not folder.is_dir():
        return
    for item in folder.iterdir():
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


def keep_earlier(folder: Path, checkpoint: Checkpoint, percent: int) -> None:
    """Keep the player as it is. A run passes a share twice if it is extended, or was killed."""
    data = checkpoint.player.packed()
    name_if_taken = f"{percent}-after-{checkpoint.counters.games}-games"
    for name in (str(percent), name_if_taken):
        path = folder / EARLIER / f"{name}.safetensors"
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
    files = {CHECKPOINT: state} | _derived(folder, checkpoint)
    held = {}
    for name, data in files.items():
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
    """The files that follow from a checkpoint, by their names."""
    command = command_line("ludo", "train", "--out", folder.name, "--config", SETTINGS)
    text = json.dumps({"version": 1, "command": command} | record(checkpoint), indent=2) + "\n"
    settings = checkpoint.settings.to_toml()
    return {
        FILE_NAME: checkpoint.player.packed(),
        SETTINGS: settings.encode(),
        RECORD: text.encode(),
    }
