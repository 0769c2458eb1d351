"""Importing what `file.py:name` or `module:name` names."""

import difflib
import importlib
import operator
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any


class LastResort:
    """Finds modules in some folders, but only after any that an agent adds to `sys.path`."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(
        self, name: str, package_path: Any = None, target: Any = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders) if package_path is None else None


def is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def folder_of(place: str) -> Path:
    """What comes first for its imports: a file's own folder, or for a module the current one."""
    return Path(place).expanduser().resolve().parent if is_file(place) else Path.cwd()


def _run_file(path: Path) -> ModuleType:
    """As Python runs a script, from its source. Its name is not `__main__`, though."""
    name = path.stem
    if name in sys.modules:
        name = f"_ludo_{name}"
    module = ModuleType(name)
    module.__file__ = str(path)
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    sys.modules[name] = module
    exec(code, vars(module))
    return module


def import_named(place: str, name: str) -> Any:
    """`place` is a file or a module, and `name` may have dots. Its folder stays on `sys.path`."""
    folder = str(folder_of(place))
    if sys.path[:1] != [folder]:
        sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
    if is_file(place):
        module = _run_file(Path(place).expanduser().resolve())
    else:
        module = importlib.import_module(place)

    first_name = name.partition(".")[0]
    if not hasattr(module, first_name):
        nearest = difflib.get_close_matches(first_name, list(vars(module)), 1)
        hint = f": did you mean {nearest[0]!r}?" if nearest else ""
        raise ImportError(f"{place} has no {first_name!r}{hint}")
    return operator.attrgetter(name)(module)
