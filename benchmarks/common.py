"""Timing and tables for the benchmarks.

With LUDO_MOMENT=1 in the environment, each runs for a moment only, to show that it still works.
Its figures then mean nothing, and it changes no file of the project.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

Work = Callable[[], int]  # does a little work, and returns how much

ROOT = Path(__file__).parent.parent
MOMENT = os.environ.get("LUDO_MOMENT") == "1"


def some(amount: int, least: int = 4) -> int:
    """So many games, steps or rounds; the least, for a moment."""
    return least if MOMENT else amount


def destination(path: str) -> Path:
    """Where a file of the project is written."""
    return Path(tempfile.gettempdir(), f"ludo-{Path(path).name}") if MOMENT else ROOT / path


def rates(works: Sequence[Work], seconds: float = 0.6, rounds: int = 5) -> list[float]:
    """The median work a second of each. They take turns, so a slow spell hits all alike."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(some(rounds, 1) + 1):
        for work, sample in zip(works, samples, strict=True):
            start = time.perf_counter()
            done = 0
            while not done or time.perf_counter() - start < (0 if MOMENT else seconds):
                done += work()
            sample.append(done / (time.perf_counter() - start))
    return [statistics.median(sample[1:]) for sample in samples]  # the first round warms up


def show(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time."""
    print(f"\n| {' | '.join(heading)} |\n|{' --- |' * len(heading)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def win_rate(entry: dict[str, Any]) -> str:
    low, high = entry["interval"]
    return f"{100 * entry['win_rate']:.1f} ({100 * low:.1f}-{100 * high:.1f})"


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """Spearman's. Equal numbers share their mean rank."""

    def ranks(numbers: Sequence[float]) -> list[float]:
        return [
            sum((item < number) + (item == number) / 2 for item in numbers) for number in numbers
        ]

    return statistics.correlation(ranks(first), ranks(second))


def run_sections(description: str | None, sections: Sequence[Callable[[], None]]) -> None:
    """Run the sections that the command line names, or all."""
    named = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(named)} (default: all)")
    chosen = parser.parse_args().sections or list(named)
    if unknown := set(chosen) - named.keys():
        parser.error(f"unknown section {unknown.pop()!r}; choose from {', '.join(named)}")
    for name in chosen:
        named[name]()
