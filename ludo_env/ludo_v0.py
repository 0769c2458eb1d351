"""The PettingZoo environment. `docs/environments.md` is its specification."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ludo_env.drawing.render import render
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.envs import observation, stepping
from ludo_env.envs.options import RENDER_MODES, Options, check_render_mode
from ludo_env.envs.runner import Runner
from ludo_env.errors import LudoError
from ludo_env.support.checks import unknown
from ludo_env.support.jit import Array

__all__ = ["env", "raw_env"]


class LudoEnv(AECEnv):  # type: ignore[misc]
    """One game. An agent is selected only when it has a move, and again after an extra roll."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "ludo_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": 4,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: Rules | str = "classic",
        players: Players = 4,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self._runner = Runner(1, rules, players, Options.checked(options), autoreset=False)
        self._out, self._pawn = self._runner.new_step(), np.zeros(1, np.int64)
        self.rules, self.render_mode = self._runner.rules, check_render_mode(render_mode)
        self.possible_agents = [f"player_{index}" for index in range(self._runner.players)]
        self.observation_spaces = {name: observation.space() for name in self.possible_agents}
        self.action_spaces: dict[str, Any] = {n: spaces.Discrete(4) for n in self.possible_agents}
        self.state_space = observation.space()["observation"]
        self.agents: list[str] = []
        self._over = True

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        return self._runner.position(0)

    @property
    def die(self) -> int | None:
        """The roll that the selected agent has to play; None once the game is over."""
        return self._runner.die(0)

    @property
    def seats(self) -> dict[str, int]:
        """Each agent's seat."""
        return dict(zip(self.possible_agents, self._runner.seats, strict=True))

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        runner = self._runner
        runner.prepare(seed, runner.checked_start(options))
        runner.restart(runner.everyone, self._out)
        self.agents = list(self.possible_agents)
        self._names = {seat: name for name, seat in self.seats.items()}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._publish()

    def step(self, action: Any) -> None:
        if self._over:
            self._retire(action)
            return
        runner, out = self._runner, self._out
        self._pawn[0] = runner.checked_pawn(action)
        runner.run(runner.everyone, self._pawn, out)
        self._cumulative_rewards[self.agent_selection] = 0.0
        if self._quiet and not (out.terminated[0] or out.truncated[0] or out.illegal[0]):
            self.agent_selection: str = self._names[out.seat.item()]
        else:
            self._publish()

    def _publish(self) -> None:
        """Fill PettingZoo's dictionaries. Most steps change none of them, and skip this."""
        out, options, seats = self._out, self._runner.options, list(self._runner.seats)
        terminated, truncated = bool(out.terminated[0]), bool(out.truncated[0])
        self.rewards = dict(zip(self.agents, out.rewards[0, seats].tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        offender = self.agent_selection if out.illegal[0] else None
        info: dict[str, Any] = {"ranking": out.ranking[0, seats].tolist()}
        if options.events:
            info["events"] = out.events[0, seats].tolist()
        self.infos = {name: {**info, "illegal": name == offender} for name in self.agents}
        self._accumulate_rewards()
        self.agent_selection = self._names[out.seat.item()]
        self._over = terminated or truncated
        busy = options.events or options.reward == "shaped" or self.render_mode == "human"
        self._quiet: bool = not (busy or offender)
        if self.render_mode == "human":
            self.render()

    def _retire(self, action: Any) -> None:
        self._runner.require_started()
        if not self.agents:
            raise LudoError("the game is over: call reset()")
        if action is not None:
            raise LudoError("the game is over: each agent's last action is None, then call reset()")
        self._was_dead_step(None)

    def last(self, observe: bool = True) -> Any:
        if not self.agents:
            self._retire(None)
        return super().last(observe)

    def observe(self, agent: str) -> dict[str, Array]:
        if not self._over and agent == self.agent_selection:
            out = self._out
            return {
                "observation": out.observation[0].copy(),
                "action_mask": out.action_mask[0].copy(),
            }
        self._runner.require_started()
        if agent not in self.possible_agents:
            raise LudoError(unknown("agent", agent, self.possible_agents))
        games = self._runner.games
        seen = observation.observations(
            games, np.array([self.seats[agent]]), games[:, stepping.DIE]
        )
        return {name: values[0] for name, values in seen.items()}

    def state(self) -> Array:
        """The whole state: what `player_0` observes."""
        return self.observe("player_0")["observation"]

    def render(self) -> Any:
        return render(self.render_mode, self.rules, self.position, self.die)

    def close(self) -> None:
        """There is nothing to release."""


# The environment makes its own checks, so it needs none of PettingZoo's wrappers, which are slow.
env = raw_env = LudoEnv
