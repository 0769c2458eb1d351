"""Who the learner meets: fixed opponents or a pool to draw from, and perhaps a partner."""

import inspect
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ludo_env.bots.bot import Bot
from ludo_env.bots.plugins import find_bot
from ludo_env.engine.dice import derive
from ludo_env.errors import LudoError
from ludo_env.step.replies import NO_BOT
from ludo_env.support.checks import as_array, brief
from ludo_env.support.jit import Array

SELF = "self"


def weighted(pool: Any) -> tuple[list[Any], list[Any]]:
    """A pool's agents and their weights, from a dict, or from a list of agents or of pairs."""
    entries = list(pool.items()) if isinstance(pool, Mapping) else pool
    if not isinstance(entries, list | tuple) or not entries:
        raise LudoError(f"pool must be a list of opponents or a dict of weights, not {brief(pool)}")
    pairs = [e if isinstance(e, list | tuple) and len(e) == 2 else (e, 1) for e in entries]
    return [agent for agent, _ in pairs], [weight for _, weight in pairs]


def _chances(given: list[Any]) -> Array | None:
    """To be drawn, from some weights. None if those are equal."""
    weights = as_array(given, "weights")
    are_numbers = weights.dtype.kind in "iuf" and weights.ndim == 1
    if not (are_numbers and 0 < weights.sum() < np.inf and weights.min() >= 0):
        raise LudoError(
            f"a pool's weights must be numbers of 0 or more, and not all 0: {brief(weights)}"
        )
    chances: Array = weights / weights.sum(dtype=np.float64)
    return None if np.ptp(chances) == 0 else chances


def _is_name(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


class _Retired:
    """An object that no longer plays. It is known again if it returns, but not kept alive."""

    def __init__(self, source: Any = None) -> None:
        self.get: Callable[[], Any] = lambda: source
        with suppress(TypeError):
            self.get = (weakref.WeakMethod if inspect.ismethod(source) else weakref.ref)(source)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Retired, ()


def _is_same(source: Any, given: Any) -> bool:
    source = source.get() if isinstance(source, _Retired) else source
    if _is_name(given) or inspect.ismethod(given):
        return type(source) is type(given) and source == given
    return source is given


class League:
    """The bots of an environment. A *place* is a seat, from 0 for the one after the learner's.

    Users see a number for each opponent, which never changes. Lineups hold slots instead, since an
    opponent that is loaded again gets a new bot, while the old one finishes its games.
    """

    def __init__(
        self,
        opponents: Any,
        pool: Any,
        partner: Any,
        players: int,
        partner_at: int | None,
        environment: str,
    ) -> None:
        self._environment = environment
        self.names: list[str] = []  # by number
        self.numbers = np.array([NO_BOT], np.int64)  # by slot; the last is for NO_BOT
        self.bots: dict[int, Bot] = {}  # by slot
        self._sources: list[Any] = []  # by number: the name or the object, or a `_Retired` of that
        self._key: int | None = None  # for the seeds of bots that join later
        self.pool: list[int] = []  # slots
        self.chances: Array | None = None  # for each of the pool, to be drawn; None if all alike
        self.entries: list[int] = []  # each slot as often as its bot was given, for seeding
        self.fixed: dict[int, int] = {}  # by place: the slot of a bot that is not drawn
        self.partner_at = partner_at if partner is not None else None
        if partner is not None and partner_at is None:
            raise LudoError("partner needs rules with teams, such as 'star,teams'")
        if pool is not None and opponents is not None:
            raise LudoError("pool is given in place of `opponents`, not beside it")

        self.others = range(players - 1)
        if pool is not None:
            self.set_pool(pool)
        elif isinstance(opponents, list | tuple):
            self._seat_each(opponents, partner_at)
        else:
            self.entries = self._enter([opponents])
            self.fixed = dict.fromkeys(self.others, self.entries[0])
        if self.partner_at is not None:
            is_self = isinstance(partner, str) and partner.strip().lower() == SELF
            self.fixed[self.partner_at] = (
                NO_BOT if is_self else self._enter([partner], anew=True)[0]
            )

    def _seat_each(self, opponents: Sequence[Any], partner_at: int | None) -> None:
        """One for each rival. Where no partner was given, the list may hold that too."""
        rivals = [place for place in self.others if place != partner_at]
        if len(opponents) == len(rivals):
            places: Sequence[int] = rivals
            self.partner_at = partner_at
        elif len(opponents) == len(self.others) and self.partner_at is None:
            places = self.others
        else:
            raise LudoError(
                f"expected one opponent or a list of {len(rivals)}, not of {len(opponents)}; "
                "to draw them from a list, give it as `pool`"
            )
        self.entries = self._enter(opponents, anew=True)
        self.fixed = dict(zip(places, self.entries, strict=True))

    def _enter(self, agents: Sequence[Any], anew: bool = False) -> list[int]:
        """A slot for each. An object keeps its number; a name does too, unless `anew`."""
        # All are loaded first, so that a refusal changes nothing.
        bots = [find_bot(agent, self._environment) for agent in agents]
        slots: list[int] = []
        for agent, bot in zip(agents, bots, strict=True):
            source = bot.name if agent is None else agent
            known = [n for n, earlier in enumerate(self._sources) if _is_same(earlier, source)]
            if not known or (anew and _is_name(source)):
                self._sources.append(source)
                self.names.append(bot.name)
                known = [len(self.names) - 1]
            number = known[0]
            self._sources[number] = source
            # A file may have changed since it was last named, so a name gets a new bot.
            reusable = slots if _is_name(source) else list(self.bots)
            same = [slot for slot in reusable if self.numbers[slot] == number]
            slots.append(same[0] if same else self._add(bot, number))
        return slots

    def _add(self, bot: Bot, number: int) -> int:
        slot = len(self.numbers) - 1
        self.bots[slot] = bot
        self.numbers = np.insert(self.numbers, slot, number)
        if self._key is not None:
            self._key = derive(self._key, 0)
            bot.seed(self._key)
        return slot

    def set_pool(self, pool: Any) -> None:
        """Draw from this pool from now on. If it is refused, the last one stands."""
        agents, weights = weighted(pool)
        chances = _chances(weights)
        self.pool = self._enter(agents)
        self.entries = self.pool
        self.chances = chances
        self.fixed = {place: slot for place, slot in self.fixed.items() if place == self.partner_at}

    def forget_all_but(self, playing: Array) -> None:
        """Let go of the bots that have left the pool and finished their games."""
        for slot in self.bots.keys() - {*self.pool, *self.fixed.values(), *playing.tolist()}:
            del self.bots[slot]
            number = self.numbers[slot]
            if not _is_name(self._sources[number]):
                self._sources[number] = _Retired(self._sources[number])

    def close(self) -> None:
        """End the processes of the bots that were named. An object is its owner's to end."""
        for slot, bot in self.bots.items():
            if _is_name(self._sources[self.numbers[slot]]):
                bot.close()

    def seed(self, random: np.random.Generator) -> None:
        for slot in [*self.entries, *set(self.fixed.values()) - {NO_BOT, *self.entries}]:
            self._key = int(random.integers(2**32))
            self.bots[slot].seed(self._key)

    def draw(self, random: np.random.Generator, games: int) -> Array:
        """(games, places): the slot of the bot at each."""
        drawn = np.empty((games, len(self.others)), np.int64)
        for place in self.others:
            if place in self.fixed:
                drawn[:, place] = self.fixed[place]
            else:
                drawn[:, place] = random.choice(self.pool, games, p=self.chances)
        return drawn
