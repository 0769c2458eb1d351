"""Starting a run or resuming one."""

import importlib
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ludo_agents.value.encoders import OWN
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike
from ludo_env.support.machine import cores
from ludo_train import run
from ludo_train.progress import Callback
from ludo_train.settings import ENCODERS, Settings, checked_settings
from ludo_train.workers.signals import StopRequests

INSTALL = "training needs PyTorch and TensorBoard: run  pip install torch tensorboard"


def require_pytorch() -> None:
    try:
        importlib.import_module("ludo_train.loop")
    except ImportError as error:
        if (error.name or "tensorboard").partition(".")[0] not in ("torch", "tensorboard"):
            raise
        raise LudoError(INSTALL) from None


def without_code(given: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """Settings as a run stores them, and the user's own encoder, which it does not."""
    if given.get("encoder", OWN) in ENCODERS:
        return dict(given), None
    return {**given, "encoder": OWN}, given["encoder"]


@contextmanager
def _advising(folder: Path) -> Iterator[None]:
    from ludo_train.workers.connection import WorkerLostError

    try:
        yield
    except WorkerLostError as error:
        if os.environ.get("RANK", "0") != "0" or not run.exists(folder):
            raise
        advice = "The run goes on from its last checkpoint with --resume"
        raise WorkerLostError(f"{error}. {advice}") from None


def train(
    out: PathLike,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    progress: bool = False,
    model: Any = None,
    callback: Callback | None = None,
    resume_or_start: bool = False,
) -> dict[str, Any]:
    """Train a player in the folder `out`, and return the run's counters and whether it finished.

    With `resume`, the saved settings hold, and those given may change the bounds or the workers.
    `resume_or_start` resumes if the folder holds a run, so that one call serves every restart.
    `model` is a `torch.nn.Module` in place of our network: its class, an instance, or its text.
    `callback` gets a `Progress` about once a second, and stops the run by returning True.
    Ctrl-C and SIGTERM save the run, and then have their usual effect.
    Under `torchrun`, every process calls this.
    """
    folder, settings = Path(out), settings or {}
    given = vars(settings) if isinstance(settings, Settings) else checked_settings(settings)
    given, encoder = without_code(given)
    if callback is not None and not callable(callback):
        raise LudoError(f"callback must be a function, not {brief(callback)}")
    require_pytorch()
    from ludo_train import preflight
    from ludo_train.beginning import OwnCode
    from ludo_train.loop import Trainer, one_thread
    from ludo_train.workers import helpers, meeting

    with StopRequests() as requests, one_thread(), ExitStack() as stack:
        checkpoint, own = None, OwnCode(model, encoder)
        stack.enter_context(_advising(folder))
        group, lock = stack.enter_context(meeting.launched()), stack.enter_context(ExitStack())
        if group.rank == 0:
            if resume := run.exists(folder) if resume_or_start else resume:
                run.require_run(folder)
                lock.enter_context(run.claimed(folder))
                checkpoint, changed = preflight.resumed(folder, given, own)
                if checkpoint.is_finished:  # before it is extended
                    run.keep_earlier(folder, checkpoint, 100)
                checkpoint.settings = changed
            else:
                run.require_empty(folder)
                checkpoint = preflight.new_run(given, own)
            workers = checkpoint.settings.workers or cores()
            if workers > 1 and not meeting.under_torchrun():
                group = stack.enter_context(helpers.started(workers, "ludo_train.helper", own))
        trainer = Trainer(group, checkpoint, own)
        if checkpoint and not resume:  # only now, so that no worker's refusal leaves a folder
            lock.enter_context(run.claimed(folder))
            run.require_empty(folder)
        trainer.train(folder if checkpoint else None, requests, progress, callback)
    if trainer.failure:  # the other workers have ended as after any stop
        raise trainer.failure
    finished = trainer.start.is_finished
    return {"finished": finished, "rank": group.rank, **asdict(trainer.counters)}
