"""Safetensors files that say what they are: weights, runs and solved tables. Never pickles."""

import json
import os
from contextlib import AbstractContextManager
from importlib import resources
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from ludo_env.errors import FileError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike, reading
from ludo_env.support.formats import Fields, Format
from ludo_env.support.jit import Array
from ludo_env.support.machine import require_memory


def shipped_file(name: str) -> AbstractContextManager[Path]:
    return resources.as_file(resources.files("ludo_checkpoints") / name)


class TensorFormat(Format):
    def pack(self, tensors: dict[str, Array], details: Fields) -> bytes:
        # One key, because safetensors writes several in no fixed order.
        header = json.dumps({"kind": self.kind, "version": self.version, **details})
        arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
        return safetensors.numpy.save(arrays, {"ludo": header})

    def read(self, path: PathLike) -> tuple[dict[str, Array], Fields]:
        """A file's tensors, and its details as the present version has them."""
        with reading(path), Path(path).open("rb") as file:
            size = file.seek(0, os.SEEK_END)
        if not size:
            raise FileError(f"{path} is empty")
        require_memory(2 * size, f"reading {path}")  # it is mapped, and then copied
        try:
            with reading(path), safetensors.safe_open(path, "numpy") as stored:
                details = self._details(stored.metadata(), path)
                names = stored.keys()
                tensors = {name: stored.get_tensor(name) for name in names}
        except (safetensors.SafetensorError, AttributeError, TypeError):
            raise FileError(f"{path} is cut short, damaged, or no safetensors file") from None
        # A user's model may hold a mask of minus infinity, or a minimum that has seen nothing yet.
        is_users_model = bool(details.get("model"))
        if not is_users_model and not all(np.isfinite(item).all() for item in tensors.values()):
            raise FileError(f"{path} holds NaN or infinite numbers")
        return tensors, details

    def _details(self, metadata: dict[str, str], path: PathLike) -> Fields:
        try:
            details = json.loads(metadata["ludo"])
            kind = details.pop("kind")
            version = details.pop("version")
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise FileError(f"{path} is a safetensors file, but no Ludo {self.kind}") from None
        if kind != self.kind:
            raise FileError(f"{path} is no Ludo {self.kind}: it holds a {brief(kind)}")
        return self.upgraded(details, version, path)
