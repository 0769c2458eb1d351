"""Safetensors files that say what they are: weights, runs and solved tables. Never pickles."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ludo_env.errors import FileError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike, read_bytes
from ludo_env.support.jit import Array

MAX_BYTES = 256 << 20
PADDING = "padding"


@dataclass(frozen=True)
class Format:
    """A kind of file, and the newest version of it that this release reads and writes."""

    kind: str
    version: int

    def pack(self, tensors: dict[str, Array], details: dict[str, Any]) -> bytes:
        # One key, because safetensors writes several in no fixed order.
        header = json.dumps({"kind": self.kind, "version": self.version, **details})
        arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
        # Older safetensors cannot read back a file that has no tensor.
        return safetensors.numpy.save(arrays or {PADDING: np.zeros(1)}, {"ludo": header})

    def unpack(self, data: bytes, name: object) -> tuple[dict[str, Array], dict[str, Any]]:
        if not data:
            raise FileError(f"{name} is empty")
        try:
            tensors = safetensors.numpy.load(data)
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
            raise FileError(f"{name} is cut short, damaged, or no safetensors file") from None
        try:
            header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            details = json.loads(header["__metadata__"]["ludo"])
            kind, version = details.pop("kind"), details.pop("version")
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise FileError(f"{name} is a safetensors file, but no Ludo {self.kind}") from None
        if kind != self.kind:
            raise FileError(f"{name} is no Ludo {self.kind}: it holds a {brief(kind)}")
        if type(version) is not int or not 1 <= version <= self.version:
            raise FileError(
                f"{name} has version {brief(version)}, and this release reads up to "
                f"{self.version}: upgrade to a newer one"
            )
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise FileError(f"{name} holds NaN or infinite numbers")
        tensors.pop(PADDING, None)
        return tensors, details

    def read(self, path: PathLike) -> tuple[dict[str, Array], dict[str, Any]]:
        return self.unpack(read_bytes(path, MAX_BYTES), path)
