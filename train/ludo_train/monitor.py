"""The progress bar and the TensorBoard log."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter
from tqdm import tqdm


class Monitor:
    def __init__(self, folder: Path, games: int, done: float, progress: bool) -> None:
        self.path = folder / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        self.latest: dict[str, float] = {}
        self._write(file_version="brain.Event:2")
        # A killed run has logged past its checkpoint; a new start hides those points.
        self._write(step=games + 1, session_log=SessionLog(status=SessionLog.START))
        self.bar = tqdm(
            desc="training",
            total=1000,
            initial=int(1000 * done),
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            disable=not progress,
            mininterval=0.2 if sys.stderr.isatty() else 10,
            smoothing=0,
        )

    def _write(self, **event: Any) -> None:
        # Not `SummaryWriter`, whose thread dies with a traceback on a full disk. The next
        # checkpoint reports that.
        with suppress(OSError):
            self.path.parent.mkdir(exist_ok=True)
            with self.path.open("ab") as file:
                RecordWriter(file).write(Event(wall_time=time.time(), **event).SerializeToString())

    def log(self, games: int, done: float, scalars: dict[str, float]) -> None:
        if scalars:
            self.latest |= scalars
            values = [{"tag": name, "simple_value": value} for name, value in scalars.items()]
            self._write(step=games, summary={"value": values})
        words = [f"{games:,} games", f"{self.latest.get('games_per_second', 0):.0f}/s"]
        if "win_rate/heuristic" in self.latest:
            words.append(f"{self.latest['win_rate/heuristic']:.0%} v 3 heuristic")
        self.bar.set_postfix_str(", ".join(words), refresh=False)
        self.bar.update(int(1000 * done) - self.bar.n)

    def close(self) -> None:
        self.bar.close()
