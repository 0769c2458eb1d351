"""From a name, a path or an object to an agent."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ludo_agents.outside.adapters import CodeAgent, ValuingAgent, adapted
from ludo_agents.outside.hosted import HostedCode
from ludo_agents.outside.local import LocalCode
from ludo_agents.outside.pickling import Call, pickled
from ludo_agents.outside.process import Supervision
from ludo_agents.outside.program import Program
from ludo_agents.players.agent import Agent
from ludo_agents.players.judge import Judge
from ludo_agents.players.shipped import shipped
from ludo_agents.players.spec import DIAL, GENERATIONS, MAX_SKILL, NAMES, NUMBERED, Spec
from ludo_agents.players.trained import checked_weights, trained
from ludo_agents.players.valued import ValueAgent
from ludo_env.bots.plugins import Wanted
from ludo_env.errors import AgentError, FileError
from ludo_env.support.checks import brief, integer, unknown
from ludo_host.blame import OUR_PACKAGES
from ludo_host.traits import traits_of, way_of

DEFAULT_OPPONENT = "normal"
# What each level's bare name means there. It never changes, so that results stay comparable.
ENVIRONMENTS_GENERATIONS = {
    "Ludo-v0": dict.fromkeys(GENERATIONS, 1),
    "LudoText-v0": {"easy": 1, "normal": 2, "hard": 3, "expert": 3, "swift": 1, "master": 2},
}
MAX_LOOKAHEAD = 99
ONLY_FOR_WEIGHTS = "a model or an encoder goes with a run's folder or a weights file"


def load(
    agent: Any,
    seed: int | None = None,
    *,
    lookahead: int | None = None,
    model: Any = None,
    encoder: Any = None,
) -> Agent:
    """An agent for one of `NAMES`, `skill:N`, a run's folder, a weights file, `module:name`,
    `file.py:name`, `exec:COMMAND`, a function from an observation to a pawn, or an object with
    `act`, `moves`, `values` or `respond`. Code that is named as text runs in a process of its own.

    `seed` fixes its random choices. `lookahead`, or `+2` after a text, makes an agent with values
    search so many rolls deep. Names, folders and weights files run no code: a run of one's own
    `model` or `encoder` needs that named again.
    """
    if isinstance(agent, Wanted):
        return _for_an_environment(agent)
    code = {"model": model, "encoder": encoder}
    code = {key: given for key, given in code.items() if given is not None}
    spec = spec_of(agent)
    if spec:
        if lookahead is not None and spec.lookahead not in (None, lookahead):
            raise AgentError(f"{agent!r} has a lookahead already, and it is not {lookahead}")
        spec = spec if lookahead is None else replace(spec, lookahead=lookahead)
        loaded = _named(spec, code, Supervision())
    elif code:
        raise AgentError(ONLY_FOR_WEIGHTS)
    else:
        is_ready = isinstance(agent, ValueAgent if way_of(agent) == "values" else Agent)
        loaded = _looking_ahead(agent if is_ready else adapted(LocalCode(agent)), lookahead)
    if seed is not None:
        loaded.seed(seed)
    return loaded


def _for_an_environment(wanted: Wanted) -> Agent:
    given = DEFAULT_OPPONENT if wanted.given is None else wanted.given
    if isinstance(given, str):
        given = Spec.parse(given)
        if given.level in GENERATIONS and given != given.exact:  # a level without its number
            generation = ENVIRONMENTS_GENERATIONS[wanted.environment][given.level]
            given = replace(given, generation=generation)
    return as_judge(given).agent if wanted.is_judge else as_bot(given)


def spec_of(agent: Any) -> Spec | None:
    """What an agent's text or path says. None for a function or an object."""
    if isinstance(agent, Spec):
        return agent
    if not isinstance(agent, str | os.PathLike):
        return None
    spec = Spec.parse(agent)
    if isinstance(agent, os.PathLike) and not (spec.path or spec.target):
        raise FileError(f"there is no file or folder {os.fspath(agent)}")
    return spec


