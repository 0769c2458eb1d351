"""The start screen: go on with a game, or set up a new one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from ludo_agents.players.spec import DIAL, MAX_SKILL, Spec
from ludo_cli import palette
from ludo_cli.coach import guide
from ludo_cli.coach.progress import matched
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.saved import listing
from ludo_cli.coach.stats import statistics
from ludo_cli.coach.stats_text import stats_text
from ludo_cli.coach.summaries import sittings
from ludo_cli.screen import background
from ludo_cli.screen.pages.dialogs import PAGE_MARGINS, Page, warn
from ludo_cli.screen.pages.editor import EditorScreen
from ludo_cli.screen.pages.menu_screen import MenuScreen
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.pages.rules import rules_page
from ludo_cli.screen.pages.saved import SavedGames
from ludo_cli.screen.widgets.menu import ON_OFF, Command, Field, Form, Setting
from ludo_cli.screen.widgets.panels import badge
from ludo_cli.screen.widgets.rule_rows import RuleRows
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import HUMAN, MATCH, MAX_NAME, Lineup, seats_from
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import claimed, last_unfinished, saved_games
from ludo_cli.session.session import Session
from ludo_cli.session.setup import Setup
from ludo_env import LudoError, Record
from ludo_env.drawing import words
from ludo_env.engine.switches import SWITCHES
from ludo_env.support.checks import harmless

ANY_SKILL = "any skill"
OWN = "own"
LEVELS = guide.LEVELS | {
    ANY_SKILL: f"Any strength, from 0 like Easy to {MAX_SKILL} like Hard.",
    OWN: "Master, or an agent that you have trained or written.",
}
TITLES = {HUMAN: "Human", MATCH: "Match me", ANY_SKILL: "Any skill", OWN: "Another agent"}
COMMANDS = {
    "continue": ("Continue", ""),
    "begin": ("New game", "Play, with the players and the rules set here."),
    "saved": ("Saved games", "Go on with a game, review a finished one, or delete one."),
    "puzzles": ("Puzzles", "Practise your own mistakes, and what costs you most."),
    "stats": ("Statistics", "Each person's skill over time, record and dice."),
    "edit": ("Set up a board", "Place the pawns, see the moves ranked, and play on from there."),
    "rules": ("How to play", "The aim, the board and the rules."),
}
HELPS = {
    "tutor": ("Tutor", "Speaks up after a costly move, and lets you take it back."),
    "auto_roll": ("Auto-roll", "Rolls the die for you."),
}
GOING_THROUGH = "The coach is going through your games..."
WHERE = "master, a run's folder, a weights file, or file.py:name"


class StartScreen(MenuScreen[Session]):
    BINDINGS: ClassVar[list[BindingType]] = [
        ("q,escape", "app.quit"),
        ("question_mark", "rules"),
        ("enter", "begin"),
    ]

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.rule_rows = preferences, RuleRows(preferences.lineup.rules)
        self.latest: Path | None = None
        self.commands = {name: Command(name, *texts) for name, texts in COMMANDS.items()}
        self.problems = self._find_saves()

    def _find_saves(self) -> list[str]:
        found, problems = last_unfinished()
        self.commands["continue"].display = bool(found)
        self.commands["saved"].display = bool(saved_games("unfinished", "finished"))
        if found:
            found[0].release()
            self.latest = found[0].path
            self.commands["continue"].meaning = "; ".join(listing(self.latest, found[1]))
        return problems

    def _players(self) -> Iterator[Widget]:
        lineup, counts = self.preferences.lineup, {n: str(n) for n in (2, 3, 4)}
        yield Setting("count", "Players", counts, len(lineup.players), "People and bots together.")
        colors = {seat: words.name(seat) for seat in range(4)}
        yield Setting("color", "Your colour", colors, lineup.color, "The others follow clockwise.")
        levels = {level: TITLES.get(level) or level.title().replace(":", " ") for level in LEVELS}
        players, names = [*lineup.players, *[lineup.players[-1]] * 2], [*lineup.names, *[""] * 4]
        for index, (player, name) in enumerate(zip(players[:4], names, strict=False)):
            skill = Spec.parse(player).skill
            level = player if player in guide.LEVELS else OWN if skill is None else ANY_SKILL
            yield Setting(f"seat{index}", "", levels, level, LEVELS.__getitem__)
            asks = "Type a name, if you like. Statistics are kept for each name."
            yield Field(f"name{index}", harmless(name), "name", asks, MAX_NAME)
            asks = f"Type a whole number from 0 to {MAX_SKILL}."
            yield Field(f"skill{index}", str(50 if skill is None else skill), "0-100", asks, 3)
            own = harmless(player) if level == OWN else ""
            yield Field(f"own{index}", own, "name or path", f"Type {WHERE}.")

    def compose(self) -> ComposeResult:
        yield Static(Text(" ").join(badge(s, f"  {c}  ") for s, c in enumerate("LUDO")), id="title")
        with Form(id="form"):
            with Vertical(classes="column"):
                yield Vertical(*self.commands.values(), id="commands")
                yield from self._players()
            with Vertical(classes="column"):
                yield self.rule_rows
                for name, (label, meaning) in HELPS.items():
                    yield Setting(name, label, ON_OFF, getattr(self.preferences, name), meaning)
        yield Static(id="meaning")
        yield Static("↑↓ choose  ←→ change  enter play  q quit", classes="help")

    def on_mount(self) -> None:
        self._show_seats()
        next(row for row in self.commands.values() if row.display).focus()
        for problem in self.problems:
            warn(self.app, problem)

    def _row(self, name: str) -> Setting:
        return self.query_one(f"#{name}", Setting)

    def _show_seats(self) -> None:
        seats = seats_from(self._row("color").value, self._row("count").value)
        for index in range(4):
            row = self._row(f"seat{index}")
            row.display = index < len(seats)
            self.query_one(f"#name{index}").display = row.display and row.value == HUMAN
            self.query_one(f"#skill{index}").display = row.display and row.value == ANY_SKILL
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
        for own, switch in SWITCHES.items():  # of two choices that clash, the later holds
            if switch.players and self._row(own).value != switch.default:
                if name == own:
                    self._row("count").value = switch.players
                elif self._row("count").value != switch.players:
                    self._row(own).value = switch.default
        self._show_seats()

    def _typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Field).value.strip()

    def _player(self, index: int) -> str:
        level: str = self._row(f"seat{index}").value
        if level == ANY_SKILL:
            level = f"{DIAL}:{self._typed(f'skill{index}')}"
            if Spec.parse(level).skill is None:
                raise LudoError(f"A skill is a whole number from 0 to {MAX_SKILL}.")
        elif level == OWN:
            level = self._typed(f"own{index}")
            if not level:
                raise LudoError(f"Type which agent it is: {WHERE}.")
        return level

    def _lineup(self) -> Lineup:
        places = range(self._row("count").value)
        players = tuple(map(self._player, places))
        names = tuple(self._typed(f"name{index}") for index in places)
        return Lineup(self.rule_rows.rules, self._row("color").value, players, names)

    def on_input_submitted(self) -> None:
        self.focus_next()

    def _go_on(self, session: Session | None) -> None:
        if session:
            self.dismiss(session)

    def action_begin(self) -> None:
        async def begin() -> None:
            try:
                lineup = self._lineup()
                level = None
                if lineup.has_match:
                    self.query_one("#meaning", Static).update(GOING_THROUGH)
                    level = await background.begin(matched, Cast.of_lineup(lineup))
                self.dismiss(Session.new(lineup, self.preferences, matched=level))
            except LudoError as error:
                self.explain(error)

        self.run_worker(begin(), exclusive=True)

    def _open(self, path: Path | None) -> None:
        try:
            if path and path.parent.name == "finished":
                self.app.push_screen(ReviewScreen(Record.load(path), self.preferences), self._go_on)
            elif path:
                self.dismiss(Session.resume(*claimed(path), self.preferences))
        except LudoError as error:
            self.explain(error)

    def action_continue(self) -> None:
        self._open(self.latest)

    def action_saved(self) -> None:
        def after(path: Path | None) -> None:
            self._find_saves()  # some may be deleted
            if not (self.focused and self.focused.display):
                self.commands["begin"].focus()
            self._open(path)

        self.app.push_screen(SavedGames(), after)

    def action_puzzles(self) -> None:
        """Those of the first person, if they have a name."""
        name = self._typed("name0") if self._row("seat0").value == HUMAN else ""
        drill = Drill(self.rule_rows.rules, self._row("count").value, name=name or None)
        self.app.push_screen(PuzzleScreen(drill))

    def action_stats(self) -> None:
        async def write() -> None:
            found, problems = await background.begin(sittings)
            left_out = (f"\n{harmless(problem)}. It is left out." for problem in problems)
            self.explain()
            report = stats_text(statistics(found), min(self.size.width, 100) - PAGE_MARGINS)
            self.app.push_screen(Page(Text("\n".join([report, *left_out]))))

        self.query_one("#meaning", Static).update(GOING_THROUGH)
        self.run_worker(write(), exclusive=True)

    def action_edit(self) -> None:
        rules, color = self.rule_rows.rules, self._row("color").value
        start = replace(rules.start(seats_from(color, self._row("count").value)), turn=color)
        self.app.push_screen(EditorScreen(Setup.of(rules, start), self.preferences), self._go_on)

    def action_rules(self) -> None:
        self.app.push_screen(rules_page(self.app, self.rule_rows.rules, {}, playing=True))
