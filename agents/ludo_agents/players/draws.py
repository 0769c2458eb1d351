"""The global generators of Python, NumPy and PyTorch, for an agent that has no `seed`."""

import random
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from ludo_env.engine.dice import derive
from ludo_env.support.jit import Array

_lock = threading.RLock()  # all threads share those generators


class Draws:
    def __init__(self, seed: int, for_each_move: bool) -> None:
        self.key, self.for_each_move = seed, for_each_move
        self.bits = np.random.PCG64(0)
        self.state = self.bits.state
        self._untouched: tuple[float, ...] = ()  # the first draws after the seed 0

    def _seed(self, key: int) -> None:
        random.seed(key)
        self.state["state"]["state"] = key << 64 | key
        self.bits.state = self.state
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(key)

    def _next(self) -> tuple[float, ...]:
        torch = sys.modules.get("torch")
        theirs = [torch.rand((), device="cpu").item()] if torch else []
        return random.random(), self.bits.random_raw(), *theirs

    @contextmanager
    def in_place(self, by_passes: bool = False) -> Iterator[None]:
        """Inside, they follow from the seed, or from `passes`. The program's own come back."""
        with _lock, ExitStack() as after:
            after.callback(random.setstate, random.getstate())
            after.callback(set_bit_generator, get_bit_generator())
            if torch := sys.modules.get("torch"):
                after.callback(torch.set_rng_state, torch.get_rng_state())
            set_bit_generator(self.bits)
            if not by_passes:
                self.key = derive(self.key, 0)
                self._seed(self.key)
            yield

    def passes(self, noise: Array) -> Iterator[Iterable[int]]:
        """The rows of a batch, such that a move does not depend on the others in it.

        Seeding for each costs more than a simple agent does. So that begins, with a second pass,
        only when the agent has been seen to draw.
        """
        if not self.for_each_move and len(noise) > 1:
            self._seed(0)
            yield range(len(noise))
            if (found := self._next()) != self._untouched:
                self._seed(0)
                self._untouched = self._next()
            if found == self._untouched:
                return
            self.for_each_move = True
        yield self._seeded(noise)

    def _seeded(self, noise: Array) -> Iterator[int]:
        for row, key in enumerate(noise.tolist()):
            self._seed(key)
            yield row
