"""Whole games between random players, without observations."""

from typing import NamedTuple

import numpy as np

from ludo_env.engine import core, dice
from ludo_env.engine.rules import Players, Rules, as_rules, opening
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array, kernel
from ludo_env.support.machine import require_memory


class Playouts(NamedTuple):
    """One number for each game."""

    winner: Array  # under teams, the lower seat of the team
    rolls: Array
    moves: Array  # rolls that had a legal move
    captures: Array  # capturing moves


@kernel
def _play_out(out: Array, start: Array, key: int, game: Array) -> None:
    for row in range(len(out)):
        game_key = dice.derive(key, row)
        dice.deal(game, start, game_key, True)
        choices = dice.scramble(game_key)
        rolls = moves = captures = 0
        while game[core.WINNER] == core.NOBODY:
            die = dice.roll(game)
            legal = core.legal_pawns(game, die)
            captures += core.play(game, die, dice.any_of(legal, dice.derive(choices, rolls))) != 0
            rolls += 1
            moves += legal != 0
        out[row, 0], out[row, 1] = game[core.WINNER], rolls
        out[row, 2], out[row, 3] = moves, captures


def random_games(
    games: int, rules: Rules | str = "classic", players: Players = 4, seed: int | None = None
) -> Playouts:
    """Play games to the end, each move a uniform choice among the legal pawns."""
    rules, games = as_rules(rules), integer(games, "the number of games", 1)
    require_memory(16 * games, f"the result of {games:,} games")
    start = opening(rules, players)
    out = np.empty((games, 4), np.int32)
    _play_out(out, start, dice.seed_key(seed), np.zeros(dice.GAME_SIZE, np.int64))
    return Playouts(*out.T)
