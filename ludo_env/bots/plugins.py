"""Where opponents and judges come from. They are plugged in: this package imports no agent."""

import os
from importlib import metadata
from typing import Any, NamedTuple

from ludo_env.bots.bot import Bot
from ludo_env.errors import AgentError, LudoError

ENTRY_POINTS = "ludo_env.opponents"
OURS = "ludo_agents"


class Wanted(NamedTuple):
    """An agent as an environment was given it. In each, a bare name keeps one meaning for good."""

    given: Any  # None for the default opponent
    environment: str
    is_judge: bool = False


def _load(wanted: Wanted) -> Any:
    """Other packages offer loaders too: from a name to an agent, or else to a `LudoError`."""
    loaders = {entry.name: entry for entry in metadata.entry_points(group=ENTRY_POINTS)}
    if OURS not in loaders:
        raise AgentError("opponents need this project to be installed, as by  pip install .")
    load = loaders.pop(OURS).load()
    try:
        return load(wanted)
    except LudoError as refusal:
        for entry in loaders.values() if isinstance(wanted.given, str | os.PathLike) else ():
            try:
                offered = entry.load()(wanted.given)
            except LudoError:
                continue
            return _load(wanted._replace(given=offered))
        raise refusal


def find_bot(given: Any, environment: str) -> Bot:
    bot: Bot = _load(Wanted(given, environment))
    return bot


def find_judge(given: Any, environment: str) -> Any:
    """A `Bot` that has `move_chances` too."""
    return _load(Wanted(given, environment, is_judge=True))
