"""The arena: win rates, habits and ratings, from games in every order of seats, on shared dice."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from typing import Any

from ludo_agents.players.program import START_SECONDS
from ludo_agents.players.spec import Spec
from ludo_agents.reports.result import Result
from ludo_agents.tournament import watchers
from ludo_agents.tournament.driver import (
    LEAST_GAMES,
    PIECE_GAMES,
    SLOW_PIECE_GAMES,
    Conduct,
    Driver,
)
from ludo_agents.tournament.entrants import Entrant, named
from ludo_agents.tournament.exports import Exports
from ludo_agents.tournament.identity import identity
from ludo_agents.tournament.jobs import Watch
from ludo_agents.tournament.schedule import Piece, Schedule
from ludo_agents.tournament.standings import Listing, Standings
from ludo_agents.tournament.store import Store
from ludo_env.bots.match import Played
from ludo_env.engine.board import seating
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike

MAX_AGENTS = 256

_log = logging.getLogger("ludo_agents")


def arena(
    agents: Sequence[Any] | Mapping[str, Any],
    rules: Rules | str = "classic",
    games: int = 10_000,
    seed: int | None = 0,
    *,
    players: Players | None = None,
    position: Position | str | None = None,
    threads: int = 1,
    luck: bool = False,
    judge: Any = None,
    records: PathLike | None = None,
    csv: PathLike | None = None,
    progress: bool = False,
    on_fault: str = "raise",
    move_seconds: float | None = None,
    start_seconds: float = START_SECONDS,
    store: PathLike | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Play agents against each other, and return what `ludo arena --json` prints.

    `agents` are anything that `load` takes, in a list or in a dict by their names. With more of
    them than `players`, the groups that they can form play, and each gets a rating. `games` is
    rounded up to whole deals. Under teams, four agents are two pairs: the first two against the
    last two. Any other number of agents each play both seats of a side.
    With a `position`, every game goes on from there, and the agents take its seats in turn.
    `luck` adds an estimate with the dice's luck taken out, and so does naming the `judge` that
    measures it. `records` is a folder for each game's record, and `csv` a file with a row a game.

    `on_fault` is "raise", "forfeit" or "random". `move_seconds` limits each move of a user's agent,
    and `start_seconds` its start. `store` is an SQLite file in which the same call goes on.
    `workers` is a number of processes, in place of an `executor`. Whatever ends the games early
    has the result so far as its attribute `standings`.
    """
    conduct = Conduct(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    driver, agents = Driver(rules, games, seed, conduct), named(agents, MAX_AGENTS)
    teams, luck = driver.rules.teams, luck or judge is not None
    if position is None:
        seats = driver.seat(len(agents) if players is None and len(agents) in (3, 4) else players)
    else:
        seats = driver.begin_at(position).seats
        if players is not None and players != len(seats) and seating(players) != seats:
            raise LudoError(f"the position has other players than {brief(players)}: leave that out")
    if len(seats) > len(agents) and not teams:
        raise LudoError(f"{len(seats)} seats need as many agents, not {len(agents)}; repeat a name")
    entrants = list(map(driver.enter, agents))
    terms = {"rules": str(driver.rules), "seats": list(seats), "seed": driver.seed}
    terms |= {
        "position": driver.position and str(driver.position),
        "luck": bool(luck),
        "on_fault": conduct.on_fault,
        "move_seconds": conduct.move_seconds,
    }
    terms["pairs"] = [own.name for own in entrants] if teams and len(entrants) == 4 else None

    with ExitStack() as stack:
        kept = None if store is None else stack.enter_context(Store(store, writes=True))
        listed = _listed(entrants, kept, terms)
        driver.entrants = {
            own.number: entrant for own, entrant in zip(listed, entrants, strict=True)
        }
        schedule = _schedule(listed, terms, driver.games, kept)
        if schedule.games > 1.1 * driver.games + schedule.size:
            _log.warning(
                f"{len(agents)} agents play in {len(schedule.groups):,} groups, and each plays "
                f"whole deals: that makes {schedule.games:,} games, not {games:,}."
            )
        exports = stack.enter_context(Exports(driver, records, csv))
        watch: dict[str, Watch] = {"rolls": watchers.Scribe} if kept or records is not None else {}
        if luck:
            driver.appoint_for_luck(judge)
            watch["luck"] = watchers.luck
        standings, done = Standings(listed, schedule, terms), kept.deals if kept else {}
        if kept:
            kept.describe(terms=terms, listed=listed, games=driver.games, stride=schedule.stride)
            for piece, played in _stored(kept, schedule):
                standings.add(piece, played)
                exports.write(piece, played)
        pace = _Pace(driver, slow=luck or records is not None, is_kept=kept is not None)
        pieces = (
            piece
            for group in schedule.groups
            for piece in schedule.pieces_of(
                group, range(done.get(group, 0), schedule.deals), lambda: pace.games
            )
        )
        try:
            with closing(driver.play(pieces, schedule.games - standings.games, watch)) as results:
                for piece, played in results:
                    if kept:
                        kept.save(piece, played)
                    pace.note(len(piece.dice), played.found["seconds"])
                    standings.add(piece, played)
                    exports.write(piece, played)
        except BaseException as stop:
            if standings.games:
                vars(stop)["standings"] = standings.result()
            raise
    return standings.result()


def _listed(entrants: list[Entrant], store: Store | None, terms: dict[str, Any]) -> list[Listing]:
    numbers: Sequence[int] = range(len(entrants))
    if store:
        store.require_terms(terms)
        sources = (own.given for own in entrants)
        sources = (Spec.parse(s) if isinstance(s, str | os.PathLike) else s for s in sources)
        numbers = store.numbers([own.name for own in entrants], list(map(identity, sources)))
    kinds = [own.kind for own in entrants]
    return [
        Listing(number, own.name, own.player, kinds.index(own.kind))
        for number, own in zip(numbers, entrants, strict=True)
    ]


def _schedule(
    listed: list[Listing], terms: dict[str, Any], games: int, store: Store | None
) -> Schedule:
    kinds, teams = {own.number: own.kind for own in listed}, Rules.parse(terms["rules"]).teams
    begun = store.deals if store else {}
    schedule = Schedule(kinds, tuple(terms["seats"]), teams, games, terms["seed"], begun)
    if store and begun:
        schedule.stride = store.about["stride"]
    return schedule


def _stored(store: Store, schedule: Schedule) -> Iterator[tuple[Piece, Played]]:
    for group in schedule.groups:
        deals = range(min(store.deals.get(group, 0), schedule.deals))
        for piece in schedule.pieces_of(group, deals, lambda: PIECE_GAMES):
            yield piece, store.load(piece)


class _Pace:
    """The size of the next piece. Large ones are quickest, but a stop loses all of one.

    Where that matters, they begin small and grow until each takes a second or two. Only a stateful
    agent's results depend on their size, so its pieces are the same whoever plays them.
    """

    def __init__(self, driver: Driver, slow: bool, is_kept: bool) -> None:
        entrants, conduct = driver.entrants.values(), driver.conduct
        slow = slow or any(own.bot.slow for own in entrants)
        self.games = self.most = driver.most_games(SLOW_PIECE_GAMES if slow else PIECE_GAMES)
        if any(own.is_stateful for own in entrants):
            self.games = self.most = driver.piece_games(self.most)
        elif is_kept or conduct.is_shared or (conduct.progress and not driver.has_only_ours):
            self.games = min(max(driver.games // 64, LEAST_GAMES), SLOW_PIECE_GAMES, self.most)

    def note(self, games: int, seconds: float) -> None:
        if seconds < 1:
            self.games = min(max(self.games, games * (4 if seconds < 0.4 else 2)), self.most)


def stored_standings(path: PathLike) -> Result:
    """The result so far of the latest arena in a store, with the best first. It runs no entrant."""
    with Store(path, writes=False) as store:
        try:
            listed, terms = [Listing(*own) for own in store.about["listed"]], store.about["terms"]
            schedule = _schedule(listed, terms, store.about["games"], store)
            standings = Standings(listed, schedule, terms)
        except (KeyError, TypeError):
            raise FileError(f"{path} does not say which arena it is of") from None
        for piece, played in _stored(store, schedule):
            standings.add(piece, played)
    result = standings.result(always_rated=True)
    result["agents"].sort(key=lambda entry: entry["place"])
    return result
