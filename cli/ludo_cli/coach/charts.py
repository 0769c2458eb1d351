"""Bar charts in characters."""

from collections.abc import Sequence

import numpy as np

from ludo_env.support.jit import Array

# By the eighths of a row that are filled.
BARS = " ▁▂▃▄▅▆▇█"
PLAIN_BARS = "  ..:::##"


def stretched(values: Array, width: int) -> Array:
    """(width,): a curve, read off at even steps from its first value to its last."""
    found: Array = np.interp(np.linspace(0, len(values) - 1, width), range(len(values)), values)
    return found


def bars(shares: Sequence[float] | Array, height: int, plain: bool = False) -> list[str]:
    """Rows from the top, with a column for each share of the height."""
    eighths = np.rint(np.multiply(shares, height * 8)).astype(int)
    glyphs = PLAIN_BARS if plain else BARS
    rows = (np.clip(eighths - 8 * row, 0, 8) for row in reversed(range(height)))
    return ["".join(glyphs[fill] for fill in row) for row in rows]
