"""The options that keys change during a game. They are remembered."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from textual.widget import Widget
from textual.widgets import Static

from ludo_cli.screen import background
from ludo_cli.screen.pages.choosing import ChoosingScreen
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.screen.widgets.sound import Speaker
from ludo_cli.session.preferences import SPEEDS, Preferences

T = TypeVar("T")


class Option(NamedTuple):
    key: str
    word: str  # in the bar
    does: str


OPTIONS = {  # by their names in `Preferences`
    "danger": Option("d", "danger", "each pawn's chance of being hit before its next turn."),
    "tutor": Option("t", "tutor", "it speaks up after a costly move."),
    "auto_roll": Option("a", "auto-roll", "the die is rolled for you."),
    "chances": Option("c", "chances", "each side's chance to win."),
}


class OptionsScreen(ChoosingScreen[T]):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.speaker = Speaker()

    def under_board(self) -> Iterable[Widget]:
        for name in ("chances", "danger"):
            bar = Static(id=name, classes="bar")
            bar.display = getattr(self.preferences, name)
            yield bar

    def option_keys(self) -> dict[str, Key]:
        keys = {}
        for name, (key, word, does) in OPTIONS.items():
            is_on = getattr(self.preferences, name)
            keys[key] = Key(word, "toggle_option", (name,), is_on, f"On: {does}")
        keys["m"] = Key("sound", "sound", is_on=self._has_sound)
        return keys

    def on_unmount(self) -> None:
        self.speaker.close()

    @property
    def _has_sound(self) -> bool:
        return self.preferences.sound and self.speaker.program is not None

    def sound(self, name: str) -> None:
        if self._has_sound:
            self.speaker.play(name)

    def action_toggle_option(self, name: str) -> None:
        is_on = not getattr(self.preferences, name)
        self.preferences.change(name, is_on)
        for bar in self.query(f".bar#{name}"):  # not every option has one
            bar.display = is_on
            self.lay_out()
        if name == "auto_roll" and is_on and self.asking == "roll":
            self.action_answer()
        option = OPTIONS[name]
        state = f"on: {option.does}" if is_on else "off."
        self.notice(f"{option.word.capitalize()} {state}")
        self.draw()

    def action_speed(self) -> None:
        speeds = list(SPEEDS)
        following = (speeds.index(self.preferences.speed) + 1) % len(speeds)
        self.preferences.change("speed", speeds[following])
        self.notice(f"Speed: {self.preferences.speed}.")

    def action_sound(self) -> None:
        async def try_it() -> None:
            works = await background.begin(self.speaker.works)
            self.preferences.change("sound", works)
            self.notice("Sound on." if works else "No sound: nothing here can play it.")
            self.draw()

        if self._has_sound:
            self.preferences.change("sound", False)
            self.notice("Sound off.")
            self.draw()
        else:
            self.notice("Trying the sound...")
            self.run_worker(try_it())
