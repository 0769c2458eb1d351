"""The progress bar and the TensorBoard log."""

import sys
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from ludo_train.run import Counters


class Monitor:
    def __init__(self, folder: Path, counters: Counters, done: float, progress: bool) -> None:
        # A killed run has logged past its checkpoint; `purge_step` hides those points.
        self.writer = SummaryWriter(
            str(folder / "tensorboard"), purge_step=counters.games + 1, flush_secs=10
        )
        self.bar = tqdm(
            desc="training",
            total=1000,
            initial=int(1000 * done),
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            disable=not progress,
            mininterval=0.2 if sys.stderr.isatty() else 10,
            smoothing=0,
        )
        self.latest: dict[str, float] = {}

    def log(self, games: int, done: float, scalars: dict[str, float]) -> None:
        self.latest |= scalars
        for name, value in scalars.items():
            self.writer.add_scalar(name, value, games)
        words = [f"{games:,} games", f"{self.latest.get('games_per_second', 0):.0f}/s"]
        if "win_rate/heuristic" in self.latest:
            words.append(f"{self.latest['win_rate/heuristic']:.0%} v 3 heuristic")
        self.bar.set_postfix_str(", ".join(words), refresh=False)
        self.bar.update(int(1000 * done) - self.bar.n)

    def close(self) -> None:
        self.bar.close()
        self.writer.close()
