"""Plugging in players: what an environment or an arena asks of a bot, and other people's bots."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib import metadata
from typing import Any, NoReturn

import numpy as np

from ludo_env.engine import rows
from ludo_env.envs.observation import check_kind
from ludo_env.envs.states import States, refuse, rows_of
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.checks import as_array, brief, integer
from ludo_env.support.jit import Array

ENTRY_POINTS = "ludo_env.opponents"
WAYS = ("act", "moves", "values", "__call__")  # of being an agent; the first that it has counts


class Bot:
    """A player that works on `States`."""

    name: str
    _shipped_as: str | None = None  # one of our players, with any generation: "hard-2"

    def seed(self, seed: int | None) -> None:
        """Start its own random choices anew."""

    def on_new_games(self, games: Array, seats: Array) -> None:
        """Hear that it is about to play these seats, in games that begin under these numbers."""

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        """A legal pawn for each row, all of which have one. `dice` is `states.die`.

        All chance comes from `noise`, a key for each row, so that results do not depend on how
        games are grouped.
        """
        raise AgentError(f"agent {self.name!r} has no way to choose: give it `moves(states)`")

    def _as_bot(self) -> "Bot":
        """What to ask for this player's moves."""
        return self

    def _replies(self) -> Callable[..., int] | None:
        """If it has one, a kernel that plays all its waiting turns in an environment at once.

        It takes rows, its number among the bots, and the arrays of `replies.play`. It chooses as
        `pick` would, and returns how many moves it made.
        """
        return None


def ask(bot: Bot, states: States, noise: Array) -> Array:
    """A bot's pawns, checked: compiled code trusts them."""
    if not len(states):
        return np.empty(0, np.int64)
    array, answers = rows_of(states), bot.pick(states, states.die, noise)
    if not isinstance(answers, list | tuple):
        answers = as_array(answers, f"pawns from agent {bot.name!r}", AgentError)
        if answers.dtype.kind == "i" and answers.shape == (len(states),):
            pawns: Array = answers.astype(np.int64)
            if rows.first_illegal(array, pawns) < 0:
                return pawns
        answers = answers.tolist()
    if not isinstance(answers, list | tuple) or len(answers) != len(states):
        raise AgentError(
            f"agent {bot.name!r} must give one pawn for each of {len(states)} positions, "
            f"not {brief(answers)}"
        )
    pawns = np.array([_number(answer) for answer in answers], np.int64)
    if (row := rows.first_illegal(array, pawns)) >= 0:
        _refuse(bot, array[row].tolist(), answers[row])
    return pawns


def announce(bots: Iterable[tuple[int, Bot]], games: Array, lineups: Array) -> None:
    """Tell each bot which seats it has in games that begin. Lineups hold the bots' numbers."""
    for number, bot in bots:
        if remembers(bot) and (lineups == number).any():
            rows, seats = np.nonzero(lineups == number)
            bot.on_new_games(games[rows], seats)


def exact_name(bot: Bot) -> str:
    """A name that means this player in every release."""
    return bot._shipped_as or bot.name


def recorded_name(name: str, exact: str) -> str:
    """Which of the two a record or a table holds. There, a bare level is of generation 1."""
    return name if first_generation(name) == exact else exact


def first_generation(name: str) -> str:
    """What a name meant before there were generations."""
    return re.sub(r"(?i)^\s*(easy|normal|hard|expert)\s*(?=\+|$)", r"\1-1", name)


def remembers(player: object) -> bool:
    hook = getattr(player, "on_new_games", None)
    return callable(hook) and getattr(hook, "__func__", None) is not Bot.on_new_games


def _number(answer: Any) -> int:
    try:
        return integer(answer, "a pawn", 0, 3)
    except LudoError:
        return 4


def _refuse(bot: Bot, state: list[int], answer: Any) -> NoReturn:
    try:
        refuse(state, answer)
    except LudoError as error:
        raise AgentError(f"agent {bot.name!r} chose an illegal move: {error}") from None


