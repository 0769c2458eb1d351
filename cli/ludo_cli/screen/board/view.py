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
        cells: list[Cell]  # two, where the character is split between squares
        when: float  # by the clock of keys

    def __init__(self) -> None:
        super().__init__()
        self.scene = Scene(Rules(), (None,) * 4)
        self.scale = Scale(3, 2)
        self.pulse = False
        self._canvas: Canvas | None = None

    def on_mount(self) -> None:
        self._beat = self.set_interval(PULSE_SECONDS, self._toggle_pulse)

    @property
    def canvas(self) -> Canvas:
        """Drawn only when it is needed, since scenes may come faster than frames."""
        if self._canvas is None:
            self._canvas = Canvas(self.scene, self.scale, self.pulse, self.app.no_color)
        return self._canvas

    def _redraw(self) -> None:
        self._canvas = None
        self.refresh()

    def _toggle_pulse(self) -> None:
        if self.scene.offers or self.scene.selected:
            self.pulse = not self.pulse
            self._redraw()

    def set_scale(self, scale: Scale) -> None:
        self.scale = scale
        self.styles.width = scale.columns
        self.styles.height = scale.rows
        self._redraw()

    def show(self, scene: Scene) -> None:
        self.scene = scene
        self.pulse = scene.cursor is not None or bool(scene.selected)  # lit as soon as it is chosen
        self._beat.reset()
        self._redraw()

    def render_line(self, y: int) -> Strip:
        segments = self.canvas.segments(y) if y < self.scale.rows else []
        return Strip(segments).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        cells = sorted(self.scale.cells_at(event.x, event.y) & GROUND.keys())
        self.post_message(self.Clicked(self.canvas.meant_at(event.x, event.y), cells, event.time))
