"""`Ludo-v0`: one learner against bots, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from ludo_env.bots.versus import Versus
from ludo_env.drawing.render import render
from ludo_env.engine.dice import check_seed
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.envs.gym_base import AgainstBots
from ludo_env.errors import LudoError
from ludo_env.step.options import METADATA, Options, check_render_mode, reset_options
from ludo_env.step.replies import TERMINATED, TRUNCATED
from ludo_env.support.checks import known_keywords
from ludo_env.support.jit import Array


class LudoGymEnv(AgainstBots, gymnasium.Env[Any, Any]):
    """Checkers and evaluation callbacks sample without masks, so `illegal` is "play" here."""

    metadata: dict[str, Any] = METADATA.copy()
    environment = "Ludo-v0"  # which fixes what the bare name of an opponent means

    @known_keywords
    def __init__(
        self,
        render_mode: str | None = None,
        *,
        rules: Rules | str = "classic",
        players: Players = 4,
        opponents: Any = None,
        pool: Any = None,
        partner: Any = None,
        seat: int | str | None = None,
        flat: bool = False,
        illegal: str = "play",
        skip_forced: bool = False,
        reward: str = "win",
        max_steps: int | None = None,
        events: bool = False,
        observation: str = "features",
        idle_mask: str = "zeros",
    ) -> None:
        options = Options(illegal, skip_forced, reward, max_steps, events, observation, idle_mask)
        self._versus = Versus(
            1, rules, players, options, opponents, pool, partner, seat, flat, self.environment
        )
        self.render_mode = check_render_mode(render_mode)
        self.observation_space: gymnasium.Space[Any] = self._versus.runner.space(flat)
        self.action_space: gymnasium.Space[Any] = gymnasium.spaces.Discrete(4)
        self._pawn = np.zeros(1, np.int64)  # the action, as the step of many games takes it
        self._over = False

    @property
    def position(self) -> Position:
        return self._versus.runner.position(0)

    @property
    def die(self) -> int | None:
        return self._versus.runner.die(0)

    def action_masks(self) -> Array:
        """Which pawns may move, as sb3-contrib asks for it."""
        self._versus.runner.require_started()
        return np.array(self._versus.out.action_mask[0], np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        versus = self._versus
        start = versus.checked_start(reset_options(options))
        super().reset(seed=None if seed is None else check_seed(seed))
        self._seed_games(seed)
        versus.runner.prepare(None, start)
        versus.restart(versus.runner.everyone, start)
        self._over = False
        return versus.observe(0), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_a_running_game()
        return self._play(self._versus.runner.checked_pawn(action))

    def _require_a_running_game(self) -> None:
        self._versus.runner.require_started()
        if self._over:
            raise LudoError("the game is over: call reset()")

    def _play(self, pawn: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        versus = self._versus
        self._pawn[0] = pawn
        versus.step(versus.runner.everyone, self._pawn, (), versus.runner.start)
        terminated = versus.flags.item(TERMINATED)
        truncated = versus.flags.item(TRUNCATED)
        self._over = terminated or truncated
        return versus.observe(0), versus.reward.item(), terminated, truncated, self._info()

    def _info(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return self._versus.info(0)

    def render(self) -> Any:
        return render(self.render_mode, self.rules, self.position, self.die)

    def close(self) -> None:
        self._versus.league.close()
