"""The board widget: it shows a scene, and reports clicks."""

from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from ludo_cli.screen.board.canvas import Canvas
from ludo_cli.screen.board.scene import Scene
from ludo_cli.screen.board.surface import Scale
from ludo_env import Rules
from ludo_env.drawing.grid import GROUND, Cell

PULSE_SECONDS = 0.45


class Board(Widget):
    @dataclass
    class Clicked(Message):
        pawns: list[int]  # those that it could mean
        cells: list[Cell]
        when: float

    def __init__(self) -> None:
        super().__init__()
        self.scene, self.scale, self.pulse = Scene(Rules(), (None,) * 4), Scale(3, 2), False
        self._canvas: Canvas | None = None

    def on_mount(self) -> None:
        self._beat = self.set_interval(PULSE_SECONDS, self._toggle_pulse)

    @property
    def canvas(self) -> Canvas:
        """Drawn only when it is needed, since scenes may come faster than frames."""
        self._canvas = self._canvas or Canvas(self.scene, self.scale, self.pulse, self.app.no_color)
        return self._canvas

    def _outdated(self) -> None:
        self._canvas = None
        self.refresh()

    def _toggle_pulse(self) -> None:
        if self.scene.offers or self.scene.selected:
            self.pulse = not self.pulse
            self._outdated()

    def set_scale(self, scale: Scale) -> None:
        self.scale, self.styles.width, self.styles.height = scale, scale.columns, scale.rows
        self._outdated()

    def show(self, scene: Scene) -> None:
        self.scene, self.pulse = scene, scene.cursor is not None or bool(scene.selected)
        self._beat.reset()
        self._outdated()

    def render_line(self, y: int) -> Strip:
        segments = self.canvas.segments(y) if y < self.scale.rows else []
        return Strip(segments).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        cells = sorted(self.scale.cells_at(event.x, event.y) & GROUND.keys())
        self.post_message(self.Clicked(self.canvas.meant_at(event.x, event.y), cells, event.time))
