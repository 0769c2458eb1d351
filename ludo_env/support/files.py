"""Reading files that people edit, and writing files that a crash cannot tear."""

import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

import webencodings

from ludo_env.errors import FileError, WriteError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 20


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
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
        raise WriteError(error.errno, error.strerror, str(path)) from None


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
            draft.replace(path)
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write_atomically(path: PathLike, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def remove_drafts(path: Path) -> None:
    """Clear what killed writers of `path` left behind. The caller holds its lock."""
    for draft in path.parent.glob(".*.tmp"):
        if draft.name.startswith(f".{path.name}."):
            draft.unlink(missing_ok=True)
