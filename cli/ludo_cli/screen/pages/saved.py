"""The list of saved games: the unfinished ones to go on with, then the finished to review."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from ludo_cli import palette
from ludo_cli.coach.saved import listing
from ludo_cli.screen.pages.dialogs import Confirm, warn
from ludo_cli.session.saves import delete, saved_games
from ludo_env import FileError, Record
from ludo_env.support.checks import harmless

AHEAD = 8  # games that are read past the one in focus: there may be thousands
ENTRY_ROWS = 4  # a game's three lines, and the rule below them


def _entry(path: Path) -> Text:
    try:
        players, about, progress = listing(path, Record.load(path))
    except FileError as error:
        return Text(harmless(error), palette.BRIGHT[0])
    verb = "review" if path.parent.name == "finished" else "continue"
    return Text.assemble((players, "bold"), f"\n{about}\n{progress}: {verb}")


class SavedGames(ModalScreen[Path | None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q", "dismiss"), ("d,delete", "delete")]

    def __init__(self) -> None:
        super().__init__()
        self.paths = saved_games("unfinished") + saved_games("finished")
        self.games = OptionList(compact=True)
        self._listed = 0  # how many of the paths are in the list so far

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog narrow"):
            yield self.games
            yield Static("enter open   d delete   esc close", classes="help")

    def on_mount(self) -> None:
        self._read_past(0)
        self.games.highlighted = 0
        self.watch(self.games, "scroll_y", self._scrolled, init=False)

    def _read_past(self, index: int) -> None:
        for path in self.paths[self._listed : index + AHEAD]:
            self.games.add_options([_entry(path), None])  # None is a rule between two games
            self._listed += 1

    def _scrolled(self, y: float) -> None:
        self._read_past(int(y + self.games.size.height) // ENTRY_ROWS)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        overfill = self.app.size.height // ENTRY_ROWS + 2  # games, for a tall window to scroll
        self._read_past(max(event.option_index, overfill - AHEAD))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self.paths[event.option_index])

    def action_delete(self) -> None:
        index = self.games.highlighted or 0

        def answer(is_sure: bool | None) -> None:
            if not is_sure:
                return
            try:
                delete(self.paths[index])
                self._forget(index)
            except FileError as error:
                warn(self.app, error)

        entry = str(self.games.get_option_at_index(index).prompt)
        game, _, _verb = entry.rpartition(":")
        self.app.push_screen(Confirm(f"Delete this game for good?\n\n{game}"), answer)

    def _forget(self, index: int) -> None:
        del self.paths[index]
        self._listed -= 1
        self.games.remove_option_at_index(index)
        self._read_past(index)
        if not self.paths:
            self.dismiss()
