"""Everything that can be found wrong with a run before its folder is touched."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.players.spec import Spec
from ludo_agents.value.encoders import OWN
from ludo_env.errors import AgentError, LudoError
from ludo_env.support import jit
from ludo_train import run
from ludo_train.beginning import OwnCode, Start, first_checkpoint
from ludo_train.learner import Learner
from ludo_train.others import load_others
from ludo_train.run import Checkpoint
from ludo_train.selfplay import SelfPlay
from ludo_train.settings import Settings, overridden
from ludo_train.setups import openings
from ludo_train.workers.group import WorkerGroup

# What a resumed run may change: where it runs and how long, but not what it learns.
ADJUSTABLE = ("minutes", "games", "workers", "device", "eval_games", "save_seconds")
REHEARSAL_BATCH = 128


def new_run(given: Mapping[str, Any], own: OwnCode, stand_in: Start | None = None) -> Checkpoint:
    """A run's first checkpoint, once its agents have played and a user's code has learned."""
    checkpoint = first_checkpoint(settings := Settings(**given), own, stand_in)
    WorkerGroup().device(settings.device)
    openings(settings)
    with jit.force(compiled=True):
        if settings.agents:
            _any_games(checkpoint, True, rolls=32)
        if not checkpoint.design.is_ours:
            _rehearse(checkpoint, own)
    return checkpoint


def _any_games(checkpoint: Checkpoint, with_others: bool, rolls: int) -> Any:
    """A round of the run's games, with random moves for the learner."""
    few = replace(checkpoint.settings, parallel_games=8, explore=1, all_faces=False)
    others = load_others(checkpoint, 0) if with_others else ((), None)
    games = SelfPlay(few, np.random.default_rng(0), *others)
    return games.play(lambda states: states.seated / states.seated.sum(axis=1)[:, None], rolls)


def _rehearse(checkpoint: Checkpoint, own: OwnCode) -> None:
    """Learn, store and load once, on positions from all through some games."""
    batch, random = min(checkpoint.settings.batch, REHEARSAL_BATCH), np.random.default_rng(0)
    played = _any_games(checkpoint, False, rolls=400)
    # Steps of a size that shows in the chances at once, whatever the run's own are.
    settings = replace(checkpoint.settings, batch=batch, sample=0.001, learning_rate=0.003)
    learner = Learner(settings, checkpoint.design, own, WorkerGroup())
    learner.restore(checkpoint.part("model"), {}, 0)
    try:
        learner.scorer(played.states[::4])
        for _ in range(2):
            learner.learn(played.sampled(settings, random), 0, random)
        learner.weights(played.states[::25])
    except FloatingPointError as error:
        raise AgentError(f"the model cannot learn: at its first steps, {error}") from None
    learner.require_reloading(played.states[::25])


def resumed(folder: Path, given: Mapping[str, Any], own: OwnCode) -> tuple[Checkpoint, Settings]:
    """A run's checkpoint, and the settings to go on with."""
    checkpoint = run.read_checkpoint(folder)
    saved, design = checkpoint.settings, checkpoint.design
    # A file must not be able to run code just by naming it.
    missing = {
        f"--model or model= ({design.model})": design.model is not None and own.model is None,
        "its encoder": design.encoder.name == OWN and own.encoder is None,
        "its opponents": any(Spec.parse(name).runs_code for name in saved.opponents)
        and "opponents" not in given,
        "its teacher": Spec.parse(saved.teacher).runs_code and "teacher" not in given,
    }
    for what in filter(missing.get, missing):
        raise LudoError(f"the run in {folder} uses your own code: to resume it, give {what} again")
    if design.model is None and own.model is not None:
        raise LudoError(f"the run in {folder} trains our network, so it takes no model")
    # Where the layers were left to `init`, the run has filled them in.
    changes = {key: value for key, value in given.items() if value != () or "layers" not in key}
    for name, value in changes.items():
        if name not in ADJUSTABLE and value != getattr(saved, name):
            raise LudoError(
                f"the run has {name} = {getattr(saved, name)}, not {value}, and a resumed run can "
                f"change only {', '.join(ADJUSTABLE)}"
            )
    settings = replace(saved, **overridden({}, changes))
    WorkerGroup().device(settings.device)
    return checkpoint, settings
