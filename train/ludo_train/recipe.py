"""Training in stages: a file of settings whose runs start from each other's weights."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ludo_agents.players.lapses import Lapses
from ludo_agents.value.parts import Condition, joined, router
from ludo_agents.value.weights import FILE_NAME, pack_weights
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import one_of
from ludo_env.support.files import PathLike, write_atomically
from ludo_train import run
from ludo_train.settings import Settings, checked_settings, overridden
from ludo_train.toml_file import TomlFile


def _table(file: TomlFile, value: Any, example: str, *names: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise file.error(f"{names[-1]} must be a table, such as {example}", *names)
    return value


@dataclass(frozen=True)
class Recipe:
    """Without stages, it is the settings of one run."""

    shared: dict[str, Any]
    stages: dict[str, dict[str, Any]]
    parts: dict[str, Condition]  # the stages whose weights make the player, and for which games

    @classmethod
    def load(cls, path: PathLike) -> "Recipe":
        file = TomlFile(path)
        shared, stages = dict(file.values), {}
        listed = _table(file, shared.pop("stage", {}), "[stage.first]", "stage")
        parts = _table(file, shared.pop("parts", {}), "[parts]", "parts")
        for name, own in listed.items():
            own = _table(file, own, "[stage.first]", "stage", name)
            if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):  # it becomes a folder
                raise file.error("a stage's name has letters, digits, - and _", "stage", name)
            stages[name] = file.checked(own, checked_settings, "stage", name)
        for name, condition in parts.items():
            condition = _table(file, condition, "{players = 2}", "parts", name)
            try:
                one_of(name, "stage", stages)
                router([condition] if name == list(parts)[-1] else [condition, {}])
            except LudoError as error:
                raise file.error(error, "parts", name) from None
        parts = {one_of(name, "stage", stages): condition for name, condition in parts.items()}
        return cls(file.checked(shared, checked_settings), stages, parts)

    def with_flags(self, flags: Mapping[str, Any]) -> "Recipe":
        """Flags hold for every stage, except `init`, which stands for the file's first."""
        everywhere = {name: value for name, value in flags.items() if name != "init"}
        stages = {name: overridden(own, everywhere) for name, own in self.stages.items()}
        return Recipe(overridden(self.shared, flags), stages, self.parts)

    def settings(self, stage: str, folder: Path) -> dict[str, Any]:
        """A stage takes the weights and the settings of the one before it, or of its `init`."""
        names, own = list(self.stages), self.stages[stage]
        earlier = names[: names.index(stage)]
        init = own.get("init", earlier[-1] if earlier else "").lower()
        if init in earlier:
            return overridden(self.settings(init, folder), own) | {"init": str(folder / init)}
        if init in names:
            raise LudoError(f"its init, {init}, must come before it")
        return overridden(self.shared, own)

    def train(
        self, folder: Path, train_stage: Callable[[Path, dict[str, Any], bool], bool], resume: bool
    ) -> bool:
        """Run the stages that are left, each in a folder of its name, and write the player.

        `train_stage` gets that folder, the settings and whether to resume. It says if it finished.
        """
        for name in self.stages:  # not hours from now
            try:
                Settings(**self.settings(name, folder))
            except LudoError as error:
                raise LudoError(f"stage {name}: {error}") from None
        begun = [name for name in self.stages if (folder / name / run.CHECKPOINT).exists()]
        if resume and not begun:
            raise FileError(f"there is no stage to resume in {folder}")
        if begun and not resume:
            raise FileError(f"{folder} already holds stages: --resume them, or choose another")
        if not resume:
            run.require_empty(folder)
        for name in self.stages:
            settings = self.settings(name, folder)
            if name in begun:
                saved = run.read_checkpoint(folder / name)
                if saved.counters.done(saved.settings) == 1:
                    continue
                settings.pop("init", None)  # the folder may be spelt another way this time
            if not train_stage(folder / name, settings, name in begun):
                return False
        self.assemble(folder)
        return True

    def assemble(self, folder: Path) -> None:
        """Write the player and the record of its stages."""
        runs = {name: run.read_checkpoint(folder / name) for name in self.stages}
        chosen = [runs[name] for name in self.parts or list(runs)[-1:]]
        design, conditions = chosen[-1].design, tuple(self.parts.values())
        tensors = [own.part("model") for own in chosen]
        if conditions:
            shapes = {str({name: own[name].shape for name in sorted(own)}) for own in tensors}
            alike = len(shapes) == 1 and all(own.design == design for own in chosen)
            if not alike or design.parts or design.model is not None:
                raise LudoError(
                    "the stages under [parts] must train our network, with the same layers and "
                    "encoder, and from weights that have no parts yet"
                )
            design = replace(design, parts=conditions)
        lapses = asdict(Lapses.joined([own.settings.lapses for own in chosen], conditions))
        player = pack_weights(joined(tensors, conditions), design, lapses)
        write_atomically(folder / FILE_NAME, player)
        stages = {name: run.record(own) for name, own in runs.items()}
        record = {"version": 1, "finished": True}
        record |= {key: sum(own[key] for own in stages.values()) for key in run.TOTALS}
        text = json.dumps(record | {"stages": stages}, indent=2) + "\n"
        write_atomically(folder / run.RECORD, text.encode())
