"""What a callback is told while a run goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ludo_agents import ValueAgent


@dataclass(frozen=True)
class Progress:
    games: int
    rolls: int
    rounds: int
    updates: int
    seconds: float
    done: float  # the share of the run that is behind it
    loss: float
    evaluation: dict[str, float]  # the latest win rate against each baseline; empty at first
    player: ValueAgent  # as it is now; it does not learn on


Callback: TypeAlias = Callable[[Progress], Any]  # True stops the run
