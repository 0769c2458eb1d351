"""An agent's own state of the global random generators of Python, NumPy and PyTorch."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

_lock = threading.RLock()  # all threads share the global generators


class Generators:
    """So what an agent draws follows from its seed, and disturbs nobody else's draws."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._python = random.Random(seed).getstate()
        self._numpy = np.random.MT19937(seed)
        self._torch: Any = None  # until somebody has imported PyTorch

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Inside, the global generators are the agent's. Afterwards, they are as they were."""
        with _lock:
            torch = sys.modules.get("torch")
            self._swap(torch)
            try:
                yield
            finally:
                self._swap(torch)

    def _swap(self, torch: Any) -> None:
        """Exchange the states that this holds for those that are in use."""
        python_in_use = random.getstate()
        random.setstate(self._python)
        self._python = python_in_use

        numpy_in_use: Any = get_bit_generator()
        set_bit_generator(self._numpy)
        self._numpy = numpy_in_use

        if torch:
            if self._torch is None:
                self._torch = torch.Generator().manual_seed(self._seed).get_state()
            torch_in_use = torch.default_generator.get_state()
            torch.default_generator.set_state(self._torch)
            self._torch = torch_in_use
