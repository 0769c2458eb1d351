"""Masked PPO in plain PyTorch on the vector environment: a template to copy and change.

Its opponents begin at `skill:0`, and get stronger whenever it wins more than its share.
"""

import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from gymnasium.vector import VectorEnv
from rating import leave_agent, parsed, parser_with_flags, rate
from torch import Tensor, nn
from torch.distributions import Categorical

import ludo_env  # noqa: F401 - registers Ludo-v0

PLAYERS = 4
INPUTS = 85  # numbers in an observation
GAMES = 512  # that are played at once
HORIZON = 32  # steps in each of them, in one round
EPOCHS = 2
BATCH = 1024
GAMMA = 0.995
LAMBDA = 0.9
CLIP = 0.2
ENTROPY = 0.01
LEARNING_RATE = 2e-3
SKILL_STEP = 5
GAMES_AT_A_SKILL = 1000  # before it may rise


class Player(nn.Module):
    batched = True  # the arena may hand `act` many observations at once

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(INPUTS, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 4 + 1)
        )

    def forward(self, seen: Tensor, mask: Tensor) -> tuple[Categorical, Tensor]:
        """The policy over the four pawns, and the value."""
        out = self.layers(seen)
        return Categorical(logits=out[..., :4].masked_fill(mask == 0, -1e9)), out[..., 4]

    @torch.no_grad()
    def act(self, observation: dict[str, Any]) -> Any:
        seen, mask = tensors(observation)
        return self.layers(seen)[..., :4].masked_fill(mask == 0, -torch.inf).argmax(dim=-1)


class Rollout(NamedTuple):
    """Each is (HORIZON, GAMES), and the first two have one more axis."""

    seen: Tensor
    mask: Tensor
    pawn: Tensor
    log_prob: Tensor
    value: Tensor
    reward: Tensor
    goes_on: Tensor


def tensors(observation: dict[str, Any]) -> tuple[Tensor, Tensor]:
    return torch.as_tensor(observation["observation"]), torch.as_tensor(observation["action_mask"])


def make_envs(**arguments: Any) -> VectorEnv:
    # With same-step autoreset, every observation has a move and every step is a real one.
    return gymnasium.make_vec(
        "Ludo-v0",
        GAMES,
        rules="star",
        reward="shaped",
        skip_forced=True,
        autoreset_mode="same-step",
        **arguments,
    )


@torch.no_grad()
def play(player: Player, envs: VectorEnv, observation: Any) -> tuple[Rollout, Any, list[bool]]:
    """One round. Returns it, the next observation, and whether it won each game that ended."""
    steps = []
    won = []
    for _ in range(HORIZON):
        seen, mask = tensors(observation)
        policy, value = player(seen, mask)
        pawn = policy.sample()
        observation, reward, terminated, _, info = envs.step(pawn.numpy())
        outcome = torch.tensor(reward).float(), torch.tensor(~terminated)
        steps.append((seen, mask, pawn, policy.log_prob(pawn), value, *outcome))
        for game in np.flatnonzero(terminated):
            final = info["final_info"]
            won.append(final["ranking"][game, final["seat"][game]] == 1)
    return Rollout(*map(torch.stack, zip(*steps, strict=True))), observation, won


def advantages(rollout: Rollout, next_value: Tensor) -> Tensor:
    """(HORIZON, GAMES), by generalised advantage estimation."""
    advantage = torch.empty_like(rollout.value)
    next_advantage = torch.zeros_like(next_value)
    for step in reversed(range(HORIZON)):
        future = rollout.goes_on[step] * (next_value + LAMBDA * next_advantage)
        advantage[step] = rollout.reward[step] + GAMMA * future - rollout.value[step]
        next_value = rollout.value[step]
        next_advantage = advantage[step]
    return advantage


def learn(
    player: Player, optimizer: torch.optim.Optimizer, rollout: Rollout, advantage: Tensor
) -> None:
    played = Rollout(*(tensor.flatten(0, 1) for tensor in rollout))
    advantage = advantage.flatten()
    target = played.value + advantage
    advantage = (advantage - advantage.mean()) / advantage.std()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(target)).split(BATCH):
            policy, value = player(played.seen[rows], played.mask[rows])
            ratio = (policy.log_prob(played.pawn[rows]) - played.log_prob[rows]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.min(ratio * advantage[rows], clipped * advantage[rows])
            loss = (value - target[rows]).square() - gain - ENTROPY * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(player.parameters(), 0.5)
            optimizer.step()


def train(
    player: Player, envs: VectorEnv, steps: int, seed: int, seconds: float = math.inf
) -> Iterator[list[bool]]:
    """A generator: each turn of a loop over it trains one round, and gets the games' results."""
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    optimizer = torch.optim.Adam(player.parameters(), LEARNING_RATE)
    observation, _ = envs.reset(seed=seed)
    rounds = max(1, steps // (GAMES * HORIZON))
    start = time.perf_counter()
    for number in itertools.count():
        share_done = max(number / rounds, (time.perf_counter() - start) / seconds)
        if share_done >= 1:
            return
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - share_done)
        rollout, observation, won = play(player, envs, observation)
        with torch.no_grad():
            _, next_value = player(*tensors(observation))
        learn(player, optimizer, rollout, advantages(rollout, next_value))
        yield won


class Curriculum:
    """From `skill:0`, it keeps the opponents just beyond the learner."""

    def __init__(self, envs: Any) -> None:
        self.envs = envs
        self.skill = 0
        self.won: list[bool] = []  # since the last look

    def add(self, won: list[bool]) -> None:
        self.won += won
        if len(self.won) < GAMES_AT_A_SKILL:
            return
        if np.mean(self.won) > 1 / PLAYERS and self.skill < 100:
            self.skill += SKILL_STEP
            self.envs.unwrapped.set_pool([f"skill:{self.skill}"])
        self.won = []


def trained(out: Path) -> Player:
    player = Player()
    player.load_state_dict(torch.load(out / "player.pt", weights_only=True))
    return player


if __name__ == "__main__":
    parser = parser_with_flags(__doc__, steps=3_000_000)
    parser.add_argument("--opponents", help="a fixed agent, in place of the rising skill")
    parser.add_argument("--seconds", type=float, default=math.inf, help="a limit beside --steps")
    arguments = parsed(parser)
    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    player = Player()
    envs = make_envs(players=PLAYERS, opponents=arguments.opponents or "skill:0")
    curriculum = None if arguments.opponents else Curriculum(envs)
    for won in train(player, envs, arguments.steps, arguments.seed, arguments.seconds):
        if curriculum:
            curriculum.add(won)
    if curriculum:
        print(f"Its opponents have risen to skill:{curriculum.skill}.")
    torch.save(player.state_dict(), arguments.out / "player.pt")
    rate(leave_agent(arguments.out), arguments.games, PLAYERS)
