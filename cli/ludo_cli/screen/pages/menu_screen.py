"""Screens that are a menu, with a line that explains the row in focus."""

from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Static

from ludo_cli import palette
from ludo_cli.screen.widgets.menu import Command, Field, Form, Row, Setting
from ludo_cli.screen.widgets.rule_rows import RuleRows
from ludo_env import Rules
from ludo_env.support.checks import harmless

T = TypeVar("T")

TWO_COLUMNS = 76  # the least width for a menu's two halves to stand side by side


class MenuScreen(Screen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]
    AUTO_FOCUS = "Row"

    def explain(self, problem: object = None) -> None:
        """Tell the problem, or else what the row in focus means."""
        if problem:
            text = Text(harmless(problem), palette.BRIGHT[0])
        else:
            text = Text(self.focused.explained() if isinstance(self.focused, Row | Field) else "")
        self.query_one("#meaning", Static).update(text)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= TWO_COLUMNS, "wide")

    def on_descendant_focus(self) -> None:
        self.explain()

    def on_setting_changed(self, event: Setting.Changed) -> None:
        self.explain()

    def on_command_chosen(self, event: Command.Chosen) -> None:
        getattr(self, f"action_{event.name}")()


class RulesMenu(MenuScreen[Rules]):
    BINDINGS: ClassVar[list[BindingType]] = [("enter,escape,q,o", "done")]

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.rule_rows = RuleRows(rules)

    def compose(self) -> ComposeResult:
        yield Static("The rules of this board", id="title")
        done = Command("done", "Done", "Back to the board, under these rules.")
        yield Form(Vertical(self.rule_rows, done, classes="column"), id="form")
        yield Static(id="meaning")
        yield Static("↑↓ choose  ←→ change  enter done", classes="help")

    def action_done(self) -> None:
        self.dismiss(self.rule_rows.rules)
