"""The options that every environment takes."""

from dataclasses import dataclass, fields
from typing import Any

from ludo_env.errors import LudoError
from ludo_env.support.checks import flag, integer, one_of, unknown

ILLEGAL = ("raise", "play", "lose")
REWARDS = ("win", "rank", "shaped")
RENDER_MODES = ("ansi", "human", "rgb_array")


@dataclass(frozen=True)
class Options:
    illegal: str = "raise"
    skip_forced: bool = False
    reward: str = "win"
    max_steps: int | None = None
    events: bool = False

    @classmethod
    def checked(cls, given: dict[str, Any]) -> "Options":
        names = [option.name for option in fields(cls)]
        for name in given.keys() - set(names):
            raise LudoError(unknown("option", name, names))
        raw = cls(**given)
        return cls(
            one_of(raw.illegal, "value for illegal", ILLEGAL),
            flag(raw.skip_forced, "skip_forced"),
            one_of(raw.reward, "reward", REWARDS),
            None if raw.max_steps is None else integer(raw.max_steps, "max_steps", 1, 2**62),
            flag(raw.events, "events"),
        )


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of(mode, "render_mode", RENDER_MODES)
