"""Rows of a menu that works by arrows. Each says in a line what it means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

# In columns.
LABEL_WIDTH = 15
MARK_WIDTH = 2  # before the label, for the mark of the focus
BACK_WIDTH = 5  # past `LABEL_WIDTH`, where a click means the left arrow

ON_OFF = {False: "off", True: "on"}


class Form(VerticalScroll, can_focus=False):
    """It keeps the row in focus in view, also when a long text below takes some of its room."""

    def _show_focused(self) -> None:
        if focused := self.screen.focused:
            self.call_after_refresh(focused.scroll_visible, animate=False)

    on_resize = on_descendant_focus = _show_focused


class Row(Widget, can_focus=True):
    """The row in focus has a mark, so that it shows without colour."""

    def __init__(self, name: str, label: str, meaning: str = "") -> None:
        super().__init__(id=name)
        self.label = Text(label)
        self.meaning = meaning

    def explained(self) -> str:
        return self.meaning

    def render(self) -> Text:
        return Text.assemble("▸ " if self.has_focus else "  ", self.label, no_wrap=True)


class Command(Row):
    BINDINGS: ClassVar[list[BindingType]] = [("enter,space", "choose")]

    @dataclass
    class Chosen(Message):
        name: str

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self.id or ""))

    def on_click(self) -> None:
        self.action_choose()


class Setting(Row):
    """It steps through the keys of `words`, and shows the word for its `value`."""

    BINDINGS: ClassVar[list[BindingType]] = [("left", "step(-1)"), ("right,space", "step(1)")]

    @dataclass
    class Changed(Message):
        setting: "Setting"

    def __init__(
        self,
        name: str,
        label: str,
        words: Mapping[Any, str],
        value: Any,
        meaning: str | Callable[[Any], str],
    ) -> None:
        super().__init__(name, label)
        self.words = words
        self.value = value
        self._meaning = meaning

    def explained(self) -> str:
        return self._meaning if isinstance(self._meaning, str) else self._meaning(self.value)

    def render(self) -> Text:
        line = super().render()
        line.truncate(MARK_WIDTH + LABEL_WIDTH, pad=True)
        return line + f"◂ {self.words[self.value]:^14} ▸"

    def action_step(self, step: int) -> None:
        values = list(self.words)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.post_message(self.Changed(self))

    def on_click(self, event: events.Click) -> None:
        """On the label it only takes the focus, to explain itself."""
        if event.x > LABEL_WIDTH:
            self.action_step(-1 if event.x < LABEL_WIDTH + BACK_WIDTH else 1)


class Field(Input):
    def __init__(
        self, name: str, value: str, placeholder: str, meaning: str, max_length: int = 0
    ) -> None:
        super().__init__(value, placeholder, max_length=max_length, id=name, compact=True)
        self.meaning = meaning

    def explained(self) -> str:
        return self.meaning
