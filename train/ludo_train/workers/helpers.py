"""The workers that a leader starts on its own machine, where no launcher has."""

import functools
import os
import pickle
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import cloudpickle
from torch.distributed import TCPStore  # type: ignore[attr-defined]

from ludo_env.errors import LudoError
from ludo_env.support.children import PYTHON, Child, ending
from ludo_host.channel import own_pipes
from ludo_train.workers.connection import WorkerLostError
from ludo_train.workers.group import WorkerGroup
from ludo_train.workers.meeting import INTERFACE, joined

LOOPBACK = "127.0.0.1"
# Seconds of silence that workers on one machine allow each other. The leader may be suspended, as
# by Ctrl-Z, and the death of either shows at once, since its sockets close.
FOR_EVER = 7 * 86400
POLL_SECONDS = 0.02
DYING_SECONDS = 0.5  # from a helper's closed socket to its exit status


@contextmanager
def _on_loopback() -> Iterator[None]:
    """A group on one machine must not listen on the network, nor need its host name to resolve."""
    names = {"lo", "lo0"} & {name for _, name in socket.if_nameindex()}
    with ExitStack() as stack:
        if names and INTERFACE not in os.environ:
            os.environ[INTERFACE] = names.pop()
            stack.callback(os.environ.pop, INTERFACE)
        yield


def open_store(port: int | None = None) -> TCPStore:
    """Where the workers of one machine meet: a new store, or the one at the leader's port."""
    # PyTorch for Windows has no libuv, and older versions of that store cannot take a socket.
    connect = functools.partial(TCPStore, LOOPBACK, use_libuv=False)
    if port is not None:
        return connect(port)
    listener = socket.create_server((LOOPBACK, 0))  # left alone, the store listens everywhere
    port = listener.getsockname()[1]
    return connect(port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach())


def _require_alive(helpers: list[Child], after_seconds: float = POLL_SECONDS) -> None:
    """A helper that can still say why it stops ends with status 0."""
    time.sleep(after_seconds)
    for rank, helper in enumerate(helpers, 1):
        if status := helper.process.poll():
            raise WorkerLostError(f"a worker died {ending(status)}: number {rank}") from None


@contextmanager
def started(workers: int, module: str, errand: object) -> Iterator[WorkerGroup]:
    """Lead helpers that run `module`, which gets `errand` from `helping`."""
    try:
        packed = cloudpickle.dumps(errand)
    except Exception as error:
        raise LudoError(
            f"the model or encoder cannot be sent to other workers ({error}): "
            "name it as file.py:name, or train with workers=1"
        ) from error
    with ExitStack() as stack:
        store = open_store()
        helpers: list[Child] = []
        with _on_loopback():
            for rank in range(1, workers):
                helper = Child([*PYTHON, "-m", module, str(store.port), str(rank), str(workers)])
                stack.callback(helper.stop)
                helpers.append(helper)
            for helper in helpers:
                # If it has died, the meeting will find that.
                with suppress(OSError), helper.output, helper.input:
                    pickle.dump((sys.path, packed), helper.input)
            meeting = joined(store, 0, workers, lambda: _require_alive(helpers), FOR_EVER)
            group = stack.enter_context(meeting)
        try:
            yield group
        except WorkerLostError:
            _require_alive(helpers, DYING_SECONDS)  # that says more than a closed socket
            raise


@contextmanager
def helping(port: int, rank: int, size: int) -> Iterator[tuple[WorkerGroup, Any]]:
    """In a helper: its group and its errand."""
    try:
        sys.path[:], packed = pickle.load(own_pipes()[0])
    except (EOFError, pickle.UnpicklingError):
        raise WorkerLostError("the leader has gone") from None
    store = open_store(port)
    with joined(store, rank, size, lambda: time.sleep(POLL_SECONDS), FOR_EVER) as group:
        yield group, pickle.loads(packed)
