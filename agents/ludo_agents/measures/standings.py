"""Adding up an arena's games. The result does not depend on their order or their pieces."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.players.spec import Spec
from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.stats.intervals import SURPRISE, Estimate, LuckFree, Mean, surprise_without_luck
from ludo_agents.stats.meetings import Meetings
from ludo_agents.stats.ratings import Fit, Ratings
from ludo_agents.stats.skills import UNKNOWN, skills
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
        """The share of some offers that it took, by the indices of the two counts."""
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


def _win_rate(plain: Estimate | None, without_luck: Estimate | None) -> dict[str, Any]:
    if not plain:
        return {"win_rate": None, "interval": [0.0, 1.0]}
    entry: dict[str, Any] = {"win_rate": plain.value, "interval": plain.wilson()}
    if without_luck:
        entry["without_luck"] = {
            "win_rate": without_luck.value,
            "interval": without_luck.student(),
            "saving": plain.variance / without_luck.variance,
        }
    return entry


def _labels(listed: Sequence[Listed]) -> list[str]:
    """Each entrant's name in the crosstable. Copies share one; unlike namesakes get numbers."""
    labels: dict[tuple[str, int], str] = {}
    names = {entrant.name for entrant in listed}
    for entrant in listed:
        label = entrant.name
        numbered = (f"{entrant.name} ({number})" for number in itertools.count(2))
        while label in labels.values() or (label != entrant.name and label in names):
            label = next(numbered)
        labels.setdefault((entrant.name, entrant.kind), label)
    return [labels[entrant.name, entrant.kind] for entrant in listed]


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
        # In the statistics, an entrant goes by its index in `listed`.
        self._index = {entrant.number: index for index, entrant in enumerate(listed)}
        self._accounts = {entrant.number: Account(entrant.number) for entrant in listed}
        forfeits = terms["on_fault"] == "forfeit"
        self._plain = Meetings(len(listed), SURPRISE)
        self._without_luck = Meetings(len(listed), surprise_without_luck(forfeits))
        self._first_player = Mean()
        self._first_player_without_luck = LuckFree(forfeits)

    def add(self, piece: Piece, played: Played) -> None:
        self.games += len(piece.dice)
        for number in piece.entrants:
            self._accounts[number].add(piece, played)
        group = tuple(self._index[number] for number in piece.entrants)
        self._plain.add(group, piece.by_deal(played.wins))
        self._first_player.add(_of_first_player(played.wins, piece, played))
        if "luck" in played.found:
            without_luck = played.wins - played.found["luck"]  # (games, 4), by seat
            self._without_luck.add(group, piece.by_deal(without_luck))
            self._first_player_without_luck.add(_of_first_player(without_luck, piece, played))

    def _entries(self, is_rated: bool) -> list[dict[str, Any]]:
        plain = Fit(self._plain)
        without_luck = Fit(self._without_luck)
        entries = [
            self._entry(entrant, plain.win_rate(index), without_luck.win_rate(index))
            for index, entrant in enumerate(self._listed)
        ]
        ratings = (without_luck if self._without_luck else plain).ratings()
        if is_rated:
            for index, entry in enumerate(entries):
                entry["rating"] = float(ratings.values[index])
                entry["rating_interval"] = ratings.interval(index)
        self._add_skills(entries, ratings)
        self._add_places(entries, "rating" if is_rated else "win_rate")
        if self._schedule.teams:
            self._add_partners(entries)
        return entries

    def _entry(
        self, entrant: Listed, plain: Estimate | None, without_luck: Estimate | None
    ) -> dict[str, Any]:
        account = self._accounts[entrant.number]
        return {
            "name": entrant.name,
            "player": entrant.player,
            "games": plain.samples * self._schedule.size if plain else 0,
            **_win_rate(plain, without_luck),
            "takes_capture": account.share(match.CAPTURES_TAKEN, match.CAPTURE_OFFERS),
            "stops_in_reach": account.share(match.DANGERS_TAKEN, match.DANGER_OFFERS),
            **account.time(),
            **account.faults(entrant.withdrawn),
        }

    def _add_skills(self, entries: list[dict[str, Any]], ratings: Ratings) -> None:
        """Partners in fixed pairs win together, so there nobody has a strength of their own."""
        specs = enumerate(Spec.parse(entrant.player) for entrant in self._listed)
        dial = {index: spec.skill for index, spec in specs if spec.skill is not None}
        if len(set(dial.values())) < 2 or self._schedule.pairs:
            return
        with_games = {index: skill for index, skill in dial.items() if entries[index]["games"]}
        for entry, skill in zip(entries, skills(ratings, with_games), strict=True):
            value, interval = skill if entry["games"] else UNKNOWN
            entry["skill"] = value
            entry["skill_interval"] = list(interval)

    def _add_places(self, entries: list[dict[str, Any]], key: str) -> None:
        scores = [round(entry[key], 9) if entry["games"] else -np.inf for entry in entries]
        for index, entry in enumerate(entries):
            entry["place"] = 1 + sum(score > scores[index] for score in scores)

    def _add_partners(self, entries: list[dict[str, Any]]) -> None:
        """Unless they play as fixed pairs, each agent has both seats of its side."""
        for index, entry in enumerate(entries):
            partner = index ^ 1 if self._schedule.pairs else index
            entry["partner"] = entries[partner]["name"]

    def _crosstable(self) -> dict[str, dict[str, float | None]]:
        """Of the games that two played together and one of them won: the first one's share.

        Copies count as one seat, and the luck is out if it was measured.
        """
        wins = (self._without_luck or self._plain).wins_beside()  # (entrants, entrants)
        if self._schedule.pairs:
            partners = np.arange(4) ^ 1
            wins[np.arange(4), partners] = 0
        labels = _labels(self._listed)
        names = list(dict.fromkeys(labels))
        is_called = np.array([[label == name for label in labels] for name in names], np.float64)
        by_name = (is_called @ wins @ is_called.T).clip(min=0).tolist()  # (names, names)

        def share(row: int, column: int) -> float | None:
            decided = by_name[row][column] + by_name[column][row]
            return by_name[row][column] / decided if decided else None

        return {
            name: {other: share(row, column) for column, other in enumerate(names) if other != name}
            for row, name in enumerate(names)
        }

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
            "first_player": _win_rate(
                self._first_player.estimate(), self._first_player_without_luck.estimate()
            ),
            "agents": self._entries(is_rated),
            "crosstable": self._crosstable(),
        }
        return Result(result, matches.standings)
