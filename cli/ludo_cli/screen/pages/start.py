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
from ludo_cli.screen.pages.dialogs import PAGE_MARGINS, PAGE_WIDTH, Page, warn
from ludo_cli.screen.pages.editor import EditorScreen
from ludo_cli.screen.pages.menu_screen import MenuScreen
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.pages.rules import rules_page
from ludo_cli.screen.pages.saved import SavedGames
from ludo_cli.screen.widgets.menu import ON_OFF, Command, Field, Form, Setting
from ludo_cli.screen.widgets.panels import badge
from ludo_cli.screen.widgets.rule_rows import RuleRows
from ludo_cli.session.cast import Cast, level_title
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
OTHER_AGENT = "another agent"
USUAL_SKILL = 50  # what the field of `ANY_SKILL` begins with
LEVELS = guide.LEVELS | {
    ANY_SKILL: f"Any strength, from 0 like Easy to {MAX_SKILL} like Hard.",
    OTHER_AGENT: "Master, or an agent that you have trained or written.",
}
TITLES = {HUMAN: "Human", MATCH: "Match me", ANY_SKILL: "Any skill", OTHER_AGENT: "Another agent"}
COMMANDS = {  # by the name of its action: each one's label and meaning
    "continue": ("Continue", ""),
    "begin": ("New game", "Play, with the players and the rules set here."),
    "saved": ("Saved games", "Go on with a game, review a finished one, or delete one."),
    "puzzles": ("Puzzles", "Practise your own mistakes, and what costs you most."),
    "stats": ("Statistics", "Each person's skill over time, record and dice."),
    "edit": ("Set up a board", "Place the pawns, see the moves ranked, and play on from there."),
    "rules": ("How to play", "The aim, the board and the rules."),
}
OPTIONS = {  # by its name in `Preferences`: each one's label and meaning
    "tutor": ("Tutor", "Speaks up after a costly move, and lets you take it back."),
    "auto_roll": ("Auto-roll", "Rolls the die for you."),
}
GOING_THROUGH = "The coach is going through your games..."
AGENT_FORMS = "master, a run's folder, a weights file, or file.py:name"


def _title(level: str) -> str:
    # To `level_title`, a level without its generation is the first, as in an old record.
    return TITLES.get(level) or level_title(str(Spec.parse(level).exact))


def _player_rows(index: int, player: str, name: str) -> Iterator[Widget]:
    """The row that chooses a level, and the fields of which that level shows one at most."""
    skill = Spec.parse(player).skill
    if player in guide.LEVELS:
        level = player
    elif skill is None:
        level = OTHER_AGENT
    else:
        level = ANY_SKILL
    titles = {choice: _title(choice) for choice in LEVELS}
    yield Setting(f"seat{index}", "", titles, level, LEVELS.__getitem__)

    meaning = "Type a name, if you like. Statistics are kept for each name."
    yield Field(f"name{index}", harmless(name), "name", meaning, MAX_NAME)

    meaning = f"Type a whole number from 0 to {MAX_SKILL}."
    typed = str(USUAL_SKILL if skill is None else skill)
    yield Field(f"skill{index}", typed, "0-100", meaning, max_length=3)

    typed = harmless(player) if level == OTHER_AGENT else ""
    yield Field(f"agent{index}", typed, "name or path", f"Type {AGENT_FORMS}.")


