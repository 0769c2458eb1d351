"""Who plays in a tournament: each one's name, its agent, and what is known of it."""

import logging
import pickle
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ludo_agents.catalog import as_bot
from ludo_agents.outside.adapters import process_of
from ludo_agents.outside.messages import Messages
from ludo_agents.outside.pickling import pickled
from ludo_agents.outside.process import Supervision
from ludo_agents.players.agent import Agent
from ludo_agents.tournament.fingerprints import Fingerprint
from ludo_agents.tournament.interview import Answers, Interview
from ludo_agents.tournament.referee import Withdrawn
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief

MAX_NAME = 200  # characters
FILES_CHANGED = "its text differs, or a file that the text names"

_log = logging.getLogger("ludo_agents")


class Named(NamedTuple):
    name: str
    agent: Any


def named(agents: Any, most: int) -> list[Any]:
    """The agents of a list or a dict. One that has a name is a `Named`."""
    if isinstance(agents, Mapping):
        agents = [Named(name, agent) for name, agent in agents.items()]
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= most:
        raise LudoError(f"an arena needs a list or a dict of 2 to {most} agents")
    names = [agent.name for agent in agents if isinstance(agent, Named)]
    for name in names:
        if not (isinstance(name, str) and name.strip() and len(name) <= MAX_NAME):
            raise LudoError(f"a name is text of 1 to {MAX_NAME} characters, not {brief(name)}")
        if names.count(name) > 1:
            raise LudoError(f"two entrants are called {brief(name)}")
    return list(agents)


@dataclass
class Entrant:
    name: str
    player: str  # a name that means this agent in every release
    copy_key: Hashable  # what copies of one agent have in common
    agent: Agent
    source: Any  # for another process: the agent, its text, or a pickle of either
    messages: Messages
    fingerprint: Fingerprint
    digest: str = ""  # of that, from before it was loaded; only for a store
    answers: Answers | None = None  # to the fixed questions, once it has been asked
    launches_when_asked: int = 0  # how often its process had started by then
    owners_supervision: Supervision | None = None  # of a process that the caller had started

    @property
    def withdrawn(self) -> str | None:
        """The cause, if it is asked no more."""
        return f"it {self.agent.fault.what}" if isinstance(self.agent, Withdrawn) else None

    @property
    def launches(self) -> int:
        process = process_of(self.agent)
        return process.launches if process else 0

    def introduce(self, interview: Interview, known: Answers | None = None) -> None:
        """Ask it the fixed questions. One that fails them all is withdrawn."""
        if known:
            self.answers = known
            self.require_same_answers(interview)
        else:
            self.answers = interview.first(self.agent, self.messages)
            self.launches_when_asked = self.launches
        if self.answers.failure:
            self.close()
            self.agent = self.source = Withdrawn(self.name, self.answers.failure)
        if self.withdrawn:
            _log.warning(f"{self.name} is withdrawn: {self.withdrawn}")

    def require_same_answers(self, interview: Interview) -> None:
        assert self.answers
        found = interview.again(self.agent, self.messages, self.answers)
        if isinstance(found, str):
            raise self.has_changed(found)
        self.answers = found
        self.launches_when_asked = self.launches

    def require_same_files(self) -> None:
        if self.fingerprint.digest() != self.digest:
            raise self.has_changed(FILES_CHANGED)

    def has_changed(self, how: str) -> LudoError:
        return LudoError(
            f'"{self.name}" has changed since it was entered: {how}. Undo that, or enter it under '
            "a new name, as NAME=AGENT"
        )

    def release(self) -> None:
        """Give a process that the caller had started its earlier limits back."""
        process = process_of(self.agent)
        if process and self.owners_supervision:
            process.supervision = self.owners_supervision

    def close(self) -> None:
        """End its process, unless that is the caller's."""
        self.release()
        if not self.owners_supervision:
            self.agent.close()

    def packed(self) -> bytes:
        """For `unpacked`, in another process."""
        if process_of(self.agent):
            self.close()  # so that its copies start afresh, and bring no state along
        source = self.source if isinstance(self.source, bytes) else pickled(self.source, self.name)
        answers = self.answers and self.answers._replace(failure=None)
        return pickle.dumps((self.name, source, answers))


def unpacked(packed: bytes, messages: Messages) -> Entrant:
    name, source, answers = pickle.loads(packed)
    agent = as_bot(pickle.loads(source))
    agent.name = name
    if process := process_of(agent):
        process.supervision = replace(process.supervision, messages=messages)
    return Entrant(name, name, name, agent, source, messages, Fingerprint(), answers=answers)
