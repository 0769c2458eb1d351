"""A hash of what an entrant is, by which a store notices that it has changed. It runs no code."""

import functools
import hashlib
import inspect
import marshal
from collections.abc import Iterator
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_agents.players.importing import source_file
from ludo_agents.players.spec import Spec
from ludo_agents.value.weights import FILE_NAME
from ludo_env.support.checks import as_array
from ludo_env.support.files import reading

# Among a command's words, these are code or weights. Another file may well be its log.
SUFFIXES = (
    ".py .js .mjs .cjs .ts .jar .java .class .rb .pl .lua .php .r .jl .go .sh .ps1 .bat .cmd .dll "
    ".exe .wasm .safetensors .pt .pth .onnx .npy .npz"
)
DEPTH = 8  # of attributes, in an object


def _files(path: Path) -> Iterator[bytes]:
    """A file, and for Python the neighbours that it imports. Line ends do not count."""
    finder = ModuleFinder([str(path.parent)])
    if path.suffix == ".py":
        with suppress(ImportError, OSError, SyntaxError, ValueError):  # loading will tell
            finder.load_file(str(path))
    found = {Path(name) for own in finder.modules.values() if (name := vars(own)["__file__"])}
    for file in [path, *sorted(found - {path})]:
        with reading(file):
            yield file.read_bytes().replace(b"\r\n", b"\n")


def _text(spec: Spec) -> Iterator[bytes]:
    if words := spec.command:
        for index, word in enumerate(words):
            path = Path((Spec(word).target or [word])[0])
            is_code = path.suffix.lower() in SUFFIXES.split() if index else path.name != word
            yield word.encode(errors="backslashreplace")
            yield from _files(path) if is_code and Spec(str(path)).path and path.is_file() else ()
        return
    yield f"{spec.exact.source if spec.level else ''}+{spec.lookahead}".encode()
    if weights := spec.path:
        yield from _files(weights / FILE_NAME if weights.is_dir() else weights)
    elif spec.target:
        yield spec.target[1].encode()
        yield from _files(source_file(spec))
    for _, text in spec.code:
        yield from _text(Spec(text))


def _code(function: Any) -> bytes:
    """Without its place in its file."""
    with suppress(OSError, TypeError):
        return inspect.getsource(function).encode()
    code = function.__code__  # typed at a prompt
    constants = [own for own in code.co_consts if not inspect.iscode(own)]
    return marshal.dumps((code.co_code, code.co_names, constants), 2)


def _object(thing: Any, depth: int = DEPTH, in_collection: bool = False) -> Iterator[bytes]:
    """Its code, and the numbers and arrays that it holds. Of a list or a dict, only the arrays."""
    if isinstance(thing, Agent) and thing.loaded_from:
        yield from _text(thing.loaded_from)
    elif isinstance(thing, int | float | str | bytes):
        yield repr(thing).encode() * (not in_collection)
    elif isinstance(thing, np.ndarray) or (hasattr(thing, "detach") and hasattr(thing, "shape")):
        yield as_array(thing, "numbers").tobytes()
    elif not depth or thing is None or inspect.ismodule(thing) or isinstance(thing, type):
        return
    elif isinstance(thing, tuple | list | dict):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _object(item, depth - 1, in_collection or not isinstance(thing, tuple))
    elif inspect.isfunction(thing):
        yield _code(thing)
        bound = thing.__defaults__, *inspect.getclosurevars(thing).nonlocals.values()
        yield from _object(bound, depth - 1)
    elif not in_collection:
        yield type(thing).__qualname__.encode()
        for kind in type(thing).__mro__:
            if not kind.__module__.startswith(("ludo_", "torch.")):
                yield from map(_code, filter(inspect.isfunction, vars(kind).values()))
        # Of a method, of a partial function, of any object, and of a PyTorch module.
        held = [getattr(thing, name, None) for name in ("__self__", "__func__", "func", "args")]
        held += [tuple(thing.keywords.items())] if isinstance(thing, functools.partial) else []
        held += [own for name, own in getattr(thing, "__dict__", {}).items() if name[0] != "_"]
        held += [getattr(thing, "state_dict", dict)()]
        yield from _object(tuple(held), depth - 1)


def identity(given: Any) -> str:
    digest = hashlib.sha256()
    for part in _text(given) if isinstance(given, Spec) else _object(given):
        digest.update(hashlib.sha256(part).digest() if part else b"")
    return digest.hexdigest()[:16]
