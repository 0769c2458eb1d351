"""Adding up an arena's games. The result does not depend on their order or their pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.stats.intervals import LuckFree, Mean
from ludo_agents.stats.ratings import Ratings
from ludo_agents.tournament.driver import start_details
from ludo_agents.tournament.schedule import Piece, Schedule, rank
from ludo_env.bots import match
from ludo_env.bots.match import Played
from ludo_env.errors import FaultError
from ludo_env.support.jit import Array

EXAMPLES = 3  # of an entrant's faults, each from another game


class Listed(NamedTuple):
    """An entrant, as far as its results need to know it. A store keeps these."""

    number: int
    name: str
    player: str
    kind: int  # the same for copies of one agent
    withdrawn: str | None = None  # the cause


class Account:
    """What one entrant did, besides winning or losing."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.tally = np.zeros(len(match.COUNTS), np.int64)
        # Each with its place in the schedule: group, deal, turn and seat.
        self._examples: list[tuple[tuple[int, ...], dict[str, Any]]] = []

    def add(self, piece: Piece, played: Played) -> None:
        is_its_seat = piece.seated == self.number  # (games, 4)
        self.tally += played.tally[is_its_seat].sum(axis=0)
        group = rank(tuple(piece.entrants))
        for (game, seat), fault in played.faults.items():
            if is_its_seat[game, seat]:
                deal, turn = divmod(game, piece.turns)
                self._examples.append(((group, piece.deals[deal], turn, seat), fault))
        self._examples.sort(key=lambda example: example[0])
        del self._examples[EXAMPLES:]

    def share(self, taken: int, offers: int) -> float | None:
        """Of two of the counts."""
        return float(self.tally[taken] / self.tally[offers]) if self.tally[offers] else None

    def faults(self, withdrawn: str | None) -> dict[str, Any]:
        return {
            "faults": dict(zip(FaultError.KINDS, self.tally[match.FAULTS :].tolist(), strict=True)),
            "first_faults": [fault for _, fault in self._examples],
            "withdrawn": withdrawn,
        }

    def time(self) -> dict[str, Any]:
        decisions = int(self.tally[match.DECISIONS])
        seconds = int(self.tally[match.NANOSECONDS]) / 1e9
        return {"decisions": decisions, "seconds_per_move": seconds / max(decisions, 1)}


class _WinRate:
    """As it was, and with the luck taken out. A sample is one deal."""

    def __init__(self, forfeits: bool) -> None:
        self.wins = Mean()
        self.without_luck = LuckFree(forfeits)

    def entry(self) -> dict[str, Any]:
        if not self.wins.count:
            return {"win_rate": None, "interval": [0.0, 1.0]}
        entry: dict[str, Any] = {"win_rate": self.wins.value, "interval": self.wins.wilson()}
        if self.without_luck.count:
            entry["without_luck"] = {
                "win_rate": self.without_luck.value,
                "interval": self.without_luck.interval(),
                "saving": self.wins.variance / self.without_luck.variance,
            }
        return entry


def _of_first_player(by_seat: Array, piece: Piece, played: Played) -> Array:
    """From (games, 4) to (deals,): the mean of whoever began."""
    by_game = np.take_along_axis(by_seat, played.firsts[:, None], axis=1)
    means: Array = by_game.reshape(-1, piece.turns).mean(axis=1)
    return means


class Standings:
    def __init__(self, listed: Sequence[Listed], schedule: Schedule, terms: dict[str, Any]) -> None:
        self.games = 0
        self._listed = listed
        self._schedule = schedule
        self._terms = terms
        forfeits = terms["on_fault"] == "forfeit"
        numbers = sorted(entrant.number for entrant in listed)
        self._rates = {number: _WinRate(forfeits) for number in numbers}
        self._accounts = {number: Account(number) for number in numbers}
        self._first_player = _WinRate(forfeits)
        self._ratings = Ratings(len(listed))
        self._rating_index = {number: index for index, number in enumerate(numbers)}

    def add(self, piece: Piece, played: Played) -> None:
        self.games += len(piece.dice)
        wins = piece.by_deal(played.wins)  # (deals, group)
        group = tuple(self._rating_index[number] for number in piece.entrants)
        self._ratings.add(group, wins * self._schedule.size)
        self._first_player.wins.add(_of_first_player(played.wins, piece, played))
        for column, number in enumerate(piece.entrants):
            self._rates[number].wins.add(wins[:, column])
            self._accounts[number].add(piece, played)

        luck = played.found.get("luck")  # (games, 4), by seat
        if luck is not None:
            self._first_player.without_luck.add(_of_first_player(played.wins - luck, piece, played))
            without_luck = wins - piece.by_deal(luck)
            for column, number in enumerate(piece.entrants):
                self._rates[number].without_luck.add(without_luck[:, column])

    def _entry(self, entrant: Listed) -> dict[str, Any]:
        rate = self._rates[entrant.number]
        account = self._accounts[entrant.number]
        return {
            "name": entrant.name,
            "player": entrant.player,
            "games": rate.wins.count * self._schedule.size,
            **rate.entry(),
            "takes_capture": account.share(match.CAPTURES_TAKEN, match.CAPTURE_OFFERS),
            "stops_in_reach": account.share(match.DANGERS_TAKEN, match.DANGER_OFFERS),
            **account.time(),
            **account.faults(entrant.withdrawn),
        }

    def _entries(self, is_rated: bool) -> list[dict[str, Any]]:
        entries = [self._entry(entrant) for entrant in self._listed]
        if is_rated:
            fitted = self._ratings.fit()
            for entrant, entry in zip(self._listed, entries, strict=True):
                index = self._rating_index[entrant.number]
                entry["rating"], entry["rating_interval"] = fitted[index]
        key = "rating" if is_rated else "win_rate"
        scores = [round(entry[key], 9) if entry["games"] else -np.inf for entry in entries]
        for index, entry in enumerate(entries):
            entry["place"] = 1 + sum(score > scores[index] for score in scores)
            if self._schedule.teams:
                partner = index ^ 1 if self._schedule.pairs else index
                entry["partner"] = entries[partner]["name"]
        return entries

    def result(self, always_rated: bool = False) -> Result:
        """What `arena` returns. Ratings are for several groups, unless they are asked for."""
        schedule = self._schedule
        is_rated = len(schedule.groups) > 1 or (always_rated and not schedule.pairs)
        totals = np.sum([account.tally for account in self._accounts.values()], axis=0)
        per_game = totals / max(self.games, 1)
        result = {
            "rules": self._terms["rules"],
            "players": len(schedule.seats),
            "games": self.games,
            "seed": schedule.seed,
            **start_details(schedule.seats, self._terms.get("position")),
            "games_left": schedule.games - self.games,
            "rolls_per_game": float(per_game[match.ROLLS]),
            "captures_per_game": float(per_game[match.CAPTURES]),
            "first_player": self._first_player.entry(),
            "agents": self._entries(is_rated),
        }
        return Result(result, matches.standings)
