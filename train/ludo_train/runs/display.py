"""The progress bar and the TensorBoard log."""

import time
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from ludo_env.support.files import writing
from ludo_env.support.progress import bar

BAR_STEPS = 1000


class Display:
    def __init__(self, folder: Path, games: int, done: float, progress: bool) -> None:
        """For a run that is so far on. What its log holds of later games is dropped."""
        self.folder = folder / "tensorboard"
        with writing(self.folder):
            self.writer = SummaryWriter(self.folder.resolve(), purge_step=games + 1)
        self.latest: dict[str, float] = {}
        self.unsaved: list[tuple[str, float, int, float]] = []  # name, value, games and time
        self.bar = bar(
            progress,
            desc="training",
            total=BAR_STEPS,
            initial=int(BAR_STEPS * done),
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            leave=True,
            mininterval=0.2,
            smoothing=0,
        )

    def log(self, games: int, scalars: dict[str, float]) -> None:
        self.latest |= scalars
        self.unsaved += [(name, value, games, time.time()) for name, value in scalars.items()]

    def show(self, games: int, done: float) -> None:
        words = [f"{games:,} games", f"{self.latest.get('games_per_second', 0):.0f}/s"]
        if "win_rate/heuristic" in self.latest:
            words.append(f"{self.latest['win_rate/heuristic']:.0%} v heuristic")
        self.bar.set_postfix_str(", ".join(words), refresh=False)
        self.bar.update(int(BAR_STEPS * done) - self.bar.n)

    def flush(self) -> None:
        """Called after each checkpoint, so that the log never runs ahead of what a kill leaves."""
        with writing(self.folder):
            for point in self.unsaved:
                self.writer.add_scalar(*point)
            self.writer.flush()
        self.unsaved.clear()

    def close(self) -> None:
        self.bar.close()
        with writing(self.folder):
            self.writer.close()
