"""What the stores of the arena and of the exam share: one SQLite file with a kind and a version."""

import functools
import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar

from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import PathLike
from ludo_env.support.formats import Format
from ludo_env.support.locks import locked


class Database(ExitStack):
    """It changes nothing in the file, and makes none, before `_first_transaction`."""

    FORMAT: ClassVar[Format]
    APPLICATION_ID: ClassVar[int]  # which SQLite keeps in the file's header
    # The statements that lead to each version from the one before. An empty file has version 0.
    UPGRADES: ClassVar[tuple[tuple[str, ...], ...]]
    WRITER: ClassVar[str]  # what writes to it, for a message

    def __init__(self, path: PathLike, writes: bool) -> None:
        super().__init__()
        self.path = Path(path)
        self._file = self.path.resolve()
        self._writes = writes
        self._version = 0
        if not (self._file.is_file() or (writes and not self._file.exists())):
            raise FileError(f"there is no {self.FORMAT.kind} at {path}")
        try:
            if writes:
                lock = self._file.with_name(f".{self._file.name}.lock")
                self.enter_context(locked(lock, f"another {self.WRITER} writes to {path}"))
            if self._file.exists():
                with self._using("read"):
                    self._read_version()
                    if self._version:
                        self._read_headings()
        except BaseException:
            self.close()
            raise

    @functools.cached_property
    def _db(self) -> sqlite3.Connection:
        # A reader of a write-ahead log needs files beside it, unless it knows that nobody writes.
        is_at_rest = not Path(f"{self._file}-wal").exists()
        if not self._writes and is_at_rest and not os.access(self._file.parent, os.W_OK):
            connection = sqlite3.connect(f"{self._file.as_uri()}?immutable=1", uri=True)
        else:
            connection = sqlite3.connect(self._file, timeout=60)
        return self.enter_context(closing(connection))

    @contextmanager
    def _using(self, verb: str) -> Iterator[None]:
        """Inside, whatever goes wrong is the file's fault. `verb` is "read" or "write"."""
        try:
            yield
        except LudoError:
            raise
        except sqlite3.Error as error:
            raise FileError(f"cannot {verb} the {self.FORMAT.kind} {self.path}: {error}") from None
        except (KeyError, TypeError, ValueError) as error:
            raise FileError(f"{self.path} is damaged: {error}") from None

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]

    def _read_version(self) -> None:
        application = self._one("PRAGMA application_id")
        is_empty = not application and not self._one("SELECT count(*) FROM sqlite_master")
        if is_empty and self._writes:
            return
        if application != self.APPLICATION_ID:
            raise FileError(f"{self.path} is no Ludo {self.FORMAT.kind}")
        self._version = self._one("PRAGMA user_version")
        self.FORMAT.upgraded({}, self._version, self.path)  # which refuses a newer one

    def _read_headings(self) -> None:
        """For a subclass: what it wants to know of a file that is not empty, as that opens."""

    @contextmanager
    def _first_transaction(self) -> Iterator[None]:
        """It also makes the file, or brings it to today's version."""
        with self._using("write"):
            self._db.execute("PRAGMA journal_mode = WAL")  # so that no reader holds up a commit
            with self._db:
                self._db.execute("BEGIN")
                for statement in itertools.chain(*self.UPGRADES[self._version :]):
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA application_id = {self.APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {self.FORMAT.version}")
                yield
        self._version = self.FORMAT.version
