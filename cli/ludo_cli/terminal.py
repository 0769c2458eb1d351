"""Printing for commands: warnings, tables and results."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ludo_env.support.checks import harmless


def warn(message: object) -> None:
    print(f"ludo: {harmless(message)}", file=sys.stderr)


def has_screen() -> bool:
    """Whether the full-screen game can be shown."""
    terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return terminal and os.environ.get("TERM") != "dumb" and "utf" in sys.stdout.encoding.lower()


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column to the left, the others to the right. Nothing is cut or wrapped."""
    first, *rest = heading
    columns = [Column(first), *(Column(title, justify="right") for title in rest)]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(harmless(cell)) for cell in row))
    Console(width=10_000).print(table)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


@contextmanager
def output_reserved() -> Iterator[None]:
    """What a user's agent prints, from Python or not, goes to standard error meanwhile."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)
