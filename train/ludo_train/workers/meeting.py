"""How workers find each other through a store, and connect: under `torchrun` or on one machine."""

import functools
import itertools
import logging
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import torch.distributed as dist
from torch.distributed.rendezvous import rendezvous

from ludo_env.errors import LudoError
from ludo_train.workers import connection
from ludo_train.workers.connection import Connection, WorkerLostError, reason
from ludo_train.workers.group import WorkerGroup

INTERFACE = "GLOO_SOCKET_IFNAME"
ARRIVAL_SECONDS = 600  # for the first meeting of a job. Before a later one, a script may be busy.
NOTICE_SECONDS = 60  # after which a worker says that it waits
ROOM = "ludo/room"

_meetings = itertools.count()


def under_torchrun() -> bool:
    return {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= os.environ.keys()


def _meet(store: Any, rank: int, size: int, wait: Callable[[], None]) -> Any:
    """A new part of the store, once every worker is there.

    The store outlives restarts and calls of `train`, and keeps their addresses. So the leader names
    a new room, and a worker trusts only a list of those present that has its own new name on it.
    """
    name = secrets.token_hex(8)
    if rank == 0:
        store.set(ROOM, name)
    everyone = [f"worker {number}" for number in range(size)]
    while True:
        if store.check([ROOM]):
            room = dist.PrefixStore(f"{ROOM}/{store.get(ROOM).decode()}", store)  # type: ignore[attr-defined]
            room.set(f"worker {rank}", name)
            if rank == 0 and room.check(everyone):
                room.set("present", b" ".join(map(room.get, everyone)).decode())
            if room.check(["present"]) and name in room.get("present").decode():
                return room
        wait()


@contextmanager
def joined(
    store: Any, rank: int, size: int, wait: Callable[[], None], silence: float | None = None
) -> Iterator[WorkerGroup]:
    """`wait` is called while some are missing. A worker is lost after `silence` seconds."""
    timeout = timedelta(seconds=silence or connection.SILENT_SECONDS)
    room = None
    try:
        room = _meet(store, rank, size, wait)
        link = Connection(dist.ProcessGroupGloo(room, rank, size, timeout))
    except RuntimeError as error:
        interface = os.environ.get(INTERFACE, "not set")
        cause = f"worker {rank} cannot connect: {reason(error)} ({INTERFACE} is {interface})"
        if room:
            with suppress(RuntimeError):  # the first to fail knows why; the others only waited
                cause = room.compare_set("failure", "", cause).decode()
        raise WorkerLostError(cause) from None
    try:
        yield WorkerGroup(link)
    except BaseException as error:
        link.close(error)
        raise
    link.close()


@functools.cache
def _launchers_store(address: str) -> Any:
    """With this worker's rank and their number. It is kept, since the leader may be its host."""
    try:
        return next(rendezvous("env://", timeout=timedelta(seconds=ARRIVAL_SECONDS)))
    except (RuntimeError, ValueError) as error:
        raise LudoError(f"cannot reach the other workers at {address}: {reason(error)}") from None


@contextmanager
def launched() -> Iterator[WorkerGroup]:
    """The workers that `torchrun` has started, or else this process alone."""
    if not under_torchrun():
        yield WorkerGroup()
        return
    address = f"{os.environ['MASTER_ADDR']}:{os.environ.get('MASTER_PORT')}"
    start = time.monotonic()
    is_first = next(_meetings) == 0
    warn_once = functools.cache(logging.getLogger("ludo_train").warning)

    def wait() -> None:
        waited = time.monotonic() - start
        if is_first and waited > ARRIVAL_SECONDS:
            raise WorkerLostError(f"not all workers came to {address} in {waited / 60:.0f} minutes")
        if waited > NOTICE_SECONDS:
            warn_once("Waiting for the other workers to begin training.")
        time.sleep(min(0.02 + waited / 20, 1))  # ever more seldom

    store, rank, size = _launchers_store(address)
    with joined(store, rank, size, wait) as group:
        yield group
