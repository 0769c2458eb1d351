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
from ludo_env.support import compile_time
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, fixed_kernel, jitable, kernel

# What is counted for each seat. An offer is a decision where some moves do it and others do not.
COUNTS = (
    *("rolls", "captures", "capture_offers", "captures_taken", "danger_offers", "dangers_taken"),
    *("decisions", "nanoseconds", *FaultError.KINDS),
)
ROLLS, CAPTURES, CAPTURE_OFFERS, CAPTURES_TAKEN, DANGER_OFFERS, DANGERS_TAKEN = range(6)
DECISIONS, NANOSECONDS, FAULTS = range(6, 9)  # the last begins those that a referee counts
KERNEL_COUNTS = NANOSECONDS  # those before it are counted as the games are played
FORFEIT = -2  # in place of a pawn
NO_FACES = np.empty(0, np.int64)


class Starts(NamedTuple):
    """Where the games of a match begin, and how far they go."""

    rows: Array  # (positions, STATE_SIZE): the games take them in turn
    is_opening: bool = False  # then the rules say who rolls first
    faces: Array = NO_FACES  # (rolls, games): the first rolls, where the dice do not choose them
    max_rolls: int | None = None  # after which a game is cut short

    @classmethod
    def opening(cls, rules: Rules, players: Players) -> "Starts":
        return cls(opening(rules, players)[None], is_opening=True)

    @classmethod
    def of(cls, states: States, faces: Array = NO_FACES, max_rolls: int | None = None) -> "Starts":
        return cls(rows_of(states)[:, : core.STATE_SIZE].copy(), False, faces, max_rolls)


class Watcher(Protocol):
    def __call__(self, states: States, pawns: Array) -> None:
        """See a roll before it is played: the running games, and each one's pawn, -1 or FORFEIT."""

    def result(self, played: "Played") -> Any: ...


class Played(NamedTuple):
    """What a match came to."""

    firsts: Array  # (games,): the seat that began
    # (games, 4), by seat: 1 for a winner, shared after a forfeit, the judge's chance if cut short.
    wins: Array
    tally: Array  # (games, 4, COUNTS)
    faults: dict[tuple[int, int], dict[str, Any]]  # by game and seat: the first that a referee saw
    found: dict[str, Any]  # each watcher's result, by its name


class _Queues(NamedTuple):
    """The games that wait for each bot, so that no bot has to read them all."""

    games: Array  # (bots, games): only the first of a bot's row count
    lengths: Array  # (bots,): how many


@kernel
def _deal(games: Array, starts: Array, opens: bool, key: int, numbers: Array, noise: Array) -> None:
    """Begin each game with the dice of its number, and mix those into its key for noise."""
    for row in range(len(games)):
        game_key = dice.derive(key, numbers[row])
        dice.deal(games[row], starts[row % len(starts)], game_key, opens)
        games[row, core.GAME] = row
        noise[row] = dice.derive(dice.scramble(game_key), noise[row])


@jitable
def _count_habits(state: State, pawn: int, tally: Array) -> None:
    view = moves.outlook(state, core.moving(state))
    legal = state[core.LEGAL]
    capturing = 0  # a bit for each pawn whose move captures
    endangered = 0  # and for each that would end in danger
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
def _roll(live: Array, seating: Seating, faces: Array, pawns: Array, queues: _Queues) -> None:
    """Roll in each game, and note a legal pawn. A game with a choice joins its bot's queue."""
    queues.lengths[:] = 0
    for row in live:
        game = seating.games[row]
        rolled = dice.roll(game)
        core.set_die(game, faces[row] if len(faces) else rolled)
        legal = game[core.LEGAL]
        pawns[row] = dice.first_of(legal)
        bot = seating.lineups[row, game[core.TURN]]
        # Always written and only sometimes kept, which is quicker than a branch.
        queues.games[bot, queues.lengths[bot]] = row
        queues.lengths[bot] += legal & (legal - 1) != 0


@fixed_kernel
def _play(live: Array, games: Array, pawns: Array, tally: Array) -> int:
    """Play the rolls. The games that go on move to the front of `live`; returns how many."""
    going_on = 0
    for row in live:
        game = games[row]
        pawn = pawns[row]
        legal = game[core.LEGAL]
        movers_tally = tally[row, game[core.TURN]]
        movers_tally[ROLLS] += 1
        if pawn == FORFEIT:
            movers_tally[DECISIONS] += 1
            continue
        if legal & (legal - 1) and not core.only_move(game, legal):
            movers_tally[DECISIONS] += 1
            _count_habits(game, pawn, movers_tally)
        movers_tally[CAPTURES] += core.play(game, game[core.DIE], pawn) != 0
        if game[core.WINNER] == core.NOBODY:
            live[going_on] = row
            going_on += 1
    return going_on


