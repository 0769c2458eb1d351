"""Whole games between random players, without observations."""

from typing import NamedTuple

import numpy as np

from ludo_env.engine import core, dice
from ludo_env.engine.rules import Players, Rules, as_rules, opening
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array, kernel
from ludo_env.support.machine import require_memory

_BYTES_PER_GAME = 16  # four int32


class Playouts(NamedTuple):
    """One number for each game."""

    winner: Array  # under teams, the lower seat of the team
    rolls: Array
    moves: Array  # rolls that had a legal move
    captures: Array  # capturing moves


@kernel
def _play_out(out: Array, start: Array, key: int, game: Array) -> None:
    """Fill `out`: (games, 4), by field of `Playouts`. `game` is scratch space for one game."""
    for row in range(len(out)):
        game_key = dice.derive(key, row)
        dice.deal(game, start, game_key, True)
        choice_key = dice.scramble(game_key)
        rolls = moves = captures = 0
        while game[core.WINNER] == core.NOBODY:
            die = dice.roll(game)
            legal = core.legal_pawns(game, die)
            pawn = dice.any_of(legal, dice.derive(choice_key, rolls))
            victims = core.play(game, die, pawn)
            captures += victims != 0  # counted without a branch, as the moves are
            rolls += 1
            moves += legal != 0
        out[row, 0] = game[core.WINNER]
        out[row, 1] = rolls
        out[row, 2] = moves
        out[row, 3] = captures


def random_games(
    games: int, rules: Rules | str = "classic", players: Players = 4, seed: int | None = None
) -> Playouts:
    """Play games to the end, each move a uniform choice among the legal pawns."""
    rules = as_rules(rules)
    games = integer(games, "the number of games", 1)
    require_memory(_BYTES_PER_GAME * games, f"the result of {games:,} games")
    start = opening(rules, players)
    out = np.empty((games, 4), np.int32)
    _play_out(out, start, dice.seed_key(seed), np.zeros(dice.GAME_SIZE, np.int64))
    return Playouts(*out.T)
