"""The board widget: it fills the room that it is given, and reports clicks."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Static

from ludo_cli.screen.canvas import Canvas, Scene
from ludo_env.drawing.grid import SIDE

PULSE_SECONDS = 0.45


class Board(Vertical):
    @dataclass
    class Clicked(Message):
        pawn: int | None  # None away from any move
        when: float

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene, self.cell, self.pulse = scene, (3, 1), False

    def compose(self) -> ComposeResult:
        yield Static(id="squares")
        yield Static(id="stacks")

    def on_mount(self) -> None:
        self._beat = self.set_interval(PULSE_SECONDS, self._toggle_pulse)
        self.show(self.scene)

    def _toggle_pulse(self) -> None:
        if self.scene.landings:
            self.pulse = not self.pulse
            self._draw()

    def set_cell(self, cell: tuple[int, int]) -> None:
        self.cell = cell
        self.styles.width = SIDE * cell[0]
        self._draw()

    def show(self, scene: Scene) -> None:
        self.scene, self.pulse = scene, bool(scene.landings)
        self._beat.reset()
        self._draw()

    def _draw(self) -> None:
        self.canvas = Canvas(self.scene, self.cell, self.pulse, self.app.no_color)
        self.query_one("#squares", Static).update(self.canvas.text())
        self.query_one("#stacks", Static).update(self.canvas.legend() or Text(" "))

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1:  # the second half of a double click must not play the next step
            corner = self.query_one("#squares").region
            cell = (
                (event.screen_y - corner.y) // self.cell[1],
                (event.screen_x - corner.x) // self.cell[0],
            )
            self.post_message(self.Clicked(self.canvas.targets.get(cell), event.time))
