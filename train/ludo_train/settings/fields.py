"""Every setting of a training run, with its help text and its bounds."""

import functools
import json
import math
import numbers
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from ludo_agents.players.lapses import Lapses
from ludo_agents.players.spec import Spec, path_text
from ludo_agents.value.encoders import OBSERVATIONS, OWN, PAIRS
from ludo_agents.value.features.layout import WIDTHS
from ludo_env.bots.league import weighted
from ludo_env.engine.dice import MAX_SEED
from ludo_env.engine.rules import Rules, as_rules, can_play
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief, flag, integer, one_of
from ludo_env.support.files import PathLike
from ludo_train.settings.toml_file import TomlFile

T = TypeVar("T")

DEFAULT_MINUTES = 5.0
MAX_ROUND = 1 << 21  # positions in one worker's round: about 1 GiB
MAX_LAYERS = 6  # in each of the two stacks

# With `init`, these are the defaults: a trained network needs smaller steps and calm targets.
FINE_TUNING = {
    "seat_layers": (),
    "table_layers": (),
    "all_faces": True,
    "td_lambda": 0.7,
    "explore": 0.06,
    "parallel_games": 512,
    "sample": 1.0,
    "learning_rate": 0.0025,
    "averaging": 400,
    "eval_games": 200,
}
# With `teacher`, these are, even over those: a student learns from every roll that it plays.
TEACHING = {
    "all_faces": False,
    "explore": 0.1,
    "parallel_games": 512,
    "sample": 1.0,
    "eval_games": 200,
}
ENCODERS = ("features", *(f"features-{version}" for version in WIDTHS), PAIRS, *OBSERVATIONS, OWN)


def _setting(default: Any, text: str, *allowed: Any, item: type | None = None) -> Any:
    """`allowed` is the two bounds of a number, or the choices for a word.

    `item` is the type of a list's items, where the default has none to show it.
    """
    if item is None:
        item = type(default[0] if isinstance(default, tuple) else default)
    return field(default=default, metadata={"help": text, "allowed": allowed, "item": item})


def _carries_weights(pool: Any) -> bool:
    if isinstance(pool, Mapping):
        return bool(pool)
    return isinstance(pool, list | tuple) and any(isinstance(item, list | tuple) for item in pool)


def _with_weights_apart(given: Mapping[str, Any]) -> dict[str, Any]:
    """`opponents` may carry their weights, as a Gymnasium pool does: in a dict, or as pairs."""
    pool = given.get("opponents")
    if not _carries_weights(pool):
        return dict(given)
    if given.get("opponent_weights"):
        raise LudoError("the opponents have their weights, so leave out opponent_weights")
    opponents, weights = weighted(pool)
    return {**given, "opponents": opponents, "opponent_weights": weights}


def _with_other_defaults(cls: type[T]) -> type[T]:
    """Let `init` and `teacher` change the defaults. Only `__init__` sees what was left out."""
    plain = cls.__init__

    @functools.wraps(plain)
    def initialise(self: T, **given: Any) -> None:
        defaults: dict[str, Any] = {}
        if given.get("init"):
            defaults |= FINE_TUNING
        if given.get("teacher"):
            defaults |= TEACHING
        plain(self, **defaults | _with_weights_apart(given))

    cls.__init__ = initialise  # type: ignore[assignment,method-assign]
    return cls


