"""From a name, a path or an object to an agent."""

import os
import re
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ludo_agents.players.agent import Agent
from ludo_agents.players.expert import Expert
from ludo_agents.players.importing import ImportedCode
from ludo_agents.players.master import Master
from ludo_agents.players.program import Program
from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.players.spec import LEVELS, NAMES, NUMBERED, Spec
from ludo_agents.players.trained import trained
from ludo_agents.players.user_code import UserCode, are_chances, way_of
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.solutions import Exact
from ludo_agents.storage import shipped_file
from ludo_agents.value.evaluator import Evaluator
from ludo_env.arrays.states import States
from ludo_env.bots.plugins import Opponent
from ludo_env.engine.rules import Rules
from ludo_env.errors import AgentError, FileError
from ludo_env.support import jit
from ludo_env.support.checks import integer, unknown
from ludo_env.support.jit import Array

DEFAULT_OPPONENT = "normal"
MAX_LOOKAHEAD = 99


class Perfect(ValueAgent):
    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        self.values(states)  # so that it refuses a larger game at once, and not at its first choice
        return super().pick(states, dice, noise)


def weights_file(spec: Spec) -> AbstractContextManager[Path]:
    return shipped_file(f"{spec.exact.source.removesuffix('-1')}.safetensors")


def _level(spec: Spec) -> ValueAgent:
    with weights_file(spec) as path:
        return trained(spec.source, path)


def shipped(spec: Spec, tables: bool = True) -> Agent:
    """One of our players. With `tables`, Expert is exact where a solved one is cached."""
    if spec.level in LEVELS:
        agent: Agent = _level(spec)
    elif spec.level == "expert":
        glance = _level(replace(spec, level="hard")).evaluator
        agent = expert = Expert(Exact(glance) if tables else glance)
        if jit.compiles(jit.LARGE_BATCH):  # wait for the compiler now, not at some move of a game
            expert.win_chances(Rules(), [Rules().start()])
            expert.choose(Rules(), [Rules().start()], [6])
    elif spec.level == "master":
        hard, swift = (_level(Spec.parse(name)).evaluator for name in ("hard-2", "swift-1"))
        agent = Master(hard, swift)
    elif spec.level == "perfect":
        agent = Perfect(spec.source, Exact())
    else:
        agent = ScriptedAgent(spec.source)
    agent.name, agent.shipped_as = spec.source, replace(spec, lookahead=None)
    return agent


def _adapted(code: UserCode, by_values: bool = False) -> Agent:
    by_values = by_values or code.way == "values"
    agent = ValueAgent(code.name, code.values) if by_values else Agent(code.name)
    agent.user_code, agent.is_foreign = code, True
    agent.thread_safe = False  # it may keep state
    return agent


def _named(spec: Spec, own: dict[str, Any]) -> Agent:
    name = str(replace(spec, lookahead=None))
    if spec.command is not None and not own:
        return Program.found(name, spec.command)
    if path := spec.path:
        if path.suffix == ".py":
            raise AgentError(f"say which function or object is the agent, as in {name}:act")
        return trained(name, path, **dict(spec.code) | own)
    if (spec.level or spec.command) and (own or spec.code):
        raise AgentError("a model or an encoder goes with a run's folder or a weights file")
    if spec.level:
        return shipped(spec)
    if spec.target and not spec.code:
        return _adapted(ImportedCode(spec))
    if re.search(r"[/\\.]", name):
        raise FileError(f"there is no file or folder {spec.source}")
    is_numbered = name.partition("-")[0] in NAMES
    raise AgentError(unknown("agent", name, (*NAMES, *NUMBERED) if is_numbered else NAMES))


def with_values(agent: Agent) -> ValueAgent | None:
    """The agent as one that judges positions, also where it plays by `act` or `moves`."""
    code = agent.user_code or UserCode(agent)
    valued = agent if isinstance(agent, ValueAgent) else code.has_values and _adapted(code, True)
    return valued if isinstance(valued, ValueAgent) else None


def load(
    agent: Any,
    seed: int | None = None,
    *,
    lookahead: int | None = None,
    model: Any = None,
    encoder: Any = None,
) -> Agent:
    """An agent for one of `NAMES`, a run's folder, a weights file, `module:name`, `file.py:name`,
    `exec:COMMAND`, a function from an observation to a pawn, or an object with `act`, `moves` or
    `values`.

    `seed` fixes its random choices. `lookahead`, or `+2` after a text, makes an agent with values
    search so many rolls deep. Names, folders and weights files run no code: a run of one's own
    `model` or `encoder` needs that named again.
    """
    if isinstance(agent, Opponent):
        given = DEFAULT_OPPONENT if agent.given is None else agent.given
        return as_bot(Spec.parse(given, stored=True) if isinstance(given, str) else given)
    if isinstance(agent, os.PathLike) and not (Spec.parse(agent).path or Spec.parse(agent).target):
        raise FileError(f"there is no file or folder {os.fspath(agent)}")
    spec = Spec.parse(agent) if isinstance(agent, str | os.PathLike) else agent
    depth = spec.lookahead if isinstance(spec, Spec) else None
    if lookahead is not None and depth not in (None, lookahead):
        raise AgentError(f"{agent!r} has a lookahead already, and it is not {lookahead}")
    depth = depth if lookahead is None else lookahead
    depth = None if depth is None else integer(depth, "lookahead", 0, MAX_LOOKAHEAD)
    own = {key: code for key, code in (("model", model), ("encoder", encoder)) if code is not None}
    if isinstance(spec, Spec):
        loaded = _named(spec, own)
        loaded.loaded_from = replace(spec, lookahead=None)
    elif own:
        raise AgentError("a model or an encoder goes with a run's folder or a weights file")
    else:
        is_ready = isinstance(agent, ValueAgent if way_of(agent) == "values" else Agent)
        loaded = agent if is_ready else _adapted(UserCode(agent))
    if depth or (depth == 0 and isinstance(loaded, ValueAgent)):
        loaded = _looking_ahead(loaded, depth)
    if seed is not None:
        loaded.seed(seed)
    return loaded


def _looking_ahead(agent: Agent, depth: int) -> Agent:
    if not (valued := with_values(agent)):
        raise AgentError(f"agent {agent.name!r} has no `values`, so it cannot look ahead")
    deeper = valued.looking_ahead(depth)
    deeper.name = re.sub(r"(\+[0-9]+)?$", f"+{depth}", agent.name, count=1)
    deeper.shipped_as = agent.shipped_as and replace(agent.shipped_as, lookahead=depth)
    deeper.loaded_from = agent.loaded_from and replace(agent.loaded_from, lookahead=depth)
    return deeper


def as_bot(agent: Any, seed: int | None = None) -> Agent:
    """What the door asks: as `load`, but a user's subclass goes through the adapter as well."""
    loaded = load(agent)
    return load(loaded if way_of(loaded) == "pick" else _adapted(UserCode(loaded)), seed)


def as_judge(agent: Any, seed: int | None = None, role: str = "judge") -> tuple[Agent, Evaluator]:
    """An agent whose values are believed, and those, checked to be chances."""
    if not (judge := with_values(loaded := as_bot(agent, seed))):
        raise AgentError(f"the {role} must have `values`, as hard does; {loaded.name!r} has none")

    def chances(states: States) -> Array:
        if not are_chances(values := judge.values(states)):
            found = f"{values.min():.3g} to {values.max():.3g}"
            raise AgentError(f"a {role}'s values are from 0 to 1; {judge.name!r} gave {found}")
        return values

    return judge, chances
