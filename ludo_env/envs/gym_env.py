"""`Ludo-v0`: one learner against bots, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from ludo_env.drawing.render import render
from ludo_env.engine.dice import check_seed
from ludo_env.engine.position import Position
from ludo_env.envs.options import RENDER_MODES, check_render_mode
from ludo_env.envs.versus import Versus
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array


class LudoGymEnv(gymnasium.Env[Any, Any]):
    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 4}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        self._versus = Versus(1, **arguments)
        self.rules, self.render_mode = self._versus.runner.rules, check_render_mode(render_mode)
        self.observation_space = self._versus.space
        self.action_space = gymnasium.spaces.Discrete(4)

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
        self._versus.prepare(seed, options)
        super().reset(seed=None if seed is None else check_seed(seed))
        self._versus.restart(self._versus.runner.everyone)
        return self._versus.observe(0), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        versus, out = self._versus, self._versus.out
        versus.runner.require_started()
        if out.terminated[0] or out.truncated[0]:
            raise LudoError("the game is over: call reset()")
        versus.step(versus.runner.everyone, np.array([versus.runner.checked_pawn(action)]))
        ended = bool(out.terminated[0]), bool(out.truncated[0])
        return versus.observe(0), float(versus.rewards()[0]), *ended, self._info()

    def _info(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        info = self._versus.info()
        return {name: rows[0] if rows.ndim > 1 else rows.item() for name, rows in info.items()}

    def render(self) -> Any:
        return render(self.render_mode, self.rules, self.position, self.die)