@_with_other_defaults
@dataclass(frozen=True, kw_only=True)
class Settings:
    """What `train` does. Each field is also a flag of `ludo train`, and a key of its TOML file."""

    minutes: float = _setting(0.0, "minutes to train; 5 if --games is not given either", 0, 1e6)
    games: int = _setting(0, "games to train; without minutes, the run is reproducible", 0, 10**12)
    seed: int = _setting(0, "the seed of the weights and of every game", 0, MAX_SEED)
    workers: int = _setting(0, "processes that play and learn; 0 is one for each core", 0, 1024)
    device: str = _setting("cpu", "where the network runs", "cpu", "cuda")

    init: str = _setting("", "a level, run or weights file to start from; it changes some defaults")
    encoder: str | Callable[..., Any] = _setting(  # noqa: RUF009 - it makes a field
        "features",
        "what the model reads: features, pairs, observation, raw, planes, or file.py:name",
    )
    seat_layers: tuple[int, ...] = _setting((64,), "widths of the layers for each seat", 1, 1024)
    table_layers: tuple[int, ...] = _setting((128, 32), "widths of the common layers", 1, 1024)

    teacher: str = _setting("", "an agent whose chances are learned; it changes some defaults")
    contrast: float = _setting(300.0, "with a teacher: weight of the gaps between moves", 0, 10**4)
    ranking: float = _setting(0.0, "with a teacher: weight of the order of close moves", 0, 100)
    all_faces: bool = _setting(False, "average targets over the six faces: slower, less noisy")
    td_lambda: float = _setting(0.6, "lambda: how far later errors reach back", 0, 1)
    explore: float = _setting(0.02, "share of moves that are played at random", 0, 1)
    parallel_games: int = _setting(1024, "games that each worker plays at once", 1, 1 << 16)
    round_rolls: int = _setting(32, "rolls in each game between two passes of learning", 1, 1024)
    sample: float = _setting(0.0625, "share of the positions that is learned from", 0.001, 1)
    batch: int = _setting(1024, "positions in each worker's part of an update", 1, 1 << 16)
    optimizer: str = _setting("soap", "the optimiser", "soap", "adam")
    learning_rate: float = _setting(0.006, "the first rate; it falls linearly to zero", 1e-9, 1e9)
    averaging: int = _setting(0, "updates over which the player's weights are averaged", 0, 10**6)
    rough_gradients: bool = _setting(False, "let products round to 16 bits: faster on some CPUs")
    weight_decay: float = _setting(0.01, "weight decay, decoupled as in AdamW", 0, 1)

    rules: tuple[str, ...] = _setting((), "rule sets to train on, in place of the mix", item=str)
    players: tuple[int, ...] = _setting((), "numbers of players to train on", 2, 4, item=int)
    opponents: tuple[str, ...] = _setting((), "fixed agents to train against", item=str)
    opponent_weights: tuple[float, ...] = _setting(
        (), "how often each of the opponents is drawn; equally by default", 0, 1e6, item=float
    )
    player_weights: tuple[float, ...] = _setting(
        (1.0, 1.0, 1.0), "how often games have 2, 3 and 4 players", 0, 1e6
    )
    preset_weights: tuple[float, ...] = _setting(
        (1.0, 1.0, 1.0), "how often games are classic, star and open", 0, 1e6
    )
    custom_share: float = _setting(
        0.2, "share of games under any mix of the presets' switches", 0, 1
    )
    house_share: float = _setting(0.0, "share of games under any mix with house rules", 0, 1)
    short_share: float = _setting(0.15, "share of games with fewer than four pawns", 0, 1)
    neighbour_share: float = _setting(0.0, "share of games of three that two neighbours play", 0, 1)

    miss_threat: float = _setting(0.0, "the player's chance not to see a pawn behind it", 0, 1)
    miss_capture: float = _setting(0.0, "the player's chance not to see a capture", 0, 1)
    hurry: float = _setting(0.0, "share of win chance it gives up to move its leader", 0, 1)
    capture_taste: float = _setting(0.0, "win chance that it gives up to capture", 0, 1)

    eval_games: int = _setting(1000, "games against each baseline, for the log", 0, 10**6)
    save_seconds: float = _setting(20.0, "seconds between checkpoints", 0, 60)

    def __post_init__(self) -> None:
        for name in FIELDS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        if not self.minutes and not self.games:
            object.__setattr__(self, "minutes", DEFAULT_MINUTES)
        if self.parallel_games * self.round_rolls > MAX_ROUND:
            raise LudoError(f"parallel_games times round_rolls must be at most {MAX_ROUND:,}")
        if not self.init and not (self.seat_layers and self.table_layers):
            raise LudoError("without init, seat_layers and table_layers need a width or more each")
        weights = self.opponent_weights
        if weights and (len(weights) != len(self.opponents) or not any(weights)):
            raise LudoError(
                f"opponent_weights needs a number for each of the {len(self.opponents)} opponents, "
                f"and not all 0: {brief(list(weights))}"
            )
        for rules in map(Rules.parse, self.rules):
            if not any(can_play(rules, count) for count in self.players or (2, 3, 4)):
                rules.start(self.players[0])  # which refuses, and says why

    @property
    def lapses(self) -> Lapses:
        return Lapses(self.miss_threat, self.miss_capture, self.hurry, self.capture_taste)

    @property
    def agents(self) -> tuple[str, ...]:
        """The texts of the opponents and of any teacher."""
        return (*self.opponents, self.teacher) if self.teacher else self.opponents

    @classmethod
    def load(cls, path: PathLike) -> "Settings":
        """Read a TOML file. Settings that it leaves out keep their defaults."""
        file = TomlFile(path)
        if "stage" in file.values:
            raise file.error("this file has stages, which `ludo train --config` runs", "stage")
        return cls(**file.checked(file.values, checked_settings))

    def to_toml(self) -> str:
        # These values read the same in JSON. A user's encoder, a function, is only marked.
        text = functools.partial(json.dumps, ensure_ascii=False, default=lambda function: OWN)
        return "".join(f"{name} = {text(getattr(self, name))}\n" for name in FIELDS)


