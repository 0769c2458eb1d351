"""A position's moves or sides with their chances: Hard's estimate, or a rollout's figures."""

from collections.abc import Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from ludo_cli.coach import narration
from ludo_cli.coach.hints import Choice
from ludo_cli.screen.widgets import panels
from ludo_env import Position
from ludo_env.support.jit import Array


def _with_interval(chance: float, interval: Sequence[float]) -> str:
    low, high = interval
    margin = 50 * (high - low)  # half its width, in points
    return f"{chance:.1%} ±{margin:.1f}"


def of_moves(choice: Choice, rollout: dict[str, Any] | None) -> Table:
    figures = {pawn: f"{choice.chances[pawn]:.1%}" for pawn in choice.ranked}
    if rollout:
        figures = {
            move["pawn"]: _with_interval(move["chance"], move["interval"])
            for move in rollout["moves"]
        }
    table = panels.listing()
    for pawn, figure in figures.items():
        text = Text.assemble((figure, "bold"), f" {choice.describe(pawn, fully=False)}")
        table.add_row(panels.badge(choice.position.owner, f" {choice.tag(pawn)}"), text)
    return table


def of_sides(position: Position, chances: Array, rollout: dict[str, Any] | None) -> Table:
    """`chances` is (4,), by seat. Partners have the same."""
    table = panels.listing()
    for side in narration.sides(position):
        seat = side[0]
        figure = f"{chances[seat]:.1%}"
        if rollout:
            figure = _with_interval(rollout["chances"][seat], rollout["intervals"][seat])
        name = panels.badge(seat, panels.initials(side).center(3))
        table.add_row(name, Text.assemble((figure, "bold"), " to win"))
    return table
