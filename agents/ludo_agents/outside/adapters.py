"""The agents that stand for a user's code. They pass on seeds and games, and ask it for moves."""

from typing import Any

from ludo_agents.outside.process import Process
from ludo_agents.outside.program import Program
from ludo_agents.outside.user_code import UserCode
from ludo_agents.players.agent import Agent, blamed
from ludo_agents.players.lapses import Lapses
from ludo_agents.players.valued import ValueAgent
from ludo_env.arrays.states import States
from ludo_env.errors import FaultError
from ludo_env.support.jit import Array


class CodeAgent(Agent):
    thread_safe = False  # the code may keep state
    is_foreign = True
    code: UserCode

    @property
    def waited(self) -> float:  # type: ignore[override]
        return self.code.process.waited if self.code.process else 0.0

    def close(self) -> None:
        if self.code.process:
            self.code.process.stop()

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        if seed is not None:
            self.code.seed(seed)

    def has_memory(self) -> bool:
        return self.code.traits.has_memory

    def on_new_games(self, games: Array, seats: Array) -> None:
        if self.has_memory():
            self.code.on_new_games(games, seats)


class ChoosingAgent(CodeAgent):
    """The code names its pawns."""

    def __init__(self, code: UserCode) -> None:
        self.code = code
        self.is_chat = code.way == "respond"
        super().__init__(code.name)

    def pick(self, states: States, dice: Array, noise: Array) -> Any:
        return self.code.pawns(states, noise)


class ValuingAgent(CodeAgent, ValueAgent):
    """The code values positions, and we choose by those values."""

    def __init__(self, code: UserCode, lapses: Lapses | None = None) -> None:
        self.code = code
        super().__init__(code.name, code.values, lapses)

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        try:
            self.code.begin_moves(len(states))
        except FaultError as fault:
            blamed(fault, self.name, states)
            raise
        return super().pick(states, dice, noise)


def adapted(code: UserCode) -> CodeAgent:
    return ValuingAgent(code) if code.way == "values" else ChoosingAgent(code)


def process_of(agent: Agent) -> Process | None:
    if isinstance(agent, CodeAgent):
        return agent.code.process
    return agent.process if isinstance(agent, Program) else None
