"""What a user's function or object can do, by the methods that it has."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ludo_host.blame import OUR_PACKAGES

# Of being an agent. The first that it has counts.
WAYS = ("act", "moves", "values", "respond", "__call__")


class Traits(NamedTuple):
    way: str | None  # the method that chooses its moves; None if it is no agent
    observation: str  # the kind that `act` wants
    is_batched: bool  # whether one call answers many questions
    has_memory: bool
    has_values: bool


def _is_our_agent(player: Any) -> bool:
    """Whether it is an `Agent`, which a host cannot import just to ask."""
    is_ours = any(kind.__module__.startswith(OUR_PACKAGES) for kind in type(player).__mro__)
    return is_ours and hasattr(player, "pick")


def has_own(player: Any, name: str) -> bool:
    """Whether an object has such a method, other than by inheriting it from our classes."""
    method = getattr(player, name, None)
    if _is_our_agent(player) and getattr(method, "__self__", None) is player:
        return not method.__module__.startswith(OUR_PACKAGES)
    is_layer = name != "act" and hasattr(method, "forward")  # such as a critic's head
    return callable(method) and not is_layer


def way_of(player: Any) -> str | None:
    """One of `WAYS`; or "pick" for an `Agent` that has none of its own."""
    if isinstance(player, type | Mapping):  # a dict's `values` are something else
        return None
    for way in WAYS:
        if has_own(player, way):
            return way
    return "pick" if _is_our_agent(player) else None


def traits_of(player: Any) -> Traits:
    way = way_of(player)
    observation = getattr(player, "observation", None)
    values = getattr(player, "values", None)
    inherits_memory = _is_our_agent(player) and player.has_memory()
    return Traits(
        way=way,
        observation=observation if isinstance(observation, str) else "features",
        is_batched=way not in ("act", "__call__") or getattr(player, "batched", False) is True,
        has_memory=inherits_memory or has_own(player, "on_new_games"),
        has_values=callable(values) and not hasattr(values, "forward"),
    )
