"""An agent's own state of the global random generators of Python, NumPy and PyTorch."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

_lock = threading.RLock()  # all threads share the global generators


class Generators:
    """So what an agent draws follows from its seed, and disturbs nobody else's draws."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        # The states that are not in use: the agent's between its calls, and the user's during one.
        self._python = random.Random(seed).getstate()
        self._numpy: Any = np.random.MT19937(seed)
        self._torch: Any = None  # until somebody has imported PyTorch

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Inside, the global generators are the agent's. Afterwards, the user's are back.

        NumPy makes normal draws in pairs, and drops a spare one at each exchange.
        """
        with _lock:
            torch = sys.modules.get("torch")
            self._swap(torch)
            try:
                yield
            finally:
                self._swap(torch)

    def _swap(self, torch: Any) -> None:
        python_in_use = random.getstate()
        random.setstate(self._python)
        self._python = python_in_use

        numpy_in_use = get_bit_generator()
        set_bit_generator(self._numpy)
        self._numpy = numpy_in_use

        if torch:
            self._swap_torch(torch)

    def _swap_torch(self, torch: Any) -> None:
        if self._torch is None:
            self._torch = torch.Generator().manual_seed(self._seed).get_state()
        torch_in_use = torch.default_generator.get_state()
        torch.default_generator.set_state(self._torch)
        self._torch = torch_in_use


class HostsGenerators(Generators):
    """In a host nobody else draws, so they stay in place. That saves time, and draws the same."""

    _are_in_place = False

    def in_place(self) -> Any:
        torch = sys.modules.get("torch")
        if not self._are_in_place:
            self._swap(torch)
            self._are_in_place = True
        elif torch and self._torch is None:
            self._swap_torch(torch)
        # This drops a spare normal draw, as an exchange does.
        set_bit_generator(get_bit_generator())
        return nullcontext()

    def __getstate__(self) -> dict[str, Any]:
        """A copy is not in place yet, and holds the agent's states."""
        if not self._are_in_place:
            return vars(self)
        has_torch = self._torch is not None
        return {
            "_seed": self._seed,
            "_python": random.getstate(),
            "_numpy": get_bit_generator(),
            "_torch": sys.modules["torch"].get_rng_state() if has_torch else None,
        }
