"""One game as a PettingZoo AEC environment."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ludo_env.arrays.observation import observations
from ludo_env.arrays.states import States
from ludo_env.drawing.render import render
from ludo_env.engine import core
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.step.options import IDLE_MASKS, METADATA, Options, check_render_mode, reset_options
from ludo_env.step.runner import Runner
from ludo_env.step.stepping import RESET, step_games
from ludo_env.support.checks import flag, known_keywords, unknown
from ludo_env.support.jit import Array

_AUTORESET = False
# Each pawn as `step_games` takes it, so that a step need not make an array.
_PAWN_ARRAYS = {pawn: np.array([pawn], np.int64) for pawn in (RESET, 0, 1, 2, 3)}


class OrderError(LudoError, AssertionError):
    """A call out of order, as PettingZoo's `OrderEnforcingWrapper` would raise it."""


class _Turns:
    """What `agent_iter` gives. A loop that never steps would never end, so it is stopped."""

    def __init__(self, env: "LudoEnv", max_iter: int) -> None:
        self.env = env
        self.max_iter = max_iter

    def __iter__(self) -> Iterator[str]:
        env = self.env
        calls_seen = -1
        left = self.max_iter
        while env.agents and left > 0:
            if env._calls == calls_seen:
                raise OrderError("need to call step() or reset() in a loop over `agent_iter`")
            calls_seen = env._calls
            left -= 1
            yield env.agent_selection


