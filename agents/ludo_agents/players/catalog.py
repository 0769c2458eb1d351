"""From a name, a path or an object to an agent."""

import os
from importlib import resources
from pathlib import Path
from typing import Any

from ludo_agents.players.agent import Agent
from ludo_agents.players.expert import Expert
from ludo_agents.players.own import OwnAgent, import_player
from ludo_agents.players.scripted import HeuristicAgent, RandomAgent
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.solutions import Exact
from ludo_agents.value.weights import read_weights
from ludo_env.engine.rules import Rules
from ludo_env.errors import AgentError, FileError
from ludo_env.support import jit
from ludo_env.support.checks import unknown

LEVELS = ("easy", "normal", "hard")
NAMES = (*LEVELS, "expert", "perfect", "random", "heuristic")


def shipped(level: str, seed: int | None = None) -> ValueAgent:
    with resources.as_file(resources.files("ludo_checkpoints") / f"{level}.safetensors") as path:
        return ValueAgent(level, *read_weights(path), seed)


def expert(seed: int | None = None) -> Expert:
    """Hard with lookahead; exact where a solved table is cached."""
    agent = Expert(Exact(shipped("hard").evaluator), seed)
    if jit.compiles(jit.LARGE_BATCH):  # wait for the compiler now, not at some move of a game
        agent.win_chances(Rules(), [Rules().start()])
        agent.choose(Rules(), [Rules().start()], [6])
    return agent


def load(agent: Any, seed: int | None = None) -> Agent:
    """An agent for one of `NAMES`, a run's folder, a weights file, `module:name`, `file.py:name`,
    a function from an observation to a pawn, or an object with `act`.

    `seed` fixes its random choices. Only the last four run code.
    """
    if isinstance(agent, Agent):
        if seed is not None:
            agent.seed(seed)
        return agent
    if not isinstance(agent, str | os.PathLike):
        return OwnAgent(agent, seed=seed)
    text = str(os.fspath(agent))
    name = text.strip().lower() if isinstance(agent, str) else None
    if name in LEVELS:
        return shipped(name, seed)
    if name == "expert":
        return expert(seed=seed)
    if name == "perfect":
        return ValueAgent(name, Exact(), seed=seed)
    if name in ("random", "heuristic"):
        return (RandomAgent if name == "random" else HeuristicAgent)(name, seed)

    path = os.path.expanduser(text)  # noqa: PTH111 - pathlib raises for an unknown user
    if os.path.exists(path):  # noqa: PTH110 - and for a name that is too long
        if path.endswith(".py"):
            raise AgentError(f"say which function or object is the agent, as in {text}:act")
        return ValueAgent(text, *read_weights(Path(path)), seed)
    if names_code(text):
        return OwnAgent(import_player(text.strip()), text, seed)
    if name is None or os.sep in text or "." in text:
        raise FileError(f"there is no file or folder {text}")
    raise AgentError(unknown("agent", text, NAMES))


def names_code(text: str) -> bool:
    """Whether loading this name would import somebody's code."""
    source, _, name = text.strip().rpartition(":")
    return bool(source) and all(part.isidentifier() for part in name.split("."))
