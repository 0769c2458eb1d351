"""The start screen: go on with a game, or set up a new one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from ludo_cli import palette
from ludo_cli.coach import guide
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.saved import listing
from ludo_cli.screen.pages.dialogs import RulesDialog
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.pages.saved import SavedGames
from ludo_cli.screen.widgets.menu import Command, Field, Form, Row, Setting
from ludo_cli.screen.widgets.panels import badge
from ludo_cli.session.lineup import HUMAN, MAX_NAME, Lineup, seats_from
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import claimed, last_unfinished, saved_games
from ludo_cli.session.session import Session
from ludo_env import LudoError, Record, Rules
from ludo_env.drawing import words
from ludo_env.engine.switches import PRESET_SWITCHES, PRESETS, SWITCHES
from ludo_env.support.checks import harmless

OWN, CUSTOM = "own", "custom"
LEVELS = guide.LEVELS | {OWN: "An agent that you have trained or written."}
RULE_SETS = guide.PRESETS | {CUSTOM: "Your own mix of the switches below."}
ON_OFF = {False: "off", True: "on"}
HELPS = {
    "tutor": ("Tutor", "Speaks up after a costly move, and lets you take it back."),
    "auto_roll": ("Auto-roll", "Rolls the die for you."),
}
WHERE = "a run's folder, a weights file, or file.py:name"


def _preset(rules: Rules) -> str:
    on = tuple(name for name in PRESET_SWITCHES if getattr(rules, name))
    return next((name for name in PRESETS if PRESETS[name] == on), CUSTOM)


def _fixed(name: str, label: str, choices: dict[Any, str], value: Any, meaning: str) -> Setting:
    return Setting(name, label, choices, value, lambda _: meaning)


def _switch(name: str, value: Any) -> Setting:
    switch = SWITCHES[name]
    shown = {own: ON_OFF.get(own) or own.replace("_", " ") for own in switch.choices}

    def meaning(own: Any) -> str:
        return switch.choices[own].sentence or f"If on: {switch.choices[True].sentence}"

    return Setting(name, switch.title, shown, value, meaning)


class StartScreen(Screen[Session]):
    BINDINGS: ClassVar[list[BindingType]] = [
        ("q,escape", "app.quit"),
        ("question_mark", "rules"),
        ("enter", "begin"),
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]
    AUTO_FOCUS = "Command"

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.latest, self.problems = last_unfinished()
        if self.latest:
            self.latest[0].release()

    def _commands(self) -> Iterator[Widget]:
        if self.latest:
            slot, record = self.latest
            yield Command("continue", "Continue", "; ".join(listing(slot.path, record)))
        yield Command("begin", "New game", "Play, with the players and the rules set here.")
        if saved_games("unfinished", "finished"):
            yield Command("saved", "Saved games", "Go on with a game, or review a finished one.")
        yield Command("puzzles", "Puzzles", "Find the best move, where you once missed it.")
        yield Command("rules", "How to play", "The aim, the board and the rules.")

    def _players(self) -> Iterator[Widget]:
        lineup, counts = self.preferences.lineup, {n: str(n) for n in (2, 3, 4)}
        yield _fixed("count", "Players", counts, len(lineup.players), "People and bots together.")
        colors = {seat: words.name(seat) for seat in range(4)}
        yield _fixed("color", "Your colour", colors, lineup.color, "The others follow clockwise.")
        levels = {level: level.title() for level in LEVELS} | {OWN: "Your own agent"}
        players, names = [*lineup.players, *[lineup.players[-1]] * 2], [*lineup.names, *[""] * 4]
        for index, (player, name) in enumerate(zip(players[:4], names, strict=False)):
            level = player if player in guide.LEVELS else OWN
            yield Setting(f"seat{index}", "", levels, level, LEVELS.__getitem__)
            asks = "Type a name, if you like. Statistics can be kept apart by it."
            yield Field(f"name{index}", harmless(name), "name", asks, MAX_NAME)
            own = harmless(player) if level == OWN else ""
            yield Field(f"own{index}", own, "where it is", f"Type {WHERE}.")
        for name, (label, meaning) in HELPS.items():
            yield _fixed(name, label, ON_OFF, getattr(self.preferences, name), meaning)

    def _rule_rows(self) -> Iterator[Widget]:
        rules, presets = self.preferences.lineup.rules, {name: name.title() for name in RULE_SETS}
        yield Setting("preset", "Rules", presets, _preset(rules), RULE_SETS.__getitem__)
        counts = {n: str(n) for n in (1, 2, 3, 4)}
        yield _fixed("pawns", "Pawns", counts, rules.pawns, "For each player. Fewer is quicker.")
        yield from (_switch(name, getattr(rules, name)) for name in SWITCHES)

    def compose(self) -> ComposeResult:
        yield Static(Text(" ").join(badge(s, f"  {c}  ") for s, c in enumerate("LUDO")), id="title")
        with Form(id="form"):
            with Vertical(classes="column"):
                yield Vertical(*self._commands(), id="commands")
                yield from self._players()
            yield Vertical(*self._rule_rows(), classes="column")
        yield Static(id="meaning")
        yield Static("↑↓ choose  ←→ change  enter play  q quit", classes="help")

    def on_mount(self) -> None:
        self._show_seats()
        for problem in self.problems:
            self.notify(harmless(problem), severity="warning", timeout=10, markup=False)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= 76, "wide")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._explain()

    def _explain(self, problem: object = None) -> None:
        if problem:
            text = Text(harmless(problem), palette.BRIGHT[0])
        else:
            text = Text(self.focused.explained() if isinstance(self.focused, Row | Field) else "")
        self.query_one("#meaning", Static).update(text)

    def _row(self, name: str) -> Setting:
        return self.query_one(f"#{name}", Setting)

    def _rules(self) -> Rules:
        return Rules(**{name: self._row(name).value for name in (*SWITCHES, "pawns")})

    def _show_seats(self) -> None:
        seats = seats_from(self._row("color").value, self._row("count").value)
        for index in range(4):
            row = self._row(f"seat{index}")
            row.display = index < len(seats)
            self.query_one(f"#name{index}").display = row.display and row.value == HUMAN
            self.query_one(f"#own{index}").display = row.display and row.value == OWN
            if row.display:
                is_partner = index == 2 and self._row("teams").value
                title = "Partner" if is_partner else words.name(seats[index])
                row.label = Text(f"● {title}", palette.BRIGHT[seats[index]])
        self.query(Setting).refresh()

    def on_setting_changed(self, event: Setting.Changed) -> None:
        name, value = event.setting.id or "", event.setting.value
        if name in HELPS:
            self.preferences.change(name, value)
        for switch in PRESET_SWITCHES if name == "preset" and value in PRESETS else ():
            self._row(switch).value = switch in PRESETS[value]
        if name in SWITCHES:
            self._row("preset").value = _preset(self._rules())
        for own, switch_ in SWITCHES.items():  # of two choices that clash, the later holds
            if switch_.players and self._row(own).value != switch_.default:
                if name == own:
                    self._row("count").value = switch_.players
                elif self._row("count").value != switch_.players:
                    self._row(own).value = switch_.default
        self._show_seats()
        self._explain()

    def _lineup(self) -> Lineup:
        def typed(name: str) -> str:
            return self.query_one(f"#{name}", Field).value.strip()

        places = range(self._row("count").value)
        levels = [self._row(f"seat{index}").value for index in places]
        players = tuple(typed(f"own{i}") if levels[i] == OWN else levels[i] for i in places)
        if "" in players:
            raise LudoError(f"Type where your own agent is: {WHERE}.")
        names = tuple(typed(f"name{index}") for index in places)
        return Lineup(self._rules(), self._row("color").value, players, names)

    def on_input_submitted(self) -> None:
        self.focus_next()

    def on_command_chosen(self, event: Command.Chosen) -> None:
        getattr(self, f"action_{event.name}")()

    def _go_on(self, session: Session | None) -> None:
        if session:
            self.dismiss(session)

    def action_begin(self) -> None:
        try:
            self.dismiss(Session.new(self._lineup(), self.preferences))
        except LudoError as error:
            self._explain(error)

    def _open(self, path: Path | None) -> None:
        try:
            if path and path.parent.name == "finished":
                self.app.push_screen(ReviewScreen(Record.load(path), self.preferences), self._go_on)
            elif path:
                self.dismiss(Session.resume(*claimed(path), self.preferences))
        except LudoError as error:
            self._explain(error)

    def action_continue(self) -> None:
        self._open(self.latest and self.latest[0].path)

    def action_saved(self) -> None:
        self.app.push_screen(SavedGames(), self._open)

    def action_puzzles(self) -> None:
        self.app.push_screen(PuzzleScreen(Drill(self._rules(), self._row("count").value)))

    def action_rules(self) -> None:
        self.app.push_screen(RulesDialog(self._rules(), {}))
