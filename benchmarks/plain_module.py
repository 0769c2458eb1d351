"""Hard's network as a user would write it, for `speed.py`."""

from torch import nn


class Hard(nn.Sequential):
    def __init__(self) -> None:
        seat = nn.Linear(192, 192), nn.ReLU(), nn.Linear(192, 64), nn.ReLU(), nn.Flatten()
        super().__init__(
            *seat, nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 4)
        )
