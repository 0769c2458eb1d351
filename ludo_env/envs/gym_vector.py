"""`Ludo-v0` as a native Gymnasium vector environment, on the compiled batch."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ludo_env.drawing.render import render
from ludo_env.engine.dice import check_seed
from ludo_env.envs.options import RENDER_MODES, check_render_mode
from ludo_env.envs.versus import Versus
from ludo_env.errors import LudoError
from ludo_env.support.checks import one_of
from ludo_env.support.jit import Array


def _with_masks(info: dict[str, Array], present: Array) -> dict[str, Any]:
    """Gymnasium pairs each key with `_key`, which says which environments gave it."""
    return info | {f"_{name}": present.copy() for name in info}


class LudoVectorEnv(VectorEnv[Any, Any, Any]):
    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        arguments.setdefault("max_steps", max_episode_steps)
        self._versus = Versus(num_envs, **arguments)
        modes = {mode.value.lower(): mode for mode in AutoresetMode}
        name = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = modes[one_of(name, "autoreset_mode", modes)]
        self.metadata = {
            "render_modes": list(RENDER_MODES),
            "render_fps": 4,
            "autoreset_mode": self.autoreset_mode,
        }
        self.num_envs, self.render_mode = self._versus.runner.size, check_render_mode(render_mode)
        self.single_observation_space = self._versus.space
        self.single_action_space = spaces.Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._all = np.ones(self.num_envs, np.bool_)

    def action_masks(self) -> Array:
        self._versus.runner.require_started()
        return self._versus.out.action_mask.astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        versus = self._versus
        chosen = self._all
        if options and "reset_mask" in options:
            versus.runner.require_started()
            chosen = np.asarray(options["reset_mask"])
            if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
                raise LudoError(f"reset_mask must be {self.num_envs} booleans")
            if seed is not None or len(options) > 1:
                raise LudoError("a seed or a position resets every game, so it takes no reset_mask")
        else:
            versus.prepare(seed, options)
            super().reset(seed=None if seed is None else check_seed(seed))
        versus.restart(np.flatnonzero(chosen))
        return versus.observe(), _with_masks(versus.info(), chosen)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        versus, out = self._versus, self._versus.out
        over = out.terminated | out.truncated
        pawns = versus.runner.checked_pawns(actions, ignored=over)
        if self.autoreset_mode == AutoresetMode.DISABLED and over.any():
            raise LudoError(f"game {over.argmax()} is over: reset it with the option reset_mask")
        running = np.flatnonzero(~over)
        versus.step(running, pawns[running])
        versus.restart(np.flatnonzero(over))
        results = versus.rewards(), out.terminated.copy(), out.truncated.copy()

        final: dict[str, Any] = {}
        over = out.terminated | out.truncated
        if self.autoreset_mode == AutoresetMode.SAME_STEP and over.any():
            last = np.full(self.num_envs, None)
            for row in np.flatnonzero(over).tolist():
                last[row] = versus.observe(row)
            final = {"final_obs": last, "final_info": _with_masks(versus.info(), over)}
            versus.restart(np.flatnonzero(over))
        info = _with_masks(versus.info(), self._all) | _with_masks(final, over)
        return versus.observe(), *results, info

    def render(self) -> tuple[Any, ...]:
        runner = self._versus.runner
        return tuple(
            render(self.render_mode, runner.rules, runner.position(row), runner.die(row))
            for row in range(self.num_envs)
        )
