"""The sittings of all saved games. A cache spares judging a game twice."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import Spec
from ludo_cli.coach.sitting import Sitting, sittings_of
from ludo_cli.session.saves import begun_at, saved_games
from ludo_env import FileError, Record
from ludo_env.support import jit
from ludo_env.support.files import reading, write_atomically
from ludo_env.support.folders import cache_folder

VERSION = 3  # of the cache. Raise it when a `Sitting` would come out differently
LATEST = 25  # saved games: older ones that were never judged are not worth a player's wait
WORTH_COMPILING = 100  # games that are not in the cache


class _Cache:
    """Its one key is a checksum. So whatever was changed in the file, it is made anew."""

    def __init__(self) -> None:
        with weights_file(Spec.parse("hard")) as weights:
            self.judges_hash = hashlib.sha256(weights.read_bytes()).hexdigest()
        self.path = cache_folder() / "summaries.json"
        self.games: dict[str, list[Sitting]] = {}  # by stamp
        with suppress(AttributeError, OSError, RecursionError, ValueError):
            ((key, stored),) = json.loads(self.path.read_bytes()).items()
            if key == self._key(stored):
                self.games = {stamp: list(map(Sitting.of_json, stored[stamp])) for stamp in stored}

    def _key(self, games: object) -> str:
        return hashlib.sha256(json.dumps([VERSION, self.judges_hash, games]).encode()).hexdigest()

    def save(self, stamps: Iterable[str]) -> None:
        kept = {stamp: self.games[stamp] for stamp in stamps if stamp in self.games}
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps({self._key(kept): kept}).encode())


def _stamped_games() -> dict[str, Path]:
    """The last played first. A stamp is a file's name, time and size, and so changes with it."""
    paths = {}
    for path in saved_games("finished", "unfinished"):
        with suppress(OSError):  # another window may have just finished it
            status = path.stat()
            paths[f"{path.name} {status.st_mtime_ns} {status.st_size}"] = path
    return paths


def sittings(
    latest: int | None = None, track: Callable[[list[Any]], Iterable[Any]] = iter
) -> tuple[list[Sitting], list[str]]:
    """Those of all saved games, oldest first, and why any file could not be read.

    A game that was never judged counts only among the `latest`. `track` shows progress.
    """
    cache = _Cache()
    paths = _stamped_games()
    new = [stamp for stamp in list(paths)[:latest] if stamp not in cache.games]
    problems = []
    try:
        with jit.force(compiled=len(new) > WORTH_COMPILING):
            for stamp in track(new):
                path = paths[stamp]
                try:
                    with reading(path):
                        cache.games[stamp] = sittings_of(Record.load(path), stamp, begun_at(path))
                except FileError as error:
                    problems.append(str(error))
    finally:
        if new:
            cache.save(paths)
    found = [sitting for stamp in reversed(paths) for sitting in cache.games.get(stamp, ())]
    return sorted(found, key=lambda sitting: sitting.date), problems


def named(found: list[Sitting], name: str | None) -> list[Sitting]:
    """One person's; with None, everyone's. "" is whoever played alone without a name."""
    if name is None:
        return list(found)
    wanted = name.strip().casefold()
    return [sitting for sitting in found if sitting.name.casefold() == wanted]
