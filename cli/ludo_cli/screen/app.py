"""The application: from the start screen to a game, and back."""

import asyncio
import functools
from collections.abc import Sequence
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from ludo_cli.screen.game import GameScreen
from ludo_cli.screen.start import StartScreen
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.stopping import Terminated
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
        self, preferences: Preferences, session: Session | None = None, notices: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.preferences, self.session, self.notices = preferences, session, notices

    def terminate(self, number: int, frame: object) -> None:
        """Handle a signal by leaving as `q` does, which gives the terminal back as it was."""
        if not self.is_running:
            raise Terminated(number)
        leave = functools.partial(self.exit, return_code=Terminated(number).status)
        asyncio.get_running_loop().call_soon_threadsafe(leave)

    def on_mount(self) -> None:
        self._open(self.session)
        for notice in self.notices:
            self.notify(harmless(notice), severity="warning", timeout=10, markup=False)

    def _open(self, session: Session | None) -> None:
        self.session = session
        if session:
            self.push_screen(GameScreen(session, self.preferences), self._after_game)
        else:
            self.push_screen(StartScreen(self.preferences), self._open)

    def _after_game(self, choice: str | None) -> None:
        assert self.session
        self.session.slot.release()
        if choice == "quit":
            self.exit()
        else:
            self._open(self.session.rematch() if choice == "rematch" else None)
