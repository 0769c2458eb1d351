"""The workers of one run, on this machine or under `torchrun`: one path for both."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from ludo_env.errors import LudoError

TIMEOUT = timedelta(minutes=10)  # for a worker that falls silent without closing its connection


class WorkerLostError(LudoError):
    def __init__(self) -> None:
        super().__init__("a worker died or cannot be reached")


class Team:
    """This process's place among the workers. Rank 0 leads: it alone reads and writes files."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size

    def device(self, name: str) -> torch.device:
        if name == "cpu":
            return torch.device(name)
        if not torch.cuda.is_available():
            raise LudoError("device 'cuda' was asked for, but PyTorch finds no CUDA GPU")
        local = int(os.environ.get("LOCAL_RANK", self.rank))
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

    def _together(self, collective: Callable[..., Any], *args: Any) -> None:
        if self.size > 1:
            try:
                collective(*args)
            except RuntimeError as error:
                raise WorkerLostError from error


def under_torchrun() -> bool:
    return {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= os.environ.keys()


def leads() -> bool:
    return not under_torchrun() or os.environ["RANK"] == "0"


@contextmanager
def joined(**where: Any) -> Iterator[Team]:
    """Join the other workers. Without arguments, `torchrun` has said where they are."""
    try:
        dist.init_process_group("gloo", timeout=TIMEOUT, **where)
    except RuntimeError as error:
        raise WorkerLostError from error
    try:
        yield Team(dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()


@contextmanager
def joined_locally(folder: Path, rank: int, size: int) -> Iterator[Team]:
    # A team on one machine must not listen on the network, nor need its host name to resolve.
    loopback = {"lo", "lo0"} & {name for _, name in socket.if_nameindex()}
    if loopback:
        os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback.pop())
    with joined(init_method=(folder / "store").as_uri(), rank=rank, world_size=size) as team:
        yield team


@contextmanager
def assemble(workers: int) -> Iterator[Team]:
    """The team of the process that the user started. It starts helpers where no launcher has."""
    with ExitStack() as stack:
        if under_torchrun():
            yield stack.enter_context(joined())
            return
        if workers == 1:
            yield Team()
            return
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        helpers = {}
        for rank in range(1, workers):
            command = ["-P", "-m", "ludo_train.helper", str(folder), str(rank), str(workers)]
            # In their own session, helpers hear of a Ctrl-C from the leader, between two rounds.
            helper = subprocess.Popen([sys.executable, *command], start_new_session=True)
            helpers[rank] = stack.enter_context(helper)
            stack.callback(helper.kill)
        while not all((folder / str(rank)).exists() for rank in helpers):
            if any(helper.poll() is not None for helper in helpers.values()):
                raise WorkerLostError
            time.sleep(0.02)
        yield stack.enter_context(joined_locally(folder, 0, workers))
