"""The training loop. Every worker runs it; the leader also logs and saves."""

import json
import logging
import time
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from ludo_agents import Agent, ValueAgent
from ludo_agents.players.catalog import as_bot
from ludo_agents.players.spec import Spec
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.weights import FILE_NAME
from ludo_env.engine.dice import seed_key
from ludo_env.errors import FileError, HeldError, LudoError
from ludo_env.support import jit
from ludo_train import run
from ludo_train.beginning import OwnCode
from ludo_train.evaluation import win_rates
from ludo_train.learner import Learner
from ludo_train.monitor import Monitor
from ludo_train.progress import Callback, Progress
from ludo_train.run import Checkpoint
from ludo_train.selfplay import SelfPlay
from ludo_train.workers.group import WorkerGroup, WorkerLostError
from ludo_train.workers.signals import StopRequests

STAGES = 10  # a run is evaluated, and its weights are kept, after each tenth
LOG_SECONDS = 1.0
LAST_SAVE_SECONDS = 60.0  # for which the last save waits for a file that is open elsewhere

_log = logging.getLogger("ludo_train")


class DivergedError(LudoError):
    pass


def _shared(group: WorkerGroup, checkpoint: Checkpoint | None) -> Checkpoint:
    """The leader's checkpoint. It travels as JSON and safetensors, so no worker runs its bytes."""
    if checkpoint and group.size == 1:
        return checkpoint
    details = group.share(json.dumps(checkpoint.details()).encode() if checkpoint else b"")
    tensors = group.share(safetensors.numpy.save(checkpoint.tensors) if checkpoint else b"")
    return Checkpoint.of(safetensors.numpy.load(tensors), json.loads(details), "the run")


