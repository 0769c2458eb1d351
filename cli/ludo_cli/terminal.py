"""Printing text that users supplied. It imports nothing slow: `ludo --help` needs it."""

import sys
from collections.abc import Sequence


def harmless(text: object) -> str:
    """Text with its control characters spelled out, so that no terminal obeys them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def warn(message: object) -> None:
    print(f"ludo: {harmless(message)}", file=sys.stderr)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Columns under a heading: the first to the left, the others to the right."""
    cells = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in cells
    )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
