"""What the library examples share: their flags, and the arena at their end."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ludo_agents


class Batched:
    """An agent made of a function from a batch of observations to a pawn for each."""

    batched = True

    def __init__(self, act: Callable[[dict[str, Any]], Any]) -> None:
        self.act = act


def flags(description: str | None, steps: int, out: str | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--games", type=int, default=4000, help="in the arena, at the end")
    parser.add_argument("--seed", type=int, default=0)
    if out:
        parser.add_argument("--out", type=Path, default=Path(out))
    return parser.parse_args()


def rate(agent: Any, games: int, players: int) -> None:
    entry = ludo_agents.arena([agent] + ["random"] * (players - 1), "star", games)["agents"][0]
    low, high = entry["interval"]
    print(
        f"Win rate against {players - 1} random: {entry['win_rate']:.1%} ({low:.1%} to {high:.1%})"
    )
