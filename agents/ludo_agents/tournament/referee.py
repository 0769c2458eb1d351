"""Faults that do not end the tournament. Each belongs to the question that met it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ludo_agents.outside.messages import Messages
from ludo_agents.players.agent import Agent
from ludo_env.arrays.states import States, rows_of
from ludo_env.bots.bot import Bot, as_pawns, one_for_each, wrong_answer
from ludo_env.bots.match import FAULTS, Played
from ludo_env.drawing.reading import Reply
from ludo_env.engine import core
from ludo_env.engine.dice import any_of
from ludo_env.errors import AgentError, FaultError, RequestError
from ludo_env.support.jit import Array
from ludo_host.blame import users_traceback


class Withdrawn(Agent):
    """Takes the place of an entrant that is asked no more. Each decision is its fault again."""

    thread_safe = False
    is_foreign = True

    def __init__(self, name: str, fault: FaultError) -> None:
        super().__init__(name)
        self.fault = FaultError(fault.what, fault.kind)

    def pick(self, states: States, dice: Array, noise: Array) -> list[FaultError]:
        return [self.fault] * len(states)


class FaultBook:
    """The faults of one piece, and the words of those who chat."""

    def __init__(self, games: int) -> None:
        self.has_fault = np.zeros(games, np.bool_)  # under "forfeit", the match ends those
        self._counts = np.zeros((games, 4, len(FaultError.KINDS)), np.int64)
        self._firsts: dict[tuple[int, int], dict[str, Any]] = {}  # by game and seat
        self._replies: dict[int, str] = {}  # by game: the latest

    def note(self, fault: FaultError, states: States, row: int) -> None:
        game, seat, die = rows_of(states)[row, [core.GAME, core.TURN, core.DIE]].tolist()
        self.has_fault[game] = True
        self._counts[game, seat, FaultError.KINDS.index(fault.kind)] += 1
        if (game, seat) not in self._firsts:
            self._firsts[game, seat] = {
                "kind": fault.kind,
                "message": fault.what,
                "position": str(states.position(row)),
                "die": die,
            }

    def keep_replies(self, replies: Iterable[Reply], states: States) -> None:
        for game, reply in zip(states.game.tolist(), replies, strict=True):
            self._replies[game] = reply.text

    def add_to(self, played: Played) -> None:
        played.tally[:, :, FAULTS:] = self._counts
        played.faults.update(self._firsts)
        played.found["replies"] = self._replies


class Referee(Bot):
    """Stands for an entrant during one piece. It notes each fault, and plays a random move."""

    def __init__(self, agent: Agent, messages: Messages, book: FaultBook) -> None:
        self.name = agent.name
        self.is_foreign = agent.is_foreign
        self.is_chat = agent.is_chat
        self._agent = agent
        self._messages = messages
        self._book = book
        self._unprepared: FaultError | None = None  # it could not be seeded, or told of its games

    @property
    def waited(self) -> float:  # type: ignore[override]
        return self._agent.waited

    def seed(self, seed: int | None) -> None:
        try:
            self._agent.seed(seed)
        except AgentError as error:
            self._unprepared = self._as_fault(error)

    def has_memory(self) -> bool:
        return self._agent.has_memory()

    def on_new_games(self, games: Array, seats: Array) -> None:
        try:
            self._agent.on_new_games(games, seats)
        except AgentError as error:
            self._unprepared = self._as_fault(error)

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        pawns = np.empty(len(states), np.int64)
        for row, answer in enumerate(self.answers(states, noise)):
            if isinstance(answer, FaultError):
                self._book.note(answer, states, row)
                pawns[row] = any_of(int(rows_of(states)[row, core.LEGAL]), int(noise[row]))
            else:
                pawns[row] = answer
        return pawns

    def answers(self, states: States, noise: Array) -> list[int | FaultError]:
        """A legal pawn or a fault for each row. After a fault, the rows behind it are asked."""
        if self._unprepared:
            return [self._unprepared] * len(states)
        answers: list[int | FaultError] = []
        while len(answers) < len(states):
            waiting = slice(len(answers), None)
            answers += self._up_to_a_fault(states[waiting], noise[waiting])
        return answers

    def _up_to_a_fault(self, states: States, noise: Array) -> list[int | FaultError]:
        try:
            given = self._agent.pick(states, states.die, noise)
            answers = one_for_each(self.name, given, len(states))
            if self.is_chat:
                self._book.keep_replies(answers, states)
            return _checked(states, answers)
        except RequestError:
            raise
        except AgentError as error:
            fault = self._as_fault(error)
        if fault.answered is not None:  # the rows before the one that met it
            return [*_checked(states, fault.answered), fault]
        if len(states) == 1:
            return [fault]
        return self._each_alone(states, noise, fault)

    def _each_alone(
        self, states: States, noise: Array, fault: FaultError
    ) -> list[int | FaultError]:
        """A whole batch has failed. Alone, each row shows whether it was the cause."""
        answers: list[int | FaultError] = []
        for row in range(len(states)):
            answers += self._up_to_a_fault(states[row], noise[row : row + 1])
        if not any(isinstance(answer, FaultError) for answer in answers):
            answers[0] = fault  # no row repeats it, but it did happen, and counts once
        return answers

    def _as_fault(self, error: AgentError) -> FaultError:
        if error.__cause__:  # an object's own error. A process has told its own already.
            self._messages.add_traceback(users_traceback(error.__cause__))
        return error if isinstance(error, FaultError) else FaultError(str(error), "unreadable")


def _checked(states: States, answers: Array | list[Any]) -> list[int | FaultError]:
    """The answers to the first rows, with a fault in place of each that is no legal pawn."""
    pawns = as_pawns(answers)
    legal = rows_of(states)[: len(pawns), core.LEGAL]
    is_pawn = (pawns >= 0) & (pawns < 4)
    is_legal = is_pawn & ((legal >> pawns.clip(0, 3)) & 1).astype(np.bool_)
    checked: list[int | FaultError] = pawns.tolist()
    for row in np.flatnonzero(~is_legal).tolist():
        answer = answers[row]
        checked[row] = answer if isinstance(answer, FaultError) else wrong_answer(answer)
    return checked
