"""Who plays in a tournament: each one's name, its agent, and what is known of it."""

import logging
import pickle
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ludo_agents.catalog import as_bot, as_judge, from_text, spec_of
from ludo_agents.outside.adapters import ChoosingAgent, adapted, process_of
from ludo_agents.outside.hosted import HostedCode
from ludo_agents.outside.local import LocalCode
from ludo_agents.outside.messages import Messages
from ludo_agents.outside.pickling import Call, pickled
from ludo_agents.outside.process import Supervision
from ludo_agents.players.agent import Agent
from ludo_agents.players.spec import Spec
from ludo_agents.tournament.fingerprints import Fingerprint, source_file
from ludo_agents.tournament.interview import Answers, Interview
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.referee import Withdrawn
from ludo_env.errors import FaultError, LudoError
from ludo_env.support.checks import brief

MAX_NAME = 200  # characters
OTHER_FILES = "its text differs, or a file that the text names"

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
    kind: Hashable  # what copies of one agent have in common
    agent: Agent
    source: Any  # what another process loads it from
    messages: Messages
    fingerprint: Fingerprint
    digest: str = ""  # of that, from before it was loaded; only for a store
    answers: Answers | None = None  # to the fixed questions, once it has been asked
    starts_when_asked: int = 0  # how often its process had started by then
    owners_supervision: Supervision | None = None  # of a process that the caller had started

    @property
    def withdrawn(self) -> str | None:
        """The cause, if it is asked no more."""
        return f"it {self.agent.fault.what}" if isinstance(self.agent, Withdrawn) else None

    @property
    def starts(self) -> int:
        process = process_of(self.agent)
        return process.starts if process else 0

    def introduce(self, interview: Interview, known: Answers | None = None) -> None:
        """Ask it the fixed questions. One that fails them all is withdrawn."""
        if known:
            self.answers = known
            self.require_same_answers(interview)
        else:
            self.answers = interview.first(self.agent, self.messages)
            self.starts_when_asked = self.starts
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
        self.starts_when_asked = self.starts

    def require_same_files(self) -> None:
        if self.fingerprint.digest() != self.digest:
            raise self.has_changed(OTHER_FILES)

    def has_changed(self, how: str) -> LudoError:
        return LudoError(
            f'"{self.name}" has changed since it was entered: {how}. Undo that, or enter it under '
            "a new name, as NAME=AGENT"
        )

    def close(self) -> None:
        """End its process. One that the caller had started stays, and is the caller's again."""
        process = process_of(self.agent)
        if process and self.owners_supervision:
            process.supervision = self.owners_supervision
        else:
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


class Loader:
    """Makes the entrants of one tournament."""

    def __init__(self, options: Options, has_store: bool) -> None:
        self._options = options
        self._has_store = has_store
        self._ours: dict[Spec | Call, Agent] = {}  # copies of these can be one agent

    def entrant(self, given: Any, messages_for: Callable[[str], Messages]) -> Entrant:
        """`given` is a `Named`, anything that `load` takes, or a `Call` that makes one of ours."""
        name, given = given if isinstance(given, Named) else (None, given)
        spec = spec_of(given)
        if spec:
            return self._from_text(name, spec, messages_for(name or str(spec)))
        agent = self._made(given) if isinstance(given, Call) else as_bot(given)
        return self._from_object(name, given, agent, messages_for(name or agent.name))

    def judge(self, given: Any) -> Entrant:
        """It has no time limit, and its faults are not counted."""
        lenient = replace(self._options, on_fault="raise", move_seconds=None)
        loader = Loader(lenient, has_store=False)
        loader._ours = self._ours
        judge = loader.entrant(given, lambda _: Messages())
        as_judge(judge.agent)  # which refuses one without values
        return judge

    def _made(self, call: Call) -> Agent:
        if call not in self._ours:
            self._ours[call] = call.function(*call.arguments)
        return self._ours[call]

    def _from_text(self, name: str | None, spec: Spec, messages: Messages) -> Entrant:
        options = self._options
        if options.counts_faults and spec.runs_code and not spec.is_program:
            _require_files(spec)
        fingerprint = Fingerprint.of(spec if self._has_store else None)
        digest = fingerprint.digest()
        try:
            agent = self._ours.get(spec) or from_text(spec, options.supervision(messages))
        except FaultError as fault:
            if not options.counts_faults:
                raise
            messages.add("".join(getattr(fault, "__notes__", ())))  # its traceback
            agent = Withdrawn(str(spec), fault)
        player = agent.exact_name
        name = name or agent.name
        source: Agent | Spec = agent
        if agent.is_ours:
            self._ours[spec] = agent
            source = spec.lasting
        else:
            agent.name = name
        kind = player if agent.shipped_as else str(spec)
        return Entrant(name, player, kind, agent, source, messages, fingerprint, digest)

    def _from_object(
        self, name: str | None, given: Any, agent: Agent, messages: Messages
    ) -> Entrant:
        player = agent.exact_name
        kind = player if agent.shipped_as else id(given)
        name = name or agent.name
        fingerprint = Fingerprint.of(agent.loaded_from if self._has_store else None)
        entrant = Entrant(name, player, kind, agent, agent, messages, fingerprint)
        entrant.digest = fingerprint.digest()
        supervision = self._options.supervision(messages)
        if process := process_of(agent):
            entrant.owners_supervision = process.supervision
            process.supervision = supervision
            entrant.source = pickled(agent, name) if self._options.is_remote else None
        elif self._options.move_seconds and not agent.is_ours:
            entrant.agent = entrant.source = _in_a_process(name, given, supervision)
        elif self._options.is_remote:
            entrant.source = pickled(given, name)  # now, before a question has changed it
        if entrant.agent is not given and not agent.is_ours:
            entrant.agent.name = name
        return entrant


def _require_files(spec: Spec) -> None:
    """A misspelt path is the organiser's mistake, and no fault of the entrant's."""
    for _, text in spec.code:
        source_file(Spec(text))
    if not spec.path:
        source_file(spec)


def _in_a_process(name: str, given: Any, supervision: Supervision) -> Agent:
    """Only there can an object be stopped when its time is up."""
    if isinstance(given, ChoosingAgent) and isinstance(given.code, LocalCode):
        given = given.code.player
    return adapted(HostedCode(name, pickled(given, name), supervision))
