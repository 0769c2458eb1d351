"""What the workers of one run exchange."""

import json
import os
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.workers.connection import Connection


class WorkerGroup:
    """This process's place among the workers. Rank 0 leads: it alone reads and writes files.

    Everything travels as numbers, JSON or safetensors, so no worker runs another's bytes.
    """

    def __init__(self, connection: Connection | None = None) -> None:
        self._connection = connection
        self.rank: int = connection.rank if connection else 0
        self.size: int = connection.size if connection else 1

    def device(self, name: str) -> torch.device:
        if name == "cpu":
            return torch.device(name)
        if not torch.cuda.is_available():
            raise LudoError("device 'cuda' was asked for, but PyTorch finds no CUDA GPU")
        local = int(os.environ.get("LOCAL_RANK", self.rank))
        torch.cuda.set_device(local % torch.cuda.device_count())
        return torch.device("cuda", local % torch.cuda.device_count())

    def total(self, values: torch.Tensor) -> torch.Tensor:
        """The sum over all workers of a flat tensor, in place."""
        if self._connection:
            self._connection.exchange(lambda gloo: gloo.allreduce([values]))
        return values

    def totals(self, *numbers: float) -> list[float]:
        sums: list[float] = self.total(torch.from_numpy(np.array(numbers, np.float64))).tolist()
        return sums

    def any(self, holds: bool) -> bool:
        """Whether something holds for any worker."""
        return self.totals(holds)[0] > 0

    def follow(self, values: torch.Tensor) -> torch.Tensor:
        """The leader's values, in place."""
        if self._connection:
            dense = values.contiguous()  # gloo ignores strides
            self._connection.exchange(lambda gloo: gloo.broadcast(dense, 0))
            values.copy_(dense)
        return values

    def _share(self, data: bytes) -> bytes:
        size = int(self.totals(0 if self.rank else len(data))[0])
        buffer = np.zeros(size, np.uint8) if self.rank else np.frombuffer(data, np.uint8).copy()
        return self.follow(torch.from_numpy(buffer)).numpy().tobytes()

    def share_json(self, value: Any) -> Any:
        """The leader's value."""
        return json.loads(self._share(json.dumps(value).encode()))

    def share_arrays(self, arrays: dict[str, Array]) -> dict[str, Array]:
        """The leader's arrays."""
        data = b"" if self.rank else safetensors.numpy.save(arrays)
        return safetensors.numpy.load(self._share(data))

    def gather(self, values: Array) -> Array:
        """Every worker's row of integers."""
        rows = np.zeros((self.size, len(values)), np.int64)
        rows[self.rank] = values
        self.total(torch.from_numpy(rows.reshape(-1)))
        return rows

    def gather_json(self, value: Any) -> list[Any]:
        """Every worker's value."""
        text = json.dumps(value).encode()
        longest = int(self.gather(np.array([len(text)])).max())
        rows = self.gather(np.frombuffer(text.ljust(longest), np.uint8)).astype(np.uint8)
        return [json.loads(row.tobytes()) for row in rows]
