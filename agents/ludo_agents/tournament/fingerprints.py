"""A hash of an entrant's text, and of the files that the text names. It runs no code."""

import functools
import hashlib
import importlib.util
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from modulefinder import ModuleFinder
from pathlib import Path
from typing import NamedTuple

from ludo_agents.players.spec import Spec, place_in
from ludo_agents.value.weights import FILE_NAME
from ludo_env.errors import FileError
from ludo_host.importing import is_file

# Among a command's arguments, these are code or weights. Another file may well be its log.
SUFFIXES = (
    ".py .js .mjs .cjs .ts .jar .java .class .rb .pl .lua .php .r .jl .go .sh .ps1 .bat .cmd .dll "
    ".exe .wasm .safetensors .pt .pth .onnx .npy .npz"
)


class Fingerprint(NamedTuple):
    parts: tuple[str | Path, ...] = ()  # words of the text, and files. An object has none.

    @classmethod
    def of(cls, spec: Spec | None) -> "Fingerprint":
        return cls(tuple(_parts(spec)) if spec else ())

    def digest(self) -> str:
        """Of the files as they are now."""
        total = hashlib.sha256()
        for part in self.parts:
            if isinstance(part, Path):
                total.update(_hash_of_file(part))
            else:
                total.update(_hash_of(part.encode(errors="backslashreplace")))
        return total.hexdigest()[:16]

    def as_in_first_stores(self) -> "Fingerprint":
        """Version 1 of the store also hashed the neighbours that a Python file imports."""
        parts: list[str | Path] = []
        for part in self.parts:
            parts.append(part)
            if isinstance(part, Path) and part.suffix == ".py":
                parts += _neighbours(part)
        return Fingerprint(tuple(parts))


def source_file(spec: Spec) -> Path:
    """The file of `file.py:name` or `module:name`."""
    place = spec.target[0] if spec.target else spec.source
    found = Spec(place).path if is_file(place) or not spec.target else _file_of_module(place)
    if not found:
        raise FileError(f"cannot load {spec.source!r}: there is no {place}")
    return found


def _file_of_module(name: str) -> Path | None:
    top, *inner = name.split(".")
    try:
        module = PathFinder.find_spec(top, [str(Path.cwd())]) or importlib.util.find_spec(top)
    except ValueError:
        return None
    for part in inner:
        folders = list(module.submodule_search_locations or ()) if module else []
        module = PathFinder.find_spec(part, folders)
    return Path(module.origin) if module and module.has_location and module.origin else None


def _parts(spec: Spec) -> Iterator[str | Path]:
    if spec.command:
        yield from _parts_of_a_command(spec.command)
        return
    shipped = spec.exact.source if spec.level else ""
    yield f"{shipped}+{spec.lookahead}"
    if spec.path:
        yield (spec.path / FILE_NAME if spec.path.is_dir() else spec.path).absolute()
    elif spec.target:
        yield spec.target[1]
        yield source_file(spec).absolute()
    for _, text in spec.code:
        yield from _parts(Spec(text))


def _parts_of_a_command(words: list[str]) -> Iterator[str | Path]:
    for index, word in enumerate(words):
        yield word
        path = Spec(place_in(word)).path
        if path and path.is_file():
            is_program_by_path = index == 0 and path.name != word
            if is_program_by_path or (index > 0 and path.suffix.lower() in SUFFIXES.split()):
                yield path.absolute()


def _hash_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() if data else b""


def _hash_of_file(path: Path) -> bytes:
    try:
        found = path.stat()
        return _hash_of_version(path, (found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    except OSError:
        return b"missing"


@functools.lru_cache(maxsize=1024)  # it is asked after every piece, and weights are large
def _hash_of_version(path: Path, version: tuple[int, ...]) -> bytes:
    return _hash_of(path.read_bytes().replace(b"\r\n", b"\n"))


def _neighbours(path: Path) -> list[Path]:
    finder = ModuleFinder([str(path.parent)])
    with suppress(AttributeError, ImportError, OSError, SyntaxError, ValueError):
        finder.load_file(str(path))
    files = {vars(module)["__file__"] for module in finder.modules.values()}
    return sorted({Path(file) for file in files if file} - {path})
