"""Reading files that people edit, and writing files that a crash cannot tear."""

import codecs
import os
import secrets
from pathlib import Path
from typing import TypeAlias

from ludo_env.errors import FileError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 20


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A file's content, refused if it is larger than `limit`."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise FileError(f"{path} is larger than the limit of {limit >> 20} MiB")
    return data


def read_text(path: PathLike) -> str:
    """A text file as any editor saves it: UTF-8 or UTF-16, with any line ends."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path}, line {line}: not text, or not saved as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: PathLike, data: bytes) -> None:
    """Replace a file whole or not at all. Raises `OSError`, with the file's name."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def remove_drafts(path: Path) -> None:
    """Clear what killed writers of `path` left behind. The caller holds its lock."""
    for draft in path.parent.glob(".*.tmp"):
        if draft.name.startswith(f".{path.name}."):
            draft.unlink(missing_ok=True)
