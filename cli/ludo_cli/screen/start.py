"""The start screen: go on with a game, or set up a new one."""

from collections.abc import Iterable
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Button, Checkbox, Input, Label, Select, Static

from ludo_cli import palette
from ludo_cli.coach import words
from ludo_cli.screen.panels import badge
from ludo_cli.session.lineup import HUMAN, Lineup, seats_from
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import Slot, last_unfinished, saved_games
from ludo_cli.session.session import Session
from ludo_env import LudoError, Rules
from ludo_env.engine.switches import PRESET_SWITCHES, PRESETS, SWITCHES
from ludo_env.support.checks import harmless

OWN, CUSTOM = "own", "custom"
LEVELS = (HUMAN, "easy", "normal", "hard", "expert")


def _row(label: str, name: str, options: Iterable[tuple[str, Any]], value: Any) -> Horizontal:
    select = Select(options, value=value, allow_blank=False, compact=True, id=name)
    return Horizontal(Label(label), select, classes="row", id=f"{name}-row")


class Tick(Checkbox):
    """A checkbox whose state shows without colour."""

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]
        return "✓" if self.value else "·"


class StartScreen(Screen[Session]):
    BINDINGS: ClassVar[list[BindingType]] = [("q,escape", "app.quit", "Quit")]
    AUTO_FOCUS = "Button"

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.saved, self.problems = last_unfinished()

    def compose(self) -> ComposeResult:
        lineup = self.preferences.lineup
        with VerticalScroll(id="form", can_focus=False):
            yield Static(
                Text(" ").join(badge(s, f"  {c}  ") for s, c in enumerate("LUDO")), id="title"
            )
            with Horizontal(id="buttons"):
                if self.saved:
                    yield Button("Continue", "success", id="continue", compact=True)
                    if len(saved_games("unfinished")) > 1:
                        yield Button("Older", id="older", compact=True)
                yield Button("New game", "primary", id="begin", compact=True)
            yield Static(id="note")
            yield _row("Players", "count", ((str(n), n) for n in (2, 3, 4)), len(lineup.players))
            yield _row("Your colour", "color", ((words.name(s), s) for s in range(4)), lineup.color)
            for index, name in enumerate([*lineup.players, *[lineup.players[-1]] * 2][:4]):
                options = [*((level.title(), level) for level in LEVELS), ("Your own agent", OWN)]
                yield _row("", f"seat{index}", options, name if name in LEVELS else OWN)
                own = "" if name in LEVELS else harmless(name)
                yield Input(own, "run folder, file or file.py:name", compact=True, id=f"own{index}")
            yield _row(
                "Rules",
                "preset",
                ((n.title(), n) for n in (*PRESETS, CUSTOM)),
                _preset(lineup.rules),
            )
            for name, switch in SWITCHES.items():
                value = getattr(lineup.rules, name)
                if switch.is_on_or_off:
                    sentence = switch.choices[True].sentence
                    yield Tick(switch.title, value, id=name, compact=True, tooltip=sentence)
                else:
                    choices = ((word.replace("_", " "), word) for word in switch.choices)
                    yield _row(switch.title, name, choices, value)
            yield _row("Pawns", "pawns", ((str(n), n) for n in (1, 2, 3, 4)), lineup.rules.pawns)
        yield Static("tab next   enter choose   q quit", id="help")

    def on_mount(self) -> None:
        self._show_saved()
        self._show_seats()

    def _show_saved(self) -> None:
        notes = list(self.problems)
        if self.saved:
            record = self.saved[1]
            players, roll = len(record.start.seats), len(record.rolls) + 1
            notes.insert(0, f"Saved: {players} players, {record.rules}, roll {roll}")
        self._note("\n".join(map(harmless, notes)), "dim")

    def _offer_older(self, slot: Slot) -> None:
        """Step to the next unfinished game, and from the oldest back to the latest."""
        paths = saved_games("unfinished")
        slot.release()
        self.saved, self.problems = last_unfinished(
            paths.index(slot.path) + 1 if slot.path in paths else 0
        )
        if not self.saved:
            self.saved, self.problems = last_unfinished()
        self._show_saved()

    def _note(self, text: str, style: str) -> None:
        self.query_one("#note", Static).update(Text(text, style))

    def _value(self, name: str) -> Any:
        return self.query_one(f"#{name}").value  # type: ignore[attr-defined]

    def _rules(self) -> Rules:
        return Rules(**{name: self._value(name) for name in (*SWITCHES, "pawns")})

    def _show_seats(self) -> None:
        seats = seats_from(self._value("color"), self._value("count"))
        for index in range(4):
            row = self.query_one(f"#seat{index}-row")
            row.display = index < len(seats)
            self.query_one(f"#own{index}").display = (
                row.display and self._value(f"seat{index}") == OWN
            )
            if row.display:
                is_partner = index == 2 and self._value("teams")
                title = "Partner" if is_partner else words.name(seats[index])
                row.query_one(Label).update(Text(f" ● {title}", palette.BRIGHT[seats[index]]))

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.select.id == "preset" and event.value in PRESETS:
            with self.prevent(Checkbox.Changed):
                for switch in PRESET_SWITCHES:
                    self.query_one(f"#{switch}", Checkbox).value = (
                        switch in PRESETS[str(event.value)]
                    )
        self._show_seats()

    def on_checkbox_changed(self, event: Checkbox.Changed) -> None:
        if event.value and (players := SWITCHES[event.checkbox.id or ""].players):
            self.query_one("#count", Select).value = players
        self._show_seats()
        self.query_one("#preset", Select).value = _preset(self._rules())

    def _lineup(self) -> Lineup:
        players = []
        for index in range(self._value("count")):
            name = self._value(f"seat{index}")
            players.append(
                self.query_one(f"#own{index}", Input).value.strip() if name == OWN else name
            )
        if "" in players:
            raise LudoError(
                "Type where your own agent is: a run's folder, a file, or file.py:name."
            )
        return Lineup(self._rules(), self._value("color"), tuple(players))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if self.saved and event.button.id == "older":
            self._offer_older(self.saved[0])
            return
        try:
            if self.saved and event.button.id == "continue":
                session = Session.resume(*self.saved, self.preferences)
            else:
                session = Session.new(self._lineup(), self.preferences)
                if self.saved:
                    self.saved[0].release()
        except LudoError as error:
            self._note(harmless(error), palette.BRIGHT[0])
        else:
            self.dismiss(session)


def _preset(rules: Rules) -> str:
    on = tuple(name for name in PRESET_SWITCHES if getattr(rules, name))
    return next((name for name in PRESETS if PRESETS[name] == on), CUSTOM)
