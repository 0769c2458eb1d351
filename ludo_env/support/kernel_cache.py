"""Compiled kernels on disk. A cache that is damaged or cannot be written only costs time.

Numba's own cache watches only the file that a kernel is in. It also numbers its files and lists
them in an index, so two machines that compile at once can be given each other's code. Here a file's
name says all that its code depends on, and nothing else needs to agree with it.
"""

import functools
import hashlib
import logging
import pickle
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core import caching, compiler, serialize

from ludo_env.support.files import write_atomically
from ludo_env.support.fingerprint import digest, fingerprint
from ludo_env.support.folders import APPLICATION

CHECKSUM_BYTES = hashlib.sha256().digest_size


@functools.cache
def _announce_once() -> None:
    logging.getLogger("ludo_env").warning(
        "Compiling Ludo's fast path. This takes some seconds, and is cached for next time."
    )


def _layout(types: Any) -> list[Any]:
    """Types, with the order of named tuples' fields, which their own names leave out."""
    layout = []
    for kind in types:
        fields = getattr(kind, "fields", ())
        members = getattr(kind, "types", ())
        layout.append((str(kind), fields, _layout(members)))
    return layout


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A folder for each kernel of each installation, and in it one for the kernel as it is now."""

    def __init__(self, function: Callable[..., Any], recipe: bytes) -> None:
        """`recipe` stands for the way in which it is compiled."""
        root = numba.config.CACHE_DIR or platformdirs.user_cache_path(APPLICATION) / "kernels"
        installation = digest(function.__code__.co_filename, sys.implementation.cache_tag)
        revision = digest(fingerprint(function), recipe)
        self.folder = Path(root, f"{function.__name__}-{installation}", revision)

    def _path(self, signature: Any, context: Any) -> Path:
        processor = context.codegen().magic_tuple()
        versions = numba.__version__, llvmlite.__version__
        return self.folder / f"{digest(_layout(signature), processor, versions)}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            data = self._path(signature, context).read_bytes()
            checksum = data[:CHECKSUM_BYTES]
            code = data[CHECKSUM_BYTES:]
            if hashlib.sha256(code).digest() == checksum:
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        _announce_once()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        code = serialize.dumps(result._reduce())
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            for outdated in set(self.folder.parent.iterdir()) - {self.folder}:
                shutil.rmtree(outdated, ignore_errors=True)
            path = self._path(signature, result.target_context)
            write_atomically(path, hashlib.sha256(code).digest() + code)
