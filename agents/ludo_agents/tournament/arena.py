"""The arena: win rates, habits and ratings, from games with rotated seats and shared dice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import load, shipped
from ludo_agents.tournament import match
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.ratings import Ratings
from ludo_agents.tournament.reports import Reports
from ludo_agents.tournament.schedule import Piece, Schedule, in_order
from ludo_agents.tournament.watchers import Luck, Scribe
from ludo_env.engine.board import seating
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules, as_rules, checked_state
from ludo_env.errors import LudoError
from ludo_env.support.checks import integer
from ludo_env.support.files import PathLike
from ludo_env.support.jit import Array
from ludo_env.support.threads import check_threads

MAX_AGENTS = 32
MAX_GAMES = 10**12
PIECE_GAMES = 2520  # large enough that threads seldom wait for the GIL
SLOW_PIECE_GAMES = 252  # where each roll costs much: the progress bar moves, and Ctrl-C is quick


class _Score:
    """One agent's running results."""

    def __init__(self) -> None:
        self.wins, self.without_luck = Mean(), Mean()
        self.tally = np.zeros(6, np.int64)

    def entry(self, name: str, players: int) -> dict[str, Any]:
        counts = self.tally.tolist()

        def share(taken: int, offers: int) -> float | None:
            return counts[taken] / counts[offers] if counts[offers] else None

        entry = {
            "name": name,
            "games": self.wins.count * players,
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


def _entrants(
    agents: Sequence[Any], players: Players | None, seed: int
) -> tuple[list[Agent], tuple[int, ...]]:
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= MAX_AGENTS:
        raise LudoError(f"an arena needs a list of 2 to {MAX_AGENTS} agents")
    seats = seating((len(agents) if len(agents) <= 4 else 2) if players is None else players)
    if len(seats) > len(agents):
        raise LudoError(f"{len(seats)} seats need as many agents, not {len(agents)}; repeat a name")
    return [load(agent, seed_key(seed, f"entrant {i}")) for i, agent in enumerate(agents)], seats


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
    they can form plays, and each gets a rating. `games` is rounded up to whole rotations.
    `luck` adds an estimate with the dice's luck taken out. `records` is a folder for each game's
    record, and `csv` a file with a row for each game.
    """
    rules, seed, threads = as_rules(rules), check_seed(seed), check_threads(threads)
    games = integer(games, "games", 1, MAX_GAMES)
    entrants, seats = _entrants(agents, players, seed)
    size = len(seats)
    slow = luck or records is not None or any(agent.slow for agent in entrants)
    schedule = Schedule(len(entrants), size, games, SLOW_PIECE_GAMES if slow else PIECE_GAMES)
    start = np.array(checked_state(rules, rules.start(seats)))
    judge = shipped("hard").evaluator if luck else None

    def play(piece: Piece) -> tuple[Piece, Match, Array, Luck | None, Scribe | None]:
        deals, lineups, places = piece.games(seats)
        played = Match(entrants, start, seed_key(seed, "arena"), deals, lineups)
        lucks = Luck(judge, len(deals)) if judge else None
        scribe = None if records is None else Scribe(len(deals))
        played.play([watcher for watcher in (lucks, scribe) if watcher])
        return piece, played, places, lucks, scribe

    def by_deal(values: Array) -> Array:
        sums: Array = values.reshape(-1, size, size).sum(axis=1)
        return sums

    scores, ratings, first_wins = [_Score() for _ in entrants], Ratings(len(entrants)), Mean()
    threads = threads if all(agent.thread_safe for agent in entrants) else 1
    bar = tqdm(total=schedule.games, unit=" games", disable=not progress, leave=False)
    with bar, Reports(seats, seed, records, csv) as reports:
        for piece, played, places, lucks, scribe in in_order(play, schedule, threads):
            rows = np.arange(len(places))[:, None]
            wins = by_deal(places == played.winners[:, None])
            ratings.add(piece.table, wins)
            first_wins.add((played.winners == played.firsts).reshape(-1, size).mean(axis=1))
            for column, index in enumerate(piece.table):
                scores[index].wins.add(wins[:, column] / size)
                scores[index].tally += played.tally[rows[:, 0], places[:, column]].sum(axis=0)
                if lucks:
                    skill = wins - by_deal(lucks.total[rows, places])
                    scores[index].without_luck.add(skill[:, column] / size)
            reports.write(played, scribe)
            bar.update(len(places))

    entries = [score.entry(agent.name, size) for agent, score in zip(entrants, scores, strict=True)]
    if len(entrants) > size:
        for entry, (rating, interval) in zip(entries, ratings.fit(), strict=True):
            entry |= {"rating": rating, "rating_interval": interval}
    totals = (np.sum([score.tally for score in scores], axis=0) / schedule.games).tolist()
    return {
        "rules": str(rules),
        "players": size,
        "games": schedule.games,
        "seed": seed,
        "rolls_per_game": totals[match.ROLLS],
        "captures_per_game": totals[match.CAPTURES],
        "first_player": {"win_rate": first_wins.value, "interval": first_wins.wilson()},
        "agents": entries,
    }
