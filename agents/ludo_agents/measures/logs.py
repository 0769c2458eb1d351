"""A file for each entrant's messages."""

import itertools
import re
from pathlib import Path

from ludo_agents.outside.messages import LOG_BYTES, Messages
from ludo_env.support.files import PathLike, writing

MAX_STEM = 200  # bytes
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # on Windows


class _Log(Messages):
    """It goes on where an earlier run left it, within one bound."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.write("")
        super().__init__(LOG_BYTES - path.stat().st_size)

    def write(self, text: str) -> None:
        with writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(text.encode())


def _file_stem(name: str) -> str:
    """A name as every system allows it for a file, and never a path to another folder."""
    stem = _NOT_IN_A_NAME.sub("_", name).encode(errors="replace")[-MAX_STEM:]
    text = stem.decode(errors="ignore")
    return f"_{text}" if _DEVICE.match(text) else text


class Logs:
    def __init__(self, folder: PathLike | None) -> None:
        """Without a folder, messages go to our own standard error."""
        self._folder = None if folder is None else Path(folder).absolute()
        self._taken: set[str] = set()

    def messages_for(self, name: str) -> Messages:
        if self._folder is None:
            return Messages()
        stem = _file_stem(name)
        copies = itertools.count(2)
        while stem.casefold() in self._taken:  # some systems ignore the case
            stem = f"{_file_stem(name)} ({next(copies)})"
        self._taken.add(stem.casefold())
        return _Log(self._folder / f"{stem}.log")
