"""The one driver behind `arena`, `compare`, `grade`, `rollout` and `dataset`.

Each of those says who plays, cuts the games into pieces, and adds up what comes back. A piece's
result depends only on the piece, so it does not matter who plays it, or when.
"""

import functools
import math
import numbers
import secrets
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ludo_agents.players.catalog import as_judge
from ludo_agents.players.master import Master
from ludo_agents.players.program import START_SECONDS
from ludo_agents.tournament import jobs
from ludo_agents.tournament.entrants import Entrant, is_ours
from ludo_agents.tournament.jobs import JUDGE, Crew, Job, Watch
from ludo_agents.tournament.referee import ON_FAULT
from ludo_agents.tournament.schedule import Piece
from ludo_agents.tournament.workers import Workers
from ludo_env.arrays.states import States
from ludo_env.bots.match import Course, Played
from ludo_env.engine.board import COLORS, NEIGHBOURS
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules, as_rules, running, switch_bits
from ludo_env.engine.switches import FIRST_HOUSE_BIT
from ludo_env.errors import LudoError
from ludo_env.support import threads as pool
from ludo_env.support.checks import brief, integer, one_of
from ludo_env.support.progress import bar

MAX_GAMES = 10**12
PIECE_GAMES = 2520  # large enough that threads seldom wait for the GIL
SLOW_PIECE_GAMES = 252  # where each roll costs much: the progress bar moves, and Ctrl-C is quick
MASTERS_PIECE_GAMES = 4
PIECES, LEAST_GAMES = 16, 16  # where an agent's speed is unknown: so many pieces, of that size
AHEAD = 512  # pieces that a user's executor is given at once, since its size is unknown


def _seconds(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) < 1e9:
        raise LudoError(f"{name} must be a number of seconds above 0, not {brief(value)}")
    return float(value)


@dataclass
class Conduct:
    """Who plays the pieces, and what becomes of faults. No result depends on the first."""

    threads: int
    progress: bool
    workers: int | None = None
    executor: Executor | None = None
    on_fault: str = "raise"
    move_seconds: float | None = None
    start_seconds: float = START_SECONDS

    def __post_init__(self) -> None:
        self.threads = pool.check_threads(self.threads)
        self.on_fault = one_of(self.on_fault, "on_fault", ON_FAULT)
        self.start_seconds = _seconds(self.start_seconds, "start_seconds")
        if self.move_seconds is not None:
            self.move_seconds = _seconds(self.move_seconds, "move_seconds")
        if self.workers is not None:
            self.workers = integer(self.workers, "workers", 1, pool.MAX_THREADS)
        if self.executor is not None and (self.workers or not hasattr(self.executor, "submit")):
            raise LudoError("executor must be a concurrent.futures.Executor, in place of workers")

    @property
    def is_shared(self) -> bool:
        return self.executor is not None or (self.workers or 1) > 1


def unusual(seats: Sequence[int], position: Position | str | None) -> dict[str, Any]:
    """What a result says of a start or a seating that its number of players does not imply."""
    if position:
        return {"position": str(position)}
    return {"colors": [COLORS[seat] for seat in seats]} if tuple(seats) in NEIGHBOURS else {}


