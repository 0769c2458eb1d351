"""Memory that a host shares with the process that started it.

It begins with the *answer sheet*, a byte for each row of a batch. The other process sees that at
all times, even once the host hangs or has died. The rest carries arrays, far faster than a pipe.
"""

import mmap
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

SHEET_ROWS = 1 << 24  # more than any batch has. Only the pages that are used take memory.
SIZE = 2 * SHEET_ROWS  # bytes
UNANSWERED = b"\xff"

# By name: an array's type, shape and offset here; or the array itself, if there was no room.
Parcel: TypeAlias = dict[str, Any]


def put(memory: mmap.mmap, arrays: Mapping[str, Any]) -> Parcel:
    """Write arrays of numbers over any earlier ones. The parcel goes in the message."""
    parcel: Parcel = {}
    offset = SHEET_ROWS
    for name, array in arrays.items():
        if offset + array.nbytes > SIZE:
            parcel[name] = array
            continue
        np.ndarray(array.shape, array.dtype, memory, offset)[...] = array
        parcel[name] = array.dtype.str, array.shape, offset
        offset += array.nbytes + -array.nbytes % 64  # to the next line of the cache
    return parcel


def take(memory: mmap.mmap, parcel: Parcel) -> dict[str, Any]:
    """Copies of the arrays, since an agent may keep what it is shown."""
    arrays = {}
    for name, item in parcel.items():
        if isinstance(item, tuple):
            dtype, shape, offset = item
            item = np.ndarray(shape, dtype, memory, offset).copy()
        arrays[name] = item
    return arrays
