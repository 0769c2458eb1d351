"""Saving a run as it goes on."""

import logging
import time
from pathlib import Path

import numpy as np

from ludo_agents.value.weights import FILE_NAME
from ludo_env.arrays.states import States
from ludo_env.errors import HeldError
from ludo_env.support.jit import Array
from ludo_train.experience.games import Games
from ludo_train.learning.learner import Learner
from ludo_train.runs import folders
from ludo_train.runs.checkpoint import Checkpoint

LAST_SAVE_SECONDS = 60.0  # for which the last save waits for a file that is open elsewhere
TEST_POSITIONS = 256

_log = logging.getLogger("ludo_train")


class Saver:
    """Every worker has one, and calls it alike. Only the leader's has a folder."""

    def __init__(
        self, folder: Path | None, run: Checkpoint, learner: Learner, games: Games
    ) -> None:
        self._folder = folder
        self._run = run  # its counters go on; its tensors are those of the start
        self._learner = learner
        self._games = games
        self._saved_at = run.counters.seconds
        self._in_flight = np.empty(0)  # (workers, numbers): their games, as of the latest save
        # The files that the latest save had to leave, since another program holds them open.
        self._held: dict[str, HeldError] = {}

    @property
    def is_due(self) -> bool:
        return self._run.counters.seconds - self._saved_at >= self._run.settings.save_seconds

    @property
    def wrote_checkpoint(self) -> bool:
        """Whether the latest save could write that file."""
        return folders.CHECKPOINT not in self._held

    def test_positions(self) -> States:
        """On which to check that stored weights are the ones that were trained."""
        return self._games.states()[:TEST_POSITIONS]

    def save(self) -> None:
        self._saved_at = self._run.counters.seconds
        self._in_flight = self._learner.group.gather(self._games.saved())
        self._write()

    def keep_player(self, tenths: list[int]) -> None:
        """Keep the weights as they are, as the player of these tenths of the run."""
        if self._folder:
            checkpoint = self._with_weights()
            for tenth in tenths:
                folders.keep_earlier(self._folder, checkpoint, 10 * tenth)

    def retry_last_save(self) -> None:
        """A run must not end without its checkpoint or its player."""
        deadline = time.monotonic() + LAST_SAVE_SECONDS
        while error := self._held.get(folders.CHECKPOINT) or self._held.get(FILE_NAME):
            if time.monotonic() >= deadline:
                raise error
            self._write()

    def _with_weights(self, **more: dict[str, Array]) -> Checkpoint:
        model = self._learner.weights(self.test_positions())
        return self._run.holding(model=model, player=self._learner.players_tensors(), **more)

    def _write(self) -> None:
        if not self._folder:
            return
        checkpoint = self._with_weights(
            optimizer=self._learner.optimizer_tensors(),
            average=self._learner.average.tensors(),
            games={"saved": self._in_flight},
        )
        held_before = self._held
        self._held = folders.save(self._folder, checkpoint)
        for name in self._held.keys() - held_before.keys():
            _log.warning("%s. It is out of date until a later save or --resume.", self._held[name])
