"""What every screen with a board shares: its layout at each size, its keys and its messages."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen import background
from ludo_cli.screen.board.surface import Scale
from ludo_cli.screen.board.view import Board
from ludo_cli.screen.pages.rules import rules_page
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.panels import Key
from ludo_env.support.checks import harmless

T = TypeVar("T")

SIDE_PANEL = 30  # the least columns for it to stand beside the board
LOWER_PANEL = 4  # the least rows for it to stand below
FULL_LOWER_PANEL = 10  # the least rows for it to show the players and its buttons there too
TALL = 32  # rows, for a long text to leave the die and the players in view
BARS = 4  # rows of the heading, the message and the keys
NOTICE_SECONDS = 2.5
UNTIL_THE_NEXT_KEY = 3600.0  # seconds, for a notice that `end_notice` will end
COMMON = {"?": Key("rules", "rules"), "q": Key("quit", "quit")}
BOARD = {"b": Key("board", "board", meaning="The board alone, as large as fits.")}


class BoardScreen(Screen[T]):
    """A heading, the board above a message, a panel beside or below them, and a bar of keys.

    Textual calls a handler such as `on_mount` in every class that has it, without `super()`.
    """

    AUTO_FOCUS = ""
    PLAYS = False  # whether its page of help tells how to roll and move

    def __init__(self) -> None:
        super().__init__()
        self.board = Board()
        self.alone = False  # whether the board is shown without the panel and the keys
        self.pressed_at = 0.0  # when the key or the click that is being answered was made
        self._heading = Text()
        self._message = Text()
        self._notice: tuple[Text, Timer] | None = None
        self._rolled_out: list[Lesson] = []  # those whose rollout has begun

    def keys(self) -> Mapping[str, Key]:
        """Those that work now, by their character or name, in the order of the bar."""
        return COMMON

    def under_board(self) -> Iterable[Widget]:
        return ()

    def beside_message(self) -> Iterable[Widget]:
        return ()

    def around_panel(self, panel: Widget) -> Iterable[Widget]:
        return Horizontal(Static(id="die"), Static(id="players"), id="seats"), panel

    def draw(self) -> None:
        """Bring everything but the message up to date."""
        self.put("keys", panels.key_bar(self.keys(), self.app.size.width))

    def compose(self) -> ComposeResult:
        yield Static(id="heading")
        with Container(id="stage"):
            with Vertical(id="play"):
                yield Container(self.board, id="frame")
                yield from self.under_board()
                yield Horizontal(Static(id="message"), *self.beside_message(), id="talk")
            panel = VerticalScroll(Static(id="text"), id="panel", can_focus=False)
            yield Vertical(*self.around_panel(panel), id="side")
        yield Static(id="keys")

    def put(self, name: str, text: RenderableType, layout: bool = False) -> None:
        self.query_one(f"#{name}", Static).update(text, layout=layout)

    def show_panel(self, text: RenderableType | None, is_long: bool = False) -> None:
        """A long text takes all the room beside the board."""
        if text is not None:
            self.put("text", text, layout=True)
            self.query_one("#panel").scroll_home(animate=False)
        self.query_one("#panel").display = text is not None
        self.query_one("#side").set_class(is_long, "long")

    def buttons(self, keys: Mapping[str, Key]) -> RenderableType:
        """For the panel. Where there is no room for them, the bar of keys is right below."""
        return Group() if self.has_class("low") else panels.key_bar(keys)

    def lesson_panel(self, lesson: Lesson, was_wrong: bool = True) -> RenderableType:
        """Any rollout that the lesson needs is drawn when it is done."""

        async def complete() -> None:
            await background.begin(lambda: lesson.explained)
            self.draw()

        if not lesson.is_plain and lesson not in self._rolled_out:
            self._rolled_out.append(lesson)
            self.run_worker(complete())
        return panels.lesson(lesson, was_wrong)

    def set_heading(self, heading: Text) -> None:
        self._heading = heading
        self._show_message()

    def say(self, message: str | Text) -> None:
        self._message = Text(message) if isinstance(message, str) else message
        self._show_message()

    def notice(self, text: str, seconds: float = NOTICE_SECONDS) -> None:
        """Answer a key. For a while this stands in the place of the message."""
        self.end_notice()
        self._notice = panels.remark(harmless(text)), self.set_timer(seconds, self.end_notice)
        self._show_message()

    def end_notice(self) -> None:
        if self._notice:
            self._notice[1].stop()
            self._notice = None
            self._show_message()

    def _show_message(self) -> None:
        message = self._notice[0] if self._notice else self._message
        self.put("message", message)
        if not self.alone:
            self.put("heading", self._heading)
        elif self._notice:  # the heading is now the only line of text
            self.put("heading", message)
        else:
            self.put("heading", Text(" ").join([self._heading, message]))

    def on_mount(self) -> None:
        self.lay_out()

    def on_resize(self) -> None:
        self.lay_out()

    def lay_out(self) -> None:
        """Put the panel beside the board or below it, whichever leaves the larger board."""
        width, height = self.app.size
        rows = height - BARS - sum(bar.display for bar in self.query(".bar"))
        beside = Scale.fitting(width - SIDE_PANEL, rows)
        below = Scale.fitting(width, rows - LOWER_PANEL)
        is_below = width < beside.columns + SIDE_PANEL or below.halves > beside.halves
        with_panel = below if is_below else beside
        spare_rows = rows - with_panel.rows
        holds = {  # the classes of style.tcss
            "alone": self.alone,
            "narrow": is_below,
            "low": is_below and spare_rows < FULL_LOWER_PANEL,
            "roomy": not is_below and spare_rows > 0,
            "short": is_below or height < TALL,
        }
        classes = {name for name in holds if holds[name]}
        if self.classes != classes:
            self.classes = classes  # all at once, since each change styles every widget anew
        scale = Scale.fitting(width, height - 1) if self.alone else with_panel
        self.query_one("#play").styles.width = "100%" if is_below or self.alone else scale.columns
        self.board.set_scale(scale)
        self._show_message()
        self.call_after_refresh(self.draw)

    def set_alone(self, alone: bool) -> None:
        if alone != self.alone:
            self.alone = alone
            self.lay_out()

    def _press(self, key: Key, when: float) -> None:
        self.pressed_at = when
        getattr(self, f"action_{key.action}")(*key.arguments)

    def on_key(self, event: events.Key) -> None:
        keys = self.keys()
        if key := keys.get(event.key) or keys.get((event.character or "").lower()):
            event.stop()
            self._press(key, event.time)
        elif event.key in ("pageup", "pagedown"):
            self.action_page(-1 if event.key == "pageup" else 1)

    def on_click(self, event: events.Click) -> None:
        if key := self.keys().get(event.style.meta.get("key", "")):
            self._press(key, event.time)

    def action_page(self, direction: int) -> None:
        panel = self.query_one("#panel")
        panel.scroll_relative(y=direction * max(1, panel.size.height - 1), animate=False)

    def action_board(self) -> None:
        before = self.board.scale
        self.set_alone(not self.alone)
        if not self.alone:
            self.end_notice()
        elif self.board.scale > before:
            self.notice("The board alone. Press b to have the rest again.")
        else:
            self.set_alone(False)
            self.notice("The board is as large as this window allows.")

    def pass_on(self, result: T | None) -> None:
        """End with what a screen above has ended with, if anything."""
        if result:
            self.dismiss(result)

    def action_quit(self) -> None:
        self.dismiss()

    def action_rules(self) -> None:
        self.app.push_screen(rules_page(self.app, self.board.scene.rules, self.keys(), self.PLAYS))
