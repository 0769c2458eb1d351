"""Which part of a network judges a game.

Weights may hold several networks of one shape, each for the games that meet its condition, such as
`{"players": 2, "blocks": False}`. That makes a player stronger at no cost in time. The first part
that fits judges a game from start to end, and the last has no condition.

Two players on neighbouring seats meet `{"neighbours": True}`, and count as three players. A network
for two has only ever seen its opponent opposite, and loses nearly every such game; one for three
knows a neighbour and an empty seat.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.engine.rules import can_play, mixes, switch_bits
from ludo_env.engine.switches import SWITCHES
from ludo_env.errors import LudoError
from ludo_env.support.bits import count_bits
from ludo_env.support.checks import brief, flag, integer, one_of
from ludo_env.support.jit import Array, jitable, kernel

Condition: TypeAlias = Mapping[str, Any]
# Where a game's key holds these, above the bits of its rules.
PLAYERS = 32
PAWNS = 36
NEIGHBOURS = 40
MASK, WANTED = range(2)  # a part's route: the bits of a key that it reads, and what they must be


def _route_of(name: str, value: Any) -> tuple[int, int]:
    """The bits of a game's key that one item of a condition reads, and what they must be."""
    name = one_of(name, "condition", ("players", "pawns", "neighbours", *SWITCHES))
    if name == "neighbours":
        return 1 << NEIGHBOURS, flag(value, name) << NEIGHBOURS
    if name not in SWITCHES:
        shift = PLAYERS if name == "players" else PAWNS
        return 0b111 << shift, integer(value, name, 1, 4) << shift
    switch = SWITCHES[name]
    if type(value) is not type(switch.default) or value not in switch.choices:
        raise LudoError(f"{name} cannot be {brief(value)}")
    return switch.bits, switch.choices[value].bits


def router(conditions: Sequence[Condition]) -> Array:
    """(parts, 2): conditions, checked, as `part_of` reads them. Without any, there is one part."""
    if not all(isinstance(condition, Mapping) for condition in conditions):
        raise LudoError(f"parts must be a list of conditions, not {brief(conditions)}")
    if conditions and conditions[-1]:
        raise LudoError("the last part takes all other games, so it has no condition")
    routes = np.zeros((max(len(conditions), 1), 2), np.int64)
    for route, condition in zip(routes, conditions, strict=False):
        for name, value in condition.items():
            route |= _route_of(name, value)
    return routes


@jitable
def _key(rules: int, players: int, pawns: int, neighbours: int) -> int:
    """All that a condition can ask about a game, in one number. `neighbours` is 0 or 1."""
    counted_as = players + neighbours  # two neighbours count as three
    return rules | counted_as << PLAYERS | pawns << PAWNS | neighbours << NEIGHBOURS


@jitable
def part_of(state: State, routes: Array) -> int:
    neighbours = 1 if core.has_neighbours_alone(state) else 0
    key = _key(state[core.RULES], count_bits(state[core.SEATED]), state[core.PAWNS], neighbours)
    part = 0
    while key & routes[part, MASK] != routes[part, WANTED]:
        part += 1
    return part


@kernel
def _parts_of(rows: Array, routes: Array, out: Array) -> None:
    for index in range(len(rows)):
        out[index] = part_of(rows[index], routes)


def rows_by_part(rows: Array, routes: Array) -> dict[int, Array]:
    """For each part that some of these games need: which those are."""
    found = np.empty(len(rows), np.int64)
    _parts_of(rows, routes, found)
    needed = np.flatnonzero(np.bincount(found)).tolist()
    return {part: np.flatnonzero(found == part) for part in needed}


@functools.cache
def _every_game() -> Array:
    """The key of each kind of game that can be played."""
    seatings = (2, 0), (2, 1), (3, 0), (4, 0)  # how many play, and whether they are two neighbours
    kinds = itertools.product(mixes(), seatings, (1, 2, 3, 4))
    return np.array(
        [
            _key(switch_bits(rules), players, pawns, neighbours)
            for rules, (players, neighbours), pawns in kinds
            if can_play(rules, players)
        ]
    )


def games_by_part(conditions: Sequence[Condition]) -> Array:
    """For each kind of game, the number of the part that judges it."""
    masks, wanted = router(conditions).T
    fits = _every_game()[:, None] & masks == wanted  # (kinds of game, parts)
    parts: Array = fits.argmax(axis=1)
    return parts


def both(one: Condition, other: Condition) -> Condition | None:
    """The condition that a game meets these two, unless they contradict each other."""
    route, other_route, _ = router([one, other, {}])
    read_by_both = route[MASK] & other_route[MASK]
    if route[WANTED] & read_by_both != other_route[WANTED] & read_by_both:
        return None
    return {**one, **other}


def split(tensors: dict[str, Array], conditions: Sequence[Condition]) -> list[dict[str, Array]]:
    """Each part's tensors. Where there are conditions, their names begin with its number."""
    if not conditions:
        return [dict(tensors)]
    parts: dict[str, dict[str, Array]] = {str(number): {} for number in range(len(conditions))}
    for name, tensor in tensors.items():
        number, _, rest = name.partition(".")
        if number not in parts:
            raise LudoError(f"{brief(name)} belongs to no part")
        parts[number][rest] = tensor
    return list(parts.values())


def joined(parts: Sequence[dict[str, Array]], conditions: Sequence[Condition]) -> dict[str, Array]:
    """The inverse of `split`."""
    if not conditions:
        return parts[0]
    return {
        f"{number}.{name}": tensor
        for number, part in enumerate(parts)
        for name, tensor in part.items()
    }
