"""Every setting of a training run, with its help text and its bounds."""

import json
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ludo_agents.players.lapses import Lapses
from ludo_env.engine.dice import MAX_SEED
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import brief, flag, integer, one_of, unknown
from ludo_env.support.files import PathLike, read_text

DEFAULT_MINUTES = 5.0
MAX_ROUND = 1 << 21  # positions in one worker's round: about 1 GiB


def _setting(default: Any, text: str, *allowed: Any) -> Any:
    """`allowed` is the two bounds of a number, or the choices for a word."""
    return field(default=default, metadata={"help": text, "allowed": allowed})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What `train` does. Each field is also a flag of `ludo train`, and a key of its TOML file."""

    minutes: float = _setting(0.0, "minutes to train; 5 where neither bound is given", 0, 1e6)
    games: int = _setting(0, "games to train; alone, this bound repeats exactly", 0, 10**12)
    seed: int = _setting(0, "the seed of the weights and of every game", 0, MAX_SEED)
    workers: int = _setting(0, "processes that play and learn; 0 is one for each core", 0, 1024)
    device: str = _setting("cpu", "where the network runs", "cpu", "cuda")

    seat_layers: tuple[int, ...] = _setting((64,), "widths of the layers for each seat", 1, 1024)
    table_layers: tuple[int, ...] = _setting((128, 32), "widths of the layers after them", 1, 1024)

    all_faces: bool = _setting(False, "average targets over the six faces: slower, less noisy")
    td_lambda: float = _setting(0.6, "how far later errors reach back", 0, 1)
    explore: float = _setting(0.02, "share of moves that are played at random", 0, 1)
    parallel_games: int = _setting(1024, "games that each worker plays at once", 1, 1 << 16)
    round_rolls: int = _setting(32, "rolls in each game between two passes of learning", 1, 1024)
    sample: float = _setting(0.0625, "share of the positions that is learned from", 0.001, 1)
    batch: int = _setting(1024, "positions in each worker's part of an update", 1, 1 << 16)
    optimizer: str = _setting("soap", "the optimiser", "soap", "adam")
    learning_rate: float = _setting(0.006, "at the start; it falls linearly to zero", 1e-9, 1e9)
    weight_decay: float = _setting(0.01, "decoupled, as in AdamW", 0, 1)

    player_weights: tuple[float, ...] = _setting(
        (1.0, 1.0, 1.0), "how often games have 2, 3 and 4 players", 0, 1e6
    )
    preset_weights: tuple[float, ...] = _setting(
        (1.0, 1.0, 1.0), "how often games are classic, star and open", 0, 1e6
    )
    custom_share: float = _setting(0.2, "share of games under any mix of switches", 0, 1)
    short_share: float = _setting(0.15, "share of games with fewer than four pawns", 0, 1)

    miss_threat: float = _setting(0.0, "the player's chance not to see a pawn behind it", 0, 1)
    miss_capture: float = _setting(0.0, "the player's chance not to see a capture", 0, 1)
    hurry: float = _setting(0.0, "share of win chance it gives up to move its leader", 0, 1)

    eval_games: int = _setting(1000, "games against each baseline, for the log", 0, 10**6)
    save_seconds: float = _setting(20.0, "seconds between checkpoints", 0, 60)

    def __post_init__(self) -> None:
        for name in FIELDS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        if not self.minutes and not self.games:
            object.__setattr__(self, "minutes", DEFAULT_MINUTES)
        if self.parallel_games * self.round_rolls > MAX_ROUND:
            raise LudoError(f"parallel_games times round_rolls must be at most {MAX_ROUND:,}")

    @property
    def lapses(self) -> Lapses:
        return Lapses(self.miss_threat, self.miss_capture, self.hurry)

    @classmethod
    def load(cls, path: PathLike) -> "Settings":
        """Read a TOML file. Settings that it leaves out keep their defaults."""
        return cls(**read_toml(path))

    def to_toml(self) -> str:
        return "".join(f"{name} = {json.dumps(getattr(self, name))}\n" for name in FIELDS)


FIELDS = {setting.name: setting for setting in fields(Settings)}


def _scalar(name: str, value: Any, example: Any) -> Any:
    allowed = FIELDS[name].metadata["allowed"]
    if isinstance(example, bool):
        return flag(value, name)
    if isinstance(example, str):
        return one_of(value, name, allowed)
    low, high = allowed
    if isinstance(example, int):
        return integer(value, name, low, high)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise LudoError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")
    return float(value)


def _checked(name: str, value: Any) -> Any:
    default = FIELDS[name].default
    if not isinstance(default, tuple):
        return _scalar(name, value, default)
    weighs = name.endswith("_weights")
    if not isinstance(value, list | tuple) or len(value) not in ((3,) if weighs else range(1, 7)):
        count = "three" if weighs else "one to six"
        raise LudoError(f"{name} must be a list of {count} numbers, not {brief(value)}")
    items = tuple(_scalar(name, item, default[0]) for item in value)
    if not math.fsum(items) > 1e-9:
        raise LudoError(f"{name} must not all be zero")
    return items


def checked_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings under their own names, from keys in any case and with hyphens."""
    clean = {}
    for key, value in values.items():
        name = key.strip().lower().replace("-", "_")
        if name not in FIELDS:
            raise LudoError(unknown("setting", key, FIELDS))
        clean[name] = _checked(name, value)
    return clean


def read_toml(path: PathLike) -> dict[str, Any]:
    """The settings that a file gives."""
    # No setting depends on case, so `True` and `Seed` may read as `true` and `seed`.
    text = read_text(path).lower().replace("\N{NO-BREAK SPACE}", " ")
    try:
        values = tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        raise FileError(f"{path} is not valid TOML: {error}") from None
    settings: dict[str, Any] = {}
    for key, value in values.items():
        try:
            setting = checked_settings({key: value})
            if setting.keys() & settings.keys():
                raise LudoError(f"{key} is given twice")
        except LudoError as error:
            found = re.search(rf"""(?m)^[ \t\["']*{re.escape(key)}(?![\w-])""", text)
            line = text.count("\n", 0, found.end()) + 1 if found else "?"
            raise FileError(f"{path}, line {line}: {error}") from None
        settings |= setting
    return settings
