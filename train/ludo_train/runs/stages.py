"""Running a recipe: check it whole, train the stages that are left, and join their players."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ludo_agents.players.spec import Spec
from ludo_agents.value.weights import FILE_NAME
from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import write_atomically
from ludo_train.learning.building import UsersCode
from ludo_train.runs import folders, preflight
from ludo_train.runs.checkpoint import TOTALS, Checkpoint
from ludo_train.runs.joining import player_of
from ludo_train.settings.fields import Settings, without_code
from ludo_train.settings.recipe import Recipe
from ludo_train.workers import meeting
from ludo_train.workers.threads import one_thread


def train_stages(
    recipe: Recipe,
    folder: Path,
    model: Any,
    resume: bool | None,
    train_stage: Callable[[Path, dict[str, Any]], bool],
) -> bool:
    """Each stage is a run in a folder of its name. With `resume=None`, they may have begun or not.

    `train_stage` resumes or starts a run in that folder, and says whether it finished.
    """
    settings = recipe.settings(folder)
    with meeting.launched() as group, one_thread():  # only the leader sees the folder
        plan = _plan(recipe, folder, model, resume) if group.rank == 0 else None
        left = group.share_json(plan)
    for name, has_begun in left.items():
        if has_begun:
            settings[name].pop("init", None)  # the folder may be spelt another way this time
        if not train_stage(folder / name, settings[name]):
            return False
    if group.rank == 0:
        _finish(recipe, folder)
    return True


def _begun(recipe: Recipe, folder: Path, resume: bool | None) -> set[str]:
    """The stages that have begun, if the folder is as `resume` expects it."""
    begun = {name for name in recipe.stages if folders.exists(folder / name)}
    if resume and not begun:
        raise FileError(f"there is no stage to resume in {folder}")
    if begun and resume is False:
        raise FileError(f"{folder} already holds stages: --resume them, or choose another")
    if not begun:
        folders.require_empty(folder, recipe.stages)
    return begun


def _plan(recipe: Recipe, folder: Path, model: Any, resume: bool | None) -> dict[str, bool]:
    """The stages that are left, and whether each has begun. Any fault shows now, not in hours."""
    begun = _begun(recipe, folder, resume)
    runs: dict[str, Checkpoint] = {}
    by_folder: dict[Path, Checkpoint] = {}  # the same
    left: dict[str, bool] = {}
    origins = recipe.origins()
    for name, settings in recipe.settings(folder).items():
        given, encoder = without_code(settings)
        code = UsersCode(model, encoder)
        origin = origins[name]
        try:
            if name not in begun:
                folders.require_empty(folder / name)
                runs[name] = _rehearsed(given, code, by_folder)
                left[name] = False
            elif origin in left:
                raise LudoError(
                    f"it began from the weights of stage {origin}, which would now train on. "
                    "Give the bounds of the first start, and add a stage to train longer"
                )
            else:
                runs[name] = folders.read_checkpoint(folder / name)
                if _goes_on(folder / name, runs[name], given, code, origin):
                    left[name] = True
        except LudoError as error:
            raise LudoError(f"stage {name}: {error}") from None
        by_folder[(folder / name).resolve()] = runs[name]
    player_of(recipe, runs)  # which refuses parts that do not go together
    for name in begun - left.keys():
        folders.mend(folder / name)
    return left


def _rehearsed(
    given: dict[str, Any], code: UsersCode, earlier: Mapping[Path, Checkpoint]
) -> Checkpoint:
    """A stage's first checkpoint. Players from the folders of earlier stages get stand-ins."""

    def stage_of(text: str) -> Checkpoint | None:
        """The earlier stage in whose folder a player lies, if any."""
        spec = Spec.parse(text)
        path = Path(spec.source).resolve()
        if spec.level or not text:
            return None
        return next((earlier[place] for place in (path, *path.parents) if place in earlier), None)

    def or_stand_in(text: str) -> str:
        return "easy" if stage_of(text) else text

    given["opponents"] = tuple(map(or_stand_in, given.get("opponents", ())))
    given["teacher"] = or_stand_in(given.get("teacher", ""))
    origin = stage_of(given.get("init", ""))
    return preflight.new_run(given, code, origin.player if origin else None)


def _goes_on(
    folder: Path, stage: Checkpoint, given: Mapping[str, Any], code: UsersCode, origin: str | None
) -> bool:
    """Whether a stage that has begun has more to do. The recipe must still describe it."""
    whole = dict(vars(Settings(**given)))  # a setting that was taken out is an edit too
    if origin and Path(stage.settings.init).name == origin:
        whole["init"] = stage.settings.init
    settings = preflight.settings_to_resume(folder, stage, whole, code)
    return not stage.is_finished or stage.counters.done(settings) < 1


def _finish(recipe: Recipe, folder: Path) -> None:
    """Write the player and the record of its stages."""
    runs = {name: folders.read_checkpoint(folder / name) for name in recipe.stages}
    stages = {name: folders.record(run) for name, run in runs.items()}
    record = {"version": 1, "finished": True}
    record |= {key: sum(stage[key] for stage in stages.values()) for key in TOTALS}
    text = json.dumps(record | {"stages": stages}, indent=2) + "\n"
    with folders.claimed(folder):
        write_atomically(folder / FILE_NAME, player_of(recipe, runs).packed())
        write_atomically(folder / folders.RECORD, text.encode())
