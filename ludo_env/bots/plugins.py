"""Where opponents come from. They are plugged in, so that this package imports no agent."""

import os
from importlib import metadata
from typing import Any, NamedTuple

from ludo_env.bots.bot import Bot
from ludo_env.errors import AgentError, LudoError

ENTRY_POINTS, OURS = "ludo_env.opponents", "ludo_agents"


class Opponent(NamedTuple):
    """An agent as `Ludo-v0` was given it. There, a name keeps its first meaning."""

    given: Any  # None for the default


def find_bot(given: Any) -> Bot:
    """Other packages offer loaders too: from a name to an agent, or else to a `LudoError`."""
    loaders = {entry.name: entry for entry in metadata.entry_points(group=ENTRY_POINTS)}
    if OURS not in loaders:
        raise AgentError("opponents need this project to be installed, as by  pip install .")
    load = loaders.pop(OURS).load()
    try:
        bot: Bot = load(Opponent(given))
        return bot
    except LudoError as refusal:
        for entry in loaders.values() if isinstance(given, str | os.PathLike) else ():
            try:
                offered = entry.load()(given)
            except LudoError:
                continue
            return find_bot(offered)
        raise refusal