@kernel
def _settle(games: Array, wins: Array) -> None:
    """A game without a winner was forfeited by the seat to move."""
    for row in range(len(games)):
        game = games[row]
        winners = core.winners(game) or core.opponents(game, game[core.TURN])
        share = count_bits(core.side(game, game[core.TURN])) / count_bits(winners)
        for seat in range(4):
            wins[row, seat] = share * ((winners >> seat) & 1)


def _thinking_clock(bot: Bot) -> float:
    """In seconds. It stands still while our compiler works, and while the bot's process starts."""
    return time.perf_counter() - compile_time.seconds() - bot.waited


@dataclass
class Match:
    """Some games, all played at once. Those with the same dice number have the same dice."""

    bots: Sequence[Bot]
    starts: Starts
    key: int  # of the dice
    dice: Array  # (games,): the number of each game's dice
    lineups: Array  # (games, 4): the index of the bot at each seat, or -1
    watchers: dict[str, Watcher] = field(default_factory=dict)
    judge: Callable[[States], Array] | None = None  # without it, `wins` means nothing if cut short
    forfeited: Array | None = None  # (games,), bool: a referee sets one while its bot is asked

    def play(self) -> Played:
        seating = self._seat()
        games = seating.games
        firsts = games[:, core.TURN].copy()
        live = np.flatnonzero(games[:, core.WINNER] == core.NOBODY).astype(np.int64)
        announce(enumerate(self.bots), live, self.lineups[live])

        pawns = np.empty(len(games), np.int64)
        queues = _Queues(
            games=np.empty((len(self.bots), len(games)), np.int64),
            lengths=np.empty(len(self.bots), np.int64),
        )
        counts = np.zeros((len(games), 4, KERNEL_COUNTS), np.int32)  # narrow, for the cache
        seconds = [0.0] * len(self.bots)
        given_faces = itertools.chain(self.starts.faces, itertools.repeat(NO_FACES))
        for faces in itertools.islice(given_faces, self.starts.max_rolls):
            if not len(live):
                break
            _roll(live, seating, faces, pawns, queues)
            self._ask(queues, seating, pawns, seconds)
            for watch in self.watchers.values():
                watch(from_rows(games[live, : core.ROLLED_SIZE]), pawns[live])
            going_on = _play(live, games, pawns, counts)
            live = live[:going_on]

        played = Played(firsts, self._wins(games, live), self._tally(counts, seconds), {}, {})
        for name, watcher in self.watchers.items():
            played.found[name] = watcher.result(played)
        return played

    def _seat(self) -> Seating:
        games = np.zeros((len(self.dice), dice.GAME_SIZE), np.int64)
        # The games of a deal share their dice. Each lineup, read as a number, gets its own noise.
        noise = self.lineups.clip(min=0) @ 8 ** np.arange(4, dtype=np.int64)
        _deal(games, self.starts.rows, self.starts.is_opening, self.key, self.dice, noise)
        return Seating(games, self.lineups, noise)

    def _ask(self, queues: _Queues, seating: Seating, pawns: Array, seconds: list[float]) -> None:
        """Write the bots' choices into `pawns`, and add to each bot's `seconds`."""
        for index, length in enumerate(queues.lengths.tolist()):
            if length:
                bot = self.bots[index]
                began = _thinking_clock(bot)
                ask_waiting(bot, index, queues.games[index, :length], seating, pawns)
                seconds[index] += _thinking_clock(bot) - began
        if self.forfeited is not None:
            pawns[self.forfeited] = FORFEIT

    def _wins(self, games: Array, cut_short: Array) -> Array:
        wins = np.empty((len(games), 4))
        _settle(games, wins)
        if len(cut_short) and self.judge:
            states = from_rows(games[cut_short, : core.ROLLED_SIZE])
            wins[cut_short] = self.judge(before_the_roll(states))
        return wins

    def _tally(self, counts: Array, seconds: list[float]) -> Array:
        """A bot decides for many games at once, so its time is spread over its decisions."""
        tally = np.zeros((len(counts), 4, len(COUNTS)), np.int64)
        tally[:, :, :KERNEL_COUNTS] = counts
        for index, taken in enumerate(seconds):
            decisions = np.where(self.lineups == index, counts[:, :, DECISIONS], 0)
            nanoseconds_each = 1e9 * max(taken, 0) / max(decisions.sum(), 1)
            tally[:, :, NANOSECONDS] += (decisions * nanoseconds_each).astype(np.int64)
        return tally
