"""The other end of `exec:`: any agent as a program. As a script, it is the host of a `Hosted`."""

import base64
import json
import os
import pickle
import sys
from collections import OrderedDict
from collections.abc import Iterable
from typing import IO, Any

import numpy as np

from ludo_agents.players import protocol
from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import as_bot
from ludo_agents.players.protocol import COMPILED, COMPILING, READY
from ludo_env.arrays.states import rows_of
from ludo_env.bots.bot import ask
from ludo_env.engine import core
from ludo_env.engine.dice import BITS, first_of, scramble
from ludo_env.errors import FaultError, LudoError
from ludo_env.support import jit
from ludo_env.support.blame import described
from ludo_env.support.checks import integer
from ludo_env.support.children import own_pipes

MAX_GAMES = 4096  # that an agent with memory may be in at once


class _Games:
    """Small numbers for a client's games, as an agent with memory expects them."""

    def __init__(self, bot: Agent) -> None:
        self.bot = bot
        self.known: OrderedDict[str, tuple[int, set[int]]] = OrderedDict()  # number and seats

    def number(self, name: str) -> int:
        if name not in self.known:
            is_full = len(self.known) == MAX_GAMES
            free = self.known.popitem(last=False)[1][0] if is_full else len(self.known)
            self.known[name] = free, set()
        self.known.move_to_end(name)
        return self.known[name][0]

    def announce(self, name: str, seat: int) -> None:
        number, seats = self.known[name]
        if seat not in seats and self.bot.has_memory():
            seats.add(seat)
            self.bot.on_new_games(np.array([number]), np.array([seat]))


def _answer(bot: Agent, fields: dict[str, Any], games: _Games | None) -> int:
    """Without `games`, the client is a `Hosted`, and says all that the agent needs."""
    if games:
        states = protocol.read_question(fields, games.number(name := str(fields.get("game"))))
        noise = scramble(integer(fields.get("seed", 0), "the seed", 0, BITS))
        games.announce(name, int(states.turn[0]))
    else:
        states, noise = protocol.read_question(fields, fields["game"]), fields["noise"]
    row = rows_of(states)[0].tolist()
    if core.only_move(row, row[core.LEGAL]) and bot.is_foreign:
        return first_of(row[core.LEGAL])
    return int(ask(bot, states, np.array([noise], np.int64))[0])


def serve(agent: Any, seed: int | None, lines: Iterable[bytes], out: IO[bytes]) -> None:
    """Answer each line, until they end. A seed of None is for the host, which is sent its seeds."""

    def say(data: bytes) -> None:
        out.write(data)
        out.flush()

    if has_notes := bool(os.environ.pop(protocol.NOTES, "")):
        jit.Waits.listener = lambda begins: say(protocol.note(COMPILING if begins else COMPILED))
    bot = as_bot(agent, seed)
    games = None if seed is None else _Games(bot)
    say(protocol.note(READY) * has_notes)
    for number, line in enumerate(lines, 1):
        try:
            if not line.strip():
                continue
            if not isinstance(fields := json.loads(line), dict):
                raise LudoError("expected a JSON object")
            if not games and "reseed" in fields:
                bot.seed(fields["reseed"])
            elif not games and "games" in fields:
                bot.on_new_games(np.array(fields["games"]), np.array(fields["seats"]))
            else:
                say(b"%d\n" % _answer(bot, fields, games))
        except FaultError as fault:
            if not has_notes or "die" not in fields:
                raise
            say(protocol.note("fault", fault))
        except (RecursionError, ValueError) as error:
            cause = error if isinstance(error, LudoError) else f"it is not JSON ({error})"
            raise LudoError(f"line {number}: {cause}") from None


def _host() -> None:
    lines, out = own_pipes()
    greeting = json.loads(lines.readline())
    sys.path[:] = greeting["path"]
    try:
        serve(pickle.loads(base64.b64decode(greeting["agent"])), None, lines, out)
    except Exception as error:
        sys.exit(str(error) if isinstance(error, LudoError) else described(error))


if __name__ == "__main__":
    _host()
