"""What an agent's text says. It is parsed here alone, and nothing is loaded for that."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ludo_env.errors import AgentError
from ludo_env.support.files import PathLike
from ludo_env.support.shell import command_line, words_of
from ludo_host.importing import is_file

LEVELS = ("easy", "normal", "hard", "swift")  # those that are one file of weights
NAMES = ("easy", "normal", "hard", "expert", "perfect", "random", "heuristic", "swift", "master")
# The newest of each.
GENERATIONS = {"easy": 1, "normal": 2, "hard": 3, "expert": 3, "swift": 1, "master": 2}
PROGRAM = "exec:"
DIAL = "skill"  # as in `skill:40`
MAX_SKILL = 100
FURTHEST_SKILL = 1000.0  # to either side, it stands for the open end of a skill's interval
NUMBERED = [f"{level}-{n + 1}" for level, newest in GENERATIONS.items() for n in range(newest)]


def _existing(text: str) -> Path | None:
    # Not by pathlib, which raises for an unknown user and for a name that is too long.
    path = os.path.expanduser(text)  # noqa: PTH111
    return Path(path) if os.path.exists(path) else None  # noqa: PTH110


@dataclass(frozen=True)
class Spec:
    """Such as `hard-1+2`, `skill:40`, `mine.py:act`, `run@model=mine.py:Net` or `exec:./bot`."""

    source: str  # a player of ours in lower case, a path, or `file.py:name` or `module:name`
    level: str | None = None  # for a player of ours: an item of NAMES, or DIAL
    generation: int | None = None
    code: tuple[tuple[str, str], ...] = ()  # the texts of the "model" and the "encoder" of a run
    lookahead: int | None = None

    @classmethod
    def parse(cls, text: PathLike, *, stored: bool = False) -> "Spec":
        """A level without a number is the newest, but in a text that is `stored` the first.

        That is what it meant in the first release's records and runs.
        """
        if not isinstance(text, str):
            return cls(os.fspath(text))
        if text.lstrip().lower().startswith(PROGRAM):
            return cls(text.strip())
        lookahead = None
        found = re.fullmatch(r"(.*\S)\s*\+\s*([0-9]{1,9})\s*", text)
        if found and not _existing(text):
            text = found[1]
            lookahead = int(found[2])
        source, *parts = re.split(r"@(model|encoder)=", text)
        code = tuple(zip(parts[::2], parts[1::2], strict=True))
        word = source.strip().lower()
        found = re.fullmatch(rf"{DIAL}\s*:\s*([0-9]{{1,9}})", word)
        if found and int(found[1]) <= MAX_SKILL:  # no name in a module is a number
            return cls(f"{DIAL}:{int(found[1])}", DIAL, None, code, lookahead)
        if word not in (*NAMES, *NUMBERED):
            return cls(source, code=code, lookahead=lookahead)
        level, _, number = word.partition("-")
        if number:
            return cls(word, level, int(number), code, lookahead)
        generation = GENERATIONS.get(level)
        return cls(word, level, 1 if generation and stored else generation, code, lookahead)

    def __str__(self) -> str:
        depth = "" if self.lookahead is None else f"+{self.lookahead}"
        return self.source + "".join(f"@{key}={text}" for key, text in self.code) + depth

    @property
    def exact(self) -> "Spec":
        """With its number, so that it means this player in every release."""
        return replace(self, source=f"{self.level}-{self.generation}") if self.generation else self

    @property
    def skill(self) -> int | None:
        """Where it stands on the dial, if it is one of those players as they come."""
        is_on_the_dial = self.level == DIAL and not self.lookahead
        return int(self.source.partition(":")[2]) if is_on_the_dial else None

    @property
    def is_program(self) -> bool:
        return self.source.lower().startswith(PROGRAM)

    @property
    def command(self) -> list[str] | None:
        """A program's words."""
        try:
            return words_of(self.source[len(PROGRAM) :]) if self.is_program else None
        except ValueError as error:
            raise AgentError(f"cannot split the command {self.source!r}: {error}") from None

    @property
    def path(self) -> Path | None:
        """The file or folder that it names."""
        return None if self.level or self.is_program else _existing(self.source)

    @property
    def target(self) -> tuple[str, str] | None:
        """If it names code: the file or the module, and the name in that."""
        place, _, name = self.source.strip().rpartition(":")
        is_name = place and not self.is_program and all(map(str.isidentifier, name.split(".")))
        return (place, name) if is_name else None

    @property
    def runs_code(self) -> bool:
        """Whether loading it might import or start somebody's code."""
        return bool(self.code or self.target or self.is_program)

    @property
    def lasting(self) -> "Spec":
        """With its paths in full, so that it means the same from any folder."""
        if words := self.command:
            return replace(self, source=PROGRAM + command_line(*map(_lasting_word, words)))
        source = str(self.path.resolve()) if self.path else self.source
        if self.target:
            place, name = self.target
            if is_file(place) and (file := _existing(place)):
                source = f"{file.resolve()}:{name}"
        code = tuple((key, str(Spec(text).lasting)) for key, text in self.code)
        return replace(self, source=source, code=code)


def place_in(word: str) -> str:
    """A command's word without the name that follows a file, as in `ludo serve mine.py:act`."""
    target = Spec(word).target
    return target[0] if target else word


def _lasting_word(word: str) -> str:
    """Links stay, since a virtual environment's Python is one. A bare word may be no path."""
    place = place_in(word)
    is_path = re.search(r"[./\\]", place) and _existing(place)
    return str(Path(place).absolute()) + word[len(place) :] if is_path else word


def path_text(path: PathLike) -> str:
    """A text that means this path, even where that is a folder called `hard`."""
    text = os.fspath(path)
    return f".{os.sep}{text}" if Spec.parse(text).level else text


def recorded_name(name: str, exact: str) -> str:
    """What records and printed results call a player: its name, if that would mean it there."""
    return name if str(Spec.parse(name, stored=True).exact) == exact else exact
