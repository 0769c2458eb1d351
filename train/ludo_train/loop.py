"""The training loop. Every worker runs it; the leader also logs and saves."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ludo_agents import ValueAgent
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.weights import FILE_NAME
from ludo_env.engine.dice import seed_key
from ludo_env.errors import HeldError, LudoError
from ludo_env.support import jit
from ludo_env.support.jit import Array
from ludo_train import provenance, run
from ludo_train.beginning import OwnCode
from ludo_train.evaluation import win_rates
from ludo_train.learner import Learner
from ludo_train.model import in_integers
from ludo_train.monitor import Monitor
from ludo_train.others import load_opponents, load_others
from ludo_train.progress import Callback, Progress
from ludo_train.run import Checkpoint
from ludo_train.selfplay import SelfPlay
from ludo_train.workers.group import WorkerGroup
from ludo_train.workers.signals import StopRequests

LOG_SECONDS = 1.0
THREADS_VARIABLE = "OMP_NUM_THREADS"  # for the processes of opponents and teachers
LAST_SAVE_SECONDS = 60.0  # for which the last save waits for a file that is open elsewhere

_log = logging.getLogger("ludo_train")


@contextmanager
def one_thread() -> Iterator[None]:
    """Each core has a worker of its own."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    tiny = torch.tensor(1e-40, dtype=torch.float32, device="cpu")
    flushed = not tiny.mul(1).item()  # PyTorch has no way to ask
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    is_unset = THREADS_VARIABLE not in os.environ
    os.environ.setdefault(THREADS_VARIABLE, "1")
    try:
        yield
    finally:
        if is_unset:
            del os.environ[THREADS_VARIABLE]
        torch.set_flush_denormal(flushed)
        torch.set_num_threads(threads)


def _shared(group: WorkerGroup, checkpoint: Checkpoint | None) -> Checkpoint:
    """The leader's checkpoint."""
    if checkpoint and group.size == 1:
        return checkpoint
    details = group.share_json(checkpoint and checkpoint.details())
    tensors = group.share_arrays(checkpoint.tensors if checkpoint else {})
    return Checkpoint.of(tensors, details, "the run")


