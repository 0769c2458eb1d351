"""The graph of one player's chances over a game, with its mistakes and a cursor."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from ludo_cli import palette
from ludo_cli.coach import charts
from ludo_env.support.jit import Array


class Graph(Widget):
    @dataclass
    class Clicked(Message):
        roll: int

    def __init__(self) -> None:
        super().__init__()
        self.chances: Array | None = None  # (rolls + 1,), the seat's: before each, and at the end
        self.seat = 0
        self.roll = 0  # where the cursor is
        self.mistakes: Sequence[int] = ()  # their rolls

    def show(self, chances: Array, seat: int, roll: int, mistakes: Sequence[int]) -> None:
        self.chances = chances
        self.seat = seat
        self.roll = roll
        self.mistakes = mistakes
        self.refresh()

    @property
    def _rolls_in_a_column(self) -> float:
        assert self.chances is not None
        return max(1, len(self.chances) - 1) / max(1, self.size.width - 1)

    def _column(self, roll: int) -> int:
        return round(roll / self._rolls_in_a_column)

    def render(self) -> Text:
        width, height = self.size
        if self.chances is None or width < 2:
            return Text("The coach is going through the game...", "dim")
        rows = [list(row) for row in charts.bars(charts.stretched(self.chances, width), height)]
        marked = {self._column(roll) for roll in self.mistakes}
        cursor = self._column(self.roll)
        for row in rows:
            row[cursor] = "┃"
        for column in marked:
            rows[0][column] = "!"
        lines = [Text("".join(row), palette.BRIGHT[self.seat]) for row in rows]
        for column in marked:
            lines[0].stylize(f"bold {palette.GOLD}", column, column + 1)
        for line in lines:
            line.stylize(palette.WHITE, cursor, cursor + 1)
        if cursor in marked:
            lines[0].stylize("reverse", cursor, cursor + 1)
        return Text("\n").join(lines)

    def on_click(self, event: events.Click) -> None:
        """A column stands for several rolls. It means a mistake among them, if there is one."""
        if self.chances is None:
            return
        mistakes = [roll for roll in self.mistakes if self._column(roll) == event.x]
        roll = mistakes[0] if mistakes else round(event.x * self._rolls_in_a_column)
        self.post_message(self.Clicked(roll))