class StartScreen(MenuScreen[Session]):
    """A player's `index` counts clockwise from "Your colour". It is not their seat."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("q,escape", "app.quit"),
        ("question_mark", "rules"),
        ("enter", "begin"),
    ]

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.rule_rows = RuleRows(preferences.lineup.rules)
        self.latest: Path | None = None  # the game that Continue opens
        self.commands = {name: Command(name, *texts) for name, texts in COMMANDS.items()}
        self.problems = self._find_saves()

    def _find_saves(self) -> list[str]:
        """Show the commands that have a saved game to open. Returns what could not be read."""
        found, problems = last_unfinished()
        self.commands["continue"].display = bool(found)
        self.commands["saved"].display = bool(saved_games("unfinished", "finished"))
        if found:
            slot, record = found
            slot.release()
            self.latest = slot.path
            self.commands["continue"].meaning = "; ".join(listing(self.latest, record))
        return problems

    def _players(self) -> Iterator[Widget]:
        lineup = self.preferences.lineup
        counts = {n: str(n) for n in (2, 3, 4)}
        yield Setting("count", "Players", counts, len(lineup.players), "People and bots together.")
        colors = {seat: words.name(seat) for seat in range(4)}
        yield Setting("color", "Your colour", colors, lineup.color, "The others follow clockwise.")
        for index in range(4):  # those past the count are hidden, and begin like the last
            player = lineup.players[min(index, len(lineup.players) - 1)]
            name = lineup.names[index] if index < len(lineup.names) else ""
            yield from _player_rows(index, player, name)

    def compose(self) -> ComposeResult:
        letters = (badge(seat, f"  {letter}  ") for seat, letter in enumerate("LUDO"))
        yield Static(Text(" ").join(letters), id="title")
        with Form(id="form"):
            with Vertical(classes="column"):
                yield Vertical(*self.commands.values(), id="commands")
                yield from self._players()
            with Vertical(classes="column"):
                yield self.rule_rows
                for name, (label, meaning) in OPTIONS.items():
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
            self.query_one(f"#agent{index}").display = row.display and row.value == OTHER_AGENT
            if row.display:
                is_partner = index == 2 and self._row("teams").value
                title = "Partner" if is_partner else words.name(seats[index])
                row.label = Text(f"● {title}", palette.BRIGHT[seats[index]])
        self.query(Setting).refresh()

    def on_setting_changed(self, event: Setting.Changed) -> None:
        name = event.setting.id or ""
        if name in OPTIONS:
            self.preferences.change(name, event.setting.value)
        self._settle_clashes(changed=name)
        self._show_seats()

    def _settle_clashes(self, changed: str) -> None:
        """A switch may need a number of players, as teams do. The later choice holds."""
        count = self._row("count")
        for name, switch in SWITCHES.items():
            if not switch.players or self._row(name).value == switch.default:
                continue
            if name == changed:
                count.value = switch.players
            elif count.value != switch.players:
                self._row(name).value = switch.default

    def _typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Field).value.strip()

    def _player(self, index: int) -> str:
        level: str = self._row(f"seat{index}").value
        if level == ANY_SKILL:
            player = f"{DIAL}:{self._typed(f'skill{index}')}"
            if Spec.parse(player).skill is None:
                raise LudoError(f"A skill is a whole number from 0 to {MAX_SKILL}.")
            return player
        if level == OTHER_AGENT:
            player = self._typed(f"agent{index}")
            if not player:
                raise LudoError(f"Type which agent it is: {AGENT_FORMS}.")
            return player
        return level

    def _lineup(self) -> Lineup:
        indices = range(self._row("count").value)
        players = tuple(map(self._player, indices))
        names = tuple(self._typed(f"name{index}") for index in indices)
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
                match = None
                if lineup.has_match:
                    self.query_one("#meaning", Static).update(GOING_THROUGH)
                    match = await background.begin(matched, Cast.of_lineup(lineup))
                self.dismiss(Session.new(lineup, self.preferences, matched=match))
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
            width = min(self.size.width, PAGE_WIDTH) - PAGE_MARGINS
            report = stats_text(statistics(found), width)
            self.app.push_screen(Page(Text("\n".join([report, *left_out]))))

        self.query_one("#meaning", Static).update(GOING_THROUGH)
        self.run_worker(write(), exclusive=True)

    def action_edit(self) -> None:
        rules = self.rule_rows.rules
        color = self._row("color").value
        seats = seats_from(color, self._row("count").value)
        start = replace(rules.start(seats), turn=color)
        self.app.push_screen(EditorScreen(Setup.of(rules, start), self.preferences), self._go_on)

    def action_rules(self) -> None:
        self.app.push_screen(rules_page(self.app, self.rule_rows.rules, {}, playing=True))
