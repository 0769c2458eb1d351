"""Is one agent better than another? Both get the same dice, and the luck is taken out."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.measures.standings import Account
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.stats.intervals import LuckFree, across_runs, looks
from ludo_agents.stats.verdicts import more_games, verdict, verdict_on_groups
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.schedule import (
    DICE_BITS,
    Piece,
    PieceSizes,
    Schedule,
    one_against_the_rest,
)
from ludo_agents.tournament.watchers import luck
from ludo_env.bots.match import Played
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.support.checks import flag
from ludo_env.support.jit import Array
from ludo_env.support.machine import cores

A, B, THIRD = range(3)  # the roles
LOOK_GAMES = 64  # in a piece, where the games may stop early


def _groups(seats: tuple[int, ...], teams: bool, has_third: bool) -> list[list[int]]:
    """The roles that meet on each deal. A and B have the same standing, or there is a mirror."""
    if has_third:
        return [one_against_the_rest(role, THIRD, seats, teams) for role in (A, B)]
    if len(seats) == 3:
        return [[A, B, A], [B, A, B]]
    return [[A, B, A, B] if len(seats) == 4 and not teams else [A, B]]


class _Duel(NamedTuple):
    """One run of each side. The means are of their wins without luck, by deal."""

    numbers: tuple[int, int]
    rates: tuple[LuckFree, LuckFree]
    difference: LuckFree


class _Duels:
    """Every run of one side against every run of the other, each pair on dice of its own."""

    def __init__(self, driver: Driver, sides: list[range], third: int | None) -> None:
        self.driver = driver
        self.sides = sides
        self.third = third
        self.games = 0
        self.accounts = {number: Account(number) for number in driver.entrants}
        forfeits = driver.options.forfeits
        self.duels = [
            _Duel((a, b), (LuckFree(forfeits), LuckFree(forfeits)), LuckFree(forfeits, scale=2))
            for a, b in itertools.product(*sides)
        ]
        seats = driver.seats
        teams = driver.rules.teams
        self.groups = _groups(seats, teams, third is not None)
        each = math.ceil(driver.games / len(self.groups) / len(self.duels))
        self.schedules = [Schedule(roles, seats, teams, each, driver.seed) for roles in self.groups]

    def _pieces(self, sizes: PieceSizes) -> Iterator[Piece]:
        """Those of all groups with the same deals follow each other."""
        size = self.schedules[0].size
        for index, duel in enumerate(self.duels):
            by_role = (*duel.numbers, self.third or 0)
            for deals in sizes.cut(self.schedules[0].deals, size):
                for roles, schedule in zip(self.groups, self.schedules, strict=True):
                    piece = schedule.piece(tuple(range(size)), deals)
                    entrants = [by_role[role] for role in roles]
                    yield piece._replace(entrants=entrants, dice=piece.dice + (index << DICE_BITS))

    def play(self, stop_early: bool) -> float:
        """Returns the risk of a false verdict that the last look at the results may take."""
        driver = self.driver
        schedule = self.schedules[0]
        if stop_early:
            sizes = PieceSizes(LOOK_GAMES, LOOK_GAMES)
            risks, last_risk = looks(schedule.deals, LOOK_GAMES // schedule.size)
        else:
            sizes = driver.piece_sizes(driver.entrants, for_ours=SLOW_PIECE_GAMES)
            risks, last_risk = looks(schedule.deals, schedule.deals)
        planned = schedule.games * len(self.schedules) * len(self.duels)
        results = driver.play(self._pieces(sizes), planned, {"luck": luck})
        for first in results:
            same_deals = [first, *itertools.islice(results, len(self.groups) - 1)]
            difference = self._add(same_deals).difference
            risk = risks.get(difference.count)
            if risk and abs(difference.value) > difference.half(risk):
                return risk
        return last_risk

    def _add(self, same_deals: list[tuple[Piece, Played]]) -> _Duel:
        wins: dict[int, list[Array]] = defaultdict(list)  # by role: (deals,) from each group
        for (piece, played), roles in zip(same_deals, self.groups, strict=True):
            by_place = piece.by_deal(played.wins - played.found["luck"])
            for role in set(roles):
                wins[role].append(by_place[:, roles.index(role)])
            for number in set(piece.entrants):
                self.accounts[number].add(piece, played)
            self.games += len(piece.dice)
        duel: _Duel = self.duels[piece.dice[0] >> DICE_BITS]
        wins_of_a = np.mean(wins[A], axis=0)
        wins_of_b = np.mean(wins[B], axis=0)
        duel.rates[A].add(wins_of_a)
        duel.rates[B].add(wins_of_b)
        duel.difference.add(wins_of_a - wins_of_b)
        return duel

    def differences(self) -> Array:
        """(A's runs, B's runs): A's win rate less B's."""
        values = [duel.difference.value for duel in self.duels]
        return np.reshape(values, [len(side) for side in self.sides])

    def half_from_dice(self, risk: float) -> float:
        """Half of the mean difference's interval, for these very runs."""
        return math.hypot(*(duel.difference.half(risk) for duel in self.duels)) / len(self.duels)

    def half_from_seeds(self) -> float:
        """The same, where the runs stand for all that other seeds would give."""
        return across_runs(self.differences())

    def entry(self, number: int, side: int) -> dict[str, Any]:
        """A run's name, win rate and faults."""
        means = [duel.rates[side] for duel in self.duels if duel.numbers[side] == number]
        rate = float(np.mean([mean.value for mean in means]))
        half = math.hypot(*(mean.half() for mean in means)) / len(means)
        entrant = self.driver.entrants[number]
        account = self.accounts[number]
        return {
            "name": entrant.name,
            "player": entrant.player,
            **_estimate(rate, half),
            **account.time(),
            **account.faults(entrant.withdrawn),
        }


