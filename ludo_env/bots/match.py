"""Playing many games between bots at once, roll by roll."""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from ludo_env.arrays.states import States, before_the_roll, from_rows, rows_of
from ludo_env.bots.bot import Bot, Seating, announce, ask_waiting
from ludo_env.engine import core, dice, moves
from ludo_env.engine.core import State
from ludo_env.engine.rules import Players, Rules, opening
from ludo_env.errors import FaultError
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, Waits, fixed_kernel, jitable, kernel

# What is counted for each seat. An offer is a decision where some moves do it and others do not.
COUNTS = (
    *("rolls", "captures", "capture_offers", "captures_taken", "danger_offers", "dangers_taken"),
    *("decisions", "nanoseconds", *FaultError.KINDS),
)
ROLLS, CAPTURES, CAPTURE_OFFERS, CAPTURES_TAKEN, DANGER_OFFERS, DANGERS_TAKEN = range(6)
DECISIONS, NANOSECONDS, FAULTS = range(6, 9)
FORFEIT = -2  # in place of a pawn
NO_FACES = np.empty(0, np.int64)


class Course(NamedTuple):
    """Where the games of a match begin, and how far they go."""

    starts: Array  # (1 or games, STATE_SIZE)
    is_opening: bool = False  # then the rules say who rolls first
    faces: Array = NO_FACES  # (rolls, games): the first rolls, where the dice do not choose them
    rolls: int | None = None  # after which a game is cut short

    @classmethod
    def opening(cls, rules: Rules, players: Players) -> "Course":
        return cls(opening(rules, players)[None], is_opening=True)

    @classmethod
    def of(cls, starts: States, faces: Array = NO_FACES, rolls: int | None = None) -> "Course":
        return cls(rows_of(starts)[:, : core.STATE_SIZE].copy(), False, faces, rolls)


class Watcher(Protocol):
    def __call__(self, states: States, pawns: Array) -> None:
        """See a roll before it is played: the running games, and the pawns that will move."""

    def result(self, played: "Played") -> Any: ...


class Played(NamedTuple):
    """What a match came to. Games come first in each array."""

    firsts: Array  # the seat that began
    wins: Array  # by seat: 1 for a winner, shared after a forfeit; the judge's chance if cut short
    tally: Array  # by seat and COUNTS
    faults: dict[tuple[int, int], dict[str, Any]]  # by game and seat: the first, if there was one
    found: dict[str, Any]  # by each watcher, and the "seconds" that it took


@kernel
def _deal(games: Array, starts: Array, opens: bool, key: int, deals: Array, noise: Array) -> None:
    for row in range(len(games)):
        game_key = dice.derive(key, deals[row])
        dice.deal(games[row], starts[row % len(starts)], game_key, opens)
        games[row, core.GAME] = row
        noise[row] = dice.derive(dice.scramble(game_key), noise[row])


@jitable
def _count_habits(state: State, pawn: int, tally: Array) -> None:
    view, legal = moves.outlook(state, core.moving(state)), state[core.LEGAL]
    capturing = endangered = 0
    for option in range(4):
        if (legal >> option) & 1:
            move = moves.describe(state, view, state[core.DIE], option)
            capturing |= (move.victims != 0) << option
            endangered |= moves.ends_in_danger(view, move) << option
    if capturing != 0 and capturing != legal:
        tally[CAPTURE_OFFERS] += 1
        tally[CAPTURES_TAKEN] += (capturing >> pawn) & 1
    if endangered != 0 and endangered != legal:
        tally[DANGER_OFFERS] += 1
        tally[DANGERS_TAKEN] += (endangered >> pawn) & 1


@fixed_kernel
def _roll(
    live: Array, seating: Seating, faces: Array, pawns: Array, queues: Array, lengths: Array
) -> None:
    """Roll, and put each game with a choice in its bot's queue, so that no bot reads them all."""
    lengths[:] = 0
    for row in live:
        game = seating.games[row]
        rolled = dice.roll(game)
        core.set_die(game, faces[row] if len(faces) else rolled)
        legal, bot = game[core.LEGAL], seating.lineups[row, game[core.TURN]]
        pawns[row], queues[bot, lengths[bot]] = dice.first_of(legal), row
        lengths[bot] += legal & (legal - 1) != 0


@fixed_kernel
def _play(live: Array, games: Array, pawns: Array, tally: Array) -> int:
    """Play the rolls, and move the games that go on to the front of `live`."""
    count = 0
    for row in live:
        game, pawn = games[row], pawns[row]
        own, legal = tally[row, game[core.TURN]], game[core.LEGAL]
        own[ROLLS] += 1
        if pawn == FORFEIT:
            own[DECISIONS] += 1
            continue
        if legal & (legal - 1) and not core.only_move(game, legal):
            own[DECISIONS] += 1
            _count_habits(game, pawn, own)
        own[CAPTURES] += core.play(game, game[core.DIE], pawn) != 0
        if game[core.WINNER] == core.NOBODY:
            live[count] = row
            count += 1
    return count


