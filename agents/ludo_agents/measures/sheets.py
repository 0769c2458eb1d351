"""A CSV file that grows with a result, and is never overwritten.

What goes on from a store writes its stored rows first. So a file from an earlier run must hold just
what would be written there, and is only added to.
"""

import csv
import io
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from ludo_env.errors import FileError
from ludo_env.support.checks import harmless
from ludo_env.support.files import reading, writing
from ludo_env.support.locks import locked


def cell(text: str) -> str:
    """Text that no spreadsheet runs as a formula, and that no terminal obeys. Lines stay lines."""
    text = "\n".join(map(harmless, text.split("\n")))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


class Sheet:
    """It begins with its first row, so a failure leaves no stub. It closes with `stack`."""

    def __init__(
        self, path: Path, heading: list[str], stack: ExitStack, writer: str, contents: str
    ) -> None:
        """For messages, `writer` is such as "arena", and `contents` such as "games"."""
        self._contents = contents
        self._path = path
        self._unwritten: list[list[object]] = [list(heading)]
        self._stack = stack
        self._file: BinaryIO | None = None
        self._earlier: BinaryIO = io.BytesIO()  # what it held, from where that is not yet matched
        lock = path.parent / f".{path.name}.lock"
        stack.enter_context(locked(lock, f"another {writer} writes to {path}"))
        if path.is_dir():
            raise self._refusal()
        if path.exists():
            with reading(path):
                self._earlier = stack.enter_context(path.open("rb"))

    def _refusal(self) -> FileError:
        return FileError(
            f"{self._path} exists already, and holds other {self._contents}: choose another name"
        )

    def require_nothing_else(self) -> None:
        """Call it once any stored rows are added: the file must hold no others."""
        if self._earlier.read(1):
            raise self._refusal()
        self._earlier = io.BytesIO()

    def add(self, rows: list[list[object]]) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(self._unwritten + rows)
        self._unwritten = []
        data = text.getvalue().encode()
        kept = self._earlier.read(len(data))
        if not data.startswith(kept):
            raise self._refusal()
        if len(kept) < len(data):
            self._earlier = io.BytesIO()
            self._append(data[len(kept) :])

    def _append(self, data: bytes) -> None:
        """Whole rows or none."""
        with writing(self._path):
            # It stays open: on Windows, a spreadsheet that opened it meanwhile would lock us out.
            self._file = self._file or self._stack.enter_context(self._path.open("ab"))
            size = self._file.tell()
            try:
                self._file.write(data)
                self._file.flush()
            except OSError:
                with suppress(OSError):
                    self._file.close()
                if size:
                    os.truncate(self._path, size)
                else:
                    self._path.unlink(missing_ok=True)
                raise
