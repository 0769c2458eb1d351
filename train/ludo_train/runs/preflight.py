"""Everything that can be found wrong with a run before its folder is touched."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.players.spec import Spec
from ludo_agents.players.trained import Weights
from ludo_agents.value.encoders import OWN
from ludo_env.arrays.states import States
from ludo_env.errors import AgentError, LudoError
from ludo_env.support import jit
from ludo_env.support.jit import Array
from ludo_train.experience.games import Games
from ludo_train.experience.selfplay import SelfPlay
from ludo_train.experience.sources import source_of_lessons
from ludo_train.experience.targets import with_targets
from ludo_train.learning.building import UsersCode
from ludo_train.learning.learner import Learner
from ludo_train.runs import folders
from ludo_train.runs.agents import load_opponents, load_teacher
from ludo_train.runs.beginning import first_checkpoint
from ludo_train.runs.checkpoint import Checkpoint
from ludo_train.settings.fields import Settings, overridden
from ludo_train.settings.setups import openings
from ludo_train.workers.group import WorkerGroup

# What a resumed run may change: where it runs, how long and what it saves, but not what it learns.
ADJUSTABLE = ("minutes", "games", "workers", "device", "averaging", "eval_games", "save_seconds")
REHEARSAL_BATCH = 128


def new_run(
    given: Mapping[str, Any], code: UsersCode, stand_in: Weights | None = None
) -> Checkpoint:
    """A run's first checkpoint, once its agents have played and a user's code has learned."""
    settings = Settings(**given)
    checkpoint = first_checkpoint(settings, code, stand_in)
    WorkerGroup().device(settings.device)  # which refuses a missing GPU
    openings(settings)  # which refuses rules that no seating can play
    with jit.force(compiled=True):
        if settings.agents:
            _try_agents(checkpoint)
        if not checkpoint.design.is_ours:
            _rehearse(checkpoint, code)
    return checkpoint


def _equal_chances(states: States) -> Array:
    chances: Array = states.seated / states.seated.sum(axis=1)[:, None]
    return chances


def _few_random_games(settings: Settings, rolls: int) -> Settings:
    return replace(settings, parallel_games=8, round_rolls=rolls, explore=1, all_faces=False)


def _try_agents(checkpoint: Checkpoint) -> None:
    settings = _few_random_games(checkpoint.settings, rolls=32)
    opponents = load_opponents(checkpoint, 0)
    teacher = load_teacher(checkpoint, 0)
    source_of_lessons(settings, np.random.default_rng(0), opponents, teacher).play(_equal_chances)


def _rehearse(checkpoint: Checkpoint, code: UsersCode) -> None:
    """Learn, store and load once, on positions from all through some games."""
    # Steps of a size that shows in the chances at once, whatever the run's own are.
    batch = min(checkpoint.settings.batch, REHEARSAL_BATCH)
    settings = replace(checkpoint.settings, batch=batch, sample=0.001, learning_rate=0.003)
    settings = _few_random_games(settings, rolls=400)
    random = np.random.default_rng(0)
    source = SelfPlay(settings, Games(settings, random))
    played = source.play(_equal_chances)
    positions = with_targets(played).states
    learner = Learner(settings, checkpoint.design, code, WorkerGroup())
    learner.restore(checkpoint.part("model"), {}, {}, 0)
    try:
        learner.scorer(positions[::4])
        for _ in range(2):
            learner.learn(source.lessons(played), 0, random)
        learner.weights(positions[::25])
    except FloatingPointError as error:
        raise AgentError(f"the model cannot learn: at its first steps, {error}") from None
    learner.require_reloading(positions[::25])


def resumed_run(folder: Path, given: Mapping[str, Any], code: UsersCode) -> Checkpoint:
    """A run's checkpoint, with the settings to go on with. The caller holds the folder."""
    checkpoint = folders.read_checkpoint(folder)
    settings = settings_to_resume(folder, checkpoint, given, code)
    if checkpoint.is_finished:  # before it is extended
        folders.keep_earlier(folder, checkpoint, 100)
    return replace(checkpoint, settings=settings)


def settings_to_resume(
    folder: Path, checkpoint: Checkpoint, given: Mapping[str, Any], code: UsersCode
) -> Settings:
    saved = checkpoint.settings
    _require_code_again(folder, checkpoint, given, code)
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
    return settings


def _require_code_again(
    folder: Path, checkpoint: Checkpoint, given: Mapping[str, Any], code: UsersCode
) -> None:
    """A file must not be able to run code just by naming it."""
    saved = checkpoint.settings
    design = checkpoint.design
    opponents_run_code = any(Spec.parse(name).runs_code for name in saved.opponents)
    if design.model is not None and code.model is None:
        missing = f"--model or model= ({design.model})"
    elif design.encoder.name == OWN and code.encoder is None:
        missing = "its encoder"
    elif opponents_run_code and "opponents" not in given:
        missing = "its opponents"
    elif Spec.parse(saved.teacher).runs_code and "teacher" not in given:
        missing = "its teacher"
    elif design.model is None and code.model is not None:
        raise LudoError(f"the run in {folder} trains our network, so it takes no model")
    else:
        return
    raise LudoError(f"the run in {folder} uses your own code: to resume it, give {missing} again")
