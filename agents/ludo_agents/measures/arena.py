"""The arena: win rates, habits and ratings, from games in every order of seats, on shared dice."""

import logging
import secrets
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, Literal

from ludo_agents.catalog import spec_of
from ludo_agents.measures.exports import Exports
from ludo_agents.measures.logs import Logs
from ludo_agents.measures.standings import Listed, Standings
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.players.spec import Spec
from ludo_agents.reports.result import Result
from ludo_agents.tournament import watchers
from ludo_agents.tournament.driver import PIECE_GAMES, SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.entrants import FILES_CHANGED, Entrant, Named, named
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.schedule import Piece, PieceSizes, Schedule
from ludo_agents.tournament.store import Place, Store
from ludo_env.bots.match import Played
from ludo_env.engine.board import seating
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.files import PathLike

MAX_AGENTS = 256
SECRET_SEED_BITS = 128

_log = logging.getLogger("ludo_agents")


def arena(
    agents: Sequence[Any] | Mapping[str, Any],
    rules: Rules | str = "classic",
    games: int = 10_000,
    seed: int | Literal["auto"] | None = "auto",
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
    logs: PathLike | None = None,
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
    and `start_seconds` its start. `logs` is a folder for each entrant's error output.
    `store` is an SQLite file in which the same call goes on. Without a `seed`, a new store draws
    one that no entrant can guess, and keeps it; without a store, the seed is 0.
    `workers` is a number of processes, in place of an `executor`. Whatever ends the games early
    has the result so far as its attribute `standings`.
    """
    options = Options(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    agents = named(agents, MAX_AGENTS)
    luck = bool(luck) or judge is not None
    if isinstance(seed, str) and seed == "auto":
        seed = 0 if store is None else None
    with Driver(rules, games, seed, options, has_store=store is not None) as driver:
        _seat(driver, len(agents), players, position)
        kept = None if store is None else driver.enter_context(Store(store, writes=True))
        if kept and seed is None:
            driver.seed = secrets.randbits(SECRET_SEED_BITS) if kept.seed is None else kept.seed
        exports = Exports(driver, records, csv)
        if not (kept and kept.deals):
            exports.require_no_other_games()

        if kept and kept.deals:
            agents = [_of_stored_generation(agent, kept) for agent in agents]
        messages_for = Logs(logs).messages_for
        entrants = [driver.enter(agent, messages_for) for agent in agents]
        terms = _terms(driver, entrants, luck)
        places = _admit(driver, entrants, kept, terms)
        listed = _listed(entrants, places)
        schedule = _schedule(listed, terms, driver.games, kept)
        _warn_of_many_games(schedule, driver.games)
        standings = Standings(listed, schedule, terms)

        watching: dict[str, watchers.WatcherMaker] = {}
        if kept or records is not None:
            watching["rolls"] = watchers.RollRecorder
        if luck:
            driver.appoint_for_luck(judge)
            watching["luck"] = watchers.luck

        if kept:
            for piece, played in _stored(kept, schedule):
                standings.add(piece, played)
                exports.write(piece, played)
            exports.require_no_other_games()
            about = {"terms": terms, "listed": listed, "games": driver.games}
            kept.begin(
                list(zip(places, entrants, strict=True)), about | {"stride": schedule.stride}
            )

        pieces = _pieces(driver, schedule, kept, is_slow=luck or records is not None)
        try:
            for piece, played in driver.play(pieces, schedule.games - standings.games, watching):
                if kept:
                    kept.save(piece, played)
                standings.add(piece, played)
                exports.write(piece, played)
        except BaseException as stop:
            if standings.games:
                vars(stop)["standings"] = standings.result()
            raise
    return standings.result()


def _seat(
    driver: Driver, agents: int, players: Players | None, position: Position | str | None
) -> None:
    if position is None:
        seats = driver.seat(agents if players is None and agents in (3, 4) else players)
    else:
        seats = driver.begin_at(position).seats
        if players is not None and players != len(seats) and seating(players) != seats:
            raise LudoError(f"the position has other players than {brief(players)}: leave that out")
    if len(seats) > agents and not driver.rules.teams:
        raise LudoError(f"{len(seats)} seats need as many agents, not {agents}; repeat a name")


def _of_stored_generation(agent: Any, store: Store) -> Any:
    """A bare level such as `hard` stays the player that it was when it entered the store."""
    name, given = agent if isinstance(agent, Named) else (None, agent)
    spec = spec_of(given)
    if not spec or spec == spec.exact:
        return agent
    for listed in _listed_in(store):
        stored = Spec.parse(listed.player)
        is_same_level = (stored.level, stored.lookahead) == (spec.level, spec.lookahead)
        if listed.name == (name or str(spec)) and is_same_level:
            return Named(listed.name, stored)
    return agent


def _listed_in(store: Store) -> list[Listed]:
    """The entrants of its latest arena."""
    try:
        return [Listed(*fields) for fields in store.about["listed"]]
    except (KeyError, TypeError):
        raise FileError(f"{store.path} does not say which arena it is of") from None


def _terms(driver: Driver, entrants: list[Entrant], luck: bool) -> dict[str, Any]:
    """What all games in one store must have in common."""
    are_pairs = driver.rules.teams and len(entrants) == 4
    return {
        "rules": str(driver.rules),
        "seats": list(driver.seats),
        "seed": driver.seed,
        "position": str(driver.position) if driver.position else None,
        "luck": luck,
        "on_fault": driver.options.on_fault,
        "move_seconds": driver.options.move_seconds,
        "pairs": [entrant.name for entrant in entrants] if are_pairs else None,
    }


def _admit(
    driver: Driver, entrants: list[Entrant], store: Store | None, terms: dict[str, Any]
) -> list[Place]:
    """Ask the entrants who they are. One that has played in the store gets its number back."""
    places = [Place(number, copy=1) for number in range(len(entrants))]
    if store:
        store.require_terms(terms)
        places = store.places([entrant.name for entrant in entrants])
    for entrant, place in zip(entrants, places, strict=True):
        _require_stored_files(entrant, place)
    for entrant, place in zip(entrants, places, strict=True):
        driver.introduce(entrant, place.answers)
    driver.entrants.clear()
    for entrant, place in zip(entrants, places, strict=True):
        driver.entrants[place.number] = entrant
    return places


def _require_stored_files(entrant: Entrant, place: Place) -> None:
    if place.digest is None:
        return
    digest = entrant.digest
    if place.answers is None:  # it last played under version 1 of the store
        if not entrant.fingerprint.parts:
            _log.warning(
                f"The store has no answers of {entrant.name} yet, so it cannot tell whether that "
                "object has changed. It is known by its answers from now on."
            )
            return
        digest = entrant.fingerprint.as_in_first_stores().digest()
    if digest != place.digest:
        raise entrant.has_changed(FILES_CHANGED)


def _listed(entrants: list[Entrant], places: list[Place]) -> list[Listed]:
    keys = [entrant.copy_key for entrant in entrants]
    return [
        Listed(place.number, one.name, one.player, keys.index(one.copy_key), one.withdrawn)
        for place, one in zip(places, entrants, strict=True)
    ]


def _schedule(
    listed: list[Listed], terms: dict[str, Any], games: int, store: Store | None
) -> Schedule:
    kinds = {entrant.number: entrant.kind for entrant in listed}
    teams = Rules.parse(terms["rules"]).teams
    begun = store.deals if store else {}
    schedule = Schedule(kinds, tuple(terms["seats"]), teams, games, terms["seed"], begun)
    if store and begun:
        schedule.stride = store.about["stride"]  # so that copies' new games get new dice
    return schedule


def _warn_of_many_games(schedule: Schedule, wanted: int) -> None:
    if schedule.games > 1.1 * wanted + schedule.size:
        _log.warning(
            f"{len(schedule.kinds)} agents play in {len(schedule.groups):,} groups, and each plays "
            f"whole deals: that makes {schedule.games:,} games, not {wanted:,}."
        )


def _pieces(
    driver: Driver, schedule: Schedule, store: Store | None, is_slow: bool
) -> Iterator[Piece]:
    """Those that are still to be played."""
    most = SLOW_PIECE_GAMES if is_slow else PIECE_GAMES
    # A store should hold something soon, and every worker should get something to do.
    first = SLOW_PIECE_GAMES if store or driver.options.is_remote else most
    for group in schedule.groups:
        sizes = driver.piece_sizes(group, for_ours=PieceSizes(first, most))
        yield from schedule.pieces(group, sizes, done=store.deals.get(group, 0) if store else 0)


def _stored(store: Store, schedule: Schedule) -> Iterator[tuple[Piece, Played]]:
    """The stored games that belong to this schedule, in the order in which they were played."""
    groups = set(schedule.groups)
    sizes = PieceSizes(PIECE_GAMES, PIECE_GAMES)
    for group, run in store.history():
        end = min(run.stop, schedule.deals)
        if group in groups and run.start < end:
            for deals in sizes.cut(end, schedule.size, done=run.start):
                piece = schedule.piece(group, deals)
                yield piece, store.load(piece)


def stored_standings(path: PathLike) -> Result:
    """The result so far of the latest arena in a store, with the best first. It runs no entrant."""
    with Store(path, writes=False) as store:
        listed = _listed_in(store)
        try:
            terms = store.about["terms"]
            schedule = _schedule(listed, terms, store.about["games"], store)
            standings = Standings(listed, schedule, terms)
        except (KeyError, TypeError):
            raise FileError(f"{path} does not say which arena it is of") from None
        for piece, played in _stored(store, schedule):
            standings.add(piece, played)
    result = standings.result(always_rated=True)
    result["agents"].sort(key=lambda entry: entry["place"])
    return result
