"""Playing many games between agents at once, roll by roll."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ludo_agents.players.agent import Agent
from ludo_env.engine import core, dice, threats
from ludo_env.engine.core import State
from ludo_env.support.jit import Array, bit_length, kernel, shared

# What is counted for each seat. An offer is a decision where some moves do it and others do not.
ROLLS, CAPTURES, CAPTURE_OFFERS, CAPTURES_TAKEN, DANGER_OFFERS, DANGERS_TAKEN = range(6)
NOT_ASKED = -1

# Called before each roll is played, with the games' numbers, their states, dice and pawns.
Watcher = Callable[[Array, Array, Array, Array], None]


@kernel
def _deal(games: Array, start: Array, key: int, deals: Array, noise: Array, firsts: Array) -> None:
    for row in range(len(games)):
        game_key = dice.derive(key, deals[row])
        dice.deal(games[row], start, game_key, True)
        noise[row] = dice.derive(dice.scramble(game_key), noise[row])
        firsts[row] = games[row, core.TURN]


@shared
def _count_habits(state: State, die: int, pawn: int, after: State, tally: Array) -> None:
    seat = state[core.TURN]
    legal = core.legal_pawns(state, die)
    capturing = endangered = 0
    for option in range(4):
        if (legal >> option) & 1:
            core.copy_state(state, after)
            capturing |= (core.play(after, die, option) != 0) << option
            endangered |= threats.in_danger(after, seat, after[4 * seat + option]) << option
    if capturing != 0 and capturing != legal:
        tally[CAPTURE_OFFERS] += 1
        tally[CAPTURES_TAKEN] += (capturing >> pawn) & 1
    if endangered != 0 and endangered != legal:
        tally[DANGER_OFFERS] += 1
        tally[DANGERS_TAKEN] += (endangered >> pawn) & 1


@kernel
def _roll(
    live: Array, games: Array, lineups: Array, faces: Array, pawns: Array, asked: Array
) -> None:
    """Roll in each live game. A roll with a choice asks an agent; any other needs none."""
    for row in range(len(live)):
        game = games[live[row]]
        faces[row] = dice.roll(game)
        legal = core.legal_pawns(game, faces[row])
        pawns[row] = bit_length(legal) - 1
        asked[row] = lineups[live[row], game[core.TURN]] if legal & (legal - 1) else NOT_ASKED


@kernel
def _gather(
    live: Array,
    games: Array,
    asked: Array,
    agent: int,
    keys: Array,
    rows: Array,
    states: Array,
    noise: Array,
) -> int:
    """Collect the games in which one agent is asked, and draw its noise."""
    count = 0
    for row in range(len(live)):
        if asked[row] == agent:
            core.copy_state(games[live[row]], states[count])
            keys[live[row]] = dice.derive(keys[live[row]], 0)
            rows[count], noise[count] = row, keys[live[row]]
            count += 1
    return count


@kernel
def _play(
    live: Array, games: Array, faces: Array, pawns: Array, asked: Array, after: Array, tally: Array
) -> int:
    """Play the rolls, and move the games that go on to the front of `live`."""
    count = 0
    for row in range(len(live)):
        game = games[live[row]]
        own = tally[live[row], game[core.TURN]]
        if asked[row] != NOT_ASKED:
            _count_habits(game, faces[row], pawns[row], after, own)
        own[ROLLS] += 1
        own[CAPTURES] += core.play(game, faces[row], pawns[row]) != 0
        if game[core.WINNER] == core.NOBODY:
            live[count] = live[row]
            count += 1
    return count


@dataclass
class Match:
    """Games from one opening. Those with the same deal have the same dice at each seat."""

    agents: Sequence[Agent]
    start: Array
    key: int
    deals: Array
    lineups: Array  # (games, 4): the index of the agent at each seat
    winners: Array = field(init=False)
    firsts: Array = field(init=False)
    tally: Array = field(init=False)  # (games, seats, counts)

    def play(self, watchers: Sequence[Watcher] = ()) -> None:
        size = len(self.deals)
        games = np.zeros((size, dice.GAME_SIZE), np.int64)
        keys = self.lineups @ 8 ** np.arange(4)  # games of one deal toss different coins
        self.firsts, self.tally = np.empty(size, np.int64), np.zeros((size, 4, 6), np.int64)
        _deal(games, self.start, self.key, self.deals, keys, self.firsts)

        live = np.arange(size)
        faces, pawns, asked, rows, noise = np.empty((5, size), np.int64)
        states = np.empty((size, core.STATE_SIZE), np.int64)
        while len(live):
            _roll(live, games, self.lineups, faces, pawns, asked)
            for index, agent in enumerate(self.agents):
                if count := _gather(live, games, asked, index, keys, rows, states, noise):
                    own = rows[:count]
                    pawns[own] = agent.pick(states[:count], faces[own], noise[:count])
            for watch in watchers:
                count = len(live)
                watch(live, games[live, : core.STATE_SIZE], faces[:count], pawns[:count])
            live = live[: _play(live, games, faces, pawns, asked, states[0], self.tally)]
        self.winners = games[:, core.WINNER]
