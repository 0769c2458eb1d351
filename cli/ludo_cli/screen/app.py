"""The application: from the start screen to a game, and back."""

import asyncio
import atexit
import codecs
import functools
import gc
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from rich.console import RenderableType
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen
from tqdm import tqdm

from ludo_cli.screen import background
from ludo_cli.screen.pages.dialogs import warn
from ludo_cli.screen.pages.editor import EditorScreen
from ludo_cli.screen.pages.game import GameScreen
from ludo_cli.screen.pages.start import StartScreen
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.session.setup import Setup
from ludo_cli.stopping import Terminated, ending_with_the_terminal, on_termination
from ludo_env import LudoError


def _take_any_bytes() -> None:
    """Textual's decoder ends at a byte that is no UTF-8, as an old terminal sends for the mouse."""
    if sys.platform != "win32":  # its console gives characters, not bytes
        from textual.drivers import linux_driver

        lenient = functools.partial(codecs.getincrementaldecoder("utf-8"), errors="replace")
        vars(linux_driver)["getincrementaldecoder"] = lambda encoding: lenient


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
        # Textual's other way with NO_COLOR is shades of grey, in which red is hard to read.
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self.preferences = preferences
        self.first = first
        self.notices = notices
        self.session: Session | None = None

    def terminate(self, number: int, frame: object) -> None:
        """Handle a signal by leaving as `q` does, which gives the terminal back as it was."""
        if not self.is_running:
            raise Terminated(number)
        leave = functools.partial(self.exit, return_code=Terminated(number).status)
        asyncio.get_running_loop().call_soon_threadsafe(leave)

    def panic(self, *renderables: RenderableType) -> None:
        """Textual's own would end with status 0."""
        super().panic(*renderables)
        self.exit(return_code=1)

    def on_mount(self) -> None:
        if isinstance(self.first, Screen):
            self.push_screen(self.first, self._open_or_end)
        else:
            self._open(self.first)
        for notice in self.notices:
            warn(self, notice)

    def on_unmount(self) -> None:
        self._release_slot()

    def _release_slot(self) -> None:
        if self.session:
            self.session.slot.release()

    def _open(self, following: Session | Setup | None) -> None:
        """A game, the editor with the board that a game was played on from, or the start screen."""
        self._release_slot()
        self.session = following if isinstance(following, Session) else None
        if isinstance(following, Session):
            self.push_screen(GameScreen(following, self.preferences), self._open)
        elif following:
            after = self._open_or_end if isinstance(self.first, Screen) else self._open
            self.push_screen(EditorScreen(following, self.preferences), after)
        else:
            self.push_screen(StartScreen(self.preferences), self._open)

    def _open_or_end(self, game: Session | None) -> None:
        if game:
            self._open(game)
        else:
            self.exit()

    def run_to_end(self) -> int:
        """Returns the exit status."""
        # On macOS, tqdm's own lock would pass on a stderr that is none now.
        tqdm.set_lock(threading.RLock())
        _take_any_bytes()
        gc.freeze()  # else a key now and then waits for a sweep of all that was imported
        with on_termination(self.terminate), ending_with_the_terminal():
            failure = self.run()
        status = 1 if failure else self.return_code or 0
        atexit.register(background.abandon, status)
        farewell = self.session.farewell() if self.session else None
        # What was copied is printed, since not every terminal lets a program reach the clipboard.
        for line in filter(None, [self.clipboard, farewell]):
            with suppress(OSError):  # the terminal may be gone
                print(line)
        if failure:
            raise failure
        return status
