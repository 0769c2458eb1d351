"""The PPO of `ppo.py` in self-play: it meets only a pool of its own snapshots."""

import copy

import torch
from ppo import Player, Settings, make_envs, train, trained
from rating import flags, leave_agent, rate

__all__ = ["trained"]  # for the agent that this leaves

SNAPSHOT_ROUNDS = 20
POOL = 3

if __name__ == "__main__":
    arguments = flags(__doc__, steps=4_000_000)
    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    player = Player()
    snapshots = [copy.deepcopy(player)]
    settings = Settings()
    envs = make_envs(settings, players=2, pool=snapshots)
    for number, _ in enumerate(train(player, envs, settings, arguments.steps, arguments.seed)):
        if number % SNAPSHOT_ROUNDS == 0:
            snapshots = [*snapshots, copy.deepcopy(player)][-POOL:]
            # Each snapshot is met twice as often as the one before it.
            envs.unwrapped.set_pool({snapshot: 2**age for age, snapshot in enumerate(snapshots)})
    torch.save(player.state_dict(), arguments.out / "player.pt")
    rate(leave_agent(arguments.out), arguments.games, players=2, against="heuristic")
