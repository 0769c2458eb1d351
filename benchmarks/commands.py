"""Running the `ludo` command, for its time and its memory."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil


def command(*arguments: object) -> tuple[float, float]:
    """Run `ludo`. Returns its seconds, and the peak MiB of it and its workers together."""
    start = time.perf_counter()
    peak = 0
    quiet = subprocess.DEVNULL
    words = [sys.executable, "-m", "ludo_cli", *map(str, arguments)]
    process = psutil.Popen(words, stdin=quiet, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
        except psutil.NoSuchProcess:
            pass
    if process.returncode:
        raise RuntimeError(f"{words} failed")
    return time.perf_counter() - start, peak / 2**20


def training(*flags: object) -> dict[str, Any]:
    """The record of a run of full-length games, with its peak MiB."""
    with tempfile.TemporaryDirectory() as folder:
        _, peak = command("train", "--out", folder, "--short-share", 0, "--eval-games", 0, *flags)
        return json.loads((Path(folder) / "record.json").read_text(encoding="utf-8")) | {
            "peak": peak
        }
