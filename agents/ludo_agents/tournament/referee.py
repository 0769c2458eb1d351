"""What becomes of an entrant's faults, where they do not end the tournament."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_agents.players.program import TIMEOUT_RESTARTS, Program
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.bot import Bot, ask, wrong_answer
from ludo_env.engine import core
from ludo_env.engine.dice import any_of
from ludo_env.errors import AgentError, FaultError
from ludo_env.support.jit import Array

ON_FAULT = ("raise", "forfeit", "random")
# In a piece, a program may time out in an eighth of the games, or four times.
LEAST_TIMEOUTS, GAMES_FOR_A_TIMEOUT = 4, 8


def _as_fault(error: AgentError) -> FaultError:
    return error if isinstance(error, FaultError) else FaultError(str(error), "unreadable")


class Referee(Bot):
    """Stands for an entrant during one piece. It notes each fault, and plays a random move."""

    def __init__(self, agent: Agent, games: int) -> None:
        self.agent, self.name, self.is_foreign = agent, agent.name, agent.is_foreign
        self.waited = agent.waited
        self._broken: FaultError | None = None  # it could not be seeded, or told of its games
        if isinstance(agent, Program):
            agent.restarts_left = TIMEOUT_RESTARTS * max(
                LEAST_TIMEOUTS, games / GAMES_FOR_A_TIMEOUT
            )

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        try:
            yield
        except AgentError as error:
            self._broken = _as_fault(error)

    def seed(self, seed: int | None) -> None:
        with self._preparing():
            self.agent.seed(seed)

    def has_memory(self) -> bool:
        return self.agent.has_memory()

    def on_new_games(self, games: Array, seats: Array) -> None:
        with self._preparing():
            self.agent.on_new_games(games, seats)

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        pawns, legal = np.empty(len(states), np.int64), rows_of(states)[:, core.LEGAL].tolist()
        faults = []
        for row, answer in enumerate(self._answers(states, noise)):
            if isinstance(answer, int) and not (0 <= answer < 4 and legal[row] >> answer & 1):
                answer = wrong_answer(answer)
            if isinstance(answer, FaultError):
                faults.append((states[row], answer))
                answer = any_of(legal[row], int(noise[row]))
            pawns[row] = answer
        self.faults, self.waited = faults, self.agent.waited
        return pawns

    def _answers(self, states: States, noise: Array) -> list[int | FaultError]:
        agent, rows = self.agent, range(len(states))
        if self._broken:
            return [self._broken] * len(rows)
        if isinstance(agent, Program):
            return list(agent.answers(states, noise))
        whole: list[int | FaultError] = []
        if not agent.user_code or agent.user_code.is_batched:
            whole = self._tried(states, noise)
            if len(rows) == 1 or isinstance(whole[0], int):
                return whole
        # Alone, each row shows whether it was the cause. If none was, the first takes the blame.
        each = [self._tried(states[row], noise[row : row + 1])[0] for row in rows]
        is_explained = any(isinstance(answer, FaultError) for answer in each)
        return each if is_explained or not whole else whole + each[1:]

    def _tried(self, states: States, noise: Array) -> list[int | FaultError]:
        try:
            return list(ask(self.agent, states, noise).tolist())
        except AgentError as error:
            return [_as_fault(error)]