class Trainer:
    def __init__(
        self, group: WorkerGroup, checkpoint: Checkpoint | None, folder: Path | None, own: OwnCode
    ) -> None:
        """The leader gives the checkpoint and the folder. Only it needs to see a disk."""
        checkpoint = _shared(group, checkpoint)
        self.group, self.folder, self.design = group, folder, checkpoint.design
        self.settings, self.counters = settings, counters = checkpoint.settings, checkpoint.counters
        self.learner = Learner(settings, self.design, own, group)
        self.learner.restore(
            checkpoint.part("model"), checkpoint.part("optimizer"), counters.updates
        )
        key = seed_key(settings.seed, f"training {group.rank} {counters.rounds}")
        self.opponents = self._opponents(key)
        self.random = np.random.default_rng(key)
        self.selfplay = SelfPlay(settings, self.random, self.opponents)
        # With another number of workers, the games that were in flight are dealt anew.
        self.in_flight = checkpoint.part("games").get("saved", np.empty((0, 0), np.int64))
        if self.in_flight.ndim == 2 and len(self.in_flight) == group.size:
            self.selfplay.restore(self.in_flight[group.rank])

    def train(
        self, requests: StopRequests, progress: bool = False, callback: Callback | None = None
    ) -> None:
        self.monitor: Monitor | None = None
        self.held: dict[str, HeldError] = {}  # the files that the latest save had to leave
        with jit.force(compiled=True), ExitStack() as stack:
            self._save()
            self._warm_up()
            requests.can_wait = True
            if self.folder:
                done = self.counters.done(self.settings)
                self.monitor = Monitor(self.folder, self.counters.games, done, progress)
                stack.callback(self.monitor.close)
            try:
                self._rounds(requests, callback)
            except FloatingPointError as error:
                raise DivergedError(
                    f"training diverged: {error}. The last good weights are kept; "
                    "try a lower learning_rate"
                ) from None
            except WorkerLostError:
                # An update is applied whole or not at all, so the weights are sound.
                self.in_flight = np.empty((0, 0), np.int64)
                self._write()
                self._insist()
                raise WorkerLostError(". The run is saved; go on with --resume") from None

    def _opponents(self, seed: int) -> list[Agent]:
        """Of the generations that the run began with."""
        bots = []
        for index, name in enumerate(self.settings.opponents):
            spec = Spec.parse(str(self.counters.players.get(name, name)), stored=True)
            if name in self.counters.players and not spec.level:
                raise FileError(f"the run is damaged: its opponent {name} is no level")
            bots.append(as_bot(spec, seed_key(seed, f"opponent {index}")))
            bots[-1].name = name
        return bots

    def _player(self, evaluator: Evaluator) -> ValueAgent:
        player = ValueAgent("learner", evaluator, self.settings.lapses, self.settings.seed)
        player.thread_safe = self.learner.is_ours
        return player

    def _warm_up(self) -> None:
        """Compile now, off the run's clock, on games that are thrown away."""
        evaluator, few = self.learner.evaluator(), replace(self.settings, parallel_games=8)
        SelfPlay(few, np.random.default_rng(0), self.opponents).play(evaluator, rolls=1)
        if self.settings.eval_games:
            win_rates(self._player(evaluator), (), replace(few, eval_games=1), WorkerGroup())

    def _rounds(self, requests: StopRequests, callback: Callback | None) -> None:
        settings, counters, learner = self.settings, self.counters, self.learner
        saved = logged = deepcopy(counters)
        # Not `monotonic`: on Windows that ticks so seldom that a round can take no time.
        clock, core_clock = time.perf_counter(), time.process_time()
        stopping, failure = False, None
        while (done := counters.done(settings)) < 1 and not stopping:
            played = self.selfplay.play(learner.evaluator(), settings.round_rolls)
            loss = learner.learn(played, done, self.random)

            # Only sums over the group decide what comes next, so every worker decides alike.
            seconds, core_seconds = time.perf_counter() - clock, time.process_time() - core_clock
            clock, core_clock = clock + seconds, core_clock + core_seconds
            games, seconds, core_seconds = self._total(played.finished, seconds, core_seconds)
            counters.games += int(games)
            counters.rolls += len(played.states) * self.group.size
            counters.rounds += 1
            counters.updates = learner.updates
            counters.seconds += seconds / self.group.size
            counters.core_seconds += core_seconds

            scalars = {}
            stage = int(STAGES * counters.done(settings))
            ends_stage = stage > int(STAGES * done)
            if ends_stage or counters.seconds - logged.seconds >= LOG_SECONDS:
                speed = (counters.games - logged.games) / (counters.seconds - logged.seconds)
                scalars = {"loss": loss, "games_per_second": speed}
                logged = deepcopy(counters)
            if ends_stage:
                scalars |= self._evaluate(loss)
            if self.monitor:
                self.monitor.log(counters.games, counters.done(settings), scalars)
            try:
                stopping = bool(callback and scalars and callback(self._progress(loss)))
            except Exception as error:  # such as Optuna's TrialPruned: save, then pass it on
                stopping, failure = True, error
            stopping = self._total(stopping or requests.received is not None)[0] > 0
            if stopping or ends_stage or counters.seconds - saved.seconds >= settings.save_seconds:
                learner.align()
                self._save(100 * stage // STAGES if ends_stage and stage < STAGES else None)
                saved = deepcopy(counters)
        self._insist()
        if failure:
            raise failure

    def _total(self, *numbers: float) -> list[float]:
        totals: list[float] = self.group.total(torch.tensor(numbers, dtype=torch.float64)).tolist()
        return totals

    def _evaluate(self, loss: float) -> dict[str, float]:
        counters, rates = self.counters, {}
        if self.settings.eval_games:
            # Opponents of its own, since one with memory is in the middle of other games.
            others = self._opponents(self.settings.seed)
            player = self._player(self.learner.evaluator())
            rates = win_rates(player, others, self.settings, self.group)
        point = {"games": counters.games, "seconds": counters.seconds, "loss": loss}
        counters.curve.append(point | rates)
        return {f"win_rate/{name}": rate for name, rate in rates.items()}

    def _progress(self, loss: float) -> Progress:
        counters = self.counters
        latest = counters.curve[-1] if counters.curve else {}
        rates = {name: latest[name] for name in latest if name not in ("games", "seconds", "loss")}
        counts = counters.games, counters.rolls, counters.rounds, counters.updates, counters.seconds
        player = self._player(self.learner.snapshot())
        return Progress(*counts, counters.done(self.settings), loss, rates, player)

    def _save(self, earlier: int | None = None) -> None:
        """Every worker calls this. `earlier` is the share of the run under which to keep it too."""
        self.in_flight = self.group.gather(self.selfplay.saved())
        self._write(earlier)

    def _write(self, earlier: int | None = None) -> None:
        if not self.folder:
            return
        self.counters.updates = self.learner.updates
        parts = {
            "model": self.learner.weights(self.selfplay.states()[:256]),
            "optimizer": self.learner.optimizer_tensors(),
            "games": {"saved": self.in_flight} if self.in_flight.size else {},
        }
        tensors = {f"{part}.{key}": value for part in parts for key, value in parts[part].items()}
        checkpoint = Checkpoint(self.settings, self.design, self.counters, tensors)
        if earlier:
            run.keep_earlier(self.folder, checkpoint, earlier)
        known, self.held = self.held, run.save(self.folder, checkpoint)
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
