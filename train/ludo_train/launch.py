"""Starting a run or resuming one."""

import importlib
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike
from ludo_env.support.machine import cores
from ludo_train.runs import folders
from ludo_train.runs.progress import Callback
from ludo_train.settings.fields import Settings, checked_settings, without_code
from ludo_train.workers.signals import StopRequests

INSTALL = "training needs PyTorch and TensorBoard: run  pip install torch tensorboard"


def require_pytorch() -> None:
    try:
        importlib.import_module("ludo_train.loop")
    except ImportError as error:
        if (error.name or "tensorboard").partition(".")[0] not in ("torch", "tensorboard"):
            raise
        raise LudoError(INSTALL) from None


@contextmanager
def _advising(folder: Path) -> Iterator[None]:
    from ludo_train.workers.connection import WorkerLostError

    try:
        yield
    except WorkerLostError as error:
        if os.environ.get("RANK", "0") != "0" or not folders.exists(folder):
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
    folder = Path(out)
    given = vars(settings) if isinstance(settings, Settings) else checked_settings(settings or {})
    given, encoder = without_code(given)
    if callback is not None and not callable(callback):
        raise LudoError(f"callback must be a function, not {brief(callback)}")
    require_pytorch()
    from ludo_train.learning.building import UsersCode
    from ludo_train.loop import Trainer
    from ludo_train.runs import preflight
    from ludo_train.workers import helpers, meeting
    from ludo_train.workers.threads import one_thread

    code = UsersCode(model, encoder)
    with StopRequests() as requests, one_thread(), _advising(folder), ExitStack() as stack:
        group = stack.enter_context(meeting.launched())
        lock = stack.enter_context(ExitStack())  # entered here, so that it outlasts any helpers
        checkpoint = None  # only the leader has one
        if group.rank == 0:
            resume = folders.exists(folder) if resume_or_start else resume
            if resume:
                folders.require_run(folder)
                lock.enter_context(folders.claimed(folder))
                checkpoint = preflight.resumed_run(folder, given, code)
            else:
                folders.require_empty(folder)
                checkpoint = preflight.new_run(given, code)
            workers = checkpoint.settings.workers or cores()
            if workers > 1 and not meeting.under_torchrun():
                group = stack.enter_context(helpers.started(workers, "ludo_train.helper", code))
        trainer = Trainer(group, checkpoint, code)
        if checkpoint and not resume:  # only now, so that no worker's refusal leaves a folder
            lock.enter_context(folders.claimed(folder))
            folders.require_empty(folder)
        failure = trainer.train(folder if checkpoint else None, requests, progress, callback)
    if failure:  # the other workers have ended as after any stop
        raise failure
    return {"finished": trainer.start.is_finished, "rank": group.rank, **asdict(trainer.counters)}
