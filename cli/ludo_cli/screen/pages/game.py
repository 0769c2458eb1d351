"""The game screen: what it shows of a game, and its keys."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Button, Static

from ludo_cli.coach import hints, narration
from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen.board.scene import Scene
from ludo_cli.screen.board.view import Board
from ludo_cli.screen.pages.board_screen import BOARD, COMMON
from ludo_cli.screen.pages.choosing import PICKING, ChoosingScreen
from ludo_cli.screen.pages.flow import Flow
from ludo_cli.screen.pages.review import ReviewScreen
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.log import GameLog
from ludo_cli.screen.widgets.panels import Key
from ludo_cli.screen.widgets.sound import Speaker
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.session import Session
from ludo_env import LudoError
from ludo_env.drawing import words
from ludo_env.drawing.grid import Cell, cell_of
from ludo_env.engine.board import LAST

# For each option: its key, its word in the bar, and what is said when it is turned on.
OPTIONS = {
    "danger": ("d", "danger", "Danger on: each pawn's chance of being hit before its next turn."),
    "tutor": ("t", "tutor", "Tutor on: it speaks up after a costly move."),
    "auto_roll": ("a", "auto-roll", "Auto-roll on: the die is rolled for you."),
    "chances": ("c", "chances", "Chances on: each player's chance to win."),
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
OVER = {"r": Key("rematch", "rematch"), "v": Key("review", "review"), "n": Key("new", "new")}
DOING = {"roll": "space rolls", "move": "pick a pawn", "tutor": "take it back?"}


class GameScreen(ChoosingScreen[Session | None]):
    """Ends with the next game, or with None for the start screen."""

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session, self.preferences, self.speaker = session, preferences, Speaker()
        self.flow, self.game_log = Flow(session, preferences, self), GameLog()
        self.scene = Scene.of(session.game.rules, session.game.position)
        self.face: int | None = None
        self.lesson: Lesson | None = None
        self.hinted = self.paused = self.is_over = False

    def under_board(self) -> Iterable[Widget]:
        self._chances = Static(id="chances", classes="bar")
        self._chances.display = self.preferences.chances
        yield self._chances

    def beside_message(self) -> Iterable[Widget]:
        button = Button("Roll", "success", id="roll", compact=True)
        button.can_focus, button.active_effect_duration = False, 0  # the effect swallows clicks
        button.display = bool(self.session.cast.humans)
        yield button

    def around_panel(self, panel: Widget) -> Iterable[Widget]:
        return Horizontal(Static(id="die"), Static(id="players"), id="seats"), panel, self.game_log

    def keys(self) -> Mapping[str, Key]:
        if self.is_over:
            again = {"escape": Key("close" if self.asking else "ranks", "ranks")}
            return WAITING | OVER | {"q": COMMON["q"]} | again | COMMON | BOARD
        options = {
            key: Key(word, "toggle_option", (name,), getattr(self.preferences, name))
            for name, (key, word, _) in OPTIONS.items()
        }
        asked = {"move": PICKING, "tutor": TEACHING}.get(self.asking or "", WAITING)
        return {
            **asked,
            **COMMON,
            "h": Key("hint", "hint"),
            **{key: options[key] for key in "dt"},
            "p": Key("pause", "pause", is_on=self.paused),
            "s": Key("speed", "speed"),
            **BOARD,
            **options,
            "m": Key("sound", "sound", is_on=self._sounds),
            "n": OVER["n"],
            "r": Key("", "rules"),
        }

    def on_mount(self) -> None:
        self.run_worker(self._play())

    def on_unmount(self) -> None:
        self.speaker.close()

    def on_screen_suspend(self) -> None:
        self.flow.running.clear()  # nothing is missed behind the rules

    def on_screen_resume(self) -> None:
        self._set_paused(self.paused)

    async def _play(self) -> None:
        try:
            await self.flow.play()
        except LudoError as error:
            self.app.call_next(self.app.exit, error)
            return
        self.is_over = True
        self.action_ranks()

    def show(self, scene: Scene) -> None:
        self.scene, self.hinted = scene, False
        self.draw()
        if warning := self.session.take_warning():
            self.notify(warning, severity="warning", timeout=10, markup=False)

    def show_die(self, face: int | None) -> None:
        self.face = face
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

    async def takes_back(self, lesson: Lesson) -> bool:
        self.lesson = lesson
        self.set_alone(False)
        self.say(f"Tutor: that gives away {words.points(lesson.cost)}.")
        takes: bool = await self.ask("tutor")
        self.lesson = None
        return takes

    def offered(self) -> list[int]:
        return self.choice.ranked if self.choice and self.hinted else super().offered()

    def _risks(self, scene: Scene) -> dict[Cell, float]:
        """For the pawns of the person to play, or the next one, and for where they would land."""
        game, found = self.session.game, {}
        if scene.pawns != game.position.pawns or self.is_over:
            return {}
        seats = self.session.cast.humans or [game.position.turn]
        seat = min(seats, key=lambda seat: (seat - game.position.turn) % 4)
        seat = game.position.owner if seat == game.position.turn else seat
        for pawn, risk in enumerate(hints.risks(game.rules, game.position, seat)):
            if 0 <= (at := (scene.pawns[seat] or ())[pawn]) <= LAST:
                found[cell_of(seat, pawn, at)] = risk
        for route in scene.landings if self.choice else ():
            # A square that a pawn stands on tells of that pawn, unless the cursor points there.
            if route.target <= LAST and (route.cells[-1] not in found or self.cursor is not None):
                assert self.choice
                found[route.cells[-1]] = self.choice.risks_after[route.pawn][route.pawn]
        return found

    def _panel(self) -> RenderableType | None:
        game, cast = self.session.game, self.session.cast
        if self.choice:
            danger = self.preferences.danger
            return panels.moves(self.choice, self.offered(), self.cursor, self.hinted, danger)
        if self.lesson:
            return Group(panels.lesson(self.lesson), self._buttons(TEACHING))
        if self.asking == "end":
            return Group(panels.ranks(game, cast), self._buttons(OVER))
        return None

    def _buttons(self, keys: Mapping[str, Key]) -> RenderableType:
        """Where there is no room for them, the bar of keys is right below."""
        return Group() if self.has_class("low") else Group("", panels.key_bar(keys, 99))

    def _turn(self) -> Text:
        game, cast, seat = self.session.game, self.session.cast, self.scene.turn
        if seat is None:
            return panels.badge(game.winner or 0, f" ★ {cast.verdict(game.winners)} ★ ")
        doing = "PAUSED: p goes on" if self.paused else DOING.get(self.asking or "", "to play")
        face = f" [{self.face}]" if self.face else ""
        return panels.badge(seat, f" {cast.title(seat)}{face}  {doing} ")

    def draw(self) -> None:
        super().draw()
        game, cast = self.session.game, self.session.cast
        scene = Scene.teaching(self.lesson) if self.lesson else self.with_offers(self.scene)
        self.board.show(replace(scene, risks=self._risks(scene) if self.preferences.danger else {}))
        self.show_panel(panel := self._panel())
        self.game_log.display = panel is None or not self.has_class("low")
        self.head(self._turn())
        self.query_one("#roll").set_class(self.asking == "roll", "ready")
        self.put("players", panels.players(game, cast, scene.turn))
        if self.preferences.chances:
            values = hints.win_chances(game.rules, game.position)
            self.put("chances", panels.chances(cast.players, values, self.board.scale.columns))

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
        if not self.choice:
            self.notice("A hint comes when you have moves to choose from.")
            return
        self.hinted, self.cursor = True, self.choice.best
        self.set_alone(False)
        self.notice("Your chances to win, best move first.")
        self.draw()

    def action_toggle_option(self, name: str) -> None:
        self.preferences.change(name, is_on := not getattr(self.preferences, name))
        _, word, meaning = OPTIONS[name]
        self.notice(meaning if is_on else f"{word.capitalize()} off.")
        if self._chances.display != self.preferences.chances:
            self._chances.display = self.preferences.chances
            self.lay_out()
        self.draw()
        if name == "auto_roll" and is_on and self.asking == "roll":
            self.action_answer()
            self.notice(meaning)

    def action_speed(self) -> None:
        speeds = [*SPEEDS, *SPEEDS]
        self.preferences.change("speed", speeds[speeds.index(self.preferences.speed) + 1])
        self.notice(f"Speed: {self.preferences.speed}.")

    def action_sound(self) -> None:
        async def try_it() -> None:
            works = await asyncio.to_thread(self.speaker.works)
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

    def action_ranks(self) -> None:
        if self.asking:
            self.action_answer()
            self.say("The game is over. Esc shows the ranks.")
            self.draw()
            return
        self.set_alone(False)
        self.query_one("#roll").display = False
        self.say(
            narration.how_ranked(self.session.game.rules) + " A helped game." * self.session.helped
        )
        self.run_worker(self.ask("end"))

    def action_review(self) -> None:
        def after(session: Session | None) -> None:
            if session:
                self.dismiss(session)

        self.app.push_screen(ReviewScreen(self.session.record, self.preferences), after)

    def action_rematch(self) -> None:
        self.dismiss(self.session.rematch())

    def action_new(self) -> None:
        self.dismiss(None)

    def action_quit(self) -> None:
        self.app.exit()
