"""Thousands of games in one compiled call."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ludo_env.engine.dice import check_seed
from ludo_env.engine.playout import random_games
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.envs import stepping
from ludo_env.envs.options import Options
from ludo_env.envs.runner import Runner, Step
from ludo_env.envs.stepping import EVENT_KINDS
from ludo_env.support.checks import flag, integer
from ludo_env.support.jit import Array
from ludo_env.support.threads import check_threads, pool

__all__ = ["EVENT_KINDS", "BatchEnv", "Step", "random_games"]


class BatchEnv:
    """Many games side by side; each step moves one pawn in each, and a finished game starts anew.

    Game `i` has its own dice, whatever the batch's size and threads. Every step returns new
    arrays, unless `reuse` asks for the same ones to be overwritten.
    """

    def __init__(
        self,
        games: int = 4096,
        rules: Rules | str = "classic",
        players: Players = 4,
        seed: int | None = None,
        *,
        threads: int = 1,
        reuse: bool = False,
        **options: Any,
    ) -> None:
        self._runner = Runner(games, rules, players, Options.checked(options), autoreset=True)
        self.games, self.rules = self._runner.size, self._runner.rules
        self._seed = check_seed(seed)
        self._threads = min(check_threads(threads), self.games)
        self._reused = self._runner.new_step() if flag(reuse, "reuse") else None

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Step:
        """Begin every game anew. With a `position` in the options, all games start there."""
        start = self._runner.checked_start(options)
        self._runner.prepare(
            self._seed if seed is None and not self._runner.seeded else seed, start
        )
        return self._run(np.full(self.games, stepping.RESET))

    def step(self, pawns: Any) -> Step:
        """Move a pawn in each game. If any is refused, no game changes."""
        return self._run(self._runner.checked_pawns(pawns))

    def position(self, game: int) -> Position:
        """Where one game stands."""
        return self._runner.position(integer(game, "game", 0, self.games - 1))

    def die(self, game: int) -> int | None:
        """The roll that one game's player has to play."""
        return self._runner.die(integer(game, "game", 0, self.games - 1))

    def _run(self, pawns: Array) -> Step:
        runner = self._runner
        out = self._reused or runner.new_step()
        edges = [self.games * part // self._threads for part in range(self._threads + 1)]
        first, *rest = map(slice, edges, edges[1:])
        helpers = [pool().submit(runner.run, runner.everyone[s], pawns[s], out) for s in rest]
        runner.run(runner.everyone[first], pawns[first], out)
        for helper in helpers:
            helper.result()
        return out