class Trainer:
    def __init__(self, group: WorkerGroup, checkpoint: Checkpoint | None, own: OwnCode) -> None:
        """The leader gives the checkpoint. When this returns, every worker is able to train."""
        self.group, self.start = group, (start := _shared(group, checkpoint))
        self.settings, self.counters = settings, counters = start.settings, start.counters
        self.learner = Learner(settings, start.design, own, group)
        self.learner.restore(start.part("model"), start.part("optimizer"), counters.updates)
        key = seed_key(settings.seed, f"training {group.rank} {counters.rounds}")
        self.random = np.random.default_rng(key)
        self.selfplay = SelfPlay(settings, self.random, *load_others(start, key))
        # With another number of workers, the games that were in flight are dealt anew.
        in_flight = start.part("games").get("saved", np.empty(0))
        if in_flight.ndim == 2 and len(in_flight) == group.size:
            self.selfplay.restore(in_flight[group.rank])
        made_with = provenance.source_commit(), provenance.software()
        for commit, software in group.gather_json(made_with):
            counters.commits += [commit] * (commit not in counters.commits)
            counters.software += [software] * (software not in counters.software)
        self.monitor: Monitor | None = None
        self.held: dict[str, HeldError] = {}  # the files that the latest save had to leave
        self.failure: Exception | None = None  # what the callback raised

    def train(
        self,
        folder: Path | None,
        requests: StopRequests,
        progress: bool = False,
        callback: Callback | None = None,
    ) -> None:
        """Only the leader has a folder, and only it calls back."""
        self.folder = folder
        with jit.force(compiled=True), ExitStack() as stack:
            self._save()
            self._warm_up()
            requests.can_wait = True
            if folder:
                done = self.counters.done(self.settings)
                self.monitor = Monitor(folder, self.counters.games, done, progress)
                stack.callback(self.monitor.close)
            try:
                self._rounds(requests, callback if folder else None)
            except FloatingPointError as error:
                raise LudoError(
                    f"training diverged: {error}. The last good weights are kept; "
                    "try a lower learning_rate"
                ) from None
            self._insist()
            if not self.learner.is_ours:  # what a rehearsal of two steps could not show
                self.learner.require_reloading(self.selfplay.states()[:256])

    def _player(self, evaluator: Evaluator) -> ValueAgent:
        player = ValueAgent("learner", evaluator, self.settings.lapses, self.settings.seed)
        player.thread_safe = self.learner.is_ours
        return player

    def _warm_up(self) -> None:
        """Compile now, off the run's clock, on games that are thrown away."""
        evaluator, few = self.learner.evaluator(), replace(self.settings, parallel_games=8)
        ours = [bot for bot in self.selfplay.opponents if not bot.is_foreign]
        played = SelfPlay(few, np.random.default_rng(0), ours).play(evaluator, 1)
        if (teacher := self.selfplay.teacher) and not teacher.agent.is_foreign:
            teacher.chances(played.states)
        if self.settings.eval_games:
            win_rates(self._player(evaluator), (), replace(few, eval_games=1), WorkerGroup())

    def _rounds(self, requests: StopRequests, callback: Callback | None) -> None:
        settings, counters, learner = self.settings, self.counters, self.learner
        saved = logged = deepcopy(counters)
        # Not `monotonic`: on Windows that ticks so seldom that a round can take no time.
        clock, core_clock, stopping = time.perf_counter(), time.process_time(), False
        while (done := counters.done(settings)) < 1 and not stopping:
            lessons, played = self.selfplay.lessons(learner.evaluator())

            # Only sums over the group decide what comes next, so every worker decides alike.
            seconds, core_seconds = time.perf_counter() - clock, time.process_time() - core_clock
            clock, core_clock = clock + seconds, core_clock + core_seconds
            games, seconds, core_seconds = self.group.totals(played.finished, seconds, core_seconds)
            first_tenth = counters.tenths(settings) + 1
            counters.games += int(games)
            counters.rolls += len(played.states) * self.group.size
            counters.rounds += 1
            counters.seconds += seconds / self.group.size
            counters.core_seconds += core_seconds

            # A tenth's player is the one that was playing as it ended. The last is the run's own.
            tenths = range(first_tenth, counters.tenths(settings) + 1)
            points = self._evaluate([tenth for tenth in tenths if tenth < 10])
            loss = learner.learn(lessons, done, self.random)
            points |= self._evaluate([tenth for tenth in tenths if tenth == 10])
            counters.updates = learner.updates
            for mark, rates in points.items():
                point = {"games": mark, "seconds": counters.seconds, "loss": loss}
                counters.curve.append(point | rates)
                if self.monitor:
                    self.monitor.log(mark, {f"win_rate/{name}": rates[name] for name in rates})

            if tenths or counters.seconds - logged.seconds >= LOG_SECONDS:
                speed = (counters.games - logged.games) / (counters.seconds - logged.seconds)
                logged = deepcopy(counters)
                if self.monitor:
                    self.monitor.log(counters.games, {"loss": loss, "games_per_second": speed})
                try:
                    stopping = bool(callback and callback(self._progress(loss)))
                except Exception as error:  # such as Optuna's TrialPruned: save, then pass it on
                    stopping, self.failure = True, error
            if self.monitor:
                self.monitor.show(counters.games, counters.done(settings))
            stopping = self.group.totals(stopping or requests.received is not None)[0] > 0
            if stopping or tenths or counters.seconds - saved.seconds >= settings.save_seconds:
                learner.align()
                self._save()
                saved = deepcopy(counters)

    def _evaluate(self, tenths: Sequence[int]) -> dict[int, dict[str, float]]:
        """Keep the player of tenths that ended in this round. Returns its rates, by their games."""
        if not tenths:
            return {}
        settings, counters, rates = self.settings, self.counters, {}
        if self.folder:
            player = self._checkpoint({})
            for tenth in tenths:
                run.keep_earlier(self.folder, player, 10 * tenth)
        if settings.eval_games:
            # Opponents of its own, since one with memory is in the middle of other games.
            others = load_opponents(self.start, settings.seed)
            rates = win_rates(self._player(self.learner.evaluator()), others, settings, self.group)
        marks = (-(-settings.games * tenth // 10) or counters.games for tenth in tenths)
        return {min(mark, counters.games): rates for mark in marks}

    def _progress(self, loss: float) -> Progress:
        counters = self.counters
        latest = counters.curve[-1] if counters.curve else {}
        rates = {name: latest[name] for name in latest if name not in ("games", "seconds", "loss")}
        counts = counters.games, counters.rolls, counters.rounds, counters.updates, counters.seconds
        player = self._player(self.learner.snapshot())
        return Progress(*counts, counters.done(self.settings), loss, rates, player)

    def _checkpoint(self, parts: dict[str, dict[str, Array]]) -> Checkpoint:
        model = self.learner.weights(self.selfplay.states()[:256])
        return self.start.holding(model=model, player=in_integers(self.learner.scorer), **parts)

    def _save(self) -> None:
        """Every worker calls this."""
        self.in_flight = self.group.gather(self.selfplay.saved())
        self._write()

    def _write(self) -> None:
        if not self.folder:
            return
        parts = {"optimizer": self.learner.optimizer_tensors(), "games": {"saved": self.in_flight}}
        known, self.held = self.held, run.save(self.folder, self._checkpoint(parts))
        for name in self.held.keys() - known.keys():
            _log.warning("%s. It is out of date until a later save or --resume.", self.held[name])
        if self.monitor and run.CHECKPOINT not in self.held:
            self.monitor.flush()

    def _insist(self) -> None:
        """After the last save: a run must not end without its checkpoint or its player."""
        deadline = time.monotonic() + LAST_SAVE_SECONDS
        while error := self.held.get(run.CHECKPOINT) or self.held.get(FILE_NAME):
            if time.monotonic() >= deadline:
                raise error
            self._write()
