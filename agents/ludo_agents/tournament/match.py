"""Playing many games between agents at once, roll by roll."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_env.arrays.states import States, from_rows
from ludo_env.bots.bot import Seating, announce, ask_waiting
from ludo_env.engine import core, dice, moves
from ludo_env.engine.core import State
from ludo_env.support.jit import Array, fixed_kernel, jitable, kernel

# What is counted for each seat. An offer is a decision where some moves do it and others do not.
ROLLS, CAPTURES, CAPTURE_OFFERS, CAPTURES_TAKEN, DANGER_OFFERS, DANGERS_TAKEN = range(6)

# Called before each roll is played, with the running games and the pawns that will move.
Watcher = Callable[[States, Array], None]


@kernel
def _deal(games: Array, start: Array, key: int, deals: Array, noise: Array, firsts: Array) -> None:
    for row in range(len(games)):
        game_key = dice.derive(key, deals[row])
        dice.deal(games[row], start, game_key, True)
        games[row, core.GAME], firsts[row] = row, games[row, core.TURN]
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
def _roll(live: Array, seating: Seating, pawns: Array, queues: Array, lengths: Array) -> None:
    """Roll, and put each game with a choice in its bot's queue, so that no bot reads them all."""
    lengths[:] = 0
    for row in live:
        game = seating.games[row]
        core.set_die(game, dice.roll(game))
        legal, bot = game[core.LEGAL], seating.lineups[row, game[core.TURN]]
        pawns[row], queues[bot, lengths[bot]] = dice.first_of(legal), row
        lengths[bot] += legal & (legal - 1) != 0


@kernel
def _play(live: Array, games: Array, pawns: Array, tally: Array) -> int:
    """Play the rolls, and move the games that go on to the front of `live`."""
    count = 0
    for row in live:
        game = games[row]
        own, legal = tally[row, game[core.TURN]], game[core.LEGAL]
        if legal & (legal - 1):
            _count_habits(game, pawns[row], own)
        own[ROLLS] += 1
        own[CAPTURES] += core.play(game, game[core.DIE], pawns[row]) != 0
        if game[core.WINNER] == core.NOBODY:
            live[count] = row
            count += 1
    return count


@dataclass
class Match:
    """Games from one opening. Those with the same deal have the same dice at each seat."""

    bots: Sequence[Agent]
    start: Array
    key: int
    deals: Array
    lineups: Array  # (games, 4): the index of the bot at each seat, or -1
    winners: Array = field(init=False)  # (games, 4)
    firsts: Array = field(init=False)
    tally: Array = field(init=False)  # (games, seats, counts)

    def play(self, watchers: Sequence[Watcher] = ()) -> None:
        size = len(self.deals)
        games = np.zeros((size, dice.GAME_SIZE), np.int64)
        # Games of one deal toss different coins.
        keys = self.lineups.clip(min=0) @ 8 ** np.arange(4, dtype=np.int64)
        self.firsts, self.tally = np.empty(size, np.int64), np.zeros((size, 4, 6), np.int64)
        _deal(games, self.start, self.key, self.deals, keys, self.firsts)
        live = np.arange(size, dtype=np.int64)
        announce(enumerate(self.bots), live, self.lineups)
        seating, pawns = Seating(games, self.lineups, keys), np.empty_like(live)
        lengths = np.empty(len(self.bots), np.int64)
        queues = np.empty((len(lengths), size), np.int64)
        while len(live):
            _roll(live, seating, pawns, queues, lengths)
            for index, length in enumerate(lengths.tolist()):
                if length:
                    ask_waiting(self.bots[index], index, queues[index, :length], seating, pawns)
            for watch in watchers:
                watch(from_rows(games[live, : core.ROLLED_SIZE]), pawns[live])
            live = live[: _play(live, games, pawns, self.tally)]
        self.winners = from_rows(games[:, : core.ROLLED_SIZE].copy()).winners
