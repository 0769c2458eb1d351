"""A person's skill on the dial's scale, from what their moves give away.

A move's *slip* is how far it falls short of the best one, in log-odds of winning. It is capped, so
that one blunder does not drown a game. The skill is that of the dial's player who would have
slipped as much at the same choices. That is known from how each one's slips compare with those of
a pawn picked blindly, at each kind of table and in each *standing*, from far behind to far ahead.

That is precise after a few games, but flatters rare blunders, and habits that lead to positions in
which every move is bad. The total of a game's slips without the cap is true to those, though far
noisier. So the interval reaches down to what that total allows.
"""

import functools
import json
import math
from collections.abc import Sequence
from importlib import resources
from typing import NamedTuple

import numpy as np

from ludo_agents.players.spec import FURTHEST_SKILL
from ludo_agents.stats.intervals import student
from ludo_env import Rules
from ludo_env.support.jit import Array

LEVELS = (0, 20, 40, 60, 80, 100)  # the dial's players whose slips were measured
STANDINGS = (0.1, 0.25, 0.45, 0.7)  # the chances to win that part one standing from the next
CAP = 0.15  # log-odds: about four points in a close game
CHANCE_MARGIN = 0.002  # a chance that is nearer to 0 or 1 counts as this near
FADE = 0.93  # each game counts so much beside the next, and so half as much after ten more
STYLE = 14  # added to an interval's top, since frequent small slips understate strength
LEAST_GAMES = 4  # with less than these two, a skill means too little to be shown
LEAST_CHOICES = 120
FILE = "dial_slips.json"  # `benchmarks/your_skill.py calibrate` writes it


class Slips(NamedTuple):
    """One person's in one game."""

    table: str  # the kind of game, as `table_of` names it
    choices: int  # that mattered
    slipped: float  # the sum of the capped slips
    total: float  # the same without the cap
    blind: list[float]  # by standing: what pawns picked blindly would have slipped


class Skill(NamedTuple):
    """An estimate, and the ends of its interval."""

    value: float  # 0 at least
    low: float  # `-FURTHEST_SKILL` where it could be below Easy's
    high: float

    def __str__(self) -> str:
        lower = f"{round(self.low)} to" if self.low > 0 else "at most"
        return f"{round(self.value)} ({lower} {round(self.high)})"


def table_of(rules: Rules, players: int) -> str:
    """The measured kind of game that is most like this one."""
    preset = "classic"
    if rules.safe_squares:
        preset = "star" if rules.blocks else "open"
    return f"{preset},pawns={max(rules.pawns, 2)} {'teams' if rules.teams else players}"


def is_measured(rules: Rules) -> bool:
    """One pawn leaves no choice, and `entry=any` is too unlike the games that were measured."""
    return rules.pawns > 1 and rules.entry != "any"


class ByChoice(NamedTuple):
    """Each is (choices,)."""

    standing: Array  # from 0, far behind, to `len(STANDINGS)`
    slip: Array  # of the pawn that moved, without the cap
    blind: Array  # the mean of the capped slips of all that might have


def slips_by_choice(chances: Array, pawns: Array) -> ByChoice:
    """`chances` is (choices, 4), as `move_chances` gives them. `pawns` are those that moved."""
    bounded = chances.clip(CHANCE_MARGIN, 1 - CHANCE_MARGIN)
    log_odds = np.log(bounded / (1 - bounded))
    slips = np.nanmax(log_odds, axis=1, keepdims=True) - log_odds
    return ByChoice(
        standing=np.searchsorted(STANDINGS, np.nanmax(chances, axis=1)),
        slip=slips[np.arange(len(pawns)), pawns],
        blind=np.nanmean(np.minimum(slips, CAP), axis=1),
    )


def slips_in_a_game(table: str, chances: Array, pawns: Array) -> Slips:
    found = slips_by_choice(chances, pawns)
    return Slips(
        table,
        choices=int(np.count_nonzero(found.blind)),
        slipped=float(np.minimum(found.slip, CAP).sum()),
        total=float(found.slip.sum()),
        blind=np.bincount(found.standing, found.blind, len(STANDINGS) + 1).tolist(),
    )


@functools.cache
def _dial() -> dict[str, dict[str, Array]]:
    """What the dial's players slip, by table.

    "shares" is (LEVELS, standings): their capped slips over those of blind picks.
    "totals" is (LEVELS,): their slips in a game, without the cap.
    """
    stored = json.loads(resources.files("ludo_cli.coach").joinpath(FILE).read_bytes())
    return {
        table: {key: np.array(values) for key, values in curves.items()}
        for table, curves in stored.items()
    }


def _noise(residuals: Array, weights: Array) -> float:
    """Half the width of a weighted mean's interval. Both are (games,); `weights` add up to 1."""
    equal_games = 1 / float(weights @ weights)  # so many would be as precise, if all counted alike
    freedom = max(equal_games - 1, 1)
    variance = weights**2 @ residuals**2 * equal_games / freedom
    return student(freedom) * float(np.sqrt(variance))


def _skills_at(slips: Array, curve: Array) -> list[float]:
    """Of players who slip so much. `curve` is (LEVELS,), falling: what the dial's players slip."""
    # Above the dial's top, its last step goes on to no slips at all.
    step = LEVELS[-1] - LEVELS[-2]
    flawless = LEVELS[-1] + step * curve[-1] / max(curve[-2] - curve[-1], curve[-1])
    # Negated, since `interp` needs a rising curve.
    skills: list[float] = np.interp(-slips, [*-curve, 0], [*LEVELS, flawless]).tolist()
    return skills


def _read_off(slipped: Array, by_level: Array) -> Skill:
    """`slipped` is (games,), oldest first. `by_level` is (games, LEVELS): the dial's in those."""
    ages = np.arange(len(slipped))[::-1]
    weights = FADE**ages
    weights /= weights.sum()
    mean = float(weights @ slipped)

    # A game with more at stake has more slips at any skill, and that is no noise.
    stakes = by_level.mean(axis=1)
    residuals = slipped - mean * stakes / (weights @ stakes)
    noise = _noise(residuals, weights)

    slips = np.array([mean, mean + noise, mean - noise])
    value, low, high = _skills_at(slips, curve=weights @ by_level)
    return Skill(value, low, high)


def estimate(games: Sequence[Slips]) -> Skill:
    """From one game or more, oldest first. Each must have had a choice that mattered."""
    capped = _read_off(
        np.array([game.slipped for game in games]),
        np.array([_dial()[game.table]["shares"] @ game.blind for game in games]),
    )
    total = _read_off(
        np.array([game.total for game in games]),
        np.array([_dial()[game.table]["totals"] for game in games]),
    )
    low = min(capped.low, total.low, LEVELS[-1])
    return Skill(capped.value, low if low > 0 else -FURTHEST_SKILL, capped.high + STYLE)


def games_missing(games: Sequence[Slips]) -> int:
    """About how many more like these it takes until a skill means something."""
    choices = sum(game.choices for game in games)
    needed = math.ceil(len(games) * LEAST_CHOICES / choices) if choices else 0
    return max(needed, LEAST_GAMES, len(games)) - len(games)


def shown_skill(games: Sequence[Slips]) -> Skill | None:
    """None until it means something."""
    return None if games_missing(games) else estimate(games)
