"""The arena: win rates, habits and ratings, from games in every order of seats, on shared dice."""

import logging
import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import load, luck_judge
from ludo_agents.tournament import match
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.ratings import Ratings
from ludo_agents.tournament.reports import Reports
from ludo_agents.tournament.schedule import Piece, Schedule
from ludo_agents.tournament.watchers import Luck, Scribe
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules, as_rules, opening
from ludo_env.envs.opponents import Bot, exact_name, remembers
from ludo_env.errors import LudoError
from ludo_env.support.checks import integer
from ludo_env.support.files import PathLike
from ludo_env.support.threads import check_threads, in_order

MAX_AGENTS = 32
MAX_GAMES = 10**12
PIECE_GAMES = 2520  # large enough that threads seldom wait for the GIL
SLOW_PIECE_GAMES = 252  # where each roll costs much: the progress bar moves, and Ctrl-C is quick


_log = logging.getLogger("ludo_agents")


class _Score:
    """One agent's running results."""

    def __init__(self) -> None:
        self.wins, self.without_luck = Mean(), Mean()
        self.tally = np.zeros(6, np.int64)

    def entry(self, bot: Bot, games_a_deal: int) -> dict[str, Any]:
        counts = self.tally.tolist()

        def share(taken: int, offers: int) -> float | None:
            return counts[taken] / counts[offers] if counts[offers] else None

        entry = {
            "name": bot.name,
            "player": exact_name(bot),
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


def _seats(agents: Sequence[Any], players: Players | None, rules: Rules) -> tuple[int, ...]:
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= MAX_AGENTS:
        raise LudoError(f"an arena needs a list of 2 to {MAX_AGENTS} agents")
    if players is None:
        players = len(agents) if len(agents) in (3, 4) else 4 if rules.teams else 2
    seats = rules.start(players).seats
    if len(seats) > len(agents) and not rules.teams:
        raise LudoError(f"{len(seats)} seats need as many agents, not {len(agents)}; repeat a name")
    return seats


def _kind(given: Any, agent: Agent) -> Hashable:
    """What copies of one agent have in common."""
    return agent._shipped_as or (str(given) if isinstance(given, str | os.PathLike) else id(given))


def runs_in_threads(bot: Bot) -> bool:
    """One that remembers would confuse the games of two pieces, which share their numbers."""
    return isinstance(bot, Agent) and bot.thread_safe and not remembers(bot)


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

    `agents` are anything that `load` takes. With more of them than `players`, every table that
    they can form plays, and each gets a rating. `games` is rounded up to whole deals.
    Under teams, four agents are two pairs: the first two against the last two. Any other number
    of agents each play both seats of a side.
    `luck` adds an estimate with the dice's luck taken out. `records` is a folder for each game's
    record, and `csv` a file with a row for each game.
    """
    rules, seed, threads = as_rules(rules), check_seed(seed), check_threads(threads)
    games = integer(games, "games", 1, MAX_GAMES)
    seats = _seats(agents, players, rules)
    entrants = [load(agent, seed_key(seed, f"entrant {i}")) for i, agent in enumerate(agents)]
    bots = [agent._as_bot() for agent in entrants]
    schedule = Schedule(list(map(_kind, agents, entrants)), seats, rules.teams, games, seed)
    if schedule.games > 1.1 * games + schedule.size:
        _log.warning(
            f"{len(agents)} agents form {len(schedule.tables):,} tables, and each plays whole "
            f"deals: that makes {schedule.games:,} games, not {games:,}."
        )
    start, judge = opening(rules, seats), luck_judge(rules) if luck else None

    def play(piece: Piece) -> tuple[Piece, Match, Luck | None, Scribe | None]:
        played = Match(bots, start, seed_key(seed, "arena"), piece.dice, piece.lineups)
        lucks = Luck(judge, len(piece.dice)) if judge else None
        scribe = None if records is None else Scribe(len(piece.dice))
        played.play([watcher for watcher in (lucks, scribe) if watcher])
        return piece, played, lucks, scribe

    scores, ratings, first_wins = [_Score() for _ in entrants], Ratings(len(entrants)), Mean()
    slow = luck or records is not None or any(agent.slow for agent in entrants)
    pieces = schedule.pieces(SLOW_PIECE_GAMES if slow else PIECE_GAMES)
    threads = threads if all(map(runs_in_threads, bots)) else 1
    with (
        Reports(seats, seed, records, csv) as reports,
        tqdm(total=schedule.games, unit=" games", disable=not progress, leave=False) as bar,
    ):
        for piece, played, lucks, scribe in in_order(play, pieces, threads):
            wins = piece.by_deal(played.winners)
            ratings.add(piece.table, wins * schedule.size)
            won_first = np.take_along_axis(played.winners, played.firsts[:, None], axis=1)
            first_wins.add(won_first.reshape(-1, schedule.size).mean(axis=1))
            for column, index in enumerate(piece.table):
                scores[index].wins.add(wins[:, column])
                scores[index].tally += played.tally[piece.lineups == index].sum(axis=0)
                if lucks:
                    scores[index].without_luck.add((wins - piece.by_deal(lucks.total))[:, column])
            reports.write(played, scribe)
            bar.update(len(piece.dice))

    entries = [score.entry(bot, schedule.size) for bot, score in zip(bots, scores, strict=True)]
    if len(schedule.tables) > 1:
        for entry, (rating, interval) in zip(entries, ratings.fit(), strict=True):
            entry |= {"rating": rating, "rating_interval": interval}
    for index, entry in enumerate(entries if rules.teams else ()):
        entry["partner"] = bots[index ^ 1 if schedule.pairs else index].name
    totals = (np.sum([score.tally for score in scores], axis=0) / schedule.games).tolist()
    return {
        "rules": str(rules),
        "players": len(seats),
        "games": schedule.games,
        "seed": seed,
        "rolls_per_game": totals[match.ROLLS],
        "captures_per_game": totals[match.CAPTURES],
        "first_player": {"win_rate": first_wins.value, "interval": first_wins.wilson()},
        "agents": entries,
    }
