"""The workers that a leader starts on its own machine, where no launcher has."""

import functools
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import cloudpickle
from torch.distributed import TCPStore  # type: ignore[attr-defined]

from ludo_env.errors import LudoError
from ludo_train.workers.connection import WorkerLostError
from ludo_train.workers.group import WorkerGroup
from ludo_train.workers.meeting import INTERFACE, joined

LOOPBACK = "127.0.0.1"
FOR_EVER = 7 * 86400  # a helper waits for its leader, who may be suspended, and ends with it
# Out of the terminal's reach, helpers hear of a Ctrl-C from the leader, between two rounds.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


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


def _require_alive(helpers: list[subprocess.Popen[bytes]], seconds: float = 0.02) -> None:
    """A helper that can still say why it stops ends with status 0."""
    time.sleep(seconds)
    for rank, helper in enumerate(helpers, 1):
        if status := helper.poll():
            how = (
                f"of a signal ({signal.strsignal(-status)})"
                if status < 0
                else f"with status {status}"
            )
            raise WorkerLostError(f"a worker died {how}: number {rank}") from None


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
        store, helpers = open_store(), []
        with _on_loopback():
            for rank in range(1, workers):
                words = [sys.executable, "-P", "-m", module, *map(str, (store.port, rank, workers))]
                helper = subprocess.Popen(words, 0, stdin=subprocess.PIPE, **APART)
                helpers.append(stack.enter_context(helper))
                stack.callback(helper.kill)
            for helper in helpers:
                assert helper.stdin
                with suppress(OSError):  # it has died, as the meeting will find
                    pickle.dump((sys.path, packed), helper.stdin)
            group = stack.enter_context(joined(store, 0, workers, lambda: _require_alive(helpers)))
        try:
            yield group
        except WorkerLostError:
            _require_alive(helpers, 0.5)  # that says more than a closed socket
            raise


def _leave_with_the_leader(pipe: int) -> None:
    os.read(pipe, 1)  # the pipe closes however the leader ends
    os._exit(0)


@contextmanager
def helping(port: int, rank: int, size: int) -> Iterator[tuple[WorkerGroup, Any]]:
    """In a helper: its group and its errand."""
    try:
        sys.path[:], packed = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        raise WorkerLostError("the leader has gone") from None
    # On Windows, a read that waits on standard input can block the loading of libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_leave_with_the_leader, args=[pipe], daemon=True).start()
    with joined(open_store(port), rank, size, lambda: time.sleep(0.02), FOR_EVER) as group:
        yield group, pickle.loads(packed)
