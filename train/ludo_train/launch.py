"""Starting a run or resuming one."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ludo_env.errors import LudoError
from ludo_env.support.files import PathLike
from ludo_env.support.threads import cores
from ludo_train import run
from ludo_train.run import Checkpoint
from ludo_train.settings import Settings, checked_settings

# What a resumed run may change: where it runs and how long, but not what it learns.
ADJUSTABLE = ("minutes", "games", "workers", "device", "eval_games", "save_seconds")
INSTALL = (
    "training needs PyTorch and TensorBoard: run  pip install '.[train]'  in the project's folder"
)


def _adjusted(saved: Settings, changes: Mapping[str, Any]) -> Settings:
    for name, value in changes.items():
        if name not in ADJUSTABLE and value != getattr(saved, name):
            raise LudoError(
                f"the run has {name} = {getattr(saved, name)}, and a resumed run can change "
                f"only {', '.join(ADJUSTABLE)}"
            )
    bounds: dict[str, Any] = (
        {"minutes": 0, "games": 0} if changes.keys() & {"minutes", "games"} else {}
    )
    return replace(saved, **bounds | dict(changes))


def train(
    out: PathLike,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    progress: bool = False,
) -> dict[str, Any]:
    """Train a player in the folder `out`, and return the run's counters and whether it finished.

    With `resume`, the saved settings hold, and those given may change the bounds or the workers.
    Under `torchrun`, every process calls this.
    """
    given = asdict(settings) if isinstance(settings, Settings) else checked_settings(settings or {})
    folder = Path(out)
    try:
        from ludo_train.loop import Trainer
        from ludo_train.workers import team
    except ImportError as error:
        if (error.name or "tensorboard").partition(".")[0] not in ("torch", "tensorboard"):
            raise
        raise LudoError(INSTALL) from None

    with ExitStack() as stack:
        checkpoint, workers = None, 1
        if team.leads():
            (run.read_checkpoint if resume else run.require_empty)(folder)  # before we leave a lock
            stack.enter_context(run.claimed(folder))
            if resume:
                checkpoint = run.read_checkpoint(folder)
                checkpoint.settings = _adjusted(checkpoint.settings, given)
            else:
                run.require_empty(folder)
                checkpoint = Checkpoint(Settings(**given))
            team.Team().device(checkpoint.settings.device)
            workers = checkpoint.settings.workers or cores()
            if (commit := run.source_commit()) not in checkpoint.counters.commits:
                checkpoint.counters.commits.append(commit)
        trainer = Trainer(
            stack.enter_context(team.assemble(workers)), checkpoint, folder if checkpoint else None
        )
        trainer.train(progress)
    counters = trainer.counters
    return {
        "finished": counters.done(trainer.settings) == 1,
        "rank": trainer.team.rank,
        **asdict(counters),
    }
