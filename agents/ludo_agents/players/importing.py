"""Importing `module:name` or `file.py:name`, so that two agents never share a neighbour.

Python keeps one module for each name. Two versions of an agent that each import `model` would
get the same one, so each agent's own modules are in `sys.modules` only while it runs.
"""

import copy
import functools
import importlib.util
import inspect
import logging
import operator
import pickle
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ludo_agents.players.spec import Spec
from ludo_agents.players.user_code import UserCode, survive_forks
from ludo_env.errors import AgentError, FileError
from ludo_env.support.blame import described
from ludo_env.support.checks import brief, unknown

_lock = threading.RLock()
_log = logging.getLogger("ludo_agents")


def _place(module: object) -> str:
    found = getattr(module, "__dict__", {})
    return str(found.get("__file__") or next(iter(found.get("__path__") or ()), ""))


@functools.cache  # it is asked before every call of an agent
def _lies_in(place: str, folder: Path) -> bool:
    return Path(place).is_relative_to(folder)


class ImportScope:
    """Inside, a folder comes first for imports, as it would for a script there."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, [str(folder)]
        self.modules: dict[str, ModuleType] = {}
        offered = {module.name for module in pkgutil.iter_modules(self.path)}
        self.names = offered - {"__main__", *sys.stdlib_module_names}
        self._outside: list[tuple[list[str], dict[str, ModuleType], int]] = []

    def __deepcopy__(self, memo: object) -> "ImportScope":
        return self  # copies of an object share its modules

    def _gives_way(self, name: str) -> bool:
        """A process can hold a package with compiled parts, such as NumPy, only once."""
        parts = (module for key, module in list(sys.modules.items()) if _top(key) == name)
        if not any(_place(part).endswith(tuple(EXTENSION_SUFFIXES)) for part in parts):
            return False
        self.names.remove(name)
        _log.warning(
            "%s has its own %s, but gets the one that is loaded already.", self.folder, name
        )
        return True

    def __enter__(self) -> None:
        _lock.acquire()
        loaded, here = sys.modules, self.folder
        rivals = {n for n in self.names if n in loaded and not _lies_in(_place(loaded[n]), here)}
        rivals -= {name for name in rivals if name.startswith("ludo_") or self._gives_way(name)}
        hidden = {n: loaded.pop(n) for n in list(loaded if rivals else ()) if _top(n) in rivals}
        hidden |= {name: loaded.pop(name) for name in self.modules if name in loaded}
        loaded.update(self.modules)
        self._outside.append((sys.path[:], hidden, len(loaded)))
        sys.path[:0] = self.path

    def __exit__(self, *error: object) -> None:
        path, hidden, count = self._outside.pop()
        self.path = [entry for entry in sys.path if entry not in path] or self.path
        sys.path[:] = path
        if len(sys.modules) != count:
            self._adopt(list(sys.modules)[count:], hidden)
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)
        _lock.release()

    def _adopt(self, new: list[str], hidden: dict[str, ModuleType]) -> None:
        """Take the modules from this folder, unless the program would find the same ones."""
        entries = (Path(entry).resolve() for entry in sys.path)
        shared = [entry for entry in entries if entry.is_relative_to(self.folder)]
        for name in new:
            place, top = _place(module := sys.modules[name]), _top(name)
            if _lies_in(place, self.folder) and (top in new or top in self.modules):
                found_anyway = any(_lies_in(place, entry / top) for entry in shared)
                found_anyway |= Path(place).parent in shared
                if top in hidden or not (found_anyway or top.startswith("ludo_")):
                    self.modules[name] = module


def _top(name: str) -> str:
    return name.partition(".")[0]


def _run_file(path: Path, scope: ImportScope) -> ModuleType:
    name = "_ludo_agent"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is no Python file")
    module = sys.modules[name] = scope.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _resolve(spec: Spec, start: Path) -> tuple[Any, ImportScope]:
    """What a text names when it is given in the folder `start`, and the scope to use it in."""
    if not spec.target:
        raise AgentError(f"expected file.py:name or module:name, not {brief(spec.source)}")
    source, name = spec.target
    survive_forks()
    with _loading(spec):
        is_file = source.lower().endswith(".py")
        path = (start / Path(source).expanduser()).resolve()
        scope = ImportScope(path.parent if is_file else start.resolve())
        with scope:
            module = _run_file(path, scope) if is_file else importlib.import_module(source)
            if not hasattr(module, _top(name)):
                public = [key for key in vars(module) if not key.startswith("_")]
                raise AgentError(unknown(f"name in {source},", name, public))
            return operator.attrgetter(name)(module), scope


@contextmanager
def _loading(spec: Spec) -> Iterator[None]:
    try:
        yield
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot load {spec.source!r}: {described(error)}") from error


def source_file(spec: Spec) -> Path:
    """The file of `file.py:name` or `module:name`, found without running any."""
    place = spec.target[0] if spec.target else spec.source
    if place.lower().endswith(".py") or not spec.target:
        found = Spec(place).path
    else:
        top, *inner = place.split(".")
        here = PathFinder.find_spec(top, [str(Path.cwd())])
        module = here or importlib.util.find_spec(top or "-")
        for name in inner:
            folders = list(module.submodule_search_locations or ()) if module else []
            module = PathFinder.find_spec(name, folders)
        found = Path(module.origin) if module and module.has_location and module.origin else None
    if not found:
        raise FileError(f"cannot load {spec.source!r}: there is no {place}")
    return found


def code(given: Any) -> tuple[Any, ImportScope | None]:
    """A model or an encoder, given as itself or as `file.py:name`."""
    return _resolve(Spec(given), Path.cwd()) if isinstance(given, str) else (given, None)


class ImportedCode(UserCode):
    """The function or object that a text names. A class is called without arguments."""

    def __init__(self, spec: Spec, start: Path | None = None) -> None:
        self.spec, self.start = spec, start or Path.cwd()
        player, scope = _resolve(spec, self.start)
        with _loading(spec), scope:
            super().__init__(player() if isinstance(player, type) else player, spec.source, scope)

    def __deepcopy__(self, memo: dict[int, Any]) -> "ImportedCode":
        twin = object.__new__(ImportedCode)
        with self.scope:
            vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process imports the code again. An object that pickles brings its state."""
        try:
            with self.scope:
                state = None if inspect.isroutine(self.player) else pickle.dumps(self.player)
        except (AttributeError, pickle.PicklingError, TypeError):
            state = None
        return ImportedCode, (self.spec, self.start), (state, self._draws)

    def __setstate__(self, state: tuple[bytes | None, Any]) -> None:
        player, self._draws = state
        with self.scope:
            self.player = self.player if player is None else pickle.loads(player)
