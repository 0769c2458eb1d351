"""What the statistics and the puzzles need of each saved game. A cache spares judging it twice."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import Spec
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.tutor import COSTLY
from ludo_cli.session.cast import Cast
from ludo_cli.session.saves import begun_at, saved_games
from ludo_env import FileError, Record
from ludo_env.drawing import words
from ludo_env.engine import core
from ludo_env.engine.position import from_state
from ludo_env.support import jit
from ludo_env.support.bits import members
from ludo_env.support.files import reading, write_atomically
from ludo_env.support.folders import cache_folder

VERSION = 2  # of the cache. One of another version, or by another coach, is made anew
KEPT_MISTAKES = 5  # of each person in a game
WORTH_COMPILING = 100  # games that are not in the cache


class Sitting(NamedTuple):
    """One person's part in one game."""

    game: str
    date: str
    name: str  # without one, the colour; but "" for somebody who played alone
    rules: str
    opponents: list[str]
    fair_share: float
    won: bool | None  # None while it is unfinished
    helped: bool
    given_away: float
    blindly: float  # what moves at random would have given away at the same choices
    dice: str  # the seed, the seat, and every face in order
    bots_dice: list[str]
    mistakes: list[tuple[float, str, int, int]]  # the cost, the position, the die and the pawn


def _dice(record: Record, seat: int) -> str:
    return f"{record.seed} {seat} " + "".join(
        str(die) for own, die, _ in record.rolls if own == seat
    )


def _has_won(record: Record, end: list[int], seat: int) -> bool | None:
    if record.resigned is None:
        return seat in members(core.winners(end)) if core.winners(end) else None
    others = core.opponents(end, record.resigned)
    return seat in members(others) and (others == core.side(end, seat) or None)


def sittings_of(record: Record, game: str, begun: datetime) -> list[Sitting]:
    cast, analysis, found = Cast.of(record), Analysis(record), []
    end = analysis.states[-1]
    for seat in cast.humans:
        undone = [move for move in record.taken_back if analysis.states[move[0]][core.TURN] == seat]
        moves = [*undone, *analysis.choices([seat])]
        costs, blind = analysis.costs(moves)
        worst = [(float(costs[at]), moves[at]) for at in np.argsort(-costs)[:KEPT_MISTAKES]]
        found.append(
            Sitting(
                game,
                begun.isoformat(timespec="seconds"),
                cast.names.get(seat, "" if cast.humans == [seat] else words.name(seat)),
                str(record.rules),
                [cast.players[other] for other in members(core.opponents(end, seat))],
                (1 + record.rules.teams) / len(cast.players),
                _has_won(record, end, seat),
                record.helped,
                float(costs[len(undone) :].sum()),
                float(blind[len(undone) :].sum()),
                _dice(record, seat),
                [_dice(record, bot) for bot in cast.players if bot not in cast.humans],
                [
                    (cost, str(from_state(analysis.states[roll])), analysis.dice[roll], pawn)
                    for cost, (roll, pawn) in worst
                    if cost >= COSTLY
                ],
            )
        )
    return found


class _Cache:
    """Its one key is a checksum. So whatever was changed in the file, it is made anew."""

    def __init__(self) -> None:
        with weights_file(Spec.parse("hard")) as weights:
            self.coach = hashlib.sha256(weights.read_bytes()).hexdigest()
        self.path = cache_folder() / "summaries.json"
        self.games: dict[str, list[Sitting]] = {}
        with suppress(AttributeError, OSError, RecursionError, ValueError):
            ((key, stored),) = json.loads(self.path.read_bytes()).items()
            if key == self._key(stored):
                self.games = {stamp: [Sitting(*own) for own in stored[stamp]] for stamp in stored}

    def _key(self, games: object) -> str:
        return hashlib.sha256(json.dumps([VERSION, self.coach, games]).encode()).hexdigest()

    def save(self, stamps: Iterable[str]) -> None:
        kept = {stamp: self.games[stamp] for stamp in stamps if stamp in self.games}
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps({self._key(kept): kept}).encode())


def sittings(
    most_new: int | None = None, track: Callable[[list[Any]], Iterable[Any]] = iter
) -> tuple[list[Sitting], list[str]]:
    """Those of all saved games, oldest first, and why any file could not be read.

    Of the games that were never judged, only the `most_new` latest count. `track` shows progress.
    """
    cache, problems, paths = _Cache(), [], {}
    for path in saved_games("finished", "unfinished"):
        with suppress(OSError):  # another window may have just finished it
            paths[f"{path.name} {path.stat().st_mtime_ns} {path.stat().st_size}"] = path
    new = [stamp for stamp in paths if stamp not in cache.games][:most_new]
    try:
        with jit.force(compiled=len(new) > WORTH_COMPILING):
            for stamp in track(new):
                try:
                    with reading(path := paths[stamp]):
                        cache.games[stamp] = sittings_of(Record.load(path), stamp, begun_at(path))
                except FileError as error:
                    problems.append(str(error))
    finally:
        if new:
            cache.save(paths)
    found = [sitting for stamp in reversed(paths) for sitting in cache.games.get(stamp, ())]
    return sorted(found, key=lambda sitting: sitting.date), problems


def named(found: list[Sitting], name: str | None) -> list[Sitting]:
    """One person's; without a name, everyone's."""
    wanted = name and name.strip().casefold()
    return [sitting for sitting in found if wanted in (None, sitting.name.casefold())]
