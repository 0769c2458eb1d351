"""The arena: win rates, habits and ratings, from games in every order of seats, on shared dice."""

import logging
import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_agents.tournament import match
from ludo_agents.tournament.driver import PIECE_GAMES, SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.ratings import Ratings
from ludo_agents.tournament.reports import Reports
from ludo_agents.tournament.schedule import Piece, Schedule
from ludo_agents.tournament.watchers import Luck, Scribe
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.support.files import PathLike

MAX_AGENTS = 32

_log = logging.getLogger("ludo_agents")


class _Score:
    """One agent's running results."""

    def __init__(self) -> None:
        self.wins, self.without_luck = Mean(), Mean()
        self.tally = np.zeros(6, np.int64)

    def entry(self, bot: Agent, games_a_deal: int) -> dict[str, Any]:
        counts = self.tally.tolist()

        def share(taken: int, offers: int) -> float | None:
            return counts[taken] / counts[offers] if counts[offers] else None

        entry = {
            "name": bot.name,
            "player": bot.exact_name,
            "games": self.wins.count * games_a_deal,
            "win_rate": self.wins.value,
            "interval": self.wins.wilson(),
            "takes_capture": share(match.CAPTURES_TAKEN, match.CAPTURE_OFFERS),
            "stops_in_reach": share(match.DANGERS_TAKEN, match.DANGER_OFFERS),
        }
        if self.without_luck.count:
            entry["without_luck"] = {
                "win_rate": self.without_luck.value,
                "interval": self.without_luck.interval(),
                "saving": self.wins.variance / self.without_luck.variance,
            }
        return entry


def _kind(given: Any, agent: Agent) -> Hashable:
    """What copies of one agent have in common."""
    if agent.shipped_as:
        return agent.exact_name
    return str(given) if isinstance(given, str | os.PathLike) else id(given)


def arena(
    agents: Sequence[Any],
    rules: Rules | str = "classic",
    games: int = 10_000,
    seed: int | None = 0,
    *,
    players: Players | None = None,
    threads: int = 1,
    luck: bool = False,
    records: PathLike | None = None,
    csv: PathLike | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play agents against each other, and return what `ludo arena --json` prints.

    `agents` are anything that `load` takes. With more of them than `players`, every group that
    they can form plays, and each gets a rating. `games` is rounded up to whole deals.
    Under teams, four agents are two pairs: the first two against the last two. Any other number
    of agents each play both seats of a side.
    `luck` adds an estimate with the dice's luck taken out. `records` is a folder for each game's
    record, and `csv` a file with a row for each game.
    """
    driver = Driver(rules, games, seed, threads, progress)
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= MAX_AGENTS:
        raise LudoError(f"an arena needs a list of 2 to {MAX_AGENTS} agents")
    teams = driver.rules.teams
    seats = driver.seat(len(agents) if players is None and len(agents) in (3, 4) else players)
    if len(seats) > len(agents) and not teams:
        raise LudoError(f"{len(seats)} seats need as many agents, not {len(agents)}; repeat a name")
    bots = list(map(driver.enter, agents))
    schedule = Schedule(list(map(_kind, agents, bots)), seats, teams, driver.games, driver.seed)
    if schedule.games > 1.1 * driver.games + schedule.size:
        _log.warning(
            f"{len(agents)} agents form {len(schedule.groups):,} groups, and each plays whole "
            f"deals: that makes {schedule.games:,} games, not {games:,}."
        )
    judge = driver.luck_judge() if luck else None

    def watch(piece: Piece) -> tuple[Luck | None, Scribe | None]:
        size = len(piece.dice)
        return Luck(judge, size) if judge else None, None if records is None else Scribe(size)

    scores, ratings, first_wins = [_Score() for _ in bots], Ratings(len(bots)), Mean()
    slow = luck or records is not None or any(bot.slow for bot in bots)
    pieces = schedule.pieces(SLOW_PIECE_GAMES if slow else PIECE_GAMES)
    with Reports(seats, driver.seed, records, csv) as reports:
        for piece, played, (lucks, scribe) in driver.play(pieces, schedule.games, watch):
            wins = piece.by_deal(played.winners)
            ratings.add(piece.group, wins * schedule.size)
            won_first = np.take_along_axis(played.winners, played.firsts[:, None], axis=1)
            first_wins.add(won_first.reshape(-1, schedule.size).mean(axis=1))
            for column, index in enumerate(piece.group):
                scores[index].wins.add(wins[:, column])
                scores[index].tally += played.tally[piece.lineups == index].sum(axis=0)
                if lucks:
                    scores[index].without_luck.add((wins - piece.by_deal(lucks.total))[:, column])
            reports.write(played, scribe)

    entries = [score.entry(bot, schedule.size) for bot, score in zip(bots, scores, strict=True)]
    if len(schedule.groups) > 1:
        for entry, (rating, interval) in zip(entries, ratings.fit(), strict=True):
            entry |= {"rating": rating, "rating_interval": interval}
    for index, entry in enumerate(entries if teams else ()):
        entry["partner"] = bots[index ^ 1 if schedule.pairs else index].name
    totals = (np.sum([score.tally for score in scores], axis=0) / schedule.games).tolist()
    return {
        **driver.about(schedule.games),
        "rolls_per_game": totals[match.ROLLS],
        "captures_per_game": totals[match.CAPTURES],
        "first_player": {"win_rate": first_wins.value, "interval": first_wins.wilson()},
        "agents": entries,
    }
