"""The versions of stored files, and the way from an old one to today's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ludo_env.errors import FileError
from ludo_env.support.checks import brief

Fields: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """A kind of file. Its first migration leads from version 1 to 2, the next to 3, and so on."""

    kind: str
    migrations: tuple[Callable[[Fields], Fields], ...] = ()

    @property
    def version(self) -> int:
        """The version that is written."""
        return len(self.migrations) + 1

    def upgraded(self, fields: Fields, version: object, source: object) -> Fields:
        """What a file of any released version holds, as the newest would."""
        if type(version) is not int or version < 1:
            why = f"it has version {brief(version)}, not a whole number from 1"
            raise FileError(f"{source} is damaged: {why}")
        if version > self.version:
            raise FileError(
                f"{source} has version {version}, and this release reads up to {self.version}: "
                "upgrade to a newer release"
            )
        for migrate in self.migrations[version - 1 :]:
            fields = migrate(fields)
        return fields
