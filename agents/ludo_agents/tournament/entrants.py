"""Who plays in a tournament: what each was given as, and the agent that was loaded from that."""

import copy
import functools
import inspect
import os
import pickle
from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.machinery import PathFinder
from typing import Any, NamedTuple

import cloudpickle

from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import as_bot
from ludo_agents.players.importing import source_file
from ludo_agents.players.program import Hosted, Program
from ludo_agents.players.spec import Spec
from ludo_agents.players.valued import ValueAgent
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.checks import brief

MAX_NAME = 200  # characters


class Named(NamedTuple):
    name: str
    agent: Any


class Made(NamedTuple):
    """An agent of ours that no text names. Another process makes it again, and needs no copy."""

    make: Callable[[], Agent]


def named(agents: Any, most: int) -> list[Any]:
    """The agents of a list or a dict, each with its name if it has one."""
    agents = [Named(*item) for item in agents.items()] if isinstance(agents, Mapping) else agents
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= most:
        raise LudoError(f"an arena needs a list or a dict of 2 to {most} agents")
    names = [own.name for own in agents if isinstance(own, Named)]
    for name in names:
        if not (isinstance(name, str) and name.strip() and len(name) <= MAX_NAME):
            raise LudoError(f"a name is text of 1 to {MAX_NAME} characters, not {brief(name)}")
        if names.count(name) > 1:
            raise LudoError(f"two entrants are called {brief(name)}")
    return list(agents)


def from_argument(text: str) -> Any:
    """`NAME=AGENT`, unless the whole text is an agent, as `runs/lr=0.1` and `RUN@model=` are."""

    def is_there(spec: Spec) -> bool:
        return bool(spec.is_program or spec.path or (spec.target and Spec(spec.target[0]).path))

    name, _, agent = text.partition("=")
    if not agent or is_there(Spec.parse(text)) or name.endswith(("@model", "@encoder")):
        return text
    rest, is_like_a_path = Spec.parse(agent), "/" in name or "\\" in name
    return text if is_like_a_path and not (rest.level or is_there(rest)) else Named(name, agent)


def is_ours(agent: Agent) -> bool:
    """Whether it runs no code but our own, and so needs neither a time limit nor a referee."""
    is_weights = isinstance(agent, ValueAgent) and agent.is_weights
    return agent.thread_safe and (is_weights or agent.shipped_as is not None)


def _pickled(given: Any, name: str) -> bytes:
    module = inspect.getmodule(given.agent if isinstance(given, Named) else given)
    package = module.__name__.partition(".")[0] if module else "ludo_"
    try:
        with ExitStack() as after:
            if not (package.startswith("ludo_") or PathFinder.find_spec(package)):
                cloudpickle.register_pickle_by_value(module)  # no other process could import it
                after.callback(cloudpickle.unregister_pickle_by_value, module)
            return bytes(cloudpickle.dumps(given))
    except Exception as error:
        raise AgentError(
            f"agent {name!r} cannot be sent to another process ({error}): name it as file.py:name"
        ) from None


def _require_files(spec: Spec) -> None:
    """A misspelt path is no fault of the entrant's."""
    for _, text in spec.code:
        source_file(Spec(text))
    if not spec.path:
        source_file(spec)


@dataclass
class Entrant:
    name: str
    given: Any
    bot: Agent
    player: str  # a name that means this agent in every release

    @classmethod
    def of(
        cls, given: Any, limit: tuple[float, float] | None = None, apart: bool = False
    ) -> "Entrant":
        """With a `limit` on the seconds for a move and for a start, a user's agent gets a process.

        With `apart`, so does code that a text names, since even loading it may fail.
        """
        name, given = given if isinstance(given, Named) else (None, given)
        spec = Spec.parse(given) if isinstance(given, str | os.PathLike) else None
        if spec and (limit or apart) and spec.runs_code and not spec.is_program:
            _require_files(spec)
            bot: Agent = Hosted(str(spec), pickle.dumps(spec))
        else:
            bot = given.make() if isinstance(given, Made) else as_bot(given)
            if limit and not (is_ours(bot) or isinstance(bot, Program)):
                bot = Hosted(bot.name, _pickled(given, bot.name))
        player = bot.exact_name
        if bot is given and (name or isinstance(bot, Program)):  # it is its owner's, and stays so
            bot = copy.copy(bot)
        if limit and isinstance(bot, Program):
            bot.move_seconds, bot.start_seconds = limit
        bot.name = name or bot.name
        return cls(bot.name, given, bot, player)

    @property
    def kind(self) -> Hashable:
        """What copies of one agent have in common."""
        if self.bot.shipped_as:
            return self.player
        return str(self.given) if isinstance(self.given, str | os.PathLike) else id(self.given)

    @property
    def is_stateful(self) -> bool:
        """Whether its moves may depend on which games it plays at once, and in which order."""
        code = self.bot.user_code
        return isinstance(self.bot, Hosted) or bool(code and hasattr(code.player, "seed"))

    @functools.cached_property
    def packed(self) -> bytes:
        """For another process: a pickle of what `as_bot` takes there."""
        given = self.given
        if isinstance(self.bot, Program):
            given = self.bot
        elif isinstance(given, str | os.PathLike):
            given = Spec.parse(given).lasting
        return _pickled(Named(self.name, given), self.name)
