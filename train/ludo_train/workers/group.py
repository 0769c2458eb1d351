"""What the workers of one run exchange."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from ludo_env.errors import LudoError
from ludo_env.support.jit import Array


class WorkerLostError(LudoError):
    def __init__(self, advice: str = "") -> None:
        super().__init__(f"a worker died or cannot be reached{advice}")


class WorkerGroup:
    """This process's place among the workers. Rank 0 leads: it alone reads and writes files."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size

    def device(self, name: str) -> torch.device:
        if name == "cpu":
            return torch.device(name)
        if not torch.cuda.is_available():
            raise LudoError("device 'cuda' was asked for, but PyTorch finds no CUDA GPU")
        local = int(os.environ.get("LOCAL_RANK", self.rank))
        torch.cuda.set_device(local % torch.cuda.device_count())
        return torch.device("cuda", local % torch.cuda.device_count())

    def total(self, values: torch.Tensor) -> torch.Tensor:
        """The sum over all workers, in place."""
        self._together(dist.all_reduce, values)
        return values

    def follow(self, values: torch.Tensor) -> torch.Tensor:
        """The leader's values, in place."""
        self._together(dist.broadcast, values, 0)
        return values

    def share(self, data: bytes) -> bytes:
        """The leader's bytes."""
        size = int(self.follow(torch.tensor(len(data))))
        buffer = np.frombuffer(data.ljust(size, b"\0"), np.uint8).copy()
        return self.follow(torch.from_numpy(buffer)).numpy().tobytes()

    def gather(self, values: Array) -> Array:
        """Every worker's row of integers."""
        rows = torch.zeros(self.size, len(values), dtype=torch.int64)
        rows[self.rank] = torch.from_numpy(values)
        return self.total(rows).numpy()

    def _together(self, collective: Callable[..., Any], *args: Any) -> None:
        if self.size > 1:
            try:
                collective(*args)
            except RuntimeError as error:
                raise WorkerLostError from error
