"""TorchRL's PPO in self-play, through its `PettingZooWrapper`.

That wrapper gives every player an observation and a reward at every step, and a "mask" that says
who acts. So advantages run over all steps, which is right for extra rolls and for the loser's
last reward, and the policy learns only from the steps where a player acted.
"""

from pathlib import Path

import torch
from rating import Batched, flags, greedy, leave_agent, rate
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

from ludo_env import ludo_v0

SEEN = ("observation", "observation")
GAMES_A_ROUND = 8


def layers(outputs: int) -> MLP:
    return MLP(85, outputs, num_cells=[64, 64])


def train(steps: int, seed: int, out: Path) -> None:
    torch.manual_seed(seed)
    env = PettingZooWrapper(
        env=ludo_v0.env("star", 2, skip_forced=True, reward="shaped"),
        use_mask=True,
        group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
        seed=seed,
    )
    policy = layers(4)
    actor = ProbabilisticActor(
        TensorDictModule(policy, [SEEN], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        default_interaction_type="random",
    )
    critic = TensorDictModule(layers(1), [SEEN], ["state_value"])
    ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo.parameters(), 2e-3)

    def for_each_player(step: TensorDict) -> TensorDict:
        return step.set("agents", actor(step["agents"]))

    @torch.no_grad()
    def play() -> TensorDict:
        game = env.rollout(10_000, for_each_player)
        now, then = (
            critic(part.permute(1, 0)) for part in (game["agents"], game["next", "agents"])
        )
        now["advantage"], now["value_target"] = generalized_advantage_estimate(
            0.97, 0.8, now["state_value"], then["state_value"], then["reward"], then["done"]
        )
        return now[now["mask"]]

    while steps > 0:
        moves = torch.cat([play() for _ in range(GAMES_A_ROUND)])
        steps -= len(moves)
        for _ in range(8):
            losses = ppo(moves)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
    torch.save(policy.state_dict(), out / "policy.pt")


def trained(out: Path) -> Batched:
    return greedy(layers(4), out / "policy.pt")


if __name__ == "__main__":
    arguments = flags(__doc__, steps=20_000)
    torch.set_num_threads(1)
    train(arguments.steps, arguments.seed, arguments.out)
    rate(leave_agent(arguments.out), arguments.games, players=2)
