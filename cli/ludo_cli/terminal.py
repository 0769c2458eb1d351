"""Printing for commands: warnings and results."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from ludo_env.support.checks import harmless


def warn(message: object) -> None:
    print(f"ludo: {harmless(message)}", file=sys.stderr)


def has_screen() -> bool:
    """Whether the full-screen game can be shown."""
    terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return terminal and os.environ.get("TERM") != "dumb" and "utf" in sys.stdout.encoding.lower()


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2))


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
