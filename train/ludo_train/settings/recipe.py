"""A file of settings, perhaps for stages: runs that start from each other's weights."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ludo_agents.players.spec import path_text
from ludo_agents.value.parts import Condition, games_by_part, router
from ludo_env.errors import LudoError
from ludo_env.support.checks import one_of
from ludo_env.support.files import PathLike
from ludo_train.settings.fields import checked_settings, overridden
from ludo_train.settings.toml_file import TomlFile


def _table(file: TomlFile, value: Any, example: str, *names: str) -> dict[str, Any]:
    """The value, if it is a table. `names` lead to its line."""
    if not isinstance(value, dict):
        raise file.error(f"{names[-1]} must be a table, such as {example}", *names)
    return value


def _checked_stages(file: TomlFile, tables: dict[str, Any]) -> dict[str, dict[str, Any]]:
    stages = {}
    for name, value in tables.items():
        table = _table(file, value, "[stage.first]", "stage", name)
        if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):  # it becomes a folder
            raise file.error("a stage's name has letters, digits, - and _", "stage", name)
        stages[name] = file.checked(table, checked_settings, "stage", name)
    return stages


def _checked_parts(
    file: TomlFile, parts: dict[str, Any], stages: Collection[str]
) -> dict[str, Condition]:
    for name, condition in parts.items():
        _table(file, condition, "{players = 2}", "parts", name)
        try:
            one_of(name, "stage", stages)
            router([condition, {}])  # which refuses a faulty condition
        except LudoError as error:
            raise file.error(error, "parts", name) from None
    # For each kind of game, the number of the part that judges it.
    in_use = games_by_part([*parts.values(), {}]) if parts else ()
    named: dict[str, Condition] = {}
    for number, (name, condition) in enumerate(parts.items()):
        if number not in in_use:
            cause = "no game meets this condition, or the parts above take all that do"
            raise file.error(cause, "parts", name)
        stage = one_of(name, "stage", stages)
        if stage in named:
            raise file.error(f"stage {stage} is a part already", "parts", name)
        named[stage] = condition
    return named


@dataclass(frozen=True)
class Recipe:
    """Without stages, it is the settings of one run."""

    shared: dict[str, Any]  # the settings outside any stage
    stages: dict[str, dict[str, Any]]  # what each one sets itself
    parts: dict[str, Condition]  # the stages whose weights make the player, and for which games

    @classmethod
    def load(cls, path: PathLike) -> "Recipe":
        file = TomlFile(path)
        shared = dict(file.values)
        stage_tables = _table(file, shared.pop("stage", {}), "[stage.first]", "stage")
        parts = _table(file, shared.pop("parts", {}), "[parts]", "parts")
        stages = _checked_stages(file, stage_tables)
        shared = file.checked(shared, checked_settings)
        recipe = cls(shared, stages, _checked_parts(file, parts, stages))
        if recipe.leaves_games_to_init and not shared.get("init"):
            cause = "the last part takes all other games, so it has no condition, "
            cause += "unless the recipe has an init to leave them to"
            raise file.error(cause, "parts", list(parts)[-1])
        return recipe

    def with_flags(self, flags: Mapping[str, Any]) -> "Recipe":
        """Flags hold for every stage, except `init`, which stands for the file's first."""
        everywhere = {name: value for name, value in flags.items() if name != "init"}
        stages = {name: overridden(table, everywhere) for name, table in self.stages.items()}
        return Recipe(overridden(self.shared, flags), stages, self.parts)

    def origins(self) -> dict[str, str | None]:
        """For each stage, the one whose weights it takes: its `init`, or else the one before."""
        origins: dict[str, str | None] = {}
        for name, table in self.stages.items():
            previous = next(reversed(origins), "")
            init = table.get("init", previous).lower()
            if init in self.stages and init not in origins:
                raise LudoError(f"stage {name}: its init, {init}, must come before it")
            origins[name] = init if init in origins else None
        return origins

    def settings(self, folder: Path) -> dict[str, dict[str, Any]]:
        """For each stage, its own on top of those of its origin."""
        found: dict[str, dict[str, Any]] = {}
        for name, origin in self.origins().items():
            inherited = found[origin] if origin else self.shared
            found[name] = overridden(inherited, self.stages[name])
            if origin:
                found[name]["init"] = path_text(folder / origin)
        return found

    @property
    def player_stages(self) -> list[str]:
        """The stages that make the player: its parts, or else the last."""
        return list(self.parts) if self.parts else list(self.stages)[-1:]

    @property
    def leaves_games_to_init(self) -> bool:
        """Whether each of its parts has a condition. Then `init` plays the games that meet none."""
        return bool(self.parts) and all(self.parts.values())
