"""Is one agent better than another? Both get the same dice, and the luck is taken out."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Any

import numpy as np

from ludo_agents.players.program import START_SECONDS
from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Conduct, Driver
from ludo_agents.tournament.estimates import LuckFree, across_runs, looks
from ludo_agents.tournament.schedule import DICE_BITS, Piece, Schedule, one_against_the_rest
from ludo_agents.tournament.standings import Account
from ludo_agents.tournament.verdicts import more_games, verdict
from ludo_agents.tournament.watchers import luck
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.support.checks import flag
from ludo_env.support.machine import cores

A, B, THIRD = range(3)
LOOK_GAMES = 64  # in a piece, where the games may stop early


def _lineups(seats: tuple[int, ...], teams: bool, has_third: bool) -> list[list[int]]:
    """The lineups of each deal. Each gives the two agents the same standing, or has a mirror."""
    if has_third:
        return [one_against_the_rest(agent, THIRD, seats, teams) for agent in (A, B)]
    if len(seats) == 3:
        return [[A, B, A], [B, A, B]]
    return [[A, B, A, B] if len(seats) == 4 and not teams else [A, B]]


class _Duels:
    """Every run of one side against every run of the other, each pair on dice of its own."""

    def __init__(self, driver: Driver, sides: list[range], third: int | None) -> None:
        self.driver, self.pairs, self.third = driver, list(itertools.product(*sides)), third
        seats, teams = driver.seats, driver.rules.teams
        self.lineups = _lineups(seats, teams, third is not None)
        each = math.ceil(driver.games / len(self.lineups) / len(self.pairs))
        self.schedules = [Schedule(own, seats, teams, each, driver.seed) for own in self.lineups]
        forfeits = driver.conduct.on_fault == "forfeit"
        # For each pair: A's win rate, B's, and their difference.
        self.means = [[LuckFree(forfeits, scale) for scale in (1, 1, 2)] for _ in self.pairs]
        self.accounts: dict[int, Account] = defaultdict(Account)
        self.games = 0

    def _pieces(self, games: int) -> Iterator[Piece]:
        for index, pair in enumerate(self.pairs):
            for same_deals in zip(*(own.pieces(games) for own in self.schedules), strict=True):
                for piece, lineup in zip(same_deals, self.lineups, strict=True):
                    entrants = [(*pair, self.third or 0)[agent] for agent in lineup]
                    yield piece._replace(entrants=entrants, dice=piece.dice + (index << DICE_BITS))

    def play(self, stop_early: bool) -> float:
        """Returns the risk of a false verdict that the last look at the results may take."""
        driver, schedule = self.driver, self.schedules[0]
        step = LOOK_GAMES if stop_early else driver.piece_games(SLOW_PIECE_GAMES)
        risks, last = looks(schedule.deals, step // schedule.size if stop_early else schedule.deals)
        planned = schedule.games * len(self.schedules) * len(self.pairs)
        with closing(driver.play(self._pieces(step), planned, {"luck": luck})) as results:
            for same_deals in zip(*[results] * len(self.lineups), strict=True):
                found = defaultdict(list)
                for (piece, played), lineup in zip(same_deals, self.lineups, strict=True):
                    by_place = piece.by_deal(played.wins - played.found["luck"])
                    for agent in set(lineup):
                        found[agent].append(by_place[:, lineup.index(agent)])
                    for number in set(piece.entrants):
                        self.accounts[number].add(piece, played, number)
                    self.games += len(piece.dice)
                a, b = (np.mean(found[agent], axis=0) for agent in (A, B))
                means = self.means[piece.dice[0] >> DICE_BITS]
                for mean, samples in zip(means, (a, b, a - b), strict=True):
                    mean.add(samples)
                risk = risks.get(means[-1].count)
                if risk and abs(means[-1].value) > means[-1].half(risk):
                    return risk
        return last


def _estimate(rate: float, half: float) -> dict[str, Any]:
    return {"win_rate": rate, "interval": np.clip([rate - half, rate + half], 0, 1).tolist()}


def _side(driver: Driver, duels: _Duels, numbers: range, side: int) -> list[dict[str, Any]]:
    """Each run's name, win rate and faults."""
    entries = []
    for number in numbers:
        own = [m[side] for pair, m in zip(duels.pairs, duels.means, strict=True) if number in pair]
        entrant, rate = driver.entrants[number], float(np.mean([mean.value for mean in own]))
        half = math.hypot(*(mean.half() for mean in own)) / len(own)
        about = {"name": entrant.name, "player": entrant.player}
        entries.append(about | _estimate(rate, half) | duels.accounts[number].entry())
    return entries


