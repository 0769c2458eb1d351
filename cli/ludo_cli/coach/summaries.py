"""What the statistics and the puzzles need of each saved game. A cache spares judging it twice."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import Spec
from ludo_cli.coach.analysis import Analysis, Judged
from ludo_cli.coach.skill import Slips, is_measured
from ludo_cli.coach.tutor import COSTLY, SLIGHT
from ludo_cli.session.cast import Cast, helped_people
from ludo_cli.session.saves import begun_at, saved_games
from ludo_env import FileError, Record
from ludo_env.engine import core
from ludo_env.engine.position import from_state
from ludo_env.support import jit
from ludo_env.support.bits import members
from ludo_env.support.files import reading, write_atomically
from ludo_env.support.folders import cache_folder

VERSION = 3  # of the cache. Raise it when a `Sitting` would come out differently
KEPT_MISTAKES = 5  # of each person in a game
DECIDED = 0.1  # a game that a person gave up counts for a skill if their chance was so near 0 or 1
LATEST = 25  # games that the game waits for, where they were never judged
WORTH_COMPILING = 100  # games that are not in the cache


class Mistake(NamedTuple):
    cost: float
    position: str
    die: int
    pawn: int
    kind: str


class Sitting(NamedTuple):
    """One person's part in one game."""

    game: str  # its file's name, time and size
    date: str
    name: str  # without one, the colour; but "" for somebody who played alone
    rules: str
    players: int
    opponents: list[str]
    fair_share: float
    is_over: bool  # the game, and not just their part in it
    won: bool | None  # None while they can go on, and where another's resignation left no winner
    helped: bool
    given_away: float
    blindly: float  # what moves at random would have given away at the same choices
    lost_by_kind: dict[str, float]
    slips: Slips
    shows_skill: bool
    dice: str  # the seed, the seat, and every face in order
    bots_dice: list[str]
    mistakes: list[Mistake]

    @classmethod
    def of_json(cls, fields: list[Any]) -> "Sitting":
        plain = cls(*fields)
        mistakes = [Mistake(*mistake) for mistake in plain.mistakes]
        return plain._replace(slips=Slips(*plain.slips), mistakes=mistakes)


def _dice(record: Record, seat: int) -> str:
    return f"{record.seed} {seat} " + "".join(
        str(die) for own, die, _ in record.rolls if own == seat
    )


def _has_won(record: Record, end: list[int], seat: int) -> bool | None:
    if seat in Cast.of(record).stand_ins:
        return False
    if record.resigned is None:
        return seat in members(core.winners(end)) if core.winners(end) else None
    others = core.opponents(end, record.resigned)
    if seat not in members(others):
        return False
    return True if others == core.side(end, seat) else None


def _played_it_out(analysis: Analysis, seat: int) -> bool:
    """To the end, or until the game was as good as decided."""
    stand_in = Cast.of(analysis.record).stand_ins.get(seat)
    if not stand_in and analysis.record.resigned is None:
        return bool(core.winners(analysis.states[-1]))
    chance = analysis.chance_at(stand_in.roll if stand_in else -1, seat)
    return not DECIDED < chance < 1 - DECIDED


def _mistakes(analysis: Analysis, moves: list[tuple[int, int]], judged: Judged) -> list[Mistake]:
    """Each move that gave anything away."""
    return [
        Mistake(
            cost,
            position=str(from_state(analysis.states[roll])),
            die=analysis.dice[roll],
            pawn=pawn,
            kind=analysis.kind(roll, pawn, best),
        )
        for (roll, pawn), cost, best in zip(
            moves, judged.costs.tolist(), judged.best.tolist(), strict=True
        )
        if cost >= SLIGHT
    ]


def _sitting(analysis: Analysis, seat: int, game: str, begun: datetime) -> Sitting:
    record = analysis.record
    cast = Cast.of(record)
    end = analysis.states[-1]
    moves = [move for move in analysis.choices([seat]) if move[0] >= record.copied_rolls]
    judged = analysis.judged(moves)
    mistakes = _mistakes(analysis, moves, judged)
    lost_by_kind: dict[str, float] = {}
    for mistake in mistakes:
        lost_by_kind[mistake.kind] = lost_by_kind.get(mistake.kind, 0) + mistake.cost

    # A move that was taken back makes a puzzle too.
    undone = [move for move in record.taken_back if analysis.states[move[0]][core.TURN] == seat]
    mistakes += _mistakes(analysis, undone, analysis.judged(undone))
    costly = sorted((mistake for mistake in mistakes if mistake.cost >= COSTLY), reverse=True)

    helped = seat in helped_people(record)
    slips = analysis.slips(judged)
    may_show_skill = not helped and slips.choices > 0 and is_measured(record.rules)
    return Sitting(
        game=game,
        date=begun.isoformat(timespec="seconds"),
        name=cast.known_as(seat),
        rules=str(record.rules),
        players=len(cast.players),
        opponents=[cast.players[other] for other in members(core.opponents(end, seat))],
        fair_share=(1 + record.rules.teams) / len(cast.players),
        is_over=record.resigned is not None or bool(core.winners(end)),
        won=_has_won(record, end, seat),
        helped=helped,
        given_away=float(judged.costs.sum()),
        blindly=float(judged.blind_costs.sum()),
        lost_by_kind=lost_by_kind,
        slips=slips,
        shows_skill=may_show_skill and _played_it_out(analysis, seat),
        dice=_dice(record, seat),
        bots_dice=[_dice(record, bot) for bot in cast.players if bot not in cast.people],
        mistakes=costly[:KEPT_MISTAKES],
    )


def sittings_of(record: Record, game: str, begun: datetime) -> list[Sitting]:
    analysis = Analysis(record)
    return [_sitting(analysis, seat, game, begun) for seat in Cast.of(record).people]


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
                self.games = {stamp: list(map(Sitting.of_json, stored[stamp])) for stamp in stored}

    def _key(self, games: object) -> str:
        return hashlib.sha256(json.dumps([VERSION, self.coach, games]).encode()).hexdigest()

    def save(self, stamps: Iterable[str]) -> None:
        kept = {stamp: self.games[stamp] for stamp in stamps if stamp in self.games}
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps({self._key(kept): kept}).encode())


def sittings(
    latest: int | None = None, track: Callable[[list[Any]], Iterable[Any]] = iter
) -> tuple[list[Sitting], list[str]]:
    """Those of all saved games, oldest first, and why any file could not be read.

    A game that was never judged counts only among the `latest`. `track` shows progress.
    """
    cache, problems, paths = _Cache(), [], {}
    for path in saved_games("finished", "unfinished"):
        with suppress(OSError):  # another window may have just finished it
            paths[f"{path.name} {path.stat().st_mtime_ns} {path.stat().st_size}"] = path
    new = [stamp for stamp in list(paths)[:latest] if stamp not in cache.games]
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
