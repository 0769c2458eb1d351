"""`Ludo-v0` as a native Gymnasium vector environment, on the compiled batch."""

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ludo_env.bots.versus import Versus
from ludo_env.drawing.render import render
from ludo_env.engine.dice import check_seed
from ludo_env.engine.rules import Players, Rules
from ludo_env.envs.gym_base import AgainstBots
from ludo_env.errors import LudoError
from ludo_env.step.options import METADATA, RESET_OPTIONS, Options, check_render_mode, reset_options
from ludo_env.step.replies import TERMINATED, TRUNCATED
from ludo_env.step.stepping import RESET, STEPS
from ludo_env.support.checks import as_array, integer, known_keywords, one_of
from ludo_env.support.jit import Array

ALL = slice(None)
NO_LIMIT = -1  # how Gymnasium spells it


def _with_masks(info: dict[str, Any], present: Array) -> dict[str, Any]:
    """Gymnasium pairs each key with `_key`, which says which environments gave it."""
    return info | {f"_{name}": present.copy() for name in info}


class LudoVectorEnv(AgainstBots, VectorEnv[Any, Any, Any]):
    @known_keywords
    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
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
        threads: int = 1,
        disable_env_checker: bool | None = None,  # `make` takes it; there is no checker here
    ) -> None:
        options = Options(illegal, skip_forced, reward, max_steps, events, observation, idle_mask)
        self._time_limit = None
        if max_episode_steps not in (None, NO_LIMIT):
            self._time_limit = integer(max_episode_steps, "max_episode_steps", 1, 2**62)
        self._versus = Versus(
            num_envs,
            rules,
            players,
            options,
            opponents,
            pool,
            partner,
            seat,
            flat,
            "Ludo-v0",
            threads,
        )
        modes = {mode.name.lower().replace("_", "-"): mode for mode in AutoresetMode}
        name = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = modes[one_of(name, "autoreset_mode", modes)]
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.num_envs = self._versus.runner.size
        self.render_mode = check_render_mode(render_mode)
        self.single_observation_space = self._versus.runner.space(flat)
        self.single_action_space = spaces.Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._all = np.ones(self.num_envs, np.bool_)
        self._attributes: dict[str, Sequence[Any]] = {}  # what `set_attr` gave each game

    def action_masks(self) -> Array:
        self._versus.runner.require_started()
        return self._versus.out.action_mask.astype(np.bool_)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        versus = self._versus
        runner = versus.runner
        given = reset_options(options, (*RESET_OPTIONS, "reset_mask"))
        chosen = as_array(given.get("reset_mask", self._all), "booleans")
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise LudoError(f"reset_mask must be {self.num_envs} booleans")
        if not chosen.all():
            runner.require_started()
        rows = runner.everyone[chosen]
        start = versus.checked_start(given)

        seed_for_all = None if seed is None or np.iterable(seed) else check_seed(seed)
        apart = {} if seed is None else self._seeds_apart(seed, rows, "reset_mask" in given)
        if apart:
            seed_for_all = None
        super().reset(seed=seed_for_all)
        self._seed_games(seed_for_all)
        versus.seed_apart(apart)

        if "reset_mask" not in given or not runner.started:
            runner.prepare(None, start)
        versus.restart(rows, start if "position" in given else runner.start)
        return versus.observe(ALL), self._info(chosen)

    def _seeds_apart(self, seed: Any, rows: Array, masked: bool) -> dict[int, int]:
        """By game, where they are given as for `SyncVectorEnv`: in a list, or beside a mask."""
        if not np.iterable(seed):
            return {row: check_seed(int(seed) + row) for row in rows.tolist()} if masked else {}
        each = list(seed)
        if len(each) != self.num_envs:
            raise LudoError(f"expected one seed or a list of {self.num_envs}, not of {len(each)}")
        return {row: check_seed(each[row]) for row in rows.tolist() if each[row] is not None}

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        versus = self._versus
        runner = versus.runner
        flags = versus.flags
        over = flags[TERMINATED] | flags[TRUNCATED]
        new = runner.everyone[over]  # the games that this step restarts
        pawns = runner.checked_pawns(actions, over if len(new) else None)
        if len(new) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise LudoError(f"game {new[0]} is over: reset it with the option reset_mask")
        pawns[new] = RESET
        versus.step(runner.everyone, pawns, new, runner.start)
        if self._time_limit:  # as Gymnasium's `TimeLimit` does it, of which the game knows nothing
            flags[TRUNCATED] |= runner.games[:, STEPS] >= self._time_limit
        results = versus.reward.copy(), flags[TERMINATED].copy(), flags[TRUNCATED].copy()

        final: dict[str, Any] = {}
        over = flags[TERMINATED] | flags[TRUNCATED]
        if self.autoreset_mode == AutoresetMode.SAME_STEP and over.any():
            last = np.full(self.num_envs, None)
            for row in np.flatnonzero(over).tolist():
                last[row] = versus.observe(row)
            final = {"final_obs": last, "final_info": _with_masks(versus.info(ALL), over)}
            final = _with_masks(final, over)
            versus.restart(runner.everyone[over], runner.start)
        return versus.observe(ALL), *results, self._info(self._all) | final

    def _info(self, present: Array) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return _with_masks(self._versus.info(ALL), present)

    def render(self) -> tuple[Any, ...]:
        runner = self._versus.runner
        return tuple(
            render(self.render_mode, runner.rules, runner.position(row), runner.die(row))
            for row in range(self.num_envs)
        )

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """An attribute of each game's single environment, or what that method of it returns."""
        runner = self._versus.runner
        rows = range(self.num_envs)
        for_each: dict[str, Callable[[], Any]] = {
            "position": lambda: map(runner.position, rows),
            "die": lambda: map(runner.die, rows),
            "action_masks": self.action_masks,
            "render": self.render,
            "states": self.states,
        }
        if name in self._attributes:
            return tuple(v(*args, **kwargs) if callable(v) else v for v in self._attributes[name])
        if name in for_each:
            return tuple(for_each[name]())
        if name in ("reset", "step", "close"):
            raise LudoError(f"call {name}() on the vector environment itself")
        shared = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        return (shared(*args, **kwargs) if callable(shared) else shared,) * self.num_envs

    # Held by the class, since Python empties its modules as it shuts down.
    _is_python_ending = staticmethod(sys.is_finalizing)

    def close_extras(self, **_: Any) -> None:
        # Gymnasium also closes one whose arguments were refused, and one that is open at the end.
        if hasattr(self, "_versus") and not self._is_python_ending():
            self._versus.league.close()

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give each game an attribute: one value for all, or a list or tuple with one for each."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise LudoError(f"expected one value or a list of {self.num_envs}, not of {len(each)}")
        if name == "np_random":
            seeds = [int(generator.integers(2**63)) for generator in each]
            self._versus.seed_apart(dict(enumerate(seeds)))
            self._versus.runner.seeded = True
        elif name == "render_mode" and len(set(each)) == 1:
            self.render_mode = check_render_mode(each[0])
        elif name in ("position", "die", *dir(self), *inspect.signature(type(self)).parameters):
            raise LudoError(
                f"{name} cannot be set: give it to make_vec or to reset, or call set_pool"
            )
        self._attributes[name] = tuple(each)
