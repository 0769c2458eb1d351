"""Asking an entrant who it is: the same few questions, before its games and between them.

Its answers show whether it works at all, and whether it is still the player that a store knows.
"""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ludo_agents.outside.messages import Messages
from ludo_agents.players.agent import Agent, blamed
from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.tournament.referee import FaultBook, Referee
from ludo_agents.tournament.schedule import one_in_every_seat
from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.bots.match import Match, Played, Starts
from ludo_env.engine import core
from ludo_env.engine.board import YARD
from ludo_env.engine.dice import derive
from ludo_env.errors import FaultError
from ludo_env.support.jit import Array

# Stores keep the answers, so the questions must never change.
QUESTIONS = 16
GAMES = 8  # of random moves, from which they are taken
SEED = 0
FIRST_TIMEOUTS = 3  # an entrant that begins with so many is not waited for again
TRIES = 4  # an answer has changed if none of so many tries gives the old one

_log = logging.getLogger("ludo_agents")


class Answers(NamedTuple):
    # By question. None after a fault, or where it was not asked; -1 for a reply without a move.
    pawns: list[int | None]
    repeats: bool  # whether it is known to answer the same way each time
    failure: FaultError | None = None  # its first fault, if it failed every question

    def text(self) -> str:
        """As a store keeps them."""
        return json.dumps({"pawns": self.pawns, "repeats": self.repeats})

    @classmethod
    def read(cls, text: str) -> "Answers":
        return cls(**json.loads(text))

    @property
    def all_failed(self) -> bool:
        return bool(self.pawns) and all(pawn is None for pawn in self.pawns)


class _Choices:
    """Watches a match, and keeps the rolls that let two or more pawns move."""

    def __init__(self) -> None:
        self._rolls: list[States] = []

    def __call__(self, states: States, pawns: Array) -> None:
        self._rolls.append(states[states.action_mask.sum(axis=1) > 1])

    def result(self, played: Played) -> States:
        return States.concatenate(self._rolls)


def _evenly(rows: Array, count: int) -> list[int]:
    """So many of some rows, if there are that many."""
    places = np.linspace(0, len(rows), min(count, len(rows)), endpoint=False).astype(int)
    return list(rows[places].tolist())


def questions_from(starts: Starts, seats: tuple[int, ...], count: int = QUESTIONS) -> States:
    """Choices from such games as the tournament plays. Most are those that tell players apart."""
    lineups = one_in_every_seat(seats, GAMES)
    dice = np.arange(GAMES, dtype=np.int64)
    match = Match([ScriptedAgent("random")], starts, SEED, dice, lineups, {"choices": _Choices()})
    rolls: States = match.play().found["choices"]

    after, origins, _ = rolls.afterstates(distinct=True)
    moves = np.bincount(origins, minlength=len(rolls))  # (rolls,)
    is_capture = ((after.pawns == YARD) & (rolls.pawns[origins] != YARD)).any(axis=(1, 2))
    offers_capture = np.bincount(origins, is_capture, len(rolls)) > 0  # (rolls,)
    chosen = _evenly(np.flatnonzero(offers_capture & (moves > 1)), count // 4)
    chosen += _evenly(np.flatnonzero(~offers_capture & (moves > 2)), count // 2)
    others = np.setdiff1d(np.flatnonzero(moves > 1), chosen)
    chosen += _evenly(others, count - len(chosen))

    rows = rows_of(rolls)[sorted(chosen)]
    rows[:, core.GAME] = np.arange(len(rows))  # each is a game of its own
    return from_rows(rows)


@dataclass
class Interview:
    questions: States
    counts_faults: bool  # otherwise the first is raised
    is_for_a_store: bool  # otherwise one good answer is enough

    def first(self, agent: Agent, messages: Messages) -> Answers:
        """The answers of an entrant that is not known yet."""
        answers = self._ask(agent, messages, one_is_enough=not self.is_for_a_store)
        if answers.failure or not self.is_for_a_store:
            return answers
        if _differences(answers, self._ask(agent, messages)):
            _warn_that_it_varies(agent)
            return answers
        return answers._replace(repeats=True)

    def again(self, agent: Agent, messages: Messages, known: Answers) -> Answers | str:
        """Its answers, if they are the known ones. Otherwise, in words, how it has changed."""
        answers = self._ask(agent, messages, one_is_enough=not known.repeats)
        if answers.failure and not known.all_failed:
            return f"it answered our fixed questions before, and now it {answers.failure.what}"
        if known.all_failed and not answers.failure:
            return "it was withdrawn, and now it answers"
        changed = _differences(known, answers) if known.repeats else set()
        if not changed:
            return known._replace(failure=answers.failure)
        # One that is seldom random may have passed for one that repeats itself.
        for _ in range(TRIES - 1):
            pawns = self._ask(agent, messages).pawns
            changed = {row for row in changed if pawns[row] != known.pawns[row]}
        if changed:
            return f"it answers {len(changed)} of our {len(known.pawns)} fixed questions otherwise"
        _warn_that_it_varies(agent)
        return known._replace(repeats=False)

    def _ask(self, agent: Agent, messages: Messages, one_is_enough: bool = False) -> Answers:
        questions = self.questions
        referee = Referee(agent, messages, FaultBook(len(questions)))
        referee.seed(SEED)
        if referee.has_memory() and len(questions):
            referee.on_new_games(questions.game, questions.turn)
        pawns: list[int | None] = [None] * len(questions)
        faults: list[FaultError] = []
        for row, answer in enumerate(_answers_as_needed(referee, questions)):
            if not isinstance(answer, FaultError):
                pawns[row] = answer
                if one_is_enough:
                    break
                continue
            if not self.counts_faults:
                raise blamed(answer, agent.name, questions[row])
            if agent.is_chat and answer.kind != "timeout":  # it works, and that is its reply
                pawns[row] = core.NO_PAWN
                continue
            faults.append(answer)
            has_only_timed_out = [fault.kind for fault in faults] == ["timeout"] * (row + 1)
            if has_only_timed_out and len(faults) == FIRST_TIMEOUTS:
                break
        answers = Answers(pawns, repeats=False)
        return answers._replace(failure=faults[0]) if answers.all_failed else answers


def _answers_as_needed(referee: Referee, questions: States) -> Iterator[int | FaultError]:
    """One question at a time, so that the caller can end early. A chat is quicker with all."""
    noise = np.array([derive(SEED, row) for row in range(len(questions))], np.int64)
    if referee.is_chat:
        yield from referee.answers(questions, noise)
        return
    for row in range(len(questions)):
        yield from referee.answers(questions[row], noise[row : row + 1])


def _differences(one: Answers, other: Answers) -> set[int]:
    """The questions to which both have an answer, and not the same."""
    pairs = enumerate(zip(one.pawns, other.pawns, strict=True))
    return {row for row, pair in pairs if None not in pair and pair[0] != pair[1]}


def _warn_that_it_varies(agent: Agent) -> None:
    _log.warning(
        f"{agent.name} does not repeat itself: with the same seed, it answered the same questions "
        "in two ways. Its results will differ from run to run, and the store can notice a change "
        "only in the files that it names."
    )
