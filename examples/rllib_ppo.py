"""RLlib's PPO in self-play, through its `PettingZooEnv`.

That wrapper reads `last()`, so each player gets all that it earned since its own last move, in
any turn order. A finished player's mask is empty, so masking adds a finite number, not infinity.
"""

import os
from pathlib import Path
from typing import Any

# Ray reads these as it is imported. They keep it on loopback on any system, and send no statistics.
os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import ray
import torch
from rating import Batched, flags, greedy, leave_agent, rate
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

from ludo_env import ludo_v0

BATCH = 2000


def layers(outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(85, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.policy = layers(4)
        self.value = layers(1)

    def logits(self, seen: dict[str, Any]) -> torch.Tensor:
        illegal = torch.as_tensor(seen["action_mask"]) == 0
        return self.policy(torch.as_tensor(seen["observation"])) - 1e8 * illegal

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        return {"action_dist_inputs": self.logits(batch["obs"])}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.value(batch["obs"]["observation"]).squeeze(-1)


def train(steps: int, seed: int, out: Path) -> None:
    register_env(
        "ludo", lambda _: PettingZooEnv(ludo_v0.env("star", 2, skip_forced=True, reward="shaped"))
    )
    algorithm = (
        PPOConfig()
        # RLlib's own check of an environment plays unmasked actions.
        .environment("ludo", disable_env_checking=True)
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(
            train_batch_size_per_learner=BATCH,
            minibatch_size=250,
            num_epochs=4,
            lr=2e-3,
            gamma=0.97,
            lambda_=0.8,
        )
        .debugging(seed=seed)
        .build_algo()
    )
    for _ in range(max(1, steps // BATCH)):
        algorithm.train()
    torch.save(algorithm.get_module("shared").policy.state_dict(), out / "policy.pt")
    algorithm.stop()


def trained(out: Path) -> Batched:
    return greedy(layers(4), out / "policy.pt")


if __name__ == "__main__":
    arguments = flags(__doc__, steps=40_000)
    ray.init(num_cpus=1, include_dashboard=False)
    torch.set_num_threads(1)
    train(arguments.steps, arguments.seed, arguments.out)
    rate(leave_agent(arguments.out), arguments.games, players=2)
