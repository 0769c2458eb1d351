"""Running a recipe: check it whole, train the stages that are left, and join their players."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.players.lapses import Lapses
from ludo_agents.players.spec import Spec
from ludo_agents.value.parts import Condition, both, games_by_part, joined, split
from ludo_agents.value.weights import FILE_NAME, pack_weights
from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import write_atomically
from ludo_env.support.jit import Array
from ludo_train.learning.building import UsersCode
from ludo_train.learning.model import widths
from ludo_train.runs import folders, preflight
from ludo_train.runs.beginning import Start
from ludo_train.runs.checkpoint import TOTALS, Checkpoint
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
        left = group.share_json(None if group.rank else _plan(recipe, folder, model, resume))
    for name, has_begun in left.items():
        if has_begun:
            settings[name].pop("init", None)  # the folder may be spelt another way this time
        if not train_stage(folder / name, settings[name]):
            return False
    if group.rank == 0:
        _finish(recipe, folder)
    return True


def _plan(recipe: Recipe, folder: Path, model: Any, resume: bool | None) -> dict[str, bool]:
    """The stages that are left, and whether each has begun. Any fault shows now, not in hours."""
    begun = {name for name in recipe.stages if folders.exists(folder / name)}
    if resume and not begun:
        raise FileError(f"there is no stage to resume in {folder}")
    if begun and resume is False:
        raise FileError(f"{folder} already holds stages: --resume them, or choose another")
    if not begun:
        folders.require_empty(folder, recipe.stages)
    runs: dict[str, Checkpoint] = {}
    coming: dict[Path, Checkpoint] = {}  # the same, by their folders
    left: dict[str, bool] = {}
    origins = recipe.origins()
    for name, settings in recipe.settings(folder).items():
        given, encoder = without_code(settings)
        code = UsersCode(model, encoder)
        origin = origins[name]
        try:
            if name not in begun:
                folders.require_empty(folder / name)
                runs[name] = _rehearsed(given, code, coming)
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
        coming[(folder / name).resolve()] = runs[name]
    _player(recipe, runs)  # which refuses parts that do not go together
    for name in begun - left.keys():
        folders.mend(folder / name)
    return left


def _rehearsed(
    given: dict[str, Any], code: UsersCode, coming: Mapping[Path, Checkpoint]
) -> Checkpoint:
    """A stage's first checkpoint. Players from the folders of earlier stages get stand-ins."""

    def stage_of(text: str) -> Checkpoint | None:
        spec = Spec.parse(text)
        path = Path(spec.source).resolve()
        places = [] if spec.level or not text else [path, *path.parents]
        return next((coming[place] for place in places if place in coming), None)

    def at_hand(text: str) -> str:
        return "easy" if stage_of(text) else text

    given["opponents"] = tuple(map(at_hand, given.get("opponents", ())))
    given["teacher"] = at_hand(given.get("teacher", ""))
    origin = stage_of(given.get("init", ""))
    return preflight.new_run(given, code, Start(origin.player, origin.design) if origin else None)


def _goes_on(
    folder: Path, stage: Checkpoint, given: Mapping[str, Any], code: UsersCode, origin: str | None
) -> bool:
    """Whether a stage that has begun has more to do. The recipe must still describe it."""
    whole = dict(vars(Settings(**given)))  # a setting that was taken out is an edit too
    if origin and Path(stage.settings.init).name == origin:
        whole["init"] = stage.settings.init
    settings = preflight.settings_to_resume(folder, stage, whole, code)
    return not stage.is_finished or stage.counters.done(settings) < 1


def _shape(checkpoint: Checkpoint) -> str:
    design = checkpoint.design
    tensors = split(checkpoint.player, design.parts)[0]
    layers = list(widths(tensors, "seat")), list(widths(tensors, "table")[:-1])
    inputs = f"{design.encoder.name}-{design.encoder.version}"
    if "seat.0.weight" in tensors:
        inputs += f" with {tensors['seat.0.weight'].shape[1]} inputs"
    opponents = ", and opponents" if design.best_response else ""
    return f"seat_layers {layers[0]}, table_layers {layers[1]}, encoder {inputs}{opponents}"


def _parts(
    recipe: Recipe, runs: Mapping[str, Checkpoint]
) -> list[tuple[Condition, dict[str, Array]]]:
    """The networks of the stages under [parts]. A stage with parts brings those that it needs."""
    first = recipe.players[0]
    parts = []
    for name, condition in recipe.parts.items():
        design = runs[name].design
        if design.model is not None:
            raise LudoError("[parts] joins our networks, so it takes no model of your own")
        if _shape(runs[name]) != _shape(runs[first]):
            raise LudoError(
                f"the stages under [parts] must be alike, but {first} has {_shape(runs[first])}; "
                f"and {name} has {_shape(runs[name])}"
            )
        networks = split(runs[name].player, design.parts)
        for inner, tensors in zip(design.parts or [{}], networks, strict=True):
            if (narrower := both(condition, inner)) is not None:
                parts.append((narrower, tensors))
    *used, last = np.unique(games_by_part([condition for condition, _ in parts]))
    return [*(parts[number] for number in used), ({}, parts[last][1])]


def _player(recipe: Recipe, runs: Mapping[str, Checkpoint]) -> bytes:
    chosen = [runs[name] for name in recipe.players]
    tensors = chosen[-1].player
    design = chosen[-1].design
    if recipe.parts:
        conditions, networks = zip(*_parts(recipe, runs), strict=True)
        tensors = joined(networks, conditions)
        design = replace(design, parts=conditions)
    lapses = Lapses.joined([run.settings.lapses for run in chosen], list(recipe.parts.values()))
    return pack_weights(tensors, design, asdict(lapses))


def _finish(recipe: Recipe, folder: Path) -> None:
    """Write the player and the record of its stages."""
    runs = {name: folders.read_checkpoint(folder / name) for name in recipe.stages}
    stages = {name: folders.record(run) for name, run in runs.items()}
    record = {"version": 1, "finished": True}
    record |= {key: sum(stage[key] for stage in stages.values()) for key in TOTALS}
    text = json.dumps(record | {"stages": stages}, indent=2) + "\n"
    with folders.claimed(folder):
        write_atomically(folder / FILE_NAME, _player(recipe, runs))
        write_atomically(folder / folders.RECORD, text.encode())
