"""Each core has a worker of its own, so each worker has one thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

THREADS_VARIABLE = "OMP_NUM_THREADS"  # for the processes of opponents and teachers


@contextmanager
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    tiny = torch.tensor(1e-40, dtype=torch.float32, device="cpu")
    flushed_denormals = not tiny.mul(1).item()  # PyTorch has no way to ask
    was_unset = THREADS_VARIABLE not in os.environ
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    os.environ.setdefault(THREADS_VARIABLE, "1")
    try:
        yield
    finally:
        if was_unset:
            del os.environ[THREADS_VARIABLE]
        torch.set_flush_denormal(flushed_denormals)
        torch.set_num_threads(threads)