def way_of(player: Any) -> str | None:
    if isinstance(player, type | Mapping):  # a dict's `values` are something else
        return None
    for way in WAYS:
        method = getattr(player, way, None)
        is_layer = way != "act" and hasattr(method, "forward")  # such as a critic's head
        if callable(method) and not is_layer:
            return way
    return None


class Guest:
    """Somebody's object, with whatever it raises turned into an error that names it."""

    def __init__(
        self, player: Any, name: str | None = None, scope: AbstractContextManager[Any] | None = None
    ) -> None:
        """`scope` is entered for every call."""
        if way_of(player) is None:
            raise AgentError(
                f"{name or brief(player)} is no agent: give a name, a path, a function from an "
                "observation to a pawn, or an object with `act`, `moves` or `values`"
            )
        self.player, self.scope = player, scope or nullcontext()
        own_name = getattr(player, "name", None) or getattr(player, "__name__", None)
        self.name = name or str(own_name or type(player).__name__)

    def has(self, method: str) -> bool:
        return callable(getattr(self.player, method, None))

    def call(self, method: str, *arguments: Any, about: Callable[[], str] | None = None) -> Any:
        """Call a method, if it has one. `about` says what it was asked."""
        try:
            with self.scope:
                return getattr(self.player, method)(*arguments) if self.has(method) else None
        except (Exception, SystemExit) as error:
            where = about() if about else f"in `{method}`"
            raise AgentError(
                f"agent {self.name!r} raised {type(error).__name__}: {error}, {where}"
            ) from error


def whereabouts(states: States, row: int | None = None) -> str:
    """One row of some states, or all, for an error message."""
    batch = f"in a batch of {len(states)} that begins " * (row is None and len(states) > 1)
    die = states.die[row or 0]
    return f"{batch}{f'with a {die} to play ' * bool(die)}in {states.position(row or 0)}"


class Policy(Bot):
    """A guest that chooses pawns: from observations, or by its `moves` from states."""

    def __init__(self, guest: Guest, way: str | None = None) -> None:
        self.guest, self.name, self.way = guest, guest.name, way or way_of(guest.player) or ""
        kind = getattr(guest.player, "observation", None)
        self.kind = check_kind(kind) if isinstance(kind, str) else "features"
        self.remembers = remembers(guest.player)

    def seed(self, seed: int | None) -> None:
        self.guest.call("seed", seed)

    def on_new_games(self, games: Array, seats: Array) -> None:
        self.guest.call("on_new_games", games, seats)

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        call, about = self.guest.call, functools.partial(whereabouts, states)
        if self.way == "moves":
            return call("moves", states, about=about)
        seen = states.observe(self.kind)
        if self.remembers:
            seen |= {"game": states.game, "seat": states.turn}
        if getattr(self.guest.player, "batched", False) is True:
            return call(self.way, seen, about=about)
        return [
            call(
                self.way,
                {key: batch[row] for key, batch in seen.items()},
                about=functools.partial(about, row),
            )
            for row in range(len(states))
        ]


def find_bot(spec: Any) -> Bot:
    """A bot for an object, or for what only an installed package can make one of.

    A package offers a loader in the entry-point group: a function from a name, a path or an
    object with `values` to an agent, which raises `LudoError` for what is not its own.
    """
    if isinstance(spec, Bot):
        return spec._as_bot()
    if not isinstance(spec, str | os.PathLike) and way_of(spec) != "values":
        return Policy(Guest(spec))
    refusal: LudoError = AgentError(f"no installed package offers the opponent {brief(spec)}")
    for loader in metadata.entry_points(group=ENTRY_POINTS):
        try:
            loaded = loader.load()(spec)
            return loaded._as_bot() if isinstance(loaded, Bot) else Policy(Guest(loaded))
        except LudoError as error:
            refusal = error
    raise refusal
