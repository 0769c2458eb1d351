"""Starting a run or resuming one."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ludo_agents import load
from ludo_agents.players.spec import Spec
from ludo_agents.value.encoders import OWN
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike
from ludo_env.support.machine import cores
from ludo_train import run
from ludo_train.progress import Callback
from ludo_train.run import Checkpoint
from ludo_train.settings import ENCODERS, Settings, checked_settings, overridden
from ludo_train.workers.signals import StopRequests

# What a resumed run may change: where it runs and how long, but not what it learns.
ADJUSTABLE = ("minutes", "games", "workers", "device", "eval_games", "save_seconds")
INSTALL = 'training needs PyTorch and TensorBoard: run  pip install ".[train]"  in your clone'


def _adjusted(saved: Settings, changes: Mapping[str, Any]) -> Settings:
    for name, value in changes.items():
        if name not in ADJUSTABLE and value != getattr(saved, name):
            raise LudoError(
                f"the run has {name} = {getattr(saved, name)}, and a resumed run can change "
                f"only {', '.join(ADJUSTABLE)}"
            )
    return replace(saved, **overridden({}, changes))


def _resumed(folder: Path, given: Mapping[str, Any], model: Any, encoder: Any) -> Checkpoint:
    checkpoint = run.read_checkpoint(folder)
    saved, design = checkpoint.settings, checkpoint.design
    # A file must not be able to run code just by naming it.
    missing = {
        f"--model or model= ({design.model})": design.model is not None and model is None,
        "its encoder": design.encoder.name == OWN and encoder is None,
        "its opponents": any(Spec.parse(name).runs_code for name in saved.opponents)
        and "opponents" not in given,
    }
    for what in filter(missing.get, missing):
        raise LudoError(f"the run in {folder} uses your own code: to resume it, give {what} again")
    if design.model is None and model is not None:
        raise LudoError(f"the run in {folder} trains our network, so it takes no model")
    # Where the layers were left to `init`, the run has filled them in.
    changes = {key: value for key, value in given.items() if value != () or "layers" not in key}
    checkpoint.settings = _adjusted(saved, changes)
    if checkpoint.counters.done(saved) == 1 > checkpoint.counters.done(checkpoint.settings):
        run.keep_earlier(folder, checkpoint, 100)
    return checkpoint


def train(
    out: PathLike,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    progress: bool = False,
    model: Any = None,
    callback: Callback | None = None,
) -> dict[str, Any]:
    """Train a player in the folder `out`, and return the run's counters and whether it finished.

    With `resume`, the saved settings hold, and those given may change the bounds or the workers.
    `model` is a `torch.nn.Module` in place of our network: its class, an instance, or its text.
    `callback` gets a `Progress` about once a second, and stops the run by returning True.
    Ctrl-C and SIGTERM save the run, and then have their usual effect.
    Under `torchrun`, every process calls this.
    """
    settings = settings or {}
    given = dict(vars(settings)) if isinstance(settings, Settings) else checked_settings(settings)
    folder, encoder = Path(out), None
    if given.get("encoder", OWN) not in ENCODERS:
        encoder, given["encoder"] = given["encoder"], OWN
    if callback is not None and not callable(callback):
        raise LudoError(f"callback must be a function, not {brief(callback)}")
    try:
        from ludo_train.beginning import OwnCode, first_checkpoint
        from ludo_train.loop import Trainer
        from ludo_train.workers import assembly, group
    except ImportError as error:
        if (error.name or "tensorboard").partition(".")[0] not in ("torch", "tensorboard"):
            raise
        raise LudoError(INSTALL) from None

    with StopRequests() as requests, assembly.one_thread(), ExitStack() as stack:
        checkpoint, workers, own = None, 1, OwnCode(model, encoder)
        if assembly.leads():
            if resume:
                run.require_run(folder)
                stack.enter_context(run.claimed(folder))
                checkpoint = _resumed(folder, given, model, encoder)
            else:
                run.require_empty(folder)
                checkpoint = first_checkpoint(Settings(**given), own)
            group.WorkerGroup().device(checkpoint.settings.device)
            for name in checkpoint.settings.opponents:
                load(name)
            if not resume:  # only now, so that a refusal leaves no folder
                stack.enter_context(run.claimed(folder))
                run.require_empty(folder)
            workers = checkpoint.settings.workers or cores()
            if (commit := run.source_commit()) not in checkpoint.counters.commits:
                checkpoint.counters.commits.append(commit)
        workforce = stack.enter_context(assembly.assemble(workers, "ludo_train.helper", own))
        trainer = Trainer(workforce, checkpoint, folder if checkpoint else None, own)
        trainer.train(requests, progress, callback if checkpoint else None)
    finished = trainer.counters.done(trainer.settings) == 1
    return {"finished": finished, "rank": trainer.group.rank, **asdict(trainer.counters)}
