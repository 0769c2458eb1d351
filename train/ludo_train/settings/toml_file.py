"""A TOML file as people type it, and errors that name its lines."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import PathLike, read_text

# A text in double quotes, with a backslash that escapes nothing that a setting could hold.
_WINDOWS_PATH = re.compile(r""""(?:[^\\]|\\[\\"]|\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8})*+\\""")


def _as_toml(found: re.Match[str]) -> str:
    return found[0] if found["kept"] else found[0].lower().replace("\N{NO-BREAK SPACE}", " ")


class TomlFile:
    def __init__(self, path: PathLike) -> None:
        # `True` and `Seed` may read as `true` and `seed`, but a path in quotes keeps its case.
        quoted = r"""(?P<kept>"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#.*)"""
        self.path = path
        self.text = re.sub(quoted + r"""|[^"'\#]+""", _as_toml, read_text(path))
        for found in re.finditer(quoted, self.text):
            if _WINDOWS_PATH.match(found[0]):
                advice = "write a path with /, or in single quotes"
                raise self._at(found.end(), f"in double quotes, \\ begins an escape: {advice}")
        try:
            self.values = tomllib.loads(self.text)
        except (RecursionError, ValueError) as error:
            raise FileError(f"{path} is not valid TOML: {error}") from None

    def error(self, message: object, *keys: str) -> FileError:
        """`keys` lead to the line: the names of any tables, and then the key."""
        end = 0
        for key in keys:
            pattern = re.compile(rf"""(?m)(^|\.)[ \t\["']*{re.escape(key)}(?![\w-])""")
            end = found.end() if (found := pattern.search(self.text, end)) else end
        return self._at(end, message)

    def _at(self, end: int, message: object) -> FileError:
        line = self.text.count("\n", 0, end) + 1 if end else "?"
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
