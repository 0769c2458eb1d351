"""Self-play: many games at once, and a TD(lambda) target for each position that they pass."""

import numpy as np

from ludo_agents.value.network import Evaluator
from ludo_agents.value.search import best_moves, every_face
from ludo_env.engine import core, dice
from ludo_env.support.jit import Array, bit_length, kernel
from ludo_train.settings import Settings
from ludo_train.tables import openings


@kernel
def _deal(rows: Array, games: Array, starts: Array, keys: Array) -> None:
    for index in range(len(rows)):
        dice.deal(games[rows[index]], starts[index], keys[index], True)


@kernel
def _roll(games: Array, states: Array, faces: Array, pawns: Array, valued: Array) -> None:
    """Roll, and note a legal pawn, and whether there is a choice or a win that needs a value."""
    for row in range(len(games)):
        game = games[row]
        core.copy_state(game, states[row])
        faces[row] = die = dice.roll(game)
        legal = core.legal_pawns(game, die)
        pawns[row] = bit_length(legal) - 1
        valued[row] = legal != 0 and (core.would_win(game, die) or not core.only_move(game, legal))


@kernel
def _play(
    games: Array, faces: Array, pawns: Array, noise: Array, explore: float, carry: Array
) -> None:
    """Play the best pawns, or now and then any. No error is carried back past that, or a win."""
    for row in range(len(games)):
        game, pawn = games[row], pawns[row]
        if pawn != core.NO_PAWN and noise[row] < explore * dice.BITS:
            pawn = dice.any_of(core.legal_pawns(game, faces[row]), dice.scramble(noise[row]))
            carry[row] *= game[4 * game[core.TURN] + pawn] == game[4 * game[core.TURN] + pawns[row]]
        core.play(game, faces[row], pawn)
        carry[row] *= game[core.WINNER] == core.NOBODY


class SelfPlay:
    """The games of one worker."""

    def __init__(self, settings: Settings, random: np.random.Generator) -> None:
        self.settings, self.random = settings, random
        self.starts, odds = openings(settings)
        self.thresholds = np.cumsum(odds)[:-1]
        self.games = np.zeros((settings.parallel_games, dice.GAME_SIZE), np.int64)
        self._restart(np.arange(settings.parallel_games))

    def _restart(self, rows: Array) -> None:
        starts = self.starts[self.thresholds.searchsorted(self.random.random(len(rows)), "right")]
        _deal(rows, self.games, starts, self.random.integers(dice.BITS, size=len(rows)))

    def play(self, evaluator: Evaluator, rolls: int) -> tuple[Array, Array, int]:
        """Play a round. Returns positions, their targets by seat, and the games finished."""
        settings, size = self.settings, len(self.games)
        states = np.empty((rolls, size, core.STATE_SIZE), np.int64)
        ahead, reached = np.zeros((2, rolls, size, 4))
        carry = np.ones((rolls, size))
        faces, pawns = np.empty((2, size), np.int64)
        valued, finished = np.empty(size, np.bool_), 0
        for step in range(rolls):
            _roll(self.games, states[step], faces, pawns, valued)
            # A roll without a choice is not evaluated: its target is the next position's.
            everywhere = settings.all_faces or step == rolls - 1
            rows = np.arange(size) if everywhere else np.flatnonzero(valued)
            if settings.all_faces:
                best, values = every_face(evaluator, states[step])
                pawns[:], reached[step] = best[rows, faces - 1], values[rows, faces - 1]
                ahead[step] = values.mean(axis=1)
            else:
                best, values = best_moves(evaluator, states[step, rows], faces[rows, None])
                pawns[rows] = best[:, 0]
                ahead[step, rows] = reached[step, rows] = values[:, 0]
            carry[step, rows] = settings.td_lambda
            noise = self.random.integers(dice.BITS, size=size)
            _play(self.games, faces, pawns, noise, settings.explore, carry[step])
            over = np.flatnonzero(self.games[:, core.WINNER] != core.NOBODY)
            self._restart(over)
            finished += len(over)
        targets = lambda_returns(ahead, reached, carry)
        return states.reshape(-1, core.STATE_SIZE), targets.reshape(-1, 4), finished


def lambda_returns(ahead: Array, reached: Array, carry: Array) -> Array:
    """For each step: the value `ahead`, plus `carry` times the error later found in `reached`.

    `reached` is the value of the position that the roll led to. Where `ahead` is the same, this
    is plain TD(lambda). Where it is the mean over all six faces, the luck of every roll cancels,
    and the target is nearly free of noise.
    """
    targets = ahead.copy()
    for step in reversed(range(len(targets) - 1)):
        targets[step] += carry[step, :, None] * (targets[step + 1] - reached[step])
    return targets
