"""What opens over the game: the rules, the final ranking and the review."""

import asyncio
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from ludo_cli import palette
from ludo_cli.coach import words
from ludo_cli.coach.review import review
from ludo_cli.session.session import Session
from ludo_env import Rules

KEYS = (
    "Space, or a click on the die or the board, rolls.",
    "1-4, or a click on a pawn or where it would land, moves.",
    "h hint, c chances, b board alone, s speed, m sound, p pause, n new game, q quit.",
    "The arrow keys scroll the log. The game is always saved.",
)


class Page(ModalScreen[None]):
    """Text to scroll through."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,r,question_mark", "dismiss", "Close")]

    def __init__(self, text: Text) -> None:
        super().__init__()
        self.text = text

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog page"):
            with VerticalScroll():
                yield Static(self.text, id="text")
            yield Button("Close (esc)", compact=True)

    def on_button_pressed(self) -> None:
        self.dismiss()


class RulesDialog(Page):
    def __init__(self, rules: Rules) -> None:
        sections = {
            f"Rules: {rules}": words.rules_in_force(rules),
            "Advice": words.advice(rules),
            "Keys": KEYS,
        }
        parts = [
            Text.assemble((title, "bold #ffd24a"), *(f"\n• {line}" for line in lines))
            for title, lines in sections.items()
        ]
        super().__init__(Text("\n\n").join(parts))


class ReviewDialog(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(Text("The coach is going through the game..."))
        self.session = session

    def on_mount(self) -> None:
        self.run_worker(self._review())

    async def _review(self) -> None:
        session = self.session
        titles = {seat: session.title(seat) for seat in session.players}
        width = min(self.app.size.width, 100) - 6
        self.text = await asyncio.to_thread(
            review, session.game, titles, session.humans or list(titles), width
        )
        self.query_one("#text", Static).update(self.text)


class EndDialog(ModalScreen[str]):
    AUTO_FOCUS = ""  # a space meant for the die must not press a button
    BINDINGS: ClassVar[list[BindingType]] = [
        ("r", "choose('rematch')", "Rematch"),
        ("n", "choose('new')", "New game"),
        ("v", "choose('review')", "Review"),
        ("q", "choose('quit')", "Quit"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def compose(self) -> ComposeResult:
        session, game = self.session, self.session.game
        winner = game.winner or 0
        with Vertical(classes="dialog end"):
            yield Static(
                Text(f"★ {session.verdict} ★", f"bold {palette.BRIGHT[winner]}"),
                id="winner",
            )
            for seat, place in game.position.ranking.items():
                home = words.pawns_home(game.rules, game.position, seat)
                line = f"{words.PLACES[place]}  {session.title(seat):<18} {home} home"
                yield Static(Text(line, palette.BRIGHT[seat]), classes="place")
            with Grid():
                yield Button("Rematch (r)", "success", id="rematch", compact=True)
                yield Button("New game (n)", "primary", id="new", compact=True)
                yield Button("Review (v)", "primary", id="review", compact=True)
                yield Button("Quit (q)", id="quit", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_choose(event.button.id or "")

    def action_choose(self, choice: str) -> None:
        if choice == "review":
            self.app.push_screen(ReviewDialog(self.session))
        else:
            self.dismiss(choice)
