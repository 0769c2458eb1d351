"""Who the learner meets: fixed opponents or a pool to draw from, and perhaps a partner."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ludo_env.envs.opponents import Bot, find_bot, first_generation
from ludo_env.envs.replies import NO_BOT
from ludo_env.errors import LudoError
from ludo_env.support.checks import as_array, brief
from ludo_env.support.jit import Array

DEFAULT = "normal"
SELF = "self"


def _weighted(pool: Any) -> tuple[list[Any], Array | None]:
    """A pool's agents, and their chances to be drawn unless those are equal."""
    entries = list(pool.items()) if isinstance(pool, Mapping) else pool
    if not isinstance(entries, list | tuple) or not entries:
        raise LudoError(f"pool must be a list of opponents or a dict of weights, not {brief(pool)}")
    pairs = [e if isinstance(e, list | tuple) and len(e) == 2 else (e, 1) for e in entries]
    weights = as_array([weight for _, weight in pairs], "weights")
    if not (weights.dtype.kind in "iuf" and weights.ndim == 1 and 0 < weights.sum() < np.inf) or (
        weights.min() < 0
    ):
        raise LudoError(
            f"a pool's weights must be numbers of 0 or more, and not all 0: {brief(weights)}"
        )
    chances = weights / weights.sum(dtype=np.float64)
    return [spec for spec, _ in pairs], None if np.ptp(chances) == 0 else chances


def _opponent(spec: Any) -> Bot:
    """A level without a number stays generation 1 here, so that results remain comparable."""
    if not isinstance(spec, str) or (pinned := first_generation(spec)) == spec:
        return find_bot(spec)
    bot = find_bot(pinned)
    bot.name = bot.name.replace("-1", "", 1)
    return bot


class League:
    """Bots under numbers that never change. Seats count clockwise from the learner's."""

    def __init__(
        self, opponents: Any, pool: Any, partner: Any, players: int, partner_at: int | None
    ) -> None:
        self.names: list[str] = []
        self.bots: dict[int, Bot] = {}
        self._sources: dict[int, Any] = {}
        self.pool: list[int] = []
        self.chances: Array | None = None
        self.entries: list[int] = []  # each bot as often as it was given, for seeding
        self.fixed: dict[int, int] = {}
        self.partner_at = partner_at if partner is not None else None
        if partner is not None and partner_at is None:
            raise LudoError("partner needs rules with teams, such as 'star,teams'")
        if pool is not None and opponents is not None:
            raise LudoError("pool is given in place of `opponents`, not beside it")

        self.others = range(players - 1)
        rivals = [place for place in self.others if place != partner_at]
        if pool is not None:
            self.set_pool(pool)
        elif not isinstance(opponents, list | tuple):
            self.entries = [self._enter(DEFAULT if opponents is None else opponents)]
            self.fixed = dict.fromkeys(self.others, self.entries[0])
        elif len(opponents) in (len(rivals), len(self.others) if partner is None else -1):
            self.entries = [self._enter(spec, anew=True) for spec in opponents]
            places = rivals if len(opponents) == len(rivals) else self.others
            self.fixed = dict(zip(places, self.entries, strict=True))
            if len(self.fixed) < len(self.others) and partner is None:
                partner, self.partner_at = DEFAULT, partner_at
        else:
            raise LudoError(
                f"expected one opponent or a list of {len(rivals)}, not of {len(opponents)}; "
                "to draw them from a list, give it as `pool`"
            )
        if self.partner_at is not None:
            is_self = isinstance(partner, str) and partner.strip().lower() == SELF
            self.fixed[self.partner_at] = NO_BOT if is_self else self._enter(partner, anew=True)

    def _enter(self, spec: Any, anew: bool = False) -> int:
        """The number of a bot. An object keeps its number; a name does too, unless `anew`."""
        is_name = isinstance(spec, str | os.PathLike)
        known = (
            number
            for number, source in self._sources.items()
            if (
                not anew and isinstance(source, type(spec)) and source == spec
                if is_name
                else source is spec
            )
        )
        number = next(known, len(self.names))
        if is_name or number not in self.bots:  # a file may have changed since it was last named
            self.bots[number], self._sources[number] = _opponent(spec), spec
            self.names[number : number + 1] = [self.bots[number].name]
        return number

    def set_pool(self, pool: Any) -> None:
        """Draw from this pool from now on. If it is refused, the last one stands."""
        specs, chances = _weighted(pool)
        self.pool = self.entries = [self._enter(spec) for spec in specs]
        self.chances = chances
        self.fixed = {at: bot for at, bot in self.fixed.items() if at == self.partner_at}

    def forget_all_but(self, playing: Array) -> None:
        """Let go of the bots that have left the pool and finished their games."""
        for number in self.bots.keys() - {*self.pool, *self.fixed.values(), *playing.tolist()}:
            del self.bots[number]
            if not isinstance(self._sources[number], str | os.PathLike):
                del self._sources[number]

    def seed(self, random: np.random.Generator) -> None:
        extra = set(self.fixed.values()) - {NO_BOT, *self.entries}
        for number in [*self.entries, *extra]:
            self.bots[number].seed(int(random.integers(2**32)))

    def draw(self, random: np.random.Generator, games: int) -> Array:
        """(games, other seats): the bot at each."""
        drawn = np.empty((games, len(self.others)), np.int64)
        for place in self.others:
            if place in self.fixed:
                drawn[:, place] = self.fixed[place]
            else:
                drawn[:, place] = random.choice(self.pool, games, p=self.chances)
        return drawn
