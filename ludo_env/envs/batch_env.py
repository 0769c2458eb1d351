"""Many games side by side, with every seat the caller's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ludo_env.arrays.states import States
from ludo_env.engine.dice import check_seed
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.step.options import Options, reset_options
from ludo_env.step.runner import Runner, Step
from ludo_env.step.stepping import RESET, step_games
from ludo_env.support.checks import flag, integer, known_keywords
from ludo_env.support.jit import Array
from ludo_env.support.threads import check_threads, in_parts

_AUTORESET = True


class BatchEnv:
    """Many games side by side; each step moves one pawn in each, and a finished game starts anew.

    Game `i` has its own dice, whatever the batch's size and threads. Every step returns new
    arrays, unless `reuse` asks for the same ones to be overwritten.
    """

    @known_keywords
    def __init__(
        self,
        games: int = 4096,
        rules: Rules | str = "classic",
        players: Players = 4,
        seed: int | None = None,
        *,
        threads: int = 1,
        reuse: bool = False,
        illegal: str = "raise",
        skip_forced: bool = False,
        reward: str = "win",
        max_steps: int | None = None,
        events: bool = False,
        observation: str = "features",
        idle_mask: str = "zeros",
    ) -> None:
        options = Options(illegal, skip_forced, reward, max_steps, events, observation, idle_mask)
        self._runner = Runner(games, rules, players, options)
        self.games = self._runner.size
        self.rules = self._runner.rules
        self._runner.seed(check_seed(seed))
        self._threads = min(check_threads(threads), self.games)
        self._reused = self._runner.new_step(autoreset=True) if flag(reuse, "reuse") else None

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Step:
        """Begin every game anew. With a `position` in the options, all games start there."""
        self._runner.prepare(seed, self._runner.checked_start(reset_options(options, strict=True)))
        return self._run(np.full(self.games, RESET, np.int64))

    def step(self, pawns: Any) -> Step:
        """Move a pawn in each game. If any is refused, no game changes."""
        return self._run(self._runner.checked_pawns(pawns))

    def reseed(self, seed: int | None = None) -> None:
        """Keep every position and die, and draw all that is to come from another seed."""
        self._runner.seed(seed)

    def states(self) -> States:
        """Where all games stand, with the rolls to play."""
        return self._runner.states()

    def position(self, game: int) -> Position:
        """Where one game stands."""
        return self._runner.position(integer(game, "game", 0, self.games - 1))

    def die(self, game: int) -> int | None:
        """The roll that one game's player has to play."""
        return self._runner.die(integer(game, "game", 0, self.games - 1))

    def _run(self, pawns: Array) -> Step:
        out = self._reused or self._runner.new_step(autoreset=True)
        rows = self._runner.everyone
        arguments = self._runner.arguments(out)

        def step_part(part: slice) -> None:
            step_games(rows[part], pawns[part], _AUTORESET, *arguments)

        in_parts(step_part, self.games, self._threads)
        return out
