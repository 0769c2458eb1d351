"""The other end of `exec:`: any agent as a program."""

import itertools
import json
import math
from collections import OrderedDict
from contextlib import closing
from typing import IO, Any

import numpy as np

from ludo_agents.catalog import as_bot, with_values
from ludo_agents.outside import protocol
from ludo_agents.outside.protocol import MAX_LINE
from ludo_agents.players.agent import Agent
from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core
from ludo_env.engine.dice import BITS, first_of
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.checks import integer

MAX_GAMES = 4096  # that an agent with memory may be in at once


class _Games:
    """Small numbers for a client's games, as an agent with memory expects them."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._numbers: OrderedDict[str, int] = OrderedDict()  # by name; the latest come last
        self._seats: dict[int, set[int]] = {}  # by number: those that the agent has been told of

    def number(self, name: str) -> int:
        if name not in self._numbers:
            free = len(self._numbers)
            if free == MAX_GAMES:
                _, free = self._numbers.popitem(last=False)
            self._numbers[name] = free
            self._seats[free] = set()
        self._numbers.move_to_end(name)
        return self._numbers[name]

    def announce(self, number: int, seat: int) -> None:
        if self._agent.has_memory() and seat not in self._seats[number]:
            self._seats[number].add(seat)
            self._agent.on_new_games(np.array([number]), np.array([seat]))


class _Server:
    def __init__(self, agent: Agent, as_json: bool) -> None:
        self._agent = agent
        self._as_json = as_json
        self._valued = with_values(agent)
        self._games = _Games(agent)

    def answer(self, line: bytes) -> bytes:
        fields = _fields_of(line)
        game = self._games.number(str(fields.get("game")))
        states = protocol.read_question(fields, game)
        if fields.get("seed") is not None:
            self._agent.seed(integer(fields["seed"], "the seed", 0, BITS))
        self._games.announce(game, int(states.turn[0]))
        pawn = self._pawn(states)
        if not self._as_json:
            return b"%d\n" % pawn
        answer = {"id": fields["id"]} if "id" in fields else {}
        answer["pawn"] = None if pawn == core.NO_PAWN else pawn
        if self._valued:
            answer["chances"] = self._chances(states)
        return protocol.line_of(answer)

    def _pawn(self, states: States) -> int:
        row = rows_of(states)[0].tolist()
        legal = row[core.LEGAL]
        if not legal or (self._agent.is_foreign and core.only_move(row, legal)):
            return first_of(legal)
        return int(self._agent.moves(states)[0])

    def _chances(self, states: States) -> list[float | None]:
        """The mover's, after each pawn's move. None for a pawn that may not move."""
        assert self._valued
        (chances,) = self._valued.move_chances(states)
        return [None if math.isnan(chance) else chance for chance in chances.tolist()]


def _fields_of(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE:
        raise LudoError(f"it is longer than {MAX_LINE >> 10} KiB")
    try:
        fields = json.loads(line)
    except (RecursionError, ValueError) as error:
        raise LudoError(f"it is not JSON ({error})") from None
    if not isinstance(fields, dict):
        raise LudoError("expected a JSON object")
    return fields


def serve(agent: Any, seed: int, questions: IO[bytes], out: IO[bytes], as_json: bool) -> None:
    """Answer each line, until they end."""
    with closing(as_bot(agent, seed)) as bot:
        server = _Server(bot, as_json)
        for number in itertools.count(1):
            line = questions.readline(MAX_LINE + 1)
            if not line:
                return
            if line.isspace():
                continue
            try:
                out.write(server.answer(line))
            except AgentError:
                raise
            except LudoError as error:
                raise LudoError(f"line {number}: {error}") from None
            out.flush()