def _group(runs: list[dict[str, Any]]) -> dict[str, Any]:
    if len(runs) == 1:
        return runs[0]
    rates, name = [run["win_rate"] for run in runs], f"{runs[0]['name']} and {len(runs) - 1} more"
    rate, half = float(np.mean(rates)), across_runs(np.array(rates)[:, None])
    return {"name": name, "player": name, **_estimate(rate, half), "runs": runs}


def compare(
    a: Any,
    b: Any,
    rules: Rules | str = "classic",
    players: Players | None = 2,
    games: int = 10_000,
    seed: int | None = 0,
    against: Any = None,
    *,
    threads: int | None = None,
    progress: bool = False,
    stop_early: bool = False,
    judge: Any = None,
    on_fault: str = "raise",
    move_seconds: float | None = None,
    start_seconds: float = START_SECONDS,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """The win rate of `a` less that of `b`, in points, with its 95% interval and a verdict.

    They play each other, or with `against` each plays copies of that agent. A win rate is a
    seat's, or under teams a side's; there `players` may stay at 2, for the two sides.
    Either may be a list of runs that differ in their seeds: the interval is then across those.
    `stop_early` ends the games once the verdict is clear. The last arguments are as for `arena`.
    """
    threads = cores() if threads is None else threads
    conduct = Conduct(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    driver = Driver(rules, games, seed, conduct)
    driver.seat(None if driver.rules.teams and players == 2 else players)
    groups: list[Sequence[Any]] = [
        own if isinstance(own, list | tuple) else [own] for own in (a, b)
    ]
    shape = len(groups[A]), len(groups[B])
    if 0 in shape:
        raise LudoError("a group to compare needs one run or more")
    if flag(stop_early, "stop_early") and shape != (1, 1):
        raise LudoError("stop_early is for two agents: more games do not settle how runs differ")
    entrants = [driver.enter(agent) for group in groups for agent in group]
    third = None if against is None else driver.enter(against)
    driver.appoint_for_luck(judge)
    sides = [range(shape[A]), range(shape[A], sum(shape))]
    duels = _Duels(driver, sides, sum(shape) if third else None)
    risk = duels.play(stop_early)

    differences = [means[-1] for means in duels.means]
    values = np.reshape([own.value for own in differences], shape)
    half = math.hypot(*(own.half(risk) for own in differences)) / len(differences)  # of the dice
    half = half if shape == (1, 1) else max(half, across_runs(values))
    points = 100 * float(values.mean())
    low, high = np.clip([points - 100 * half, points + 100 * half], -100, 100).tolist()
    better = "a" if low > 0 else "b" if high < 0 else None
    is_open = not better and shape == (1, 1)
    result: dict[str, Any] = {
        "difference": points,
        "interval": (low, high),
        "better": better,
        "more_games": more_games(duels.games, points, 100 * half) if is_open else None,
        "a": _group(_side(driver, duels, sides[A], A)),
        "b": _group(_side(driver, duels, sides[B], B)),
        "against": third.name if third else None,
        "against_player": third.player if third else None,
    }
    are_runs = not any(own.bot.shipped_as for own in entrants)
    result |= driver.about(duels.games) | {"verdict": verdict(result, are_runs)}
    return Result(result, matches.comparison)
