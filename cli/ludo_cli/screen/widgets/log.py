"""The scrolling list of everything that has happened."""

from rich.text import Text
from textual.widgets import RichLog


class GameLog(RichLog):
    """Keeps its entries, because a `RichLog` does not wrap them anew when its width changes."""

    def __init__(self) -> None:
        super().__init__(wrap=True, min_width=10)  # a new line always scrolls it to its end
        self.can_focus = False
        self.entries: list[Text] = []
        self._wrapped_at = 0  # a width; 0 until it has one

    def add(self, entry: Text) -> None:
        self.entries.append(entry)
        if self._wrapped_at:
            self.write(entry, width=self._wrapped_at)

    def on_resize(self) -> None:  # type: ignore[override]
        self.call_after_refresh(self._wrap)

    def _wrap(self) -> None:
        width = self.scrollable_content_region.width
        if width and width != self._wrapped_at:
            self._wrapped_at = width
            self.clear()
            for entry in self.entries:
                self.write(entry, width=width)
        self.scroll_end(animate=False, x_axis=False)
