"""Playing one piece of a tournament, in whichever thread, process or machine it lands."""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import as_judge
from ludo_agents.players.program import Program
from ludo_agents.tournament.entrants import Entrant, is_ours
from ludo_agents.tournament.referee import Referee
from ludo_agents.tournament.schedule import Piece
from ludo_agents.value.evaluator import Evaluator
from ludo_env.bots.bot import announce
from ludo_env.bots.match import Course, Match, Played, Watcher
from ludo_env.engine.dice import seed_key
from ludo_env.support import jit

Watch: TypeAlias = Callable[[Piece, Evaluator], Watcher]  # the second is the judge's chances

JUDGE = -1  # among the entrants' numbers
MAX_PROGRAMS = 32  # that one crew keeps running
IDLE_SECONDS = 1.0  # after which a worker, which is told of no end, stops a tournament's programs


class Job(NamedTuple):
    """What all pieces of a tournament share."""

    course: Course  # unless a piece has its own
    key: int
    seed: int
    on_fault: str
    watch: Mapping[str, Watch]


class Crew:
    """The loaded agents of a tournament, by their numbers."""

    def __init__(self) -> None:
        self.bots: dict[int, Agent] = {}
        self._running: OrderedDict[Program, None] = OrderedDict()  # the latest to play come last

    def play(self, job: Job, piece: Piece) -> Played:
        # Each piece seeds anew, so that it does not matter which others its agents have played.
        since = f" from {piece.dice[0]}" if piece.dice[0] else ""
        seated: dict[int, Agent | Referee] = {}
        for place, number in enumerate(dict.fromkeys(piece.entrants)):
            seated[number] = bot = self.bots[number]
            if not is_ours(bot):
                seated[number] = bot if job.on_fault == "raise" else Referee(bot, len(piece.dice))
                seated[number].seed(seed_key(job.seed, f"entrant {place}{since}"))
            if isinstance(bot, Program):
                # It counts on from the group's earlier games, wherever those were played.
                earlier = piece.deals[0] * piece.turns
                bot.last_game = seed_key(job.seed, f"games of {piece.entrants}") + earlier
                self._running[bot] = self._running.pop(bot, None)
        while len(self._running) > MAX_PROGRAMS:
            self._running.popitem(last=False)[0].close()
        chances = self._judge(seed_key(job.seed, f"judge{since}"), piece)
        watchers = {name: watch(piece, chances) for name, watch in job.watch.items()}
        bots, forfeits = [seated[number] for number in piece.entrants], job.on_fault == "forfeit"
        games = piece.course or job.course, job.key, piece.dice, piece.lineups
        return Match(bots, *games, forfeits, watchers, chances).play()

    def _judge(self, seed: int, piece: Piece) -> Evaluator:
        """It is told of every game, with all the seats."""
        if JUDGE not in self.bots:
            return lambda states: states.seated
        judge, chances = as_judge(self.bots[JUDGE], seed)
        everyone = np.arange(len(piece.dice), dtype=np.int64)
        announce([(0, judge)], everyone, piece.lineups.clip(max=0))
        return chances

    def close(self) -> None:
        while self._running:
            self._running.popitem()[0].close()


class _Spare:
    """A worker's crews between two pieces. Those of its latest tournaments stay loaded."""

    TOURNAMENTS = 4

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._crews: OrderedDict[str, list[tuple[Crew, threading.Timer]]] = OrderedDict()

    def take(self, tournament: str) -> Crew | None:
        with self._lock:
            if not self._crews.get(tournament):
                return None
            crew, timer = self._crews[tournament].pop()
        timer.cancel()
        timer.join()
        return crew

    def put(self, tournament: str, crew: Crew) -> None:
        timer = threading.Timer(IDLE_SECONDS, crew.close)
        timer.daemon = True
        timer.start()
        with self._lock:
            self._crews[tournament] = [*self._crews.pop(tournament, []), (crew, timer)]
            if len(self._crews) > self.TOURNAMENTS:
                self._crews.popitem(last=False)


_spare = _Spare()


def play_afar(tournament: str, job: Job, packed: Mapping[int, bytes], piece: Piece) -> Played:
    """What an executor runs. `packed` has the entrants that this piece needs."""
    crew = _spare.take(tournament) or Crew()
    try:
        for number in packed.keys() - crew.bots.keys():
            crew.bots[number] = Entrant.of(pickle.loads(packed[number])).bot
        jit.compiles(jit.LARGE_BATCH)  # more pieces will follow, however small this one is
        return crew.play(job, piece)
    finally:
        _spare.put(tournament, crew)


def dismiss(tournament: str) -> None:
    """End the programs that an executor's threads have started in this process."""
    while crew := _spare.take(tournament):
        crew.close()
