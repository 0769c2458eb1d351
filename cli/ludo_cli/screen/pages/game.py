"""The game screen: what it shows of a game, and its keys."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.widget import Widget
from textual.widgets import Button, Static

from ludo_cli.coach import hints, narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.tutor import COSTLY, Lesson
from ludo_cli.coach.verdict import verdict
from ludo_cli.screen import background
from ludo_cli.screen.board.scene import Scene
from ludo_cli.screen.board.view import Board
from ludo_cli.screen.pages.board_screen import BOARD, COMMON, UNTIL_THE_NEXT_KEY
from ludo_cli.screen.pages.choosing import PICKING, ChoosingScreen
from ludo_cli.screen.pages.dialogs import Confirm
from ludo_cli.screen.pages.flow import Flow
from ludo_cli.screen.pages.puzzles import PuzzleScreen
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.log import GameLog
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.screen.widgets.sound import Speaker
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.session import Session
from ludo_env import LudoError
from ludo_env.drawing import words
from ludo_env.drawing.grid import cell_of
from ludo_env.engine.board import LAST

# For each option: its key, its word in the bar, and what it does.
OPTIONS = {
    "danger": ("d", "danger", "each pawn's chance of being hit before its next turn."),
    "tutor": ("t", "tutor", "it speaks up after a costly move."),
    "auto_roll": ("a", "auto-roll", "the die is rolled for you."),
    "chances": ("c", "chances", "each side's chance to win."),
}
WAITING = {
    **dict.fromkeys(("space", "enter"), Key("", "roll")),
    **dict.fromkeys("1234", Key("", "too_soon")),
    "up": Key("", "scroll", (-1,)),
    "down": Key("", "scroll", (1,)),
}
TEACHING = {
    "u": Key("take back", "answer", (True,)),
    "enter": Key("keep", "answer", (False,)),
    **dict.fromkeys(("k", "escape"), Key("", "answer", (False,))),
}
UNDO = {"u": Key("undo", "undo", meaning="Take your last move back. That counts as help.")}
OVER = {
    "v": Key("review", "review"),
    "z": Key("puzzles", "puzzles"),
    "r": Key("rematch", "rematch"),
}
NEW = {"n": Key("new", "new", meaning="A new game. This one stays saved.")}
DOING = {"roll": "space rolls", "move": "pick a pawn", "tutor": "take it back?"}


class GameScreen(ChoosingScreen[Session | None]):
    """Ends with the next game, or with None for the start screen."""

    PLAYS = True

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session, self.preferences, self.speaker = session, preferences, Speaker()
        self.flow, self.game_log = Flow(session, preferences, self), GameLog()
        self.scene = Scene.of(session.game.rules, session.game.position)
        self.face: int | None = None
        self.lesson: Lesson | None = None
        self.verdicts: dict[int, list[str]] = {}  # by each person's seat
        self.hinted = self.wants_hint = self.paused = self.is_over = False

    def under_board(self) -> Iterable[Widget]:
        for name in ("chances", "danger"):
            yield (bar := Static(id=name, classes="bar"))
            bar.display = getattr(self.preferences, name)

    def beside_message(self) -> Iterable[Widget]:
        button = Button("Roll", "success", id="roll", compact=True)
        button.can_focus, button.active_effect_duration = False, 0  # the effect swallows clicks
        button.display = bool(self.session.cast.humans)
        yield button

    def around_panel(self, panel: Widget) -> Iterable[Widget]:
        return *super().around_panel(panel), self.game_log

    def keys(self) -> Mapping[str, Key]:
        if self.is_over:
            again = {"escape": Key("close" if self.asking else "result", "result")}
            return WAITING | OVER | {"q": COMMON["q"]} | NEW | again | COMMON | BOARD
        options = {
            key: Key(word, "toggle_option", (name,), getattr(self.preferences, name), f"On: {does}")
            for name, (key, word, does) in OPTIONS.items()
        }
        asked = {"move": PICKING, "tutor": TEACHING}.get(self.asking or "", WAITING)
        return {
            **asked,
            **COMMON,
            "h": Key("hint", "hint", meaning="Rank your moves. That counts as help."),
            **({} if self.lesson else UNDO),
            **{key: options[key] for key in "dt"},
            "p": Key("pause", "pause", is_on=self.paused),
            "s": Key("speed", "speed"),
            **BOARD,
            **options,
            "m": Key("sound", "sound", is_on=self._sounds),
            **NEW,
            "x": Key("resign", "resign"),
            "r": Key("", "rules"),
        }

    def on_mount(self) -> None:
        self.run_worker(self._play(is_opening=True))

    def on_unmount(self) -> None:
        self.speaker.close()

    def on_screen_suspend(self) -> None:
        self.flow.running.clear()  # nothing is missed behind the rules

    def on_screen_resume(self) -> None:
        self._set_paused(self.paused)

    async def _play(self, is_opening: bool = False) -> None:
        try:
            if is_opening:
                await self.flow.open()
            await self.flow.play()
        except LudoError as error:
            self.app.call_next(self.app.exit, error)
            return
        self.is_over = True
        self.action_result()
        analysis = Analysis(self.session.record)
        for with_luck, seat in itertools.product((False, True), self.session.cast.humans):
            self.verdicts[seat] = await background.begin(verdict, analysis, seat, with_luck)
            self.draw()

    def _go_on_anew(self) -> None:
        """After the game has changed under the flow."""
        self.workers.cancel_node(self)
        self.stop_asking()
        self.lesson = None
        self._set_paused(False)
        self.run_worker(self._play())

    def show(self, scene: Scene) -> None:
        self.scene, self.hinted = scene, False
        self.draw()
        if warning := self.session.take_warning():
            self.notify(warning, severity="warning", timeout=10, markup=False)

    def show_die(self, face: int | None) -> None:
        self.face, self.wants_hint = face, self.wants_hint and face is not None
        self.put("die", panels.die(face))
        self.head(self._turn())

    def record(self, line: Text) -> None:
        self.game_log.add(line)

    @property
    def _sounds(self) -> bool:
        return self.preferences.sound and self.speaker.player is not None

    def sound(self, name: str) -> None:
        if self._sounds:
            self.speaker.play(name)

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

    def _with_danger(self, scene: Scene) -> Scene:
        """For the pawns of the person to play, or the next one, and for where they would land."""
        rules, position, seat = scene.rules, self.session.game.position, self.session.person
        seat = position.owner if seat == position.turn else seat
        places, found = position.pawns[seat] or (), hints.risks(rules, position, seat)
        running = {pawn: found[pawn] for pawn, at in enumerate(places) if 0 <= at <= LAST}
        self.put("danger", "" if self.is_over else panels.risks(seat, running))
        risks = {cell_of(seat, pawn, places[pawn]): risk for pawn, risk in running.items()}
        if self.choice:
            risks = {
                own.cells[-1]: self.choice.risks_after[own.pawn] for own in scene.landings
            } | risks
        dangers = frozenset(cell for cell, risk in risks.items() if risk >= hints.DANGEROUS)
        return replace(scene, dangers=dangers) if scene.pawns == position.pawns else scene

    def _panel(self) -> RenderableType | None:
        if self.choice:
            danger = self.preferences.danger
            return panels.moves(self.choice, self.offered(), self.cursor, self.hinted, danger)
        if self.lesson:
            return Group(self.taught(self.lesson), self.buttons(TEACHING))
        if self.asking == "end":
            return Group(panels.result(self.session, self.verdicts), self.buttons(OVER))
        return None

    def _turn(self) -> Text:
        game, cast, seat = self.session.game, self.session.cast, self.scene.turn
        if (resigned := self.session.resigned) is not None:
            return panels.badge(resigned, f" {cast.title(resigned)} resigned ")
        if seat is None:
            return panels.badge(game.winner or 0, f" ★ {cast.verdict(game.winners)} ★ ")
        doing = "PAUSED: p goes on" if self.paused else DOING.get(self.asking or "", "to play")
        face = f" [{self.face}]" if self.face else ""
        return panels.badge(seat, f" {cast.title(seat)}{face}  {doing} ")

    def draw(self) -> None:
        super().draw()
        game, cast = self.session.game, self.session.cast
        scene = Scene.teaching(self.lesson) if self.lesson else self.with_offers(self.scene)
        self.board.show(self._with_danger(scene) if self.preferences.danger else scene)
        self.show_panel(panel := self._panel(), is_long=panel is not None and not self.choice)
        self.game_log.display = panel is None or bool(self.choice and not self.has_class("low"))
        self.head(self._turn())
        self.query_one("#roll").set_class(self.asking == "roll", "ready")
        self.put("players", panels.players(game, cast, scene.turn))
        if self.preferences.chances:
            values = hints.win_chances(game.rules, game.position)
            self.put("chances", panels.chances(game.position, values, self.board.scale.columns))

    def on_board_clicked(self, click: Board.Clicked) -> None:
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
        self.hinted, self.cursor = True, self.choice.best
        self.session.note_help()
        self.set_alone(False)
        self.notice(f"Your chances to win, best move first. {narration.HELPED}")
        self.draw()

    def action_undo(self) -> None:
        if self.session.is_over or not self.session.undo():
            self.notice(narration.NOTHING_TO_UNDO)
            return
        self._go_on_anew()
        self.record(Text(narration.TAKEN_BACK, "dim"))
        self.notice(narration.TAKEN_BACK)

    def action_resign(self) -> None:
        def answer(is_sure: bool | None) -> None:
            if is_sure and not self.session.is_over:
                self.session.resign(seat)
                self._go_on_anew()

        if (seat := self.session.person) in self.session.cast.humans:
            self.app.push_screen(Confirm(narration.resigning(self.session.cast, seat)), answer)
        else:
            self.notice("Only a person can resign.")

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

    def _set_paused(self, paused: bool) -> None:
        self.paused = paused
        self.flow.running.clear() if paused else self.flow.running.set()

    def action_pause(self) -> None:
        self._set_paused(not self.paused)
        self.end_notice()
        self.draw()

    def action_result(self) -> None:
        if self.asking:
            self.action_answer()
            self.say("The game is over. Esc shows the result.")
            self.draw()
            return
        self.set_alone(False)
        self.query_one("#roll").display = False
        game, helped = self.session.game, " A helped game." * self.session.helped
        self.say(
            (narration.how_ranked(game.rules) if game.winners else "The game is over.") + helped
        )
        self.run_worker(self.ask("end"))

    def action_review(self) -> None:
        self.app.push_screen(ReviewScreen(self.session.record, self.preferences), self.pass_on)

    def action_puzzles(self) -> None:
        async def find() -> None:
            drill = await background.begin(Drill.of_game, self.session.record)
            self.end_notice()
            if drill.count:
                self.app.push_screen(PuzzleScreen(drill))
            else:
                self.notice(f"No puzzle: no move is left that gave away {words.points(COSTLY)}.")

        self.notice("Looking for this game's puzzles...", UNTIL_THE_NEXT_KEY)
        self.run_worker(find(), group="puzzles", exclusive=True)

    def action_rematch(self) -> None:
        self.dismiss(self.session.rematch())

    def action_new(self) -> None:
        self.dismiss(None)

    def action_quit(self) -> None:
        self.app.exit()
