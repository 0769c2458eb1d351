"""The training loop. Every worker runs it; the leader also logs and saves."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ludo_agents.value.weights import write_weights
from ludo_env.engine.dice import seed_key
from ludo_env.errors import FileError, LudoError
from ludo_env.support import jit
from ludo_train import run
from ludo_train.evaluation import win_rates
from ludo_train.learner import Learner
from ludo_train.monitor import Monitor
from ludo_train.run import Checkpoint
from ludo_train.selfplay import SelfPlay
from ludo_train.workers.team import Team, WorkerLostError

STAGES = 10  # a run is evaluated, and its weights are kept, after each tenth
LOG_SECONDS = 1.0


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C or SIGTERM ends the run after the round; a second one ends it at once."""
    stop = threading.Event()

    def request(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop.set()

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, request))
        yield stop


@contextmanager
def _one_thread() -> Iterator[None]:
    """Each core has a worker of its own."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


class Trainer:
    def __init__(self, team: Team, checkpoint: Checkpoint | None, folder: Path | None) -> None:
        """The leader gives the checkpoint and the folder. Only it needs to see a disk."""
        shared = team.share(checkpoint.pack() if checkpoint else b"")
        checkpoint = Checkpoint.of(*run.FORMAT.unpack(shared, "the run"), "the run")
        self.team, self.folder = team, folder
        self.settings, self.counters = checkpoint.settings, checkpoint.counters
        self.learner = Learner(self.settings, team)
        if checkpoint.tensors:
            self.learner.restore(checkpoint.tensors, self.counters.updates)
        # Games in flight are not saved: a resumed run deals new ones, and so can change its size.
        key = seed_key(self.settings.seed, f"training {team.rank} {self.counters.rounds}")
        self.random = np.random.default_rng(key)
        self.selfplay = SelfPlay(self.settings, self.random)

    def train(self, progress: bool = False) -> None:
        with _one_thread(), _stop_requests() as stop, ExitStack() as stack:
            self._save()
            self._warm_up()
            monitor = None
            if self.folder:
                monitor = Monitor(
                    self.folder, self.counters.games, self.counters.done(self.settings), progress
                )
                stack.callback(monitor.close)
            try:
                self._rounds(stop, monitor)
            except FloatingPointError as error:
                raise LudoError(
                    f"training diverged: {error}. The last good weights are kept; "
                    "try a lower learning_rate"
                ) from None
            except WorkerLostError as error:
                self._save()  # an update is applied whole or not at all, so the weights are sound
                raise LudoError(f"{error}. The run is saved; go on with --resume") from None

    def _warm_up(self) -> None:
        """Compile now, off the run's clock, on games that are thrown away."""
        player = self.learner.model.player()
        with jit.force(compiled=True):
            SelfPlay(self.settings, np.random.default_rng(0)).play(player, rolls=1)
            if self.settings.eval_games:
                win_rates(player, replace(self.settings, eval_games=1), Team())

    def _rounds(self, stop: threading.Event, monitor: Monitor | None) -> None:
        settings, counters, learner = self.settings, self.counters, self.learner
        saved = logged = deepcopy(counters)
        clock, core_clock = time.monotonic(), time.process_time()
        stopping = False
        while (done := counters.done(settings)) < 1 and not stopping:
            states, targets, games = self.selfplay.play(
                learner.model.player(), settings.round_rolls
            )
            loss = learner.learn(states, targets, done, self.random)

            # Only sums over the team decide what comes next, so every worker decides alike.
            seconds, core_seconds = time.monotonic() - clock, time.process_time() - core_clock
            clock, core_clock = clock + seconds, core_clock + core_seconds
            own = [games, seconds, core_seconds, stop.is_set()]
            games, seconds, core_seconds, stopping = self.team.total(
                torch.tensor(own, dtype=torch.float64)
            ).tolist()
            counters.games += int(games)
            counters.rolls += len(states) * self.team.size
            counters.rounds += 1
            counters.seconds += seconds / self.team.size
            counters.core_seconds += core_seconds

            scalars = {}
            stage = int(STAGES * counters.done(settings))
            ends_stage = stage > int(STAGES * done)
            if ends_stage or counters.seconds - logged.seconds >= LOG_SECONDS:
                speed = (counters.games - logged.games) / (counters.seconds - logged.seconds)
                scalars = {"loss": loss, "games_per_second": speed}
                logged = deepcopy(counters)
            if ends_stage:
                scalars |= self._end_stage(stage, scalars["loss"])
            if monitor:
                monitor.log(counters.games, counters.done(settings), scalars)
            if stopping or ends_stage or counters.seconds - saved.seconds >= settings.save_seconds:
                learner.align()
                self._save()
                saved = deepcopy(counters)

    def _end_stage(self, stage: int, loss: float) -> dict[str, float]:
        model, counters, rates = self.learner.model, self.counters, {}
        if self.settings.eval_games:
            rates = win_rates(model.player(), self.settings, self.team)
        counters.curve.append(
            {"games": counters.games, "seconds": counters.seconds, "loss": loss, **rates}
        )
        if self.folder and stage < STAGES:
            path = self.folder / "earlier" / f"{100 * stage // STAGES}.safetensors"
            try:
                path.parent.mkdir(exist_ok=True)
                write_weights(path, model.export(self.selfplay.games), self.settings.lapses)
            except OSError as error:
                raise FileError(f"cannot write {path}: {error.strerror}") from None
        return {f"win_rate/{name}": rate for name, rate in rates.items()}

    def _save(self) -> None:
        if self.folder:
            self.counters.updates = self.learner.updates
            weights = self.learner.model.export(self.selfplay.games)
            run.save(
                self.folder,
                Checkpoint(self.settings, self.counters, self.learner.tensors()),
                weights,
            )
