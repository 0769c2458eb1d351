"""Saved games. Each has a file of its own, locked while a window plays it."""

import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import filelock

from ludo_env import FileError, Record
from ludo_env.support.files import move, remove_drafts
from ludo_env.support.folders import data_folder
from ludo_env.support.locks import if_nobody_holds, release_and_remove

STAMP = "%Y-%m-%d-%H%M%S"
STAMP_LENGTH = len("2000-01-31-235959")


def saved_games(*folders: str) -> list[Path]:
    """The files in "unfinished" or "finished", the last played first."""
    dated = []
    for folder in folders:
        with suppress(OSError):
            # On some drives, macOS puts a hidden `._name.ludo` beside each file.
            for path in (data_folder() / folder).glob("[!.]*.ludo"):
                with suppress(OSError):  # another window may have just finished it
                    dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def begun_at(path: Path) -> datetime:
    """From the name that a `Slot` gave it, since a copy of a file has a new time."""
    try:
        return datetime.strptime(path.name[:STAMP_LENGTH], STAMP)
    except ValueError:
        return datetime.fromtimestamp(path.stat().st_mtime)


class Slot:
    """One game's file."""

    def __init__(self, path: Path | None = None) -> None:
        name = f"{datetime.now():{STAMP}}-{secrets.token_hex(3)}.ludo"
        self.path = path or data_folder() / "unfinished" / name
        self._lock = filelock.FileLock(
            self.path.with_suffix(".lock"), timeout=0, thread_local=False
        )

    def claim(self) -> bool:
        """Take the game, unless another window has it. The system frees a killed window's lock."""
        try:
            self._lock.acquire()
            remove_drafts(self.path)
        except filelock.Timeout:
            return False
        except OSError:  # a read-only folder: the game can be played, and saving will warn
            pass
        return True

    def write(self, record: Record, finished: bool) -> None:
        """Raises `OSError`, and then leaves the last save as it was."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire()
        record.save(self.path)
        if finished:
            folder = data_folder() / "finished"
            folder.mkdir(exist_ok=True)
            self.path = move(self.path, folder / self.path.name)
            self.close()

    def release(self) -> None:
        self._lock.release(force=True)

    def close(self) -> None:
        """Release it for good."""
        release_and_remove(self._lock)


class NoSlot(Slot):
    """For a game that is not to be saved."""

    def write(self, record: Record, finished: bool) -> None:
        pass


def _claimed_slot(path: Path) -> Slot:
    slot = Slot(path)
    if not slot.claim():
        advice = if_nobody_holds(path.with_suffix(".lock"))
        raise FileError(f"{path.name} is open in another window. {advice}")
    return slot


def delete(path: Path) -> None:
    slot = _claimed_slot(path)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} cannot be deleted: {error.strerror}") from None
    finally:
        slot.close()


def claimed(path: Path) -> tuple[Slot, Record]:
    """A game to go on with, which no other window can take now."""
    slot = _claimed_slot(path)
    try:
        return slot, Record.load(path)
    except FileError as error:
        slot.release()
        raise FileError(f"{error}. The file is kept.") from None


def last_unfinished(skip: int = 0) -> tuple[tuple[Slot, Record] | None, list[str]]:
    """Past the `skip` latest, the first game that can go on, claimed; and why others cannot."""
    problems: list[str] = []
    for path in saved_games("unfinished")[skip:]:
        try:
            return claimed(path), problems
        except FileError as error:
            problems.append(str(error))
    return None, problems
