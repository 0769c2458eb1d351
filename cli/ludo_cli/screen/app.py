"""The application: from the start screen to a game, and back."""

import asyncio
import functools
import gc
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from ludo_cli.screen.pages.game import GameScreen
from ludo_cli.screen.pages.start import StartScreen
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.stopping import Terminated, ending_with_the_terminal, on_termination
from ludo_env import LudoError
from ludo_env.support.checks import harmless


class LudoApp(App[LudoError]):
    """Ends with the error of a user's agent, if one failed."""

    TITLE = "Ludo"
    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(
        self,
        preferences: Preferences,
        first: Session | Screen[Any] | None = None,
        notices: Sequence[str] = (),
    ) -> None:
        """`first` is a game, or a screen that ends the program unless it ends with a game."""
        super().__init__()
        self.preferences, self.first, self.notices = preferences, first, notices
        self.session: Session | None = None

    def terminate(self, number: int, frame: object) -> None:
        """Handle a signal by leaving as `q` does, which gives the terminal back as it was."""
        if not self.is_running:
            raise Terminated(number)
        leave = functools.partial(self.exit, return_code=Terminated(number).status)
        asyncio.get_running_loop().call_soon_threadsafe(leave)

    def on_mount(self) -> None:
        if isinstance(self.first, Screen):
            self.push_screen(self.first, lambda game: self._open(game) if game else self.exit())
        else:
            self._open(self.first)
        for notice in self.notices:
            self.notify(harmless(notice), severity="warning", timeout=10, markup=False)

    def on_unmount(self) -> None:
        self._release()

    def _release(self) -> None:
        if self.session:
            self.session.slot.release()

    def _open(self, session: Session | None) -> None:
        self._release()
        self.session = session
        screen = GameScreen(session, self.preferences) if session else StartScreen(self.preferences)
        self.push_screen(screen, self._open)

    def run_to_end(self) -> int:
        """Returns the exit status."""
        gc.freeze()  # else a key now and then waits for a sweep of all that was imported
        with on_termination(self.terminate), ending_with_the_terminal():
            failure = self.run()
        if self.session and (farewell := self.session.farewell()):
            with suppress(OSError):  # the terminal may be gone
                print(farewell)
        if failure:
            raise failure
        return self.return_code or 0
