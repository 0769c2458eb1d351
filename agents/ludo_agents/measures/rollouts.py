"""Which move is best in one position, and how sure that is."""

import itertools
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

import numpy as np

from ludo_agents.measures.standings import Account
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.reports import choices
from ludo_agents.reports.result import Result
from ludo_agents.stats.intervals import LuckFree
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.schedule import Piece
from ludo_agents.tournament.watchers import luck
from ludo_agents.value.lines import Lines, worths
from ludo_env.arrays.states import States
from ludo_env.engine.dice import seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, check_die
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array
from ludo_env.support.machine import cores

GAMES = 6**4  # every way in which the first four rolls can fall
WATCHED_PIECE_GAMES = 36
MAX_ROLLS = 10**6


class _Estimates:
    """The chances of some moves, and their differences on the same dice. Without any, by seat."""

    def __init__(self, moves: int, forfeits: bool) -> None:
        self.chances = [LuckFree(forfeits) for _ in range(moves or 4)]
        pairs = itertools.permutations(range(moves), 2)
        self.leads = {pair: LuckFree(forfeits, 2) for pair in pairs}

    def add(self, samples: Array) -> None:
        """`samples` is (lines, moves), or without any moves (lines, 4)."""
        for mean, column in zip(self.chances, samples.T, strict=True):
            mean.add(column)
        for (one, other), mean in self.leads.items():
            mean.add(samples[:, one] - samples[:, other])

    def chance(self, index: int) -> float:
        return min(max(self.chances[index].value, 0.0), 1.0)

    def by_seat(self, seats: tuple[int, ...]) -> dict[str, Any]:
        return {
            "chances": [self.chance(seat) for seat in range(4)],
            "intervals": [
                self.chances[s].interval() if s in seats else [0.0, 0.0] for s in range(4)
            ],
        }

    def by_move(self, pawns: list[int]) -> dict[str, Any]:
        best, *others = sorted(range(len(pawns)), key=lambda index: -self.chances[index].value)
        leads = {index: self.leads[best, index] for index in others}
        moves = [
            {
                "pawn": None if pawns[index] < 0 else pawns[index],
                "chance": self.chance(index),
                "interval": self.chances[index].interval(),
                "behind": min(max(leads[index].value, 0.0), 1.0) if index in leads else 0.0,
                "behind_interval": leads[index].interval(1, -1) if index in leads else [0.0, 0.0],
            }
            for index in (best, *others)
        ]
        return {"moves": moves}


def rollout(
    rules: Rules | str,
    position: Position | str,
    die: int | None = None,
    *,
    agent: Any = "hard",
    games: int = GAMES,
    seed: int | None = 0,
    rolls: int | None = None,
    judge: Any = "hard",
    threads: int | None = None,
    progress: bool = False,
    on_fault: str = "raise",
    move_seconds: float | None = None,
    start_seconds: float = START_SECONDS,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Play on from a position many times, with `agent` in every seat and the luck taken out.

    With a die, each different move gets so many `games`, all on the same dice. "moves" then has,
    best first, each one's "pawn", its "chance" and how far it is "behind" the best, with 95%
    intervals. Without a die, "chances" and "intervals" are by seat. All are from 0 to 1.

    `rolls` cuts each game short. The `judge` gives its chances there, and measures the luck.
    The last arguments are as for `arena`; it uses every core unless `threads` is given.
    """
    threads = cores() if threads is None else threads
    options = Options(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    with Driver(rules, games, seed, options) as driver:
        results = _so_far(driver, position, die, rolls, agent, judge, SLOW_PIECE_GAMES)
        return deque(results, maxlen=1).pop()


def by_hard(rules: Rules, position: Position, die: int | None) -> Iterator[Result]:
    """The usual rollout, with a result after every few games."""
    with Driver(rules, GAMES, 0, Options()) as driver:
        yield from _so_far(driver, position, die, None, "hard", "hard", WATCHED_PIECE_GAMES)


def _pieces(driver: Driver, starts: States, rolls: int | None, most: int) -> Iterator[Piece]:
    """A deal is one line from each start."""
    keys = np.full(len(starts), seed_key(driver.seed, "lines") >> 1, np.int64)
    for deals in driver.piece_sizes([0], for_ours=most).cut(driver.games, len(starts)):
        lines = Lines.of(starts, keys, deals, rolls)
        yield Piece((0,), deals, lines.dice, lines.lineups, starts=lines.starts)


def _so_far(
    driver: Driver,
    position: Position | str,
    die: int | None,
    rolls: int | None,
    agent: Any,
    judge: Any,
    piece_games: int,
) -> Iterator[Result]:
    position = driver.begin_at(position)
    die = None if die is None else check_die(die)
    rolls = None if rolls is None else integer(rolls, "rolls", 1, MAX_ROLLS)
    player = driver.enter(agent)
    judging = driver.appoint_for_luck(judge)
    rolled = States.of(driver.rules, [position], [die])
    starts, _, pawns = rolled.afterstates(distinct=True, passes=True)

    estimates = _Estimates(len(starts) if die else 0, driver.options.forfeits)
    account = Account(0)
    pieces = _pieces(driver, starts, rolls, piece_games)
    for piece, played in driver.play(pieces, driver.games * len(starts), {"luck": luck}, "rollout"):
        found = worths(played, len(starts))  # (deals, starts, 4), by seat
        estimates.add(found[:, :, position.turn] if die else found[:, 0])
        account.add(piece, played)
        result = {
            **(estimates.by_move(pawns.tolist()) if die else estimates.by_seat(position.seats)),
            **driver.about(piece.deals.stop),
            "die": die,
            "rolls": rolls,
            **account.faults(player.withdrawn),
            "name": player.name,
            "player": player.player,
            "judge": judging.name,
            "judge_player": judging.player,
        }
        yield Result(result, choices.rollout)
