"""The options that every environment takes, and those of a `reset`."""

import difflib
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ludo_env.arrays.observation import check_kind
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief, flag, integer, one_of, unknown

ILLEGAL_MODES = ("raise", "play", "lose")
REWARDS = ("win", "rank", "shaped")  # in the order of the schemes in `rewards`
IDLE_MASKS = {"zeros": 0b0000, "ones": 0b1111}  # for a seat without a move: a bit for each pawn
RENDER_MODES = ("ansi", "human", "rgb_array")
METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 4}
RESET_OPTIONS = ("position", "die")


@dataclass
class Options:
    illegal: str
    skip_forced: bool
    reward: str
    max_steps: int | None
    events: bool
    observation: str
    idle_mask: str

    def __post_init__(self) -> None:
        self.illegal = one_of(self.illegal, "value for illegal", ILLEGAL_MODES)
        self.skip_forced = flag(self.skip_forced, "skip_forced")
        self.reward = one_of(self.reward, "reward", REWARDS)
        if self.max_steps is not None:
            self.max_steps = integer(self.max_steps, "max_steps", 1, 2**62)
        self.events = flag(self.events, "events")
        self.observation = check_kind(self.observation)
        self.idle_mask = one_of(self.idle_mask, "idle_mask", IDLE_MASKS)


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of(mode, "render_mode", RENDER_MODES)


def reset_options(
    options: Mapping[str, Any] | None, known: Collection[str] = RESET_OPTIONS, strict: bool = False
) -> Mapping[str, Any]:
    """Wrappers and checkers pass keys of their own, so only a near miss is refused for certain."""
    if options is not None and not isinstance(options, Mapping):
        raise LudoError(f"options must be a dict, not {brief(options)}")
    for key in set(options or ()) - set(known):
        message = unknown("option of reset", key, known)
        if strict or difflib.get_close_matches(str(key).lower(), known, cutoff=0.8):
            raise LudoError(message)
        warnings.warn(f"ignoring the {message}", stacklevel=3)
    return options or {}
