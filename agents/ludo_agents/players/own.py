"""A user's own agent: a function or an object, or `module:name` or `file.py:name` for one."""

import functools
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_env.engine import core
from ludo_env.envs.observation import observations
from ludo_env.envs.opponents import Policy
from ludo_env.errors import AgentError
from ludo_env.support.checks import unknown
from ludo_env.support.jit import Array


class OwnAgent(Agent):
    thread_safe = False  # it may keep state, or draw from a generator of its own

    def __init__(self, player: Any, name: str | None = None, seed: int | None = None) -> None:
        self.policy = Policy(player, name)
        super().__init__(self.policy.name, seed)

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        if seed is not None:
            self.policy.seed(int(self._random.integers(2**32)))

    def pick(self, states: Array, dice: Array, noise: Array) -> Array:
        if not len(states):
            return np.empty(0, np.int64)
        seen = observations(states, states[:, core.TURN], dice)
        return self.policy.ask(seen, states, np.arange(len(states)), dice)


def _module(source: str) -> ModuleType:
    """Import as `python` would: a script finds its neighbours, a module the current folder."""
    path = Path(source).expanduser().resolve()
    is_file = source.lower().endswith(".py")
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if not is_file:
        return importlib.import_module(source)
    name = f"_ludo_agent_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is no Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def import_player(spec: str) -> Any:
    """The function or object that `spec` names. A class is called without arguments."""
    source, _, name = spec.rpartition(":")
    try:
        module = _module(source)
        if not hasattr(module, name.partition(".")[0]):
            public = [key for key in vars(module) if not key.startswith("_")]
            raise AgentError(unknown(f"name in {source},", name, public))
        player = functools.reduce(getattr, name.split("."), module)
        return player() if isinstance(player, type) else player
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot load agent {spec!r}: {type(error).__name__}: {error}") from error
