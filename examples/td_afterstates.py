"""TD(lambda) on afterstates in plain PyTorch, for two players: a value network is a whole agent."""

from pathlib import Path

import numpy as np
import torch
from rating import flags, leave_agent, rate
from torch import nn

import ludo_agents
from ludo_env import Rules
from ludo_env.batch import States

GAMES = 512
HORIZON = 32
BATCH = 512
LAMBDA = 0.7
LEARNING_RATE = 2e-3
RULES = Rules.preset("star")


class Value(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(2 * 192, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, states: States) -> torch.Tensor:
        """The chance of red, or of blue. Features begin with the seat to roll."""
        both = ludo_agents.features(states, version=1)[:, ::2].reshape(len(states), 2 * 192)
        movers = self.layers(torch.from_numpy(both))[:, 0].sigmoid()
        return torch.where(torch.tensor(states.turn < 2), movers, 1 - movers)

    @torch.no_grad()
    def values(self, states: States) -> torch.Tensor:
        """Each seat's chance. With this method, `ludo_agents.load` makes an agent of the module."""
        first = self(states)
        return torch.stack([first, first, 1 - first, 1 - first], dim=1)


def train(steps: int, seed: int) -> Value:
    torch.manual_seed(seed)
    value = Value()
    random = np.random.default_rng(seed)
    agent = ludo_agents.load(value)
    optimizer = torch.optim.Adam(value.parameters())
    states = openings = States.of(RULES, [RULES.start(2)] * GAMES)
    rounds = max(1, steps // (GAMES * HORIZON))
    rows = np.arange(GAMES)
    for done in range(rounds):
        visited = []
        reached = []
        ended = []
        for _ in range(HORIZON):
            rolled = states.roll(random.integers(1, 7, GAMES))
            after = rolled.play(agent.moves(rolled))
            visited.append(states)
            reached.append(agent.values(after)[:, 0])  # 0 or 1 where the game is over
            is_over = after.winners.any(axis=1)
            ended.append(is_over)
            states = States.concatenate([after, openings])[np.where(is_over, GAMES + rows, rows)]
        targets = np.array(reached, np.float32)
        for step in reversed(range(HORIZON - 1)):
            targets[step] += LAMBDA * ~ended[step] * (targets[step + 1] - targets[step])

        seen = States.concatenate(visited)
        wanted = torch.from_numpy(targets.ravel())
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        for batch in torch.randperm(len(seen)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy(value(seen[batch]), wanted[batch]).backward()
            optimizer.step()
    return value


def trained(out: Path) -> Value:
    value = Value()
    value.load_state_dict(torch.load(out / "value.pt", weights_only=True))
    return value


if __name__ == "__main__":
    arguments = flags(__doc__, steps=6_000_000)
    torch.set_num_threads(1)
    torch.save(train(arguments.steps, arguments.seed).state_dict(), arguments.out / "value.pt")
    rate(leave_agent(arguments.out), arguments.games, players=2, against="heuristic")
