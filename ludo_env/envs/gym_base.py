"""What the single and the vector Gymnasium environment have in common."""

from typing import Any

import numpy as np

from ludo_env.arrays.states import States
from ludo_env.bots.versus import Versus
from ludo_env.engine.rules import Rules


class AgainstBots:
    _versus: Versus
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def rules(self) -> Rules:
        return self._versus.runner.rules

    @property
    def opponent_names(self) -> tuple[str, ...]:
        """What the numbers in `info["opponents"]` stand for. It only ever grows."""
        return tuple(self._versus.league.names)

    def set_pool(self, pool: Any) -> None:
        """Draw opponents from another pool, for the games that begin from now on."""
        self._versus.set_pool(pool)

    def states(self) -> States:
        """Where each game stands, with the roll that the learner has to play."""
        return self._versus.runner.states()

    def reseed(self, seed: int | None = None) -> None:
        """Keep the position and the die, and draw all that is to come from another seed."""
        self._versus.seed(seed)

    @property
    def np_random(self) -> np.random.Generator:
        generator: np.random.Generator = super().np_random  # type: ignore[misc]
        return generator

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        """Compiled code cannot draw from a generator, so this one gives the games their seed."""
        self._np_random = generator
        self._np_random_seed = -1  # Gymnasium's mark for one that is not known
        self.reseed(int(generator.integers(2**63)))

    def _seed_games(self, seed: int | None) -> None:
        """After Gymnasium's own `reset`. Without a seed, its `np_random_seed` repeats the game."""
        if seed is not None or not self._versus.runner.seeded:
            self._versus.seed(self.np_random_seed)  # type: ignore[attr-defined]
