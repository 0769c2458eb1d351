"""Masked PPO in plain PyTorch on the vector environment: a template to copy and change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import torch
from rating import flags, leave_agent, rate
from torch import nn
from torch.distributions import Categorical

import ludo_env  # noqa: F401 - registers Ludo-v0

GAMES, HORIZON, EPOCHS, BATCH = 512, 32, 2, 1024
GAMMA, LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.995, 0.9, 0.2, 0.01, 2e-3


class Player(nn.Module):
    batched = True  # the arena may hand `act` many observations at once

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(85, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 4 + 1)
        )

    def forward(self, seen: torch.Tensor, mask: torch.Tensor) -> tuple[Categorical, torch.Tensor]:
        out = self.layers(seen)
        return Categorical(logits=out[..., :4].masked_fill(mask == 0, -1e9)), out[..., 4]

    @torch.no_grad()
    def act(self, observation: dict[str, Any]) -> Any:
        seen, mask = tensors(observation)
        return self.layers(seen)[..., :4].masked_fill(mask == 0, -torch.inf).argmax(dim=-1)


def tensors(observation: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.as_tensor(observation["observation"]), torch.as_tensor(observation["action_mask"])


def make_envs(**arguments: Any) -> gymnasium.vector.VectorEnv:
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


def train(player: Player, envs: gymnasium.vector.VectorEnv, steps: int, seed: int) -> Iterator[int]:
    """Yields each round's number when it is over."""
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    optimizer = torch.optim.Adam(player.parameters(), LEARNING_RATE)
    observation, _ = envs.reset(seed=seed)
    rounds = max(1, steps // (GAMES * HORIZON))
    for done in range(rounds):
        rollout, outcomes = [], []
        with torch.no_grad():
            for _ in range(HORIZON):
                seen, mask = tensors(observation)
                policy, value = player(seen, mask)
                pawn = policy.sample()
                observation, reward, terminated, _, _ = envs.step(pawn.numpy())
                rollout.append((seen, mask, pawn, policy.log_prob(pawn), value))
                outcomes.append((torch.tensor(reward).float(), torch.tensor(~terminated)))
            following, advantage, advantages = player(*tensors(observation))[1], 0, []
            for (*_, value), (reward, goes_on) in zip(rollout[::-1], outcomes[::-1], strict=True):
                advantage = reward + GAMMA * goes_on * (following + LAMBDA * advantage) - value
                advantages.insert(0, advantage)
                following = value
        seen, mask, pawn, log_prob, value = map(torch.cat, zip(*rollout, strict=True))
        advantage = torch.cat(advantages)
        target, advantage = value + advantage, (advantage - advantage.mean()) / advantage.std()

        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(seen)).split(BATCH):
                policy, value = player(seen[rows], mask[rows])
                ratio = (policy.log_prob(pawn[rows]) - log_prob[rows]).exp()
                clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
                gain = torch.min(ratio * advantage[rows], clipped * advantage[rows])
                loss = (value - target[rows]).square() - gain - ENTROPY * policy.entropy()
                optimizer.zero_grad()
                loss.mean().backward()
                nn.utils.clip_grad_norm_(player.parameters(), 0.5)
                optimizer.step()
        yield done


def trained(out: Path) -> Player:
    player = Player()
    player.load_state_dict(torch.load(out / "player.pt", weights_only=True))
    return player


if __name__ == "__main__":
    arguments = flags(__doc__, steps=3_000_000)
    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    player = Player()
    for _ in train(player, make_envs(opponents="random"), arguments.steps, arguments.seed):
        pass
    torch.save(player.state_dict(), arguments.out / "player.pt")
    rate(leave_agent(arguments.out), arguments.games, players=4)
