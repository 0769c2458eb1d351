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
        local_rank = int(os.environ.get("LOCAL_RANK", self.rank))
        card = local_rank % torch.cuda.device_count()
        torch.cuda.set_device(card)
        return torch.device("cuda", card)

    def total(self, values: torch.Tensor) -> torch.Tensor:
        """The sum over all workers of a flat tensor, in place."""
        if self._connection:
            self._connection.exchange(lambda gloo: gloo.allreduce([values]))
        return values

    def totals(self, *numbers: float) -> list[float]:
        """The sum of each number over all workers."""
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
        """The leader's bytes."""
        leads = self.rank == 0
        size = int(self.totals(len(data) if leads else 0)[0])
        buffer = np.frombuffer(data, np.uint8).copy() if leads else np.zeros(size, np.uint8)
        return self.follow(torch.from_numpy(buffer)).numpy().tobytes()

    def share_json(self, value: Any) -> Any:
        """The leader's value."""
        return json.loads(self._share(json.dumps(value).encode()))

    def share_arrays(self, arrays: dict[str, Array]) -> dict[str, Array]:
        """The leader's arrays."""
        data = safetensors.numpy.save(arrays) if self.rank == 0 else b""
        return safetensors.numpy.load(self._share(data))

    def gather(self, values: Array) -> Array:
        """(workers, values): every worker's row of integers. All must be of one length."""
        rows = np.zeros((self.size, len(values)), np.int64)
        rows[self.rank] = values
        self.total(torch.from_numpy(rows.reshape(-1)))
        return rows

    def gather_json(self, value: Any) -> list[Any]:
        """Every worker's value."""
        text = json.dumps(value).encode()
        longest = int(self.gather(np.array([len(text)])).max())
        padded = np.frombuffer(text.ljust(longest), np.uint8)
        rows = self.gather(padded).astype(np.uint8)
        return [json.loads(row.tobytes()) for row in rows]