def _estimate(rate: float, half: float) -> dict[str, Any]:
    return {"win_rate": rate, "interval": np.clip([rate - half, rate + half], 0, 1).tolist()}


def _side(runs: list[dict[str, Any]]) -> dict[str, Any]:
    if len(runs) == 1:
        return runs[0]
    name = f"{runs[0]['name']} and {len(runs) - 1} more"
    rates = np.array([run["win_rate"] for run in runs])
    estimate = _estimate(float(rates.mean()), across_runs(rates[:, None]))
    return {"name": name, "player": name, **estimate, "runs": runs}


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
    options = Options(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    runs_of_a: Sequence[Any] = a if isinstance(a, list | tuple) else [a]
    runs_of_b: Sequence[Any] = b if isinstance(b, list | tuple) else [b]
    runs = [*runs_of_a, *runs_of_b]
    sides = [range(len(runs_of_a)), range(len(runs_of_a), len(runs))]
    if not all(sides):
        raise LudoError("a group to compare needs one run or more")
    if flag(stop_early, "stop_early") and len(runs) > 2:
        raise LudoError("stop_early is for two agents: more games do not settle how runs differ")

    with Driver(rules, games, seed, options) as driver:
        driver.seat(None if driver.rules.teams and players == 2 else players)
        entrants = [driver.enter(agent) for agent in runs]
        third = None if against is None else driver.enter(against)
        driver.appoint_for_luck(judge)
        duels = _Duels(driver, sides, len(runs) if third else None)
        risk = duels.play(stop_early)

    result: dict[str, Any] = {
        **_difference(duels, risk),
        "a": _side([duels.entry(number, A) for number in sides[A]]),
        "b": _side([duels.entry(number, B) for number in sides[B]]),
        "against": third.name if third else None,
        "against_player": third.player if third else None,
        **driver.about(duels.games),
    }
    names = matches.shown(result["a"]), matches.shown(result["b"])
    if len(runs) > 2:
        dice_blur_it = duels.half_from_dice(risk) > duels.half_from_seeds()
        result["verdict"] = verdict_on_groups(result, names, dice_blur_it)
    else:
        are_runs = not any(entrant.agent.shipped_as for entrant in entrants)
        result["verdict"] = verdict(result, names, are_runs)
    return Result(result, matches.comparison)


def _difference(duels: _Duels, risk: float) -> dict[str, Any]:
    """In points, with its interval and what that shows."""
    half = duels.half_from_dice(risk)
    are_groups = len(duels.duels) > 1
    if are_groups:
        half = max(half, duels.half_from_seeds())
    points = 100 * float(duels.differences().mean())
    low, high = np.clip([points - 100 * half, points + 100 * half], -100, 100).tolist()
    better = "a" if low > 0 else "b" if high < 0 else None
    more_would_help = not better and not are_groups
    return {
        "difference": points,
        "interval": (low, high),
        "better": better,
        "more_games": more_games(duels.games, points, 100 * half) if more_would_help else None,
    }