@kernel
def _settle(games: Array, wins: Array) -> None:
    """A game without a winner was forfeited by the seat to move."""
    for row in range(len(games)):
        game = games[row]
        winners = core.winners(game) or core.opponents(game, game[core.TURN])
        share = count_bits(core.side(game, game[core.TURN])) / count_bits(winners)
        for seat in range(4):
            wins[row, seat] = share * ((winners >> seat) & 1)


@dataclass
class Match:
    """Games with the same dice number have the same dice at each seat."""

    bots: Sequence[Bot]
    course: Course
    key: int
    dice: Array
    lineups: Array  # (games, 4): the index of the bot at each seat, or -1
    forfeits: bool = False  # whether a fault that a referee notes ends its game
    watchers: dict[str, Watcher] = field(default_factory=dict)
    judge: Callable[[States], Array] | None = None  # of the games that are cut short

    def play(self) -> Played:
        size, bots, start = len(self.dice), self.bots, time.perf_counter() - Waits.seconds
        games, course = np.zeros((size, dice.GAME_SIZE), np.int64), self.course
        # Games of one deal toss different coins.
        keys = self.lineups.clip(min=0) @ 8 ** np.arange(4, dtype=np.int64)
        _deal(games, course.starts, course.is_opening, self.key, self.dice, keys)
        tally = np.zeros((size, 4, len(COUNTS)), np.int64)
        counted = np.zeros((size, 4, DECISIONS + 1), np.int32)  # narrow, to stay in the cache
        played = Played(games[:, core.TURN].copy(), np.empty((size, 4)), tally, {}, {})
        live = np.flatnonzero(games[:, core.WINNER] == core.NOBODY).astype(np.int64)
        announce(enumerate(bots), live, self.lineups[live])
        seating, pawns = Seating(games, self.lineups, keys), np.empty(size, np.int64)
        queues, lengths = np.empty((len(bots), size), np.int64), np.empty(len(bots), np.int64)
        seconds = [0.0] * len(bots)
        given = itertools.chain(course.faces, itertools.repeat(NO_FACES))
        for faces in itertools.islice(given, course.rolls):
            if not len(live):
                break
            _roll(live, seating, faces, pawns, queues, lengths)
            for index, length in enumerate(lengths.tolist()):
                if length:
                    seconds[index] -= time.perf_counter() - Waits.seconds - bots[index].waited
                    ask_waiting(bots[index], index, queues[index, :length], seating, pawns)
                    seconds[index] += time.perf_counter() - Waits.seconds - bots[index].waited
                    if bots[index].faults:
                        self._count_faults(bots[index], played, pawns)
            for watch in self.watchers.values():
                watch(from_rows(games[live, : core.ROLLED_SIZE]), pawns[live])
            live = live[: _play(live, games, pawns, counted)]
        tally[:, :, : DECISIONS + 1] = counted
        _settle(games, played.wins)
        if len(live) and self.judge:
            cut_short = from_rows(games[live, : core.ROLLED_SIZE])
            played.wins[live] = self.judge(before_the_roll(cut_short))
        self._share_out(seconds, played)
        played.found["seconds"] = time.perf_counter() - Waits.seconds - start
        played.found.update({name: own.result(played) for name, own in self.watchers.items()})
        return played

    def _count_faults(self, referee: Bot, played: Played, pawns: Array) -> None:
        for state, fault in referee.faults:
            game, seat = int(state.game[0]), int(state.turn[0])
            played.tally[game, seat, FAULTS + FaultError.KINDS.index(fault.kind)] += 1
            if (game, seat) not in played.faults:
                where = {"position": str(state.position(0)), "die": int(state.die[0])}
                played.faults[game, seat] = {"kind": fault.kind, "message": fault.what, **where}
            pawns[game] = FORFEIT if self.forfeits else pawns[game]
        referee.faults = ()

    def _share_out(self, seconds: list[float], played: Played) -> None:
        """A bot decides for many games at once, so its time is spread over its decisions."""
        decisions, seats = played.tally[:, :, DECISIONS], self.lineups + 1
        totals = np.bincount(seats.ravel(), decisions.ravel(), len(seconds) + 1)
        each = np.maximum([0, *seconds], 0) * 1e9 / np.maximum(totals, 1)
        played.tally[:, :, NANOSECONDS] = decisions * each[seats]