class LudoEnv(AECEnv):  # type: ignore[misc]
    """One game. An agent is selected only when it has a move, and again after an extra roll."""

    metadata: ClassVar[dict[str, Any]] = METADATA | {"name": "ludo_v0", "is_parallelizable": False}

    @known_keywords
    def __init__(
        self,
        rules: Rules | str = "classic",
        players: Players = 4,
        render_mode: str | None = None,
        *,
        illegal: str = "raise",
        skip_forced: bool = False,
        reward: str = "win",
        max_steps: int | None = None,
        events: bool = False,
        observation: str = "features",
        idle_mask: str = "zeros",
        flat: bool = False,
    ) -> None:
        super().__init__()
        options = Options(illegal, skip_forced, reward, max_steps, events, observation, idle_mask)
        runner = Runner(1, rules, players, options)
        self._runner = runner
        self._out = runner.new_step()  # a batch of one game, which every step overwrites
        self._flat = flag(flat, "flat")
        self.rules = runner.rules
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = [f"player_{index}" for index in range(runner.players)]
        self.observation_spaces = {name: runner.space(flat) for name in self.possible_agents}
        self.action_spaces: dict[str, Any] = {
            name: spaces.Discrete(4) for name in self.possible_agents
        }
        self.state_space = runner.space(flat=True)
        self.agents: list[str] = []
        self._over = True
        self._calls = 0  # of `step` and `reset`
        self._infos: dict[str, dict[str, Any]] | None = None  # made when they are asked for
        self._arguments: tuple[Any, ...] = ()  # of `step_games`; they hold views of `_out`
        # Whether every step has something to publish. Otherwise only a game's last step does.
        self._eventful = options.reward == "shaped" or self.render_mode == "human"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_arguments": ()}  # a copy of a view would no longer be one

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        space: spaces.Space[Any] = self.observation_spaces[agent]
        return space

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

    def states(self) -> States:
        """The game, with the roll to play, as one row."""
        return self._runner.states()

    def reseed(self, seed: int | None = None) -> None:
        """Keep the position and the die, and draw all that is to come from another seed."""
        self._runner.seed(seed)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        runner = self._runner
        runner.prepare(seed, runner.checked_start(reset_options(options)))
        self._arguments = ()  # they hold the last start
        self._run(RESET)
        self.agents = list(self.possible_agents)
        self._names = {seat: name for name, seat in self.seats.items()}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._publish()

    def step(self, action: Any) -> None:
        if self._over:
            self._retire(action)
            return
        self._run(self._runner.checked_pawn(action))
        self._mover: str = self.agent_selection
        self._cumulative_rewards[self._mover] = 0.0
        out = self._out
        if self._eventful or out.terminated.item() or out.truncated.item():
            self._publish()
        else:
            self.agent_selection: str = self._names[out.seat.item()]

    def _run(self, pawn: int) -> None:
        self._arguments = self._arguments or self._runner.arguments(self._out)
        self._infos = None
        step_games(self._runner.everyone, _PAWN_ARRAYS[pawn], _AUTORESET, *self._arguments)
        self._calls += 1

    def _publish(self) -> None:
        """Copy the step's results to the attributes that PettingZoo reads."""
        out = self._out
        seats = list(self._runner.seats)
        terminated = bool(out.terminated[0])
        truncated = bool(out.truncated[0])
        self.rewards = dict(zip(self.agents, out.rewards[0, seats].tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self._accumulate_rewards()
        self.agent_selection = self._names[out.seat.item()]
        self._over = terminated or truncated
        if self.render_mode == "human":
            self.render()

    @property
    def infos(self) -> dict[str, dict[str, Any]]:
        """New dicts at every step, which callers may keep or change."""
        if not self._runner.started:
            raise AttributeError("infos cannot be accessed before reset")
        # `last` makes only the selected agent's.
        if self._infos is None or len(self._infos) < len(self.agents):
            self._infos = {name: self._info(name) for name in self.agents}
        return self._infos

    @infos.setter
    def infos(self, infos: dict[str, dict[str, Any]]) -> None:
        self._infos = infos

    def _info(self, agent: str) -> dict[str, Any]:
        if self._infos is None:
            self._infos = {}
        elif agent in self._infos:
            return self._infos[agent]
        out = self._out
        runner = self._runner
        ranking = out.ranking[0, runner.seats].tolist() if self._over else [0] * runner.players
        info = {"ranking": ranking, "illegal": out.illegal.item() and agent == self._mover}
        if runner.options.events:
            info["events"] = out.events[0, runner.seats].tolist()
        if self._flat:
            info["action_mask"] = self._seen(agent)["action_mask"]
        self._infos[agent] = info
        return info

    def _require_reset(self, call: str) -> None:
        if not self._runner.started:
            raise OrderError(f"reset() needs to be called before {call}. Please call reset() first")

    def _require_agents(self, call: str) -> None:
        self._require_reset(call)
        if not self.agents:
            raise LudoError("the game is over: call reset()")

    def _retire(self, action: Any) -> None:
        """The step after the game's end, which takes the selected agent out of `agents`."""
        self._require_agents("step")
        if action is not None:
            raise LudoError("the game is over: each agent's last action is None, then call reset()")
        for name in ("rewards", "terminations", "truncations", "infos"):  # callers may hold these
            setattr(self, name, dict(getattr(self, name)))
        self._was_dead_step(None)
        self._calls += 1

    def agent_iter(self, max_iter: int = 2**63) -> _Turns:
        self._require_reset("agent_iter()")
        return _Turns(self, max_iter)

    def last(self, observe: bool = True) -> Any:
        if not self.agents:  # tested here too, to spare every step a call
            self._require_agents("last")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self._info(agent),
        )

    def _seen(self, agent: str) -> dict[str, Array]:
        """An agent's observation dict. The step has made only that of the agent to move."""
        runner = self._runner
        if not self._over and agent == self.agent_selection:
            return runner.seen(self._out, 0)
        self._require_reset("observe")
        if agent not in self.possible_agents:
            raise LudoError(unknown("agent", agent, self.possible_agents))
        rows = runner.games[:, : core.ROLLED_SIZE].copy()
        seats = np.array([self.seats[agent]])
        options = runner.options
        seen = observations(rows, seats, options.observation, IDLE_MASKS[options.idle_mask])
        return {name: values[0] for name, values in seen.items()}

    def observe(self, agent: str) -> Any:
        seen = self._seen(agent)
        return seen["observation"] if self._flat else seen

    def state(self) -> Array:
        """The whole state: what `player_0` observes."""
        self._require_reset("state")
        return self._seen("player_0")["observation"]

    def render(self) -> Any:
        self._require_reset("render")
        return render(self.render_mode, self.rules, self.position, self.die)

    def close(self) -> None:
        """There is nothing to release."""
