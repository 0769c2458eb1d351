"""Calling a user's object. It is done alike in a host and in the user's own process."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from ludo_host.blame import described, users_traceback
from ludo_host.generators import Generators


class Failure(NamedTuple):
    """What a user's code raised."""

    kind: str  # of fault: "crash" or "exit"
    error: str  # on one line, with the place in their code
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        kind = "exit" if isinstance(error, SystemExit) else "crash"
        return cls(kind, described(error), users_traceback(error))


class Caller:
    def __init__(self, player: Any, kind_of_generators: type[Generators] = Generators) -> None:
        self.player = player
        self._kind_of_generators = kind_of_generators
        self._generators: Generators | None = None  # until it is seeded

    def _its_generators(self) -> AbstractContextManager[None]:
        return self._generators.in_place() if self._generators else nullcontext()

    def seed(self, seed: int) -> None:
        self._generators = self._kind_of_generators(seed)
        if callable(getattr(self.player, "seed", None)):
            self.call("seed", seed)

    def call(self, method: str, *arguments: Any) -> Any:
        with self._its_generators():
            return getattr(self.player, method)(*arguments)

    def call_for_each(self, method: str, seen: dict[str, Any], note: Callable[[Any], None]) -> None:
        """Show it each row of a batch of observations, and `note` each answer as it comes."""
        act = getattr(self.player, method)
        with self._its_generators():
            for row in range(len(seen["action_mask"])):
                note(act({key: batch[row] for key, batch in seen.items()}))
