"""Bringing the workers together, on this machine or under `torchrun`: one path for both."""

import functools
import os
import pickle
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import Any

import cloudpickle
import torch
import torch.distributed as dist
from torch.distributed import TCPStore  # type: ignore[attr-defined]

from ludo_env.errors import LudoError
from ludo_train.workers.group import WorkerGroup, WorkerLostError

TIMEOUT = timedelta(minutes=10)  # for a worker that falls silent without closing its connection
LOOPBACK, INTERFACE = "127.0.0.1", "GLOO_SOCKET_IFNAME"
# Out of the terminal's reach, helpers hear of a Ctrl-C from the leader, between two rounds.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def under_torchrun() -> bool:
    return {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= os.environ.keys()


def leads() -> bool:
    return not under_torchrun() or os.environ["RANK"] == "0"


@contextmanager
def one_thread() -> Iterator[None]:
    """Each core has a worker of its own."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    flushed = not torch.tensor(1e-40).mul(1).item()  # PyTorch has no way to ask
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    try:
        yield
    finally:
        torch.set_flush_denormal(flushed)
        torch.set_num_threads(threads)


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
    connect = functools.partial(TCPStore, LOOPBACK, timeout=TIMEOUT, use_libuv=False)
    if port is not None:
        return connect(port)
    listener = socket.create_server((LOOPBACK, 0))  # left alone, the store listens everywhere
    port = listener.getsockname()[1]
    return connect(port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach())


@contextmanager
def joined(**where: Any) -> Iterator[WorkerGroup]:
    """Join the other workers. Without arguments, `torchrun` has said where they are."""
    if dist.is_initialized():
        raise LudoError("this process is in a torch.distributed group already: leave it first")
    hook = sys.excepthook  # PyTorch wraps it for good, to put the rank before each line
    try:
        with _on_loopback() if where else ExitStack():
            dist.init_process_group("gloo", timeout=TIMEOUT, **where)
    except RuntimeError as error:
        raise WorkerLostError from error
    try:
        yield WorkerGroup(dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
        sys.excepthook = hook


@contextmanager
def assemble(workers: int, module: str, errand: object) -> Iterator[WorkerGroup]:
    """The group of the process that the user started.

    Where no launcher has, it starts helpers that run `module`, which gets `errand` from `helping`.
    """
    with ExitStack() as stack:
        if under_torchrun() or workers == 1:
            yield stack.enter_context(joined()) if under_torchrun() else WorkerGroup()
            return
        try:
            packed = cloudpickle.dumps(errand)
        except Exception as error:
            raise LudoError(
                f"the model or encoder cannot be sent to other workers ({error}): "
                "name it as file.py:name, or train with workers=1"
            ) from error
        store, helpers = open_store(), []
        for rank in range(1, workers):
            command = [sys.executable, "-P", "-m", module, *map(str, (store.port, rank, workers))]
            helper = subprocess.Popen(command, 0, stdin=subprocess.PIPE, **APART)
            helpers.append(stack.enter_context(helper))
            stack.callback(helper.kill)
        for helper in helpers:
            assert helper.stdin
            with suppress(OSError):  # it has died, as the loop below will find
                pickle.dump((sys.path, packed), helper.stdin)
        while not store.check([f"ready {rank}" for rank in range(1, workers)]):
            if any(helper.poll() is not None for helper in helpers):
                raise WorkerLostError
            time.sleep(0.02)
        yield stack.enter_context(joined(store=store, rank=0, world_size=workers))


def _leave_with_the_leader(pipe: int) -> None:
    os.read(pipe, 1)  # the pipe closes however the leader ends
    os._exit(1)


@contextmanager
def helping(port: int, rank: int, size: int) -> Iterator[tuple[WorkerGroup, Any]]:
    """In a helper: its group and its errand."""
    try:
        sys.path[:], packed = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        raise WorkerLostError from None
    # On Windows, a read that waits on standard input can block the loading of libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_leave_with_the_leader, args=[pipe], daemon=True).start()
    errand, store = pickle.loads(packed), open_store(port)
    store.set(f"ready {rank}", "")
    with joined(store=store, rank=rank, world_size=size) as group:
        yield group, errand
