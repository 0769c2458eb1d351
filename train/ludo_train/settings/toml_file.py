"""A TOML file as people type it, and errors that name its lines."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import PathLike, read_text

# A text in double quotes, with a backslash that escapes nothing that a setting could hold.
_WINDOWS_PATH = re.compile(r""""(?:[^\\]|\\[\\"]|\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8})*+\\""")
# A text in either kind of quotes, or a comment.
_VERBATIM = r"""(?P<verbatim>"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#.*)"""
_BETWEEN = r"""[^"'\#]+"""


def _tidied(text: str) -> str:
    """`True` and `Seed` may read as `true` and `seed`, but a path in quotes keeps its case."""

    def tidy(found: re.Match[str]) -> str:
        if found["verbatim"]:
            return found[0]
        return found[0].lower().replace("\N{NO-BREAK SPACE}", " ")

    return re.sub(f"{_VERBATIM}|{_BETWEEN}", tidy, text)


class TomlFile:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.text = _tidied(read_text(path))
        for found in re.finditer(_VERBATIM, self.text):
            if _WINDOWS_PATH.match(found[0]):
                advice = "write a path with /, or in single quotes"
                cause = f"in double quotes, \\ begins an escape: {advice}"
                raise self._error_at(found.end(), cause)
        try:
            self.values = tomllib.loads(self.text)
        except (RecursionError, ValueError) as error:
            raise FileError(f"{path} is not valid TOML: {error}") from None

    def error(self, message: object, *keys: str) -> FileError:
        """`keys` lead to the line: the names of any tables, and then the key."""
        end = 0
        for key in keys:
            # At the start of a line or after a dot, perhaps in brackets or quotes.
            pattern = re.compile(rf"""(?m)(^|\.)[ \t\["']*{re.escape(key)}(?![\w-])""")
            if found := pattern.search(self.text, end):
                end = found.end()
        return self._error_at(end, message)

    def _error_at(self, offset: int, message: object) -> FileError:
        """An offset of 0 says that the place was not found."""
        line = self.text.count("\n", 0, offset) + 1 if offset else "?"
        return FileError(f"{self.path}, line {line}: {message}")

    def checked(
        self,
        table: Mapping[str, Any],
        check: Callable[[Mapping[str, Any]], dict[str, Any]],
        *names: str,
    ) -> dict[str, Any]:
        """What `check` makes of each item of a table, which lies under `names`."""
        clean: dict[str, Any] = {}
        for key, value in table.items():
            try:
                item = check({key: value})
                if item.keys() & clean.keys():
                    raise LudoError(f"{key} is given twice")
            except LudoError as error:
                raise self.error(error, *names, key) from None
            clean |= item
        return clean
