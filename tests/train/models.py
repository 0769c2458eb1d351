"""A user's models and encoders."""

import hashlib
import os
from pathlib import Path

import numpy as np
import torch
from torch import nn

import ludo_agents


class Small(nn.Module):
    """With all that makes a model hard to repeat: dropout, statistics, and idle weights."""

    def __init__(self, inputs=4 * 208):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Flatten(),
            nn.Linear(inputs, 8),
            nn.BatchNorm1d(8),
            nn.Dropout(0.1),
            nn.ReLU(),
            nn.Linear(8, 4),
        )
        self.idle = nn.Parameter(torch.ones(2))
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))

    def forward(self, rows):
        return self.layers(rows)


class Witness(nn.Linear):
    """Before each update, it notes its weights and its batch in a file for its process."""

    def __init__(self):
        super().__init__(4 * 208, 4)

    def forward(self, rows):
        if self.training:
            tensors = self.weight.detach(), rows
            hashes = [hashlib.sha256(tensor.numpy().tobytes()).hexdigest() for tensor in tensors]
            with Path(os.environ["WITNESS"], f"{os.getpid()}.txt").open(
                "a", encoding="utf-8"
            ) as file:
                print(*hashes, file=file)
        return super().forward(rows.flatten(1))


def lazy():
    return nn.Sequential(nn.Flatten(), nn.LazyLinear(4))


def progress(states):
    return states.pawns.reshape(-1, 16) / 56


def with_more_inputs(states):
    extra = np.broadcast_to(states.sixes[:, None, None], (len(states), 4, 1))
    return np.concatenate([ludo_agents.features(states), extra], axis=2)
