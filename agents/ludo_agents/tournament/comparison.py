"""Is one agent better than another? Both get the same dice, and the luck is taken out."""

import math
from typing import Any

import numpy as np
from tqdm import tqdm

from ludo_agents.players.catalog import load, luck_judge
from ludo_agents.tournament.arena import MAX_GAMES, SLOW_PIECE_GAMES, runs_in_threads
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.reports import shown
from ludo_agents.tournament.schedule import Piece, Schedule, one_against_the_rest
from ludo_agents.tournament.watchers import Luck
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules, as_rules, opening
from ludo_env.envs.opponents import exact_name
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array
from ludo_env.support.machine import cores
from ludo_env.support.threads import check_threads, in_order

A, B, THIRD = range(3)
FINEST = 0.1  # points: no more games are asked for than would show this much


def _lineups(seats: tuple[int, ...], teams: bool, has_third: bool) -> list[list[int]]:
    """The tables of each deal. Each gives the two agents the same standing, or has a mirror."""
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

    They share a table, or with `against` each meets a table of that agent. A win rate is a
    seat's, or under teams a side's; there `players` may stay at 2, for the two sides.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    games = integer(games, "games", 1, MAX_GAMES)
    if players is None or (rules.teams and players == 2):
        players = 4 if rules.teams else 2
    start, seats = opening(rules, players), rules.start(players).seats
    given = [a, b] if against is None else [a, b, against]
    bots = [load(agent, seed_key(seed, f"entrant {i}"))._as_bot() for i, agent in enumerate(given)]
    threads = check_threads(cores() if threads is None else threads)
    lineups = _lineups(seats, rules.teams, against is not None)
    each = math.ceil(games / len(lineups))
    schedules = [Schedule(lineup, seats, rules.teams, each, seed) for lineup in lineups]
    judge = luck_judge(rules)

    def play(pieces: tuple[Piece, ...]) -> Array:
        """(deals, 2): the two win rates."""
        rates: tuple[list[Array], ...] = ([], [], [])
        for lineup, piece in zip(lineups, pieces, strict=True):
            seated = [bots[agent] for agent in lineup]
            match = Match(seated, start, seed_key(seed, "arena"), piece.dice, piece.lineups)
            match.play([luck := Luck(judge, len(piece.dice))])
            by_place = piece.by_deal(match.winners - luck.total)
            for agent in set(lineup):
                rates[agent].append(by_place[:, lineup.index(agent)])
        return np.stack([np.mean(rates[agent], axis=0) for agent in (A, B)], axis=1)

    both, difference = (Mean(), Mean()), Mean()
    played = sum(schedule.games for schedule in schedules)
    work = zip(*(schedule.pieces(SLOW_PIECE_GAMES) for schedule in schedules), strict=True)
    with tqdm(total=played, unit=" games", disable=not progress, leave=False) as bar:
        for rates in in_order(play, work, threads if all(map(runs_in_threads, bots)) else 1):
            for agent in (A, B):
                both[agent].add(rates[:, agent])
            difference.add(rates[:, A] - rates[:, B])
            bar.update(len(rates) * played // schedules[0].deals)

    points, (low, high) = 100 * difference.value, (100 * x for x in difference.interval(1, -1))
    better = "a" if low > 0 else "b" if high < 0 else None
    needed = played * ((high - low) / 2 / max(abs(points), FINEST)) ** 2
    more = max(needed - played, played / 10, 1)
    result = {
        "difference": points,
        "interval": (low, high),
        "better": better,
        "more_games": None if better else int(round(more, 1 - int(math.log10(more)))) or 1,
        **{
            key: {
                "name": bot.name,
                "player": exact_name(bot),
                "win_rate": mean.value,
                "interval": mean.interval(),
            }
            for key, bot, mean in zip("ab", bots, both, strict=False)
        },
        "against": None if against is None else bots[THIRD].name,
        "against_player": None if against is None else exact_name(bots[THIRD]),
        "rules": str(rules),
        "players": len(seats),
        "games": played,
        "seed": seed,
    }
    return result | {"verdict": _verdict(result)}
