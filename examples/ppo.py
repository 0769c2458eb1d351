"""Masked PPO in plain PyTorch on the vector environment: a single file to copy and change."""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import torch
from torch import nn
from torch.distributions import Categorical

import ludo_agents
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
        return self(*tensors(observation))[0].logits.argmax(dim=-1).numpy()


def tensors(observation: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.as_tensor(observation["observation"]), torch.as_tensor(observation["action_mask"])


def train(steps: int, seed: int) -> Player:
    torch.manual_seed(seed)
    player = Player()
    optimizer = torch.optim.Adam(player.parameters(), LEARNING_RATE)
    # With same-step autoreset, every observation has a move and every step is a real one.
    envs = gymnasium.make_vec(
        "Ludo-v0",
        GAMES,
        rules="star",
        opponents="random",
        reward="shaped",
        skip_forced=True,
        autoreset_mode="SameStep",
    )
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
    return player


def trained(out: Path = Path("runs/ppo")) -> Player:
    player = Player()
    player.load_state_dict(torch.load(out / "player.pt", weights_only=True))
    return player


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3_000_000)
    parser.add_argument("--games", type=int, default=4000, help="in the arena, at the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/ppo"))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.save(train(arguments.steps, arguments.seed).state_dict(), arguments.out / "player.pt")
    table = [trained(arguments.out), "random", "random", "random"]
    entry = ludo_agents.arena(table, "star", arguments.games)["agents"][0]
    low, high = entry["interval"]
    print(f"Win rate against 3 random: {entry['win_rate']:.1%} ({low:.1%} to {high:.1%})")
