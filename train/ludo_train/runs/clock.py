"""Counting a run's games and seconds, over all its workers."""

import time

from ludo_train.runs.checkpoint import Counters
from ludo_train.settings.fields import Settings
from ludo_train.workers.group import WorkerGroup


class Clock:
    """It starts as it is made."""

    def __init__(self, counters: Counters, settings: Settings, group: WorkerGroup) -> None:
        self._counters = counters
        self._settings = settings
        self._group = group
        self._games = 0
        # Not `monotonic`: on Windows that ticks so seldom that a round can take no time.
        self._wall = time.perf_counter()
        self._core = time.process_time()

    def count_round(self, finished: int) -> range:
        """`finished` is how many games this worker has ended since the start.

        Returns the tenths of the run, from 1 to 10, that have ended with this round.
        """
        wall = time.perf_counter()
        core = time.process_time()
        games, seconds, core_seconds = self._group.totals(
            finished - self._games, wall - self._wall, core - self._core
        )
        self._games = finished
        self._wall = wall
        self._core = core

        counters = self._counters
        settings = self._settings
        tenths_before = counters.tenths(settings)
        counters.games += int(games)
        counters.rolls += settings.parallel_games * settings.round_rolls * self._group.size
        counters.rounds += 1
        counters.seconds += seconds / self._group.size
        counters.core_seconds += core_seconds
        return range(tenths_before + 1, counters.tenths(settings) + 1)