class Driver:
    def __init__(self, rules: Rules | str, games: int, seed: int | None, conduct: Conduct) -> None:
        self.rules, self.games = as_rules(rules), integer(games, "games", 1, MAX_GAMES)
        self.seed, self.conduct = check_seed(seed), conduct
        self.entrants: dict[int, Entrant] = {}  # by number, with any judge
        self.position: Position | None = None  # from which the games go on, if not the opening

    def seat(self, players: Players | None) -> tuple[int, ...]:
        """Choose the seats, by default for two sides."""
        usual = 4 if self.rules.teams else 2
        self.seats = self.rules.start(usual if players is None else players).seats
        self.course = Course.opening(self.rules, self.seats)
        return self.seats

    def begin_at(self, position: Position | str) -> Position:
        """In place of `seat`: every game goes on from here."""
        self.position = position = running(self.rules, position)
        self.seats = position.seats
        self.course = Course.of(States.of(self.rules, [position]))
        return position

    def enter(self, agent: Any) -> Entrant:
        conduct, number = self.conduct, len(self.entrants.keys() - {JUDGE})
        limit = (conduct.move_seconds, conduct.start_seconds) if conduct.move_seconds else None
        self.entrants[number] = Entrant.of(agent, limit, conduct.on_fault != "raise")
        return self.entrants[number]

    def appoint(self, agent: Any) -> Entrant:
        """The judge, whose values the watchers get."""
        self.entrants[JUDGE] = judge = Entrant.of(agent)
        judge.bot = as_judge(judge.bot)[0]
        return judge

    def appoint_for_luck(self, judge: Any = None) -> None:
        """Any judge takes the luck out fairly. hard-1 is the quicker Hard, where it can play."""
        usual = "hard" if switch_bits(self.rules) >> FIRST_HOUSE_BIT else "hard-1"
        self.appoint(usual if judge is None else judge)

    @property
    def has_only_ours(self) -> bool:
        return all(is_ours(entrant.bot) for entrant in self.entrants.values())

    def most_games(self, usual: int) -> int:
        """In a piece. Each game of Master's takes seconds."""
        has_master = any(isinstance(entrant.bot, Master) for entrant in self.entrants.values())
        return min(usual, MASTERS_PIECE_GAMES) if has_master else usual

    def piece_games(self, usual: int) -> int:
        """A user's agent may be slow. Smaller pieces keep all workers busy with it."""
        fine = max(LEAST_GAMES, math.ceil(self.games / PIECES))
        return self.most_games(usual if self.has_only_ours else min(usual, fine))

    def play(
        self,
        pieces: Iterable[Piece],
        games: int,
        watch: Mapping[str, Watch],
        purpose: str = "arena",
        unit: str = " games",
    ) -> Generator[tuple[Piece, Played], None, None]:
        """Play pieces of so many games in all. The caller closes this, which ends every process."""
        conduct, key = self.conduct, seed_key(self.seed, purpose)
        job = Job(self.course, key, self.seed, conduct.on_fault, watch)
        with ExitStack() as stack:
            shown = stack.enter_context(bar(conduct.progress, total=games, unit=unit))
            if conduct.is_shared:
                ahead = 4 * conduct.workers if conduct.workers else AHEAD
                results = pool.in_order(self._afar(job, stack), pieces, ahead)
            else:
                results = self._here(job, pieces, stack)
            stack.callback(results.close)
            for piece, played in results:
                yield piece, played
                shown.update(len(piece.dice))

    def _here(
        self, job: Job, pieces: Iterable[Piece], stack: ExitStack
    ) -> Generator[tuple[Piece, Played], None, None]:
        stack.callback((crew := Crew()).close)
        crew.bots = {number: entrant.bot for number, entrant in self.entrants.items()}
        # One with memory would confuse the games of two pieces, which share their numbers.
        shares = all(bot.thread_safe and not bot.has_memory() for bot in crew.bots.values())
        if not shares or self.conduct.threads == 1:
            return ((piece, crew.play(job, piece)) for piece in pieces)
        submit = functools.partial(pool.submit, functools.partial(crew.play, job))
        return pool.in_order(submit, pieces, self.conduct.threads)

    def _afar(self, job: Job, stack: ExitStack) -> Callable[[Piece], Future[Played]]:
        packed = {number: entrant.packed for number, entrant in self.entrants.items()}
        executor = self.conduct.executor or stack.enter_context(Workers(self.conduct.workers or 1))
        stack.callback(jobs.dismiss, tournament := secrets.token_hex(8))

        def submit(piece: Piece) -> Future[Played]:
            needed = {number: packed[number] for number in {*piece.entrants, JUDGE} & packed.keys()}
            return executor.submit(jobs.play_afar, tournament, job, needed, piece)

        return submit

    def about(self, games: int) -> dict[str, Any]:
        """What every result says of its games."""
        about = {"rules": str(self.rules), "players": len(self.seats), "games": games}
        return about | {"seed": self.seed} | unusual(self.seats, self.position)
