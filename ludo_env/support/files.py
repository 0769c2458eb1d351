"""Reading files that people edit, and writing files that a crash cannot tear."""

import io
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

import webencodings

from ludo_env.errors import FileError, HeldError, WriteError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 20
HELD_ERRORS = (5, 32)  # on Windows, for a file that is open elsewhere: access denied, and in use
HELD_SECONDS = 1.0  # a virus scanner or an indexer lets go within this
RETRY_SECONDS = 0.02


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn a failure of the system into a `FileError` that names the file."""
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from None


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Name the file in any failure, which the system does not do for a full disk."""
    try:
        yield
    except OSError as error:
        if _is_held(error) and Path(path).is_file():
            reason = "another program has it open, or it is read-only"
            raise HeldError(error.errno, reason, str(path)) from None
        raise WriteError(error.errno, error.strerror, str(path)) from None


def _is_held(error: OSError) -> bool:
    return getattr(error, "winerror", None) in HELD_ERRORS


def read_text(path: PathLike) -> str:
    """A text file in UTF-8, or in what its byte-order mark says, with any line ends."""
    with reading(path), Path(path).open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise FileError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB")
    try:
        text, _ = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path}, line {line}: not text, or not saved as UTF-8") from None
    return io.StringIO(text, newline=None).read()


def move(source: Path, target: Path) -> Path:
    """`Path.replace`, with a moment's wait where another program has either file open."""
    deadline = time.monotonic() + HELD_SECONDS
    while True:
        try:
            return source.replace(target)
        except OSError as error:
            if not _is_held(error) or time.monotonic() >= deadline:
                raise
        time.sleep(RETRY_SECONDS)


def discard(path: Path) -> None:
    """Remove a file of ours that does no harm if it stays."""
    with suppress(OSError):
        path.unlink()


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` whole or not at all."""
    path = Path(path)
    draft = path.parent / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        with writing(path):
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            move(draft, path)
    finally:
        discard(draft)


def write_atomically(path: PathLike, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def remove_drafts(path: Path) -> None:
    """Clear what killed writers left of `path`, or of `folder/*`. The caller holds the lock."""
    for draft in path.parent.glob(".*.tmp"):
        if path.name == "*" or draft.name.startswith(f".{path.name}."):
            discard(draft)