def from_text(spec: Spec, supervision: Supervision) -> Agent:
    """As `load`. If the agent has a process, that is under such limits from its start."""
    return _named(spec, {}, supervision)


def _named(spec: Spec, code: dict[str, Any], supervision: Supervision) -> Agent:
    plain = replace(spec, lookahead=None)
    agent = _without_lookahead(plain, dict(spec.code) | code, supervision)
    agent.loaded_from = plain
    return _looking_ahead(agent, spec.lookahead)


def _without_lookahead(spec: Spec, code: dict[str, Any], supervision: Supervision) -> Agent:
    """`code` has any "model" and "encoder", each as itself or as its text."""
    name = str(spec)
    if spec.path:
        return _from_weights(name, spec.path, code, supervision)
    if code and (spec.level or spec.is_program):
        raise AgentError(ONLY_FOR_WEIGHTS)
    if spec.level:
        return shipped(spec)
    if spec.command is not None:
        return Program(name, spec.command, supervision)
    if spec.target and not spec.code:
        return adapted(HostedCode(name, spec.target, supervision))
    if re.match(rf"\s*{DIAL}\s*($|[-:=]|[0-9]+$)", name.lower()):
        raise AgentError(
            f"unknown agent {brief(name)}: a skill is a whole number from 0 to {MAX_SKILL}, "
            f"written as in {DIAL}:40"
        )
    if re.search(r"[/\\.]", name):
        raise FileError(f"there is no file or folder {spec.source}")
    is_numbered = name.partition("-")[0] in NAMES
    raise AgentError(unknown("agent", name, (*NAMES, *NUMBERED) if is_numbered else NAMES))


def _from_weights(name: str, path: Path, code: dict[str, Any], supervision: Supervision) -> Agent:
    if path.suffix == ".py":
        raise AgentError(f"say which function or object is the agent, as in {name}:act")
    if not any(isinstance(given, str) for given in code.values()):
        return trained(name, path, **code)
    lapses = checked_weights(path, **code).lapses
    player = Call(trained, name, path, code.get("model"), code.get("encoder"))
    return ValuingAgent(HostedCode(name, pickled(player, name), supervision), lapses)


def _looking_ahead(agent: Agent, depth: int | None) -> Agent:
    if depth is None:
        return agent
    depth = integer(depth, "lookahead", 0, MAX_LOOKAHEAD)
    if depth == 0 and not isinstance(agent, ValueAgent):
        return agent
    valued = with_values(agent)
    if not valued:
        raise AgentError(f"agent {agent.name!r} has no `values`, so it cannot look ahead")
    deeper = valued.looking_ahead(depth)
    deeper.name = re.sub(r"(\+[0-9]+)?$", f"+{depth}", agent.name, count=1)
    deeper.shipped_as = agent.shipped_as and replace(agent.shipped_as, lookahead=depth)
    deeper.loaded_from = agent.loaded_from and replace(agent.loaded_from, lookahead=depth)
    return deeper


def with_values(agent: Agent) -> ValueAgent | None:
    """The agent as one that judges positions, also where it plays by `act` or `moves`."""
    if isinstance(agent, ValueAgent):
        return agent
    if isinstance(agent, CodeAgent):
        return ValuingAgent(agent.code) if agent.code.traits.has_values else None
    return ValuingAgent(LocalCode(agent)) if traits_of(agent).has_values else None


def as_bot(agent: Any, seed: int | None = None) -> Agent:
    """What the door asks: as `load`, but a user's subclass of `Agent` gets an adapter too."""
    bot = load(agent)
    is_our_class = type(bot).__module__.startswith(OUR_PACKAGES)
    if not is_our_class or way_of(bot) != "pick":
        bot = adapted(LocalCode(bot))
    return load(bot, seed)


def as_judge(agent: Any, seed: int | None = None, role: str = "judge") -> Judge:
    bot = as_bot(agent, seed)
    valued = with_values(bot)
    if not valued:
        raise AgentError(f"the {role} must have `values`, as hard does; {bot.name!r} has none")
    return Judge(valued, role)
