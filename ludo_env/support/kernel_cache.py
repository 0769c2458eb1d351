"""Compiled kernels on disk. A cache that is damaged or cannot be written only costs time.

Numba's own writes into the installed package, and watches only the file that a kernel is in.
"""

import functools
import hashlib
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching

from ludo_env.support.folders import APPLICATION


def _short(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@functools.cache
def _announce() -> None:
    logging.getLogger("ludo_env").warning(
        "Compiling Ludo's fast path. This takes some seconds, and is cached for next time."
    )


class _Locator:
    """A folder for each kernel of each installation, and in it one for the current sources."""

    def __init__(self, function: Any, sources: bytes) -> None:
        self._py_file = function.__code__.co_filename
        root = numba.config.CACHE_DIR or platformdirs.user_cache_path(APPLICATION) / "kernels"
        own = f"{function.__name__}-{_short(ascii(self._py_file).encode())}"
        self.folder = Path(root, own, _short(sources + numba.__version__.encode()))

    def from_function(self, function: Any, path: str) -> "_Locator":
        return self

    def ensure_cache_path(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for outdated in set(self.folder.parent.iterdir()) - {self.folder}:
            shutil.rmtree(outdated, ignore_errors=True)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return self.folder.name


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], sources: bytes) -> None:
        class Placed(caching.CompileResultCacheImpl):  # type: ignore[misc]
            _locator_classes = (_Locator(function, sources),)

        self._impl_class = Placed
        super().__init__(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            if found := super().load_overload(signature, context):
                return found
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)
