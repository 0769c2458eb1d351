"""The options that keys change during a game. They are remembered."""

from collections.abc import Iterable
from typing import TypeVar

from textual.widget import Widget
from textual.widgets import Static

from ludo_cli.screen import background
from ludo_cli.screen.pages.choosing import ChoosingScreen
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.screen.widgets.sound import Speaker
from ludo_cli.session.preferences import SPEEDS, Preferences

T = TypeVar("T")

# For each option: its key, its word in the bar, and what it does.
OPTIONS = {
    "danger": ("d", "danger", "each pawn's chance of being hit before its next turn."),
    "tutor": ("t", "tutor", "it speaks up after a costly move."),
    "auto_roll": ("a", "auto-roll", "the die is rolled for you."),
    "chances": ("c", "chances", "each side's chance to win."),
}


class OptionsScreen(ChoosingScreen[T]):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.speaker = preferences, Speaker()

    def under_board(self) -> Iterable[Widget]:
        for name in ("chances", "danger"):
            yield (bar := Static(id=name, classes="bar"))
            bar.display = getattr(self.preferences, name)

    def option_keys(self) -> dict[str, Key]:
        keys = {
            key: Key(word, "toggle_option", (name,), getattr(self.preferences, name), f"On: {does}")
            for name, (key, word, does) in OPTIONS.items()
        }
        return keys | {"m": Key("sound", "sound", is_on=self._sounds)}

    def on_unmount(self) -> None:
        self.speaker.close()

    @property
    def _sounds(self) -> bool:
        return self.preferences.sound and self.speaker.player is not None

    def sound(self, name: str) -> None:
        if self._sounds:
            self.speaker.play(name)

    def action_toggle_option(self, name: str) -> None:
        self.preferences.change(name, is_on := not getattr(self.preferences, name))
        _, word, does = OPTIONS[name]
        for bar in self.query(f".bar#{name}"):
            bar.display = is_on
            self.lay_out()
        if name == "auto_roll" and is_on and self.asking == "roll":
            self.action_answer()
        self.notice(f"{word.capitalize()} {f'on: {does}' if is_on else 'off.'}")
        self.draw()

    def action_speed(self) -> None:
        speeds = [*SPEEDS, *SPEEDS]
        self.preferences.change("speed", speeds[speeds.index(self.preferences.speed) + 1])
        self.notice(f"Speed: {self.preferences.speed}.")

    def action_sound(self) -> None:
        async def try_it() -> None:
            works = await background.begin(self.speaker.works)
            self.preferences.change("sound", works)
            self.notice("Sound on." if works else "No sound: nothing here can play it.")
            self.draw()

        if self._sounds:
            self.preferences.change("sound", False)
            self.notice("Sound off.")
            self.draw()
        else:
            self.notice("Trying the sound...")
            self.run_worker(try_it())
