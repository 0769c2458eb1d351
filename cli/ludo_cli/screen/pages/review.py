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
from ludo_cli.screen.pages.dialogs import Page, warn
from ludo_cli.screen.pages.editor import EditorScreen
from ludo_cli.screen.widgets import panels, rankings
from ludo_cli.screen.widgets.graph import Graph
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.session.cast import Cast
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_cli.session.setup import Setup
from ludo_env import LudoError, Record
from ludo_env.drawing import words
from ludo_env.engine.game import Turn
from ludo_env.engine.position import from_state

FAR = 10**6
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
    "home": Key("", "step", (-FAR,)),
    "end": Key("", "step", (FAR,)),
    "escape": Key("", "quit"),
}


class ReviewScreen(BoardScreen[Session | None]):
    """Ends with a game that goes on from one of its positions, or with None."""

    def __init__(self, record: Record, preferences: Preferences, focus: Sequence[int] = ()) -> None:
        super().__init__()
        self.record, self.preferences, self.cast = record, preferences, Cast.of(record)
        self.analysis, self.graph, self.roll = Analysis(record), Graph(), 0
        self.seat = next(iter([*focus, *self.cast.people, *self.cast.players]))
        self.mistakes: dict[int, Lesson] | None = None  # everyone's, once the coach is done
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
    def own_mistakes(self) -> list[int]:
        return sorted(
            roll for roll in self.mistakes or () if self.record.rolls[roll][0] == self.seat
        )

    def _overview(self) -> RenderableType:
        if self.mistakes is None:
            return ""
        chances, found = self.analysis.chances[self.roll], len(self.own_mistakes)
        shares = (
            Text(f"{panels.initials(side)} {chances[side[0]]:.0%}", palette.BRIGHT[side[0]])
            for side in narration.sides(self.record.start)
        )
        graph = f"Graph: {self.cast.who(self.seat)}'s chance to win."
        marks = f" ! marks the {words.count(found, 'mistake')}." * (found > 0)
        return Group(Text("  ").join(shares), Text(graph + marks))

    def draw(self) -> None:
        super().draw()
        rules, rolls, roll = self.record.rules, self.record.rolls, self.roll
        position, lesson = from_state(self.analysis.states[roll]), (self.mistakes or {}).get(roll)
        scene, title = Scene.of(rules, position), f"roll {roll + 1} of {len(rolls)}"
        if roll == len(rolls):
            title, ending = "the end", narration.ending(self.record, position, self.cast.title)
            self.say(f"{ending or 'The game was left here'}.")
        elif lesson:
            scene, who = Scene.teaching(lesson), self.cast.who(position.turn)
            self.say(
                f"{who} rolls {lesson.choice.die}, and gives away {words.points(lesson.cost)}."
            )
        else:
            _, die, pawn = rolls[roll]
            if pawn is not None:
                route = Route.of(Choice(rules, position, die), pawn, str(pawn + 1))
                scene = Scene.of(rules, position, route)
            lines = narration.turn(rules, Turn(position, die, pawn), self.cast)
            self.say(Text(" ").join(panels.told(position.turn, line) for line in lines))
        if self.mistakes is not None:
            chances = self.analysis.chances[:, self.seat]
            title += f", {self.cast.who(self.seat)} {chances[roll]:.0%}"
            self.graph.show(chances, self.seat, roll, self.own_mistakes)
        self.head(panels.badge(self.seat, f" Review: {title} "))
        self.board.show(scene)
        if self.hinted:
            self.show_panel(rankings.of_moves(self.analysis.choice(roll), None))
        else:
            self.show_panel(self.taught(lesson) if lesson else self._overview(), bool(lesson))

    def on_graph_clicked(self, click: Graph.Clicked) -> None:
        self.action_step(click.roll - self.roll)

    def action_step(self, rolls: int) -> None:
        self.roll = min(max(self.roll + rolls, 0), len(self.record.rolls))
        self.hinted = False
        self.end_notice()
        self.draw()

    def action_mistake(self, direction: int) -> None:
        steps = [
            roll - self.roll for roll in self.own_mistakes if (roll - self.roll) * direction > 0
        ]
        if steps:
            self.action_step(min(steps, key=abs))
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
        position, die = from_state(self.analysis.states[self.roll]), self.analysis.dice[self.roll]
        setup = Setup.of(self.record.rules, position, die or None)
        self.app.push_screen(EditorScreen(setup, self.preferences), self.pass_on)

    def action_player(self) -> None:
        seats = [*self.cast.players, *self.cast.players]
        self.seat = seats[seats.index(self.seat) + 1]
        self.draw()

    def action_summary(self) -> None:
        async def write() -> None:
            width = min(self.app.size.width, 100) - 6
            text = await background.begin(review, self.analysis, [self.seat], width)
            self.end_notice()
            self.app.push_screen(Page(text))

        self.notice("The coach is telling luck from skill...", UNTIL_THE_NEXT_KEY)
        self.run_worker(write(), group="summary", exclusive=True)

    def action_play_on(self) -> None:
        """The people keep their seats. Where a bot's play is looked at, you take its place."""
        seats = self.cast.people if self.seat in self.cast.people else [self.seat]
        if from_state(self.analysis.states[self.roll]).winners:
            self.notice("The game is over here. Step back first.")
            return
        try:
            self.dismiss(Session.from_roll(self.record, self.roll, seats, self.preferences))
        except LudoError as error:
            warn(self.app, error)
