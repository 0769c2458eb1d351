"""The review: a game step by step on the board, along the graph of its chances."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.text import Text
from textual.widget import Widget

from ludo_cli import palette
from ludo_cli.coach import narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.review import review
from ludo_cli.coach.tutor import SLIGHT, Lesson
from ludo_cli.screen import background
from ludo_cli.screen.board.scene import Route, Scene
from ludo_cli.screen.pages.board_screen import BOARD, COMMON, UNTIL_THE_NEXT_KEY, BoardScreen
from ludo_cli.screen.pages.dialogs import PAGE_MARGINS, PAGE_WIDTH, Page, warn
from ludo_cli.screen.pages.editor import EditorScreen
from ludo_cli.screen.widgets import panels, rankings
from ludo_cli.screen.widgets.graph import Graph
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.session.cast import Cast
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.session.setup import Setup
from ludo_env import LudoError, Position, Record
from ludo_env.drawing import words
from ludo_env.engine.game import Turn
from ludo_env.engine.position import from_state

ALL_ROLLS = 10**6  # a step stops at either end of the game
KEYS = {
    "left": Key("", "step", (-1,)),
    "right": Key("step", "step", (1,), meaning="One roll back or on. Or click on the graph."),
    "down": Key("mistake", "mistake", (1,), meaning="To the player's last mistake, or the next."),
    "up": Key("", "mistake", (-1,)),
    "p": Key("play", "play_on", meaning="Play on from this position, with the same dice."),
    "q": COMMON["q"],
    "h": Key("hint", "hint", meaning="Rank this roll's moves by chance to win."),
    "e": Key("edit", "edit", meaning="Open this position in the board editor."),
    "s": Key("summary", "summary", meaning="Luck against skill, and the costliest moves."),
    "tab": Key("player", "player", meaning="Look at the next player."),
    "?": COMMON["?"],
    **BOARD,
    "space": Key("", "step", (1,)),
    "home": Key("", "step", (-ALL_ROLLS,)),
    "end": Key("", "step", (ALL_ROLLS,)),
    "escape": Key("", "quit"),
}


class ReviewScreen(BoardScreen[Session | None]):
    """Ends with a game that goes on from one of its positions, or with None."""

    def __init__(self, record: Record, preferences: Preferences, focus: Sequence[int] = ()) -> None:
        """It first looks at the first seat in `focus`, or else at a person's."""
        super().__init__()
        self.record = record
        self.preferences = preferences
        self.cast = Cast.of(record)
        self.analysis = Analysis(record)
        self.graph = Graph()
        self.roll = 0  # the index of the one that is shown. One past the last is the end.
        self.seat = next(iter(focus or self.cast.people or self.cast.players))
        self.mistakes: dict[int, Lesson] | None = None  # everyone's by roll, once the coach is done
        self.hinted = False

    def around_panel(self, panel: Widget) -> Iterable[Widget]:
        return self.graph, panel

    def keys(self) -> Mapping[str, Key]:
        return KEYS

    def on_mount(self) -> None:
        self.run_worker(self._judge())

    async def _judge(self) -> None:
        await background.begin(lambda: self.analysis.chances)
        self.mistakes = await background.begin(self.analysis.mistakes, self.cast.players, SLIGHT)
        self.draw()

    @property
    def position(self) -> Position:
        """Before the roll that is shown."""
        return from_state(self.analysis.states[self.roll])

    @property
    def seat_mistakes(self) -> list[int]:
        """The rolls at which the player who is looked at went wrong."""
        movers = [seat for seat, _, _ in self.record.rolls]
        return sorted(roll for roll in self.mistakes or () if movers[roll] == self.seat)

    def _overview(self) -> RenderableType:
        if self.mistakes is None:
            return ""
        chances = self.analysis.chances[self.roll]  # (4,), by seat
        shares = (
            Text(f"{panels.initials(side)} {chances[side[0]]:.0%}", palette.BRIGHT[side[0]])
            for side in narration.sides(self.record.start)
        )
        legend = f"Graph: {self.cast.who(self.seat)}'s chance to win."
        if mistakes := self.seat_mistakes:
            legend += f" ! marks the {words.count(len(mistakes), 'mistake')}."
        return Group(Text("  ").join(shares), Text(legend))

    def _show_end(self) -> None:
        position = self.position
        ending = narration.ending(self.record, position, self.cast.title)
        self.say(f"{ending or 'The game was left here'}.")
        self.board.show(Scene.of(self.record.rules, position))

    def _show_mistake(self, lesson: Lesson) -> None:
        who = self.cast.who(self.position.turn)
        self.say(f"{who} rolls {lesson.choice.die}, and gives away {words.points(lesson.cost)}.")
        self.board.show(Scene.teaching(lesson))

    def _show_roll(self) -> None:
        rules = self.record.rules
        position = self.position
        _, die, pawn = self.record.rolls[self.roll]
        lines = narration.turn(rules, Turn(position, die, pawn), self.cast)
        self.say(Text(" ").join(panels.told(position.turn, line) for line in lines))
        trails = [] if pawn is None else [Route.numbered(Choice(rules, position, die), pawn)]
        self.board.show(Scene.of(rules, position, *trails))

    def draw(self) -> None:
        super().draw()
        rolls = len(self.record.rolls)
        lesson = self.mistakes.get(self.roll) if self.mistakes else None
        if self.roll == rolls:
            self._show_end()
        elif lesson:
            self._show_mistake(lesson)
        else:
            self._show_roll()
        title = "the end" if self.roll == rolls else f"roll {self.roll + 1} of {rolls}"
        if self.mistakes is not None:
            chances = self.analysis.chances[:, self.seat]
            title += f", {self.cast.who(self.seat)} {chances[self.roll]:.0%}"
            self.graph.show(chances, self.seat, self.roll, self.seat_mistakes)
        self.set_heading(panels.badge(self.seat, f" Review: {title} "))
        if self.hinted:
            self.show_panel(rankings.of_moves(self.analysis.choice(self.roll), rollout=None))
        elif lesson:
            self.show_panel(self.lesson_panel(lesson), is_long=True)
        else:
            self.show_panel(self._overview())

    def on_graph_clicked(self, click: Graph.Clicked) -> None:
        self.action_step(click.roll - self.roll)

    def action_step(self, rolls: int) -> None:
        self.roll = min(max(self.roll + rolls, 0), len(self.record.rolls))
        self.hinted = False
        self.end_notice()
        self.draw()

    def action_mistake(self, direction: int) -> None:
        steps = [roll - self.roll for roll in self.seat_mistakes]
        that_way = [step for step in steps if step * direction > 0]
        if that_way:
            self.action_step(min(that_way, key=abs))
        elif self.mistakes is None:
            self.notice("The coach is not through the game yet.")
        else:
            where = "later" if direction > 0 else "earlier"
            self.notice(f"{self.cast.who(self.seat)} made no {where} mistake.")

    def action_hint(self) -> None:
        if self.analysis.dice[self.roll] and self.analysis.choice(self.roll).pawns:
            self.hinted = not self.hinted
            self.set_alone(False)
            self.draw()
        else:
            self.notice("There is no move to rank here.")

    def action_edit(self) -> None:
        die = self.analysis.dice[self.roll]  # 0 where none was rolled
        setup = Setup.of(self.record.rules, self.position, die or None)
        self.app.push_screen(EditorScreen(setup, self.preferences), self.pass_on)

    def action_player(self) -> None:
        seats = list(self.cast.players)
        self.seat = seats[(seats.index(self.seat) + 1) % len(seats)]
        self.draw()

    def action_summary(self) -> None:
        async def write() -> None:
            width = min(self.app.size.width, PAGE_WIDTH) - PAGE_MARGINS - 1
            text = await background.begin(review, self.analysis, [self.seat], width)
            self.end_notice()
            self.app.push_screen(Page(text))

        self.notice("The coach is telling luck from skill...", UNTIL_THE_NEXT_KEY)
        self.run_worker(write(), group="summary", exclusive=True)

    def action_play_on(self) -> None:
        """The people keep their seats. Where a bot's play is looked at, you take its place."""
        seats = self.cast.people if self.seat in self.cast.people else [self.seat]
        if self.position.winners:
            self.notice("The game is over here. Step back first.")
            return
        try:
            self.dismiss(Session.from_roll(self.record, self.roll, seats, self.preferences))
        except LudoError as error:
            warn(self.app, error)
