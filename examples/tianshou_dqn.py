"""Tianshou's DQN in self-play, through its `PettingZooEnv`.

That wrapper's next observation is the next mover's, and its multi-agent returns assume strict
turn order, which extra rolls break. So nothing is bootstrapped here: whole games are collected,
and a return runs to the game's end, where the wrapper reads every player's reward.
"""

import logging
from pathlib import Path

import numpy as np
import torch
from rating import Batched, flags, greedy, leave_agent, rate
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

from ludo_env import ludo_v0

ENVS = 16
LONGEST_GAME = 250


def make_env() -> PettingZooEnv:
    return PettingZooEnv(ludo_v0.env("star", 2, skip_forced=True, max_steps=LONGEST_GAME))


def make_model() -> Net:
    return Net(state_shape=85, action_shape=4, hidden_sizes=[128, 128])


def train(steps: int, seed: int, out: Path) -> None:
    torch.manual_seed(seed)
    np.random.seed(seed)
    env = make_env()
    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(seed)
    model = make_model()
    policy = DiscreteQLearningPolicy(model=model, action_space=env.action_space, eps_training=0.3)
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1,
        n_step_return_horizon=LONGEST_GAME,
    )
    players = MultiAgentOffPolicyAlgorithm(algorithms=[dqn, dqn], env=env)
    buffer = VectorReplayBuffer(100_000, ENVS)
    collector = Collector(players, envs, buffer, exploration_noise=True)
    collector.reset()
    with policy_within_training_step(players.policy), policy_within_training_step(policy):
        while collector.collect_step < steps:
            collector.collect(n_episode=ENVS)
            for _ in range(4):
                players.update(buffer, 1024)
    torch.save(model.model.state_dict(), out / "policy.pt")


def trained(out: Path) -> Batched:
    return greedy(make_model().model, out / "policy.pt")


if __name__ == "__main__":
    arguments = flags(__doc__, steps=150_000)
    torch.set_num_threads(1)
    logging.getLogger("tianshou").setLevel(logging.ERROR)  # it remarks on rewards for each player
    train(arguments.steps, arguments.seed, arguments.out)
    rate(leave_agent(arguments.out), arguments.games, players=2)
