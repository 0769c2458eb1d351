"""Self-play: many games at once, and a TD(lambda) target for each position that they pass."""

import numpy as np

from ludo_agents.network import Evaluator
from ludo_agents.search import best_moves, every_face
from ludo_env import core, dice
from ludo_env.jit import Array, force, kernel
from ludo_train.settings import Settings
from ludo_train.tables import openings


@kernel
def _deal(rows: Array, games: Array, starts: Array, keys: Array) -> None:
    for index in range(len(rows)):
        dice.deal(games[rows[index]], starts[index], keys[index], True)


@kernel
def _roll(games: Array, states: Array, faces: Array) -> None:
    for row in range(len(games)):
        core.copy_state(games[row], states[row])
        faces[row] = dice.roll(games[row])


@kernel
def _play(
    games: Array, faces: Array, pawns: Array, noise: Array, explore: float, on: Array
) -> None:
    """Play the best pawns, or now and then any. `on` notes where the line of best play goes on."""
    for row in range(len(games)):
        game, pawn = games[row], pawns[row]
        if noise[row] < explore * dice.BITS:
            pawn = dice.any_of(core.legal_pawns(game, faces[row]), dice.scramble(noise[row]))
        core.play(game, faces[row], pawn)
        on[row] = pawn == pawns[row] and game[core.WINNER] == core.NOBODY


class SelfPlay:
    """The games of one worker."""

    def __init__(self, settings: Settings, random: np.random.Generator) -> None:
        self.settings, self.random = settings, random
        self.starts, self.odds = openings(settings)
        self.games = np.zeros((settings.parallel_games, dice.GAME_SIZE), np.int64)
        self._restart(np.arange(settings.parallel_games))

    def _restart(self, rows: Array) -> None:
        starts = self.random.choice(self.starts, len(rows), p=self.odds)
        _deal(rows, self.games, starts, self.random.integers(dice.BITS, size=len(rows)))

    def warm_up(self, evaluator: Evaluator) -> None:
        """Compile now, off the run's clock. It changes no game."""
        with force(compiled=True):
            games, faces = self.games[:2].copy(), np.empty(len(self.games[:2]), np.int64)
            states = np.empty((len(games), core.STATE_SIZE), np.int64)
            _roll(games, states, faces)
            pawns = best_moves(evaluator, states, faces[:, None])[0].ravel()
            _play(games, faces, pawns, faces, 0.0, np.empty(len(games), np.bool_))

    def play(self, evaluator: Evaluator) -> tuple[Array, Array, int]:
        """Play a round. Returns positions, targets in the order of play, and the games finished."""
        settings, size = self.settings, len(self.games)
        states = np.empty((settings.round_rolls, size, core.STATE_SIZE), np.int64)
        ahead = np.empty((settings.round_rolls, size, 4))  # the value one roll on
        reached = np.empty_like(ahead)  # the value of the position that the roll led to
        on = np.empty((settings.round_rolls, size), np.bool_)
        faces, everyone = np.empty(size, np.int64), np.arange(size)
        finished = 0
        for step in range(settings.round_rolls):
            _roll(self.games, states[step], faces)
            if settings.all_faces:
                pawns, values = every_face(evaluator, states[step])
                rolled = faces - 1
            else:
                pawns, values = best_moves(evaluator, states[step], faces[:, None])
                rolled = np.zeros_like(faces)
            ahead[step], reached[step] = values.mean(axis=1), values[everyone, rolled]
            noise = self.random.integers(dice.BITS, size=size)
            _play(self.games, faces, pawns[everyone, rolled], noise, settings.explore, on[step])
            over = np.flatnonzero(self.games[:, core.WINNER] != core.NOBODY)
            self._restart(over)
            finished += len(over)

        targets = lambda_returns(ahead, reached, on, settings.td_lambda).reshape(-1, 4)
        positions = states.reshape(-1, core.STATE_SIZE)
        order = (positions[:, core.TURN, None] + np.arange(4)) & 3
        return positions, np.take_along_axis(targets, order, axis=1).astype(np.float32), finished


def lambda_returns(ahead: Array, reached: Array, on: Array, td_lambda: float) -> Array:
    """The value one roll on, plus a share of the error that is found later in the same game.

    Where `ahead` is the value after the face that fell, this is plain TD(lambda). Where it is the
    mean over all six, the luck of every roll cancels, and the target is nearly free of noise.
    """
    targets = ahead.copy()
    for step in reversed(range(len(targets) - 1)):
        targets[step] += td_lambda * on[step, :, None] * (targets[step + 1] - reached[step])
    np.clip(targets, 0, None, out=targets)
    targets /= targets.sum(axis=2, keepdims=True)
    return targets
