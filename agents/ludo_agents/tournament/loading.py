"""From what a tournament was given to its entrants."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ludo_agents.catalog import as_bot, from_text, spec_of
from ludo_agents.outside.adapters import ChoosingAgent, adapted, process_of
from ludo_agents.outside.hosted import HostedCode
from ludo_agents.outside.local import LocalCode
from ludo_agents.outside.messages import Messages
from ludo_agents.outside.pickling import Call, pickled
from ludo_agents.outside.process import Supervision
from ludo_agents.players.agent import Agent
from ludo_agents.players.spec import Spec
from ludo_agents.tournament.entrants import Entrant, Named
from ludo_agents.tournament.fingerprints import Fingerprint, source_file
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.referee import Withdrawn
from ludo_env.errors import FaultError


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
        judge.release()  # the same process may also be an entrant's, whose limits must hold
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
        copy_key = player if agent.shipped_as else str(spec)
        return Entrant(name, player, copy_key, agent, source, messages, fingerprint, digest)

    def _from_object(
        self, name: str | None, given: Any, agent: Agent, messages: Messages
    ) -> Entrant:
        player = agent.exact_name
        copy_key = player if agent.shipped_as else id(given)
        name = name or agent.name
        fingerprint = Fingerprint.of(agent.loaded_from if self._has_store else None)
        entrant = Entrant(name, player, copy_key, agent, agent, messages, fingerprint)
        entrant.digest = fingerprint.digest()
        supervision = self._options.supervision(messages)
        if process := process_of(agent):
            if self._options.is_remote:
                entrant.source = pickled(agent, name)  # with its state
            entrant.owners_supervision = process.supervision
            process.supervision = supervision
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
