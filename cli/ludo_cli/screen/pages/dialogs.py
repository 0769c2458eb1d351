"""What opens over a screen: a warning, a text, or a question."""

from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from ludo_env.support.checks import harmless

PAGE_WIDTH = 100  # the most columns, as style.tcss has it for a dialog
PAGE_MARGINS = 5  # the columns that a page's border and scroll bar take


def warn(app: App[Any], problem: object) -> None:
    app.notify(harmless(problem), severity="warning", timeout=10, markup=False)


class Page(ModalScreen[None]):
    """Text to scroll through."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,r,s,question_mark", "dismiss", "Close")]

    def __init__(self, text: RenderableType) -> None:
        super().__init__()
        self.text = text

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            with VerticalScroll():
                yield Static(self.text)
            yield Button("↑↓ scroll   esc close", compact=True)

    def on_button_pressed(self) -> None:
        self.dismiss()


class Confirm(ModalScreen[bool]):
    """Before what cannot be undone. Only `y` or its button says yes. Esc answers None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("y,Y", "dismiss(True)"),
        ("n,N", "dismiss(False)"),
        ("escape,q", "dismiss"),
    ]
    AUTO_FOCUS = "#no"

    def __init__(self, question: str) -> None:
        super().__init__()
        self.question = question

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog question"):
            yield Static(Text(self.question))
            with Horizontal():
                yield Button("y yes", id="yes", compact=True)
                yield Button("n no", id="no", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "yes")
