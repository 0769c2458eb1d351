"""The training loop. Every worker runs it, and only sums over all of them decide what comes next.

The worker of rank 0 is the leader. It alone has the run's folder, and calls back.
"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ludo_env.engine.dice import seed_key
from ludo_env.errors import LudoError
from ludo_env.support import jit
from ludo_train.experience.sources import source_of_lessons
from ludo_train.learning.building import UsersCode
from ludo_train.learning.learner import Learner
from ludo_train.runs import provenance
from ludo_train.runs.agents import load_opponents, load_teacher
from ludo_train.runs.checkpoint import Checkpoint
from ludo_train.runs.clock import Clock
from ludo_train.runs.evaluation import Evaluation
from ludo_train.runs.monitor import Monitor
from ludo_train.runs.progress import Callback
from ludo_train.runs.saving import Saver
from ludo_train.workers.group import WorkerGroup
from ludo_train.workers.signals import StopRequests


class Trainer:
    def __init__(self, group: WorkerGroup, checkpoint: Checkpoint | None, code: UsersCode) -> None:
        """The leader gives the checkpoint. When this returns, every worker is able to train."""
        self.group = group
        self.start = _leaders_checkpoint(checkpoint, group)
        self.settings = self.start.settings
        self.counters = self.start.counters
        self.learner = Learner(self.settings, self.start.design, code, group)
        self.learner.restore(
            self.start.part("model"),
            self.start.part("optimizer"),
            self.start.part("average"),
            self.counters.updates,
        )

        key = seed_key(self.settings.seed, f"training {group.rank} {self.counters.rounds}")
        self.random = np.random.default_rng(key)
        self.opponents = load_opponents(self.start, key)
        self.teacher = load_teacher(self.start, key)
        self.source = source_of_lessons(self.settings, self.random, self.opponents, self.teacher)
        # With another number of workers, the games that were in flight are dealt anew.
        in_flight = self.start.part("games").get("saved", np.empty(0))  # (workers, numbers)
        if in_flight.ndim == 2 and len(in_flight) == group.size:
            self.source.games.restore(in_flight[group.rank])
        provenance.note(self.counters, group)

    def _rounds(
        self, evaluation: Evaluation, monitor: Monitor, saver: Saver, requests: StopRequests
    ) -> None:
        source = self.source
        learner = self.learner
        clock = Clock(self.counters, self.settings, self.group)
        is_stopping = False
        while (done := self.counters.done(self.settings)) < 1 and not is_stopping:
            # Play, and make targets.
            played = source.play(learner.evaluator())
            lessons = source.lessons(played)
            tenths = clock.count_round(source.games.finished)  # of the run, that have just ended

            # Fit and evaluate. A tenth's player is the one that played this round, except that the
            # last tenth's has the run's final weights.
            points = evaluation.keep_and_rate([tenth for tenth in tenths if tenth < 10])
            loss = learner.learn(lessons, done, self.random)
            self.counters.updates = learner.updates
            points |= evaluation.keep_and_rate([tenth for tenth in tenths if tenth == 10])

            # Report, and save.
            monitor.add_to_curve(points, loss)
            wants_to_stop = monitor.report(loss, at_once=bool(tenths)) or requests.has_one
            is_stopping = self.group.any(wants_to_stop)
            if is_stopping or tenths or saver.is_due:
                learner.align()
                saver.save()
                if saver.wrote_checkpoint:
                    monitor.flush()

    def train(
        self,
        folder: Path | None,
        requests: StopRequests,
        progress: bool = False,
        callback: Callback | None = None,
    ) -> Exception | None:
        """Returns what the callback raised, if anything. The run has been saved by then."""
        with jit.force(compiled=True):
            saver = Saver(folder, self.start, self.learner, self.source.games)
            evaluation = Evaluation(self.start, self.learner, saver)
            saver.save()
            self._warm_up(evaluation)
            requests.can_wait = True  # from here on, a signal waits for the end of its round
            with closing(Monitor(folder, self.start, self.learner, progress, callback)) as monitor:
                try:
                    self._rounds(evaluation, monitor, saver, requests)
                except FloatingPointError as error:
                    raise LudoError(
                        f"training diverged: {error}. The last good weights are kept; "
                        "try a lower learning_rate"
                    ) from None
                saver.retry_last_save()
                monitor.flush()
            if not self.learner.is_ours:  # a user's model may have state that saving loses
                self.learner.require_reloading(saver.test_positions())
        return monitor.failure

    def _warm_up(self, evaluation: Evaluation) -> None:
        """Compile now, off the run's clock, on games that are thrown away."""
        few = replace(self.settings, parallel_games=8, round_rolls=1, opponent_weights=())
        opponents = [opponent for opponent in self.opponents if not opponent.is_foreign]
        teacher = self.teacher if self.teacher and not self.teacher.agent.is_foreign else None
        source = source_of_lessons(few, np.random.default_rng(0), opponents, teacher)
        source.play(self.learner.evaluator())
        if teacher:
            teacher.moves(source.games.states().roll(6))
        evaluation.warm_up()


def _leaders_checkpoint(checkpoint: Checkpoint | None, group: WorkerGroup) -> Checkpoint:
    if checkpoint and group.size == 1:
        return checkpoint
    details = group.share_json(checkpoint and checkpoint.details())
    tensors = group.share_arrays(checkpoint.tensors if checkpoint else {})
    return Checkpoint.of(tensors, details, "the run")
