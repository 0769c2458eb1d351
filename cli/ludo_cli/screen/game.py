"""The game screen: its layout at every size, and its keys."""

from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from ludo_cli import palette
from ludo_cli.coach import hints
from ludo_cli.screen import panels
from ludo_cli.screen.board import Board
from ludo_cli.screen.canvas import Scene, cell_size
from ludo_cli.screen.dialogs import EndDialog, RulesDialog
from ludo_cli.screen.flow import Flow
from ludo_cli.screen.log import GameLog
from ludo_cli.screen.sound import Speaker
from ludo_cli.session.preferences import SPEEDS, Preferences
from ludo_cli.session.session import Session
from ludo_env import LudoError
from ludo_env.drawing.grid import SIDE

SIDE_PANEL = 30  # the least columns for it to stand beside the board
LOWER_PANEL = 3  # the least rows for it to stand below
BARS = 5  # rows of the turn line, the stacks, the message and the keys
KEYS = {
    "q": "quit",
    "?": "rules",
    "h": "hint",
    "b": "board",
    "s": "speed",
    "c": "chances",
    "m": "sound",
    "p": "pause",
    "n": "new",
}


class GameScreen(Screen[str]):
    """Ends with "rematch", "new" or "quit"."""

    AUTO_FOCUS = "GameLog"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("question_mark,r" if key == "?" else key, action, action) for key, action in KEYS.items()
    ]

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session, self.preferences, self.speaker = session, preferences, Speaker()
        self.flow = Flow(session, preferences, self)
        self.board = Board(Scene(session.game.rules, session.game.position.pawns))
        self.face: int | None = None
        self.hinted = False

    def compose(self) -> ComposeResult:
        yield Static(id="turn")
        with Container(id="table"):
            with Vertical(id="play"):
                yield Container(self.board, id="frame")
                yield Static(id="chances")
                yield Static(id="message")
            with Vertical(id="side"):
                with Horizontal(id="seats"):
                    yield Static(id="die")
                    yield Static(id="players")
                with VerticalScroll(id="offers", can_focus=False):
                    yield Static(id="moves")
                yield GameLog()
        yield Static(id="keys")

    def on_mount(self) -> None:
        self._arrange()
        self.run_worker(self._play())

    def on_unmount(self) -> None:
        self.speaker.close()

    async def _play(self) -> None:
        try:
            await self.flow.play()
        except LudoError as error:
            self.app.call_next(self.app.exit, error)
            return
        while self.app.screen is not self:  # the rules may be open
            await self.app.pop_screen()
        self.app.push_screen(EndDialog(self.session), self._leave)

    def _leave(self, choice: str | None) -> None:
        if choice:
            self.dismiss(choice)

    def _set(self, name: str, text: RenderableType) -> None:
        self.query_one(f"#{name}", Static).update(text)

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Put the panel beside the board or below it, whichever leaves the larger board."""
        width, height = self.app.size
        alone, rows = self.has_class("alone"), height - BARS - self.preferences.chances
        beside, below = cell_size(width - SIDE_PANEL, rows), cell_size(width, rows - LOWER_PANEL)
        narrow = width < 2 * SIDE + SIDE_PANEL or below[1] > beside[1]
        cell = cell_size(width, height - 2) if alone else below if narrow else beside
        self.set_class(narrow, "narrow")
        self.set_class(narrow and rows - SIDE * cell[1] < 10, "low")
        self.query_one("#play").styles.width = "100%" if narrow or alone else SIDE * cell[0]
        self.board.set_cell(cell)
        self._show_keys()
        self.call_after_refresh(self._show_panels)

    def _show_keys(self) -> None:
        states = {
            "speed": self.preferences.speed,
            "sound": "on" if self.preferences.sound else "off",
        }
        bar = Text(no_wrap=True)
        for key, action in KEYS.items():
            roomy = action in states and self.app.size.width >= 96
            word = f"{action} {states[action]}" if roomy else action
            item = Text.assemble((f" {key}", "bold #ffd24a"), f" {word} ")
            item.apply_meta({"action": action})
            if len(bar) + len(item) <= self.app.size.width + 1:
                bar += item
        self._set("keys", bar)

    def show(self, scene: Scene) -> None:
        self.board.show(scene)
        self.hinted = False
        self._show_panels()
        if warning := self.session.take_warning():
            self.notify(warning, severity="warning", timeout=10, markup=False)

    def _show_panels(self) -> None:
        session, game, turn = self.session, self.session.game, self.board.scene.turn
        moving = self.flow.asking == "move"
        self.set_class(moving, "choosing")
        self._set("moves", panels.moves(session, self.hinted) if moving else Text())
        self._set(
            "players", panels.players(session, turn, max(16, self.query_one("#players").size.width))
        )
        bar = self.query_one("#chances")
        bar.display = self.preferences.chances
        if bar.display:
            values = hints.judge().win_chances(game.rules, [game.position])[0]
            self._set(
                "chances", panels.chances(list(session.players), values, SIDE * self.board.cell[0])
            )
        self._show_turn()

    def _show_turn(self) -> None:
        turn, winner = self.board.scene.turn, self.session.game.winner
        seat = turn if turn is not None else winner
        if seat is None:
            return
        doing = {"roll": "press space to roll", "move": "pick a pawn"}.get(self.flow.asking or "")
        doing = doing or ("" if self.flow.running.is_set() else "paused")
        face = f" [{self.face}]" if self.face and turn is not None else ""
        line = f"{self.session.title(seat)}{face}  {doing or 'to play'}"
        self._set(
            "turn", panels.badge(seat, f"  {self.session.verdict if turn is None else line}  ")
        )

    def show_die(self, face: int | None) -> None:
        self.face = face
        self._set("die", panels.die(face))
        self._show_turn()

    def say(self, message: str) -> None:
        self._set("message", Text(message))

    def record(self, seat: int | None, line: str) -> None:
        self.query_one(GameLog).add(Text(line, "dim" if seat is None else palette.BRIGHT[seat]))

    def sound(self, name: str) -> None:
        if self.preferences.sound:
            self.speaker.play(name)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("space", "enter"):
            self.flow.answer("roll", event.time)
        elif event.key in ("1", "2", "3", "4"):
            self.flow.answer("move", event.time, int(event.key) - 1)

    def on_board_clicked(self, click: Board.Clicked) -> None:
        self.flow.answer("roll" if click.pawn is None else "move", click.when, click.pawn)

    async def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if "action" in meta:
            await self.run_action(meta["action"])
        elif event.chain == 1 and "pawn" in meta:
            self.flow.answer("move", event.time, meta["pawn"])
        elif event.chain == 1 and event.widget and event.widget.id in ("die", "turn"):
            self.flow.answer("roll", event.time)

    def action_hint(self) -> None:
        if self.flow.asking != "move":
            self.say("A hint comes when you have moves to choose from.")
            return
        self.hinted = True
        self.remove_class("alone")
        self.say("Your chances to win, best move first.")
        self._arrange()

    def action_board(self) -> None:
        self.toggle_class("alone")
        self._arrange()

    def action_rules(self) -> None:
        self.app.push_screen(RulesDialog(self.session.game.rules))

    def action_speed(self) -> None:
        speeds = list(SPEEDS)
        self.preferences.speed = speeds[(speeds.index(self.preferences.speed) + 1) % len(speeds)]
        self._changed(f"Speed: {self.preferences.speed}")

    def action_chances(self) -> None:
        self.preferences.chances = not self.preferences.chances
        self._changed(f"Chances {'on' if self.preferences.chances else 'off'}")

    def action_sound(self) -> None:
        self.preferences.sound = not self.preferences.sound
        self.sound("move")
        self._changed(f"Sound {'on' if self.preferences.sound else 'off'}")

    def _changed(self, message: str) -> None:
        self.preferences.save()
        self.app.clear_notifications()
        self.notify(message, timeout=1.2)
        self._arrange()

    def action_pause(self) -> None:
        running = self.flow.running
        running.clear() if running.is_set() else running.set()
        self._show_turn()

    def action_new(self) -> None:
        self.dismiss("new")

    def action_quit(self) -> None:
        self.dismiss("quit")
