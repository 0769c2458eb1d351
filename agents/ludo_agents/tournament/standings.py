"""Adding up an arena's games. The result does not depend on their order or their pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.tournament.driver import unusual
from ludo_agents.tournament.estimates import LuckFree, Mean
from ludo_agents.tournament.ratings import Ratings
from ludo_agents.tournament.schedule import Piece, Schedule, rank
from ludo_env.bots import match
from ludo_env.bots.match import Played
from ludo_env.errors import FaultError

EXAMPLES = 3  # of an entrant's faults, each from another game


class Listing(NamedTuple):
    """An entrant, as far as its results need to know it."""

    number: int
    name: str
    player: str
    kind: int  # the same for copies of one agent


class Account:
    """What one entrant did, besides winning or losing."""

    def __init__(self) -> None:
        self.tally = np.zeros(len(match.COUNTS), np.int64)
        self._examples: list[tuple[tuple[int, ...], dict[str, Any]]] = []

    def add(self, piece: Piece, played: Played, number: int) -> None:
        own = piece.seated == number
        self.tally += played.tally[own].sum(axis=0)
        group, size = rank(tuple(piece.entrants)), piece.turns
        self._examples += [
            ((group, piece.deals[game // size], game % size, seat), fault)
            for (game, seat), fault in played.faults.items()
            if own[game, seat]
        ]
        self._examples = sorted(self._examples, key=lambda example: example[0])[:EXAMPLES]

    def faults(self) -> dict[str, Any]:
        counts = dict(zip(FaultError.KINDS, self.tally[match.FAULTS :].tolist(), strict=True))
        return {"faults": counts, "first_faults": [fault for _, fault in self._examples]}

    def entry(self) -> dict[str, Any]:
        counts = self.tally.tolist()
        decisions = counts[match.DECISIONS]
        return {
            "decisions": decisions,
            "seconds_per_move": counts[match.NANOSECONDS] / 1e9 / max(decisions, 1),
            **self.faults(),
        }


class _Rate:
    """A win rate, as it was and with the luck taken out."""

    def __init__(self, forfeits: bool) -> None:
        self.wins, self.without_luck = Mean(), LuckFree(forfeits)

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


class Standings:
    def __init__(
        self, listed: Sequence[Listing], schedule: Schedule, terms: dict[str, Any]
    ) -> None:
        self.listed, self.schedule, self.terms = listed, schedule, terms
        forfeits = terms["on_fault"] == "forfeit"
        self.rates = {own.number: _Rate(forfeits) for own in listed}
        self.accounts = {own.number: Account() for own in listed}
        self.places = {number: place for place, number in enumerate(sorted(self.rates))}
        self.first, self.ratings, self.games = _Rate(forfeits), Ratings(len(listed)), 0

    def add(self, piece: Piece, played: Played) -> None:
        def firsts(by_seat: Any) -> Any:
            own = np.take_along_axis(by_seat, played.firsts[:, None], axis=1)
            return own.reshape(-1, size).mean(axis=1)

        size, wins, luck = self.schedule.size, piece.by_deal(played.wins), played.found.get("luck")
        self.ratings.add(tuple(self.places[number] for number in piece.entrants), wins * size)
        self.first.wins.add(firsts(played.wins))
        for column, number in enumerate(piece.entrants):
            self.rates[number].wins.add(wins[:, column])
            self.accounts[number].add(piece, played, number)
        if luck is not None:
            self.first.without_luck.add(firsts(played.wins - luck))
            for number, own in zip(piece.entrants, (wins - piece.by_deal(luck)).T, strict=True):
                self.rates[number].without_luck.add(own)
        self.games += len(piece.dice)

    def _entry(self, own: Listing) -> dict[str, Any]:
        rate, account = self.rates[own.number], self.accounts[own.number]
        counts = account.tally.tolist()

        def share(taken: int, offers: int) -> float | None:
            return counts[taken] / counts[offers] if counts[offers] else None

        return {
            "name": own.name,
            "player": own.player,
            "games": rate.wins.count * self.schedule.size,
            **rate.entry(),
            "takes_capture": share(match.CAPTURES_TAKEN, match.CAPTURE_OFFERS),
            "stops_in_reach": share(match.DANGERS_TAKEN, match.DANGER_OFFERS),
            **account.entry(),
        }

    def result(self, always_rated: bool = False) -> Result:
        """What `arena` returns. Ratings are for several groups, unless they are asked for."""
        schedule, entries = self.schedule, list(map(self._entry, self.listed))
        if is_rated := len(schedule.groups) > 1 or (always_rated and not schedule.pairs):
            fitted = self.ratings.fit()
            for own, entry in zip(self.listed, entries, strict=True):
                entry["rating"], entry["rating_interval"] = fitted[self.places[own.number]]
        scores = [
            round(entry["rating" if is_rated else "win_rate"], 9) if entry["games"] else -np.inf
            for entry in entries
        ]
        for index, entry in enumerate(entries):
            entry["place"] = 1 + sum(score > scores[index] for score in scores)
            if schedule.teams:
                entry["partner"] = entries[index ^ 1 if schedule.pairs else index]["name"]
        totals = np.sum([own.tally for own in self.accounts.values()], axis=0) / max(self.games, 1)
        result = {
            "rules": self.terms["rules"],
            "players": len(schedule.seats),
            "games": self.games,
            "seed": schedule.seed,
            **unusual(schedule.seats, self.terms.get("position")),
            "games_left": schedule.games - self.games,
            "rolls_per_game": float(totals[match.ROLLS]),
            "captures_per_game": float(totals[match.CAPTURES]),
            "first_player": self.first.entry(),
            "agents": entries,
        }
        return Result(result, matches.standings)
