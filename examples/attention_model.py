"""A model of one's own in our trainer: the four seats attend to each other. `--steps` is games."""

from pathlib import Path

import torch
from rating import flags, rate
from torch import nn

import ludo_train

WIDTH = 48


class SeatAttention(nn.Module):
    """From `ludo_agents.features`, (positions, 4, 208), to a score for each seat in that order."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(208, WIDTH), nn.ReLU())
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.score = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        seats = self.embed(rows)
        others = nn.functional.scaled_dot_product_attention(*self.project(seats).chunk(3, dim=2))
        return self.score(torch.cat([seats, others], dim=2))[:, :, 0]


if __name__ == "__main__":
    arguments = flags(__doc__, steps=20_000)
    settings = ludo_train.Settings(
        games=arguments.steps, seed=arguments.seed, rules=["star"], players=[2], sample=0.25
    )
    ludo_train.train(arguments.out, settings, model=SeatAttention, progress=True)
    agent = f"{arguments.out}@model={Path(__file__).resolve()}:SeatAttention"
    rate(agent, arguments.games, players=2, against="heuristic")