FIELDS = {setting.name: setting for setting in fields(Settings)}


def _text(name: str, value: Any) -> Any:
    if name == "rules":
        return str(as_rules(value))
    if name == "encoder" and callable(value):
        return value
    text = path_text(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text.isprintable():
        raise LudoError(f"{name} must be a name, a path or file.py:name, not {brief(value)}")
    if name == "encoder" and not Spec(text).target:
        return one_of(text, name, ENCODERS)
    return text.strip()


def _scalar(name: str, value: Any) -> Any:
    allowed = FIELDS[name].metadata["allowed"]
    item = FIELDS[name].metadata["item"]
    if item is bool:
        return flag(value, name)
    if item is str:
        return one_of(value, name, allowed) if allowed else _text(name, value)
    low, high = allowed
    if item is int:
        return integer(value, name, low, high)
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= value <= high:
        raise LudoError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")
    return float(value)


def _three_weights(name: str, value: Any) -> tuple[float, ...]:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise LudoError(f"{name} must be a list of three numbers, not {brief(value)}")
    weights = tuple(_scalar(name, item) for item in value)
    if not math.fsum(weights) > 1e-9:
        raise LudoError(f"{name} must not all be zero")
    return weights


def _layers(name: str, value: Any) -> tuple[int, ...]:
    """An empty list leaves the layers to `init`."""
    if not isinstance(value, list | tuple) or len(value) > MAX_LAYERS:
        raise LudoError(f"{name} must be a list of one to six numbers, not {brief(value)}")
    return tuple(_scalar(name, item) for item in value)


def _checked(name: str, value: Any) -> Any:
    if name in ("player_weights", "preset_weights"):
        return _three_weights(name, value)
    if name in ("seat_layers", "table_layers"):
        return _layers(name, value)
    if isinstance(FIELDS[name].default, tuple):  # of any length, and one item may stand for it
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_scalar(name, item) for item in items)
    return _scalar(name, value)


def checked_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings under their own names, from keys in any case and with hyphens."""
    named = {}
    for key, value in values.items():
        name = one_of(key, "setting", FIELDS)
        if name in named:
            raise LudoError(f"{name} is given twice")
        named[name] = value
    return {name: _checked(name, value) for name, value in _with_weights_apart(named).items()}


def overridden(settings: Mapping[str, Any], by: Mapping[str, Any]) -> dict[str, Any]:
    """Some settings on top of others.

    A new bound replaces both of the old ones, and new opponents drop the old ones' weights.
    """
    kept = dict(settings)
    if by.keys() & {"minutes", "games"}:
        kept |= {"minutes": 0, "games": 0}
    if "opponents" in by:
        kept.pop("opponent_weights", None)
    return {**kept, **by}


def without_code(given: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """Settings as a run stores them, and the user's own encoder, which it does not."""
    if given.get("encoder", OWN) in ENCODERS:
        return dict(given), None
    return {**given, "encoder": OWN}, given["encoder"]
