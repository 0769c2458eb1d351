"""The game screen: what it shows of a game, and its keys."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.widget import Widget
from textual.widgets import Button

from ludo_cli.coach import hints, narration
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen.board.scene import Scene
from ludo_cli.screen.board.view import Board
from ludo_cli.screen.pages.board_screen import BOARD, COMMON
from ludo_cli.screen.pages.choosing import PICKING
from ludo_cli.screen.pages.dialogs import Confirm, warn
from ludo_cli.screen.pages.ending import OVER, EndingScreen
from ludo_cli.screen.pages.flow import Flow
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.log import GameLog
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.session import Session
from ludo_env import LudoError
from ludo_env.drawing import words
from ludo_env.drawing.grid import cell_of
from ludo_env.engine.board import LAST

WAITING = {
    **dict.fromkeys(("space", "enter"), Key("", "roll")),
    **dict.fromkeys("1234", Key("", "too_soon")),
    "up": Key("", "scroll", (-1,)),
    "down": Key("", "scroll", (1,)),
}
TEACHING = {  # the answer is whether the move is taken back
    "u": Key("take back", "answer", (True,)),
    "enter": Key("keep", "answer", (False,)),
    **dict.fromkeys(("k", "escape"), Key("", "answer", (False,))),
}
UNDO = {
    "u": Key(
        "undo", "undo", meaning="Take back the last move that a person chose. That counts as help."
    )
}
NEW = {"n": Key("new", "new", meaning="A new game. This one stays saved.")}
DOING = {"roll": "space rolls", "move": "pick a pawn", "tutor": "take it back?"}  # by question


class GameScreen(EndingScreen):
    """Ends with the next game, with a board for the editor, or with None for the start screen."""

    PLAYS = True

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        self.flow = Flow(session, preferences, self)
        self.game_log = GameLog()
        self.scene = Scene.of(session.game.rules, session.game.position)
        self.face: int | None = None  # of the die on screen
        self.lesson: Lesson | None = None  # while the tutor objects
        self.hinted = False  # the moves on offer are ranked
        self.wants_hint = False  # one was asked for before the moves were on offer
        self.paused = False

    def beside_message(self) -> Iterable[Widget]:
        button = Button("Roll", "success", id="roll", compact=True)
        button.can_focus = False
        button.active_effect_duration = 0  # the effect swallows clicks
        button.display = bool(self.session.cast.humans)
        yield button

    def around_panel(self, panel: Widget) -> Iterable[Widget]:
        return *super().around_panel(panel), self.game_log

    def keys(self) -> Mapping[str, Key]:
        """A key that is given twice keeps its first place, so that a narrow bar still shows it."""
        if self.is_over:
            result = {"escape": Key("close" if self.asking else "result", "result")}
            return WAITING | OVER | {"q": COMMON["q"]} | NEW | result | COMMON | BOARD
        options = self.option_keys()
        asked = {"move": PICKING, "tutor": TEACHING}.get(self.asking or "", WAITING)
        return {
            **asked,
            **COMMON,
            "h": Key("hint", "hint", meaning="Rank your moves. That counts as help."),
            **({} if self.lesson else UNDO),
            "d": options["d"],
            "t": options["t"],
            "p": Key("pause", "pause", is_on=self.paused),
            "s": Key("speed", "speed"),
            **BOARD,
            **options,
            **NEW,
            "x": Key("resign", "resign", meaning="Resign, or leave your seat to a bot."),
            "r": Key("", "rules"),
        }

    def on_mount(self) -> None:
        self.run_worker(self._play(is_opening=True))

    def on_screen_suspend(self) -> None:
        self.flow.running.clear()  # nothing is missed behind the rules

    def on_screen_resume(self) -> None:
        self._set_paused(self.paused)

    async def _play(self, is_opening: bool = False) -> None:
        try:
            if is_opening:
                await self.flow.recount()
            await self.flow.play()
        except LudoError as error:
            self.app.call_next(self.app.exit, error)
        else:
            await self.finish()

    def _go_on_anew(self) -> None:
        """After the game has changed under the flow."""
        self.workers.cancel_node(self)
        self.stop_asking()
        self.lesson = None
        self._set_paused(False)
        self.run_worker(self._play())

    def show(self, scene: Scene) -> None:
        self.scene = scene
        self.hinted = False
        self.draw()
        if warning := self.session.take_warning():
            warn(self.app, warning)

    def show_die(self, face: int | None) -> None:
        self.face = face
        if face is None:  # a new roll begins
            self.wants_hint = False
        self.put("die", panels.die(face))
        self.set_heading(self._whose_turn())

    def record(self, line: Text) -> None:
        self.game_log.add(line)

    async def pick(self, choice: Choice) -> int:
        if self.wants_hint:
            self.call_later(self.action_hint)
        return await super().pick(choice)

    async def takes_back(self, lesson: Lesson) -> bool:
        self.lesson = lesson
        self.set_alone(False)
        self.say(f"Tutor: that gives away {words.points(lesson.cost)}.")
        takes: bool = await self.ask("tutor")
        self.lesson = None
        return takes

    def offered(self) -> list[int]:
        return self.choice.ranked if self.choice and self.hinted else super().offered()

    def _risks(self) -> tuple[int, dict[int, float]]:
        """The seat whose pawns the next person moves, and the risk of each that is on the track."""
        game = self.session.game
        person = self.session.person
        seat = game.position.owner if person == game.position.turn else person
        risks = hints.risks(game.rules, game.position, seat)
        places = game.position.pawns[seat] or ()
        return seat, {pawn: risks[pawn] for pawn, at in enumerate(places) if 0 <= at <= LAST}

    def _with_dangers(self, scene: Scene, seat: int, risks: Mapping[int, float]) -> Scene:
        """Warn of the squares where the seat's pawns stand, and of those where they would land."""
        position = self.session.game.position
        if scene.pawns != position.pawns:  # a move is being acted out
            return scene
        by_cell = {}
        if self.choice:
            for route in scene.landings:
                by_cell[route.cells[-1]] = self.choice.risks_after[route.pawn]
        places = position.pawns[seat] or ()
        for pawn, risk in risks.items():
            by_cell[cell_of(seat, pawn, places[pawn])] = risk
        dangers = frozenset(cell for cell, risk in by_cell.items() if risk >= hints.DANGEROUS)
        return replace(scene, dangers=dangers)

    def _panel(self) -> RenderableType | None:
        if self.choice:
            danger = self.preferences.danger
            return panels.moves(self.choice, self.offered(), self.cursor, self.hinted, danger)
        if self.lesson:
            return Group(self.lesson_panel(self.lesson), self.buttons(TEACHING))
        if self.asking == "end":
            return Group(panels.result(self.session, self.verdicts), self.buttons(OVER))
        return None

    def _whose_turn(self) -> Text:
        game = self.session.game
        cast = self.session.cast
        seat = self.scene.turn
        if (resigned := self.session.resigned) is not None:
            return panels.badge(resigned, f" {cast.title(resigned)} resigned ")
        if seat is None:
            return panels.badge(game.winner or 0, f" ★ {cast.verdict(game.winners)} ★ ")
        doing = "PAUSED: p goes on" if self.paused else DOING.get(self.asking or "", "to play")
        face = f" [{self.face}]" if self.face else ""
        return panels.badge(seat, f" {cast.title(seat)}{face}  {doing} ")

    def draw(self) -> None:
        super().draw()
        game = self.session.game
        scene = Scene.teaching(self.lesson) if self.lesson else self.with_offers(self.scene)
        if self.preferences.danger:
            seat, risks = self._risks()
            self.put("danger", "" if self.is_over else panels.risks(seat, risks))
            scene = self._with_dangers(scene, seat, risks)
        self.board.show(scene)
        panel = self._panel()
        self.show_panel(panel, is_long=panel is not None and not self.choice)
        if self.choice:  # the moves are few lines, so the log may stay below them
            self.game_log.display = not self.has_class("low")
        else:
            self.game_log.display = panel is None
        self.set_heading(self._whose_turn())
        self.query_one("#roll").set_class(self.asking == "roll", "ready")
        self.put("players", panels.players(game, self.session.cast, scene.turn))
        if self.preferences.chances:
            chances = hints.win_chances(game.rules, game.position)
            self.put("chances", panels.chances(game.position, chances, self.board.scale.columns))

    def on_board_clicked(self, click: Board.Clicked) -> None:
        """While a move is asked for, the handler of `ChoosingScreen` takes the click."""
        if self.asking in ("roll", None):
            self.action_roll()

    def on_button_pressed(self) -> None:
        self.action_roll()

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.id in ("die", "heading"):
            self.action_roll()

    def action_answer(self, value: object = None) -> None:
        self._set_paused(False)
        super().action_answer(value)

    def action_roll(self) -> None:
        """Roll, or else skip the wait for it."""
        if self.asking == "roll":
            self.action_answer()
        elif self.asking == "move":
            self.action_explain()
        elif self.paused:
            self.action_pause()
        elif not self.asking:
            self.flow.hurried.set()

    def action_too_soon(self) -> None:
        if self.asking == "roll":
            self.notice("Roll first: press space.")

    def action_scroll(self, lines: int) -> None:
        self.game_log.scroll_relative(y=lines, animate=False)

    def action_page(self, direction: int) -> None:
        if self.query_one("#panel").max_scroll_y or not self.game_log.size:
            super().action_page(direction)
        else:
            self.action_scroll(direction * max(1, self.game_log.size.height - 1))

    def action_hint(self) -> None:
        self.wants_hint = self.session.asks_human and not self.asking  # while the die rolls
        if not self.choice:
            self.notice("A hint comes when you have moves to choose from.")
            return
        self.hinted = True
        self.cursor = self.choice.best
        self.session.note_help()
        self.set_alone(False)
        marked = narration.marked_as_helped(self.session.cast, self.choice.position.turn)
        self.notice(f"Your chances to win, best move first. {marked}")
        self.draw()

    def action_undo(self) -> None:
        if self.session.is_over or not self.session.undo():
            self.notice(narration.NOTHING_TO_UNDO)
            return
        self._go_on_anew()
        taken_back = narration.taken_back(self.session.cast, self.session.game.position.turn)
        self.record(Text(taken_back, "dim"))
        self.notice(taken_back)

    def action_resign(self) -> None:
        """Where the game can go on without the person, first offer their seat to a bot."""
        session = self.session
        seat = session.person

        def leave(is_sure: bool | None) -> None:
            if is_sure and not session.is_over:
                session.leave(seat)
                self._go_on_anew()
                self.record(Text(narration.has_left(session.cast, seat), "dim"))
            elif is_sure is False and session.can_resign:  # None is Esc, which asks no more
                offer_to_resign()

        def offer_to_resign() -> None:
            self.app.push_screen(Confirm(narration.resigning(session.cast, seat)), resign)

        def resign(is_sure: bool | None) -> None:
            if is_sure and not session.is_over:
                session.resign(seat)
                self._go_on_anew()

        if seat not in session.cast.humans:
            self.notice("Only a person can resign.")
        elif session.can_go_on_without_one:
            self.app.push_screen(Confirm(narration.leaving(session.cast, seat)), leave)
        else:
            offer_to_resign()

    def _set_paused(self, paused: bool) -> None:
        self.paused = paused
        if paused:
            self.flow.running.clear()
        else:
            self.flow.running.set()

    def action_pause(self) -> None:
        self._set_paused(not self.paused)
        self.end_notice()
        self.draw()

    def action_new(self) -> None:
        self.dismiss(self.session.setup)

    def action_quit(self) -> None:
        if self.session.setup:
            self.dismiss(self.session.setup)
        else:
            self.app.exit()
