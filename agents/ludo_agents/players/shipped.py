"""The players that come with this package, by their names."""

import functools
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from ludo_agents.players import dial
from ludo_agents.players.agent import Agent
from ludo_agents.players.expert import Expert
from ludo_agents.players.master import Master
from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.players.spec import LEVELS, Spec
from ludo_agents.players.trained import trained
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.solutions import Exact
from ludo_agents.storage import shipped_file
from ludo_agents.value.evaluator import Evaluator
from ludo_env.arrays.states import States
from ludo_env.engine.rules import Rules
from ludo_env.support import jit
from ludo_env.support.jit import Array

MASTERS_NETWORKS = {"master-1": ("hard-2", "swift-1"), "master-2": ("hard-3", "swift-1")}


class Perfect(ValueAgent):
    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        self.values(states)  # so that it refuses a larger game at once, and not at its first choice
        return super().pick(states, dice, noise)


def weights_file(spec: Spec) -> AbstractContextManager[Path]:
    return shipped_file(f"{spec.exact.source.removesuffix('-1')}.safetensors")


def _network(spec: Spec) -> ValueAgent:
    with weights_file(spec) as path:
        return trained(spec.source, path)


@functools.cache
def _dials_network() -> Evaluator:
    """One for all its players, so that a pool of them keeps one table in the processor's cache."""
    return _network(Spec.parse("swift-1")).evaluator


def _expert(spec: Spec) -> Expert:
    hard = _network(replace(spec, level="hard")).evaluator
    expert = Expert(hard)
    if jit.compiles(jit.LARGE_BATCH):  # wait for the compiler now, not at some move of a game
        expert.win_chances(Rules(), [Rules().start()])
        expert.choose(Rules(), [Rules().start()], [6])
    return expert


def shipped(spec: Spec) -> Agent:
    agent: Agent
    if spec.level in LEVELS:
        agent = _network(spec)
    elif spec.skill is not None:
        agent = ValueAgent(spec.source, _dials_network(), dial.lapses_at(spec.skill))
    elif spec.level == "expert":
        agent = _expert(spec)
    elif spec.level == "master":
        hard, swift = map(Spec.parse, MASTERS_NETWORKS[spec.exact.source])
        agent = Master(_network(hard).evaluator, _network(swift).evaluator)
    elif spec.level == "perfect":
        agent = Perfect(spec.source, Exact())
    elif spec.level in ("random", "heuristic"):
        agent = ScriptedAgent(spec.source)
    else:
        raise NotImplementedError(f"{spec.source} is in NAMES, but has no branch here")
    agent.name = spec.source
    agent.shipped_as = replace(spec, lookahead=None)
    return agent
