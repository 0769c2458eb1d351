"""Telling how a run goes: in its curve, on its display, and to a user's callback."""

from pathlib import Path

from ludo_train.learning.learner import Learner
from ludo_train.runs.checkpoint import Checkpoint
from ludo_train.runs.display import Display
from ludo_train.runs.progress import Callback, Progress

LOG_SECONDS = 1.0
_BESIDE_THE_RATES = ("games", "seconds", "loss")  # in a point of the curve


class Monitor:
    """Every worker keeps the curve. Only the leader, who has the folder, shows or calls back."""

    def __init__(
        self,
        folder: Path | None,
        run: Checkpoint,
        learner: Learner,
        progress: bool,
        callback: Callback | None,
    ) -> None:
        self.failure: Exception | None = None  # what the callback raised
        self._settings = run.settings
        self._counters = run.counters
        self._learner = learner
        self._callback = callback if folder else None
        self._display = (
            Display(folder, run.counters.games, self._done, progress) if folder else None
        )
        self._logged_games = run.counters.games
        self._logged_seconds = run.counters.seconds

    @property
    def _done(self) -> float:
        return self._counters.done(self._settings)

    def add_to_curve(self, points: dict[int, dict[str, float]], loss: float) -> None:
        """`points` has win rates by baseline, under the number of games that each belongs to."""
        for games, rates in points.items():
            point = {"games": games, "seconds": self._counters.seconds, "loss": loss}
            self._counters.curve.append(point | rates)
            if self._display:
                self._display.log(games, {f"win_rate/{name}": rate for name, rate in rates.items()})

    def report(self, loss: float, at_once: bool) -> bool:
        """After each round. Returns whether the callback wants the run to stop."""
        if not self._display:
            return False
        counters = self._counters
        wants_to_stop = False
        seconds = counters.seconds - self._logged_seconds
        if at_once or seconds >= LOG_SECONDS:
            speed = (counters.games - self._logged_games) / seconds
            self._logged_games = counters.games
            self._logged_seconds = counters.seconds
            self._display.log(counters.games, {"loss": loss, "games_per_second": speed})
            wants_to_stop = self._call_back(loss)
        self._display.show(counters.games, self._done)
        return wants_to_stop

    def _call_back(self, loss: float) -> bool:
        if not self._callback:
            return False
        counters = self._counters
        latest = counters.curve[-1] if counters.curve else {}
        try:
            with self._learner.average.in_the_model():
                player = self._learner.player(self._learner.snapshot())
            progress = Progress(
                games=counters.games,
                rolls=counters.rolls,
                rounds=counters.rounds,
                updates=counters.updates,
                seconds=counters.seconds,
                done=self._done,
                loss=loss,
                evaluation={key: latest[key] for key in latest if key not in _BESIDE_THE_RATES},
                player=player,
            )
            return bool(self._callback(progress))
        except Exception as error:  # such as Optuna's TrialPruned: save, then pass it on
            self.failure = error
            return True

    def flush(self) -> None:
        if self._display:
            self._display.flush()

    def close(self) -> None:
        if self._display:
            self._display.close()
