"""Is one agent better than another? Both get the same dice, and the luck is taken out."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.reports import shown
from ludo_agents.tournament.schedule import Schedule, one_against_the_rest
from ludo_agents.tournament.watchers import Luck
from ludo_env.engine.rules import Players, Rules
from ludo_env.support.jit import Array
from ludo_env.support.machine import cores

A, B, THIRD = range(3)
FINEST = 0.1  # points: no more games are asked for than would show this much


def _lineups(seats: tuple[int, ...], teams: bool, has_third: bool) -> list[list[int]]:
    """The lineups of each deal. Each gives the two agents the same standing, or has a mirror."""
    if has_third:
        return [one_against_the_rest(agent, THIRD, seats, teams) for agent in (A, B)]
    if len(seats) == 3:
        return [[A, B, A], [B, A, B]]
    return [[A, B, A, B] if len(seats) == 4 and not teams else [A, B]]


def _verdict(result: dict[str, Any]) -> str:
    low, high = result["interval"]
    if result["better"]:
        better, worse = (shown(result[key]) for key in ("ab" if low > 0 else "ba"))
        least, most = sorted(map(abs, (low, high)))
        size = abs(result["difference"])
        return f"{better} is better than {worse}, by {size:.2f} points ({least:.2f} to {most:.2f})."
    size = max(abs(result["difference"]), FINEST)
    return (
        f"No verdict: {shown(result['a'])} less {shown(result['b'])} lies between {low:+.2f} and "
        f"{high:+.2f} points. A difference of {size:.2f} would take about "
        f"{result['more_games']:,} more games to show."
    )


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
) -> dict[str, Any]:
    """The win rate of `a` less that of `b`, in points, with its 95% interval and a verdict.

    They play each other, or with `against` each plays copies of that agent. A win rate is a
    seat's, or under teams a side's; there `players` may stay at 2, for the two sides.
    """
    driver = Driver(rules, games, seed, cores() if threads is None else threads, progress)
    teams = driver.rules.teams
    seats = driver.seat(None if teams and players == 2 else players)
    bots = list(map(driver.enter, [a, b] if against is None else [a, b, against]))
    lineups = _lineups(seats, teams, against is not None)
    each = math.ceil(driver.games / len(lineups))
    schedules = [Schedule(lineup, seats, teams, each, driver.seed) for lineup in lineups]
    judge, played = driver.luck_judge(), sum(schedule.games for schedule in schedules)
    pieces = (
        piece._replace(entrants=lineup)
        for same_deals in zip(*(own.pieces(SLOW_PIECE_GAMES) for own in schedules), strict=True)
        for piece, lineup in zip(same_deals, lineups, strict=True)
    )

    both, difference = (Mean(), Mean()), Mean()
    found: dict[int, list[Array]] = defaultdict(list)  # each agent's win rates in the latest deals
    for piece, match, (luck,) in driver.play(pieces, played, lambda p: [Luck(judge, len(p.dice))]):
        by_place = piece.by_deal(match.winners - luck.total)
        for agent in set(piece.entrants):
            found[agent].append(by_place[:, piece.entrants.index(agent)])
        if piece.entrants is lineups[-1]:
            rates = [np.mean(found.pop(agent), axis=0) for agent in (A, B)]
            both[A].add(rates[A])
            both[B].add(rates[B])
            difference.add(rates[A] - rates[B])
            found.clear()

    points, (low, high) = 100 * difference.value, (100 * x for x in difference.interval(1, -1))
    better = "a" if low > 0 else "b" if high < 0 else None
    needed = played * ((high - low) / 2 / max(abs(points), FINEST)) ** 2
    more = max(needed - played, played / 10, 1)
    result: dict[str, Any] = {
        "difference": points,
        "interval": (low, high),
        "better": better,
        "more_games": None if better else int(round(more, 1 - int(math.log10(more)))) or 1,
    }
    for key, bot, mean in zip("ab", bots, both, strict=False):
        estimate = {"win_rate": mean.value, "interval": mean.interval()}
        result[key] = {"name": bot.name, "player": bot.exact_name, **estimate}
    result["against"] = None if against is None else bots[THIRD].name
    result["against_player"] = None if against is None else bots[THIRD].exact_name
    return result | driver.about(played) | {"verdict": _verdict(result)}
