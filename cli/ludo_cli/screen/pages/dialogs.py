"""Pages that open over a screen: the rules, and any other text."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from ludo_cli import palette
from ludo_cli.coach import guide
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.panels import Key
from ludo_env import Rules
from ludo_env.drawing import words
from ludo_env.engine.rules import rules_name

PLAYING = {
    "space": "Roll, or skip an animation. So does the Roll button.",
    "1-4": "Move that pawn. So does a click on it, on its landing square or on its line.",
    "arrows": "Or Tab: see where each pawn would land. Enter plays it.",
    "PgUp": "And PgDn: scroll.",
}
MEANINGS = {
    "hint": "Rank your moves by chance to win.",
    "danger": "Show the chance of being hit.",
    "tutor": "Hear of a costly move, and take it back.",
    "auto-roll": "Have the die rolled for you.",
    "chances": "Show everyone's chance to win.",
    "board": "The board alone, as large as fits.",
    "step": "One roll back or on. Home and End go all the way, and a click on the graph there.",
    "mistake": "To the player's last mistake, or the next.",
    "play": "Play on from this position, with the same dice.",
    "summary": "Luck against skill, and the costliest moves.",
    "player": "Look at the next player.",
    "new": "A new game. This one stays saved.",
}


class Page(ModalScreen[None]):
    """Text to scroll through."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,r,s,question_mark", "dismiss", "Close")]

    def __init__(self, text: RenderableType) -> None:
        super().__init__()
        self.text = text

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            with VerticalScroll():
                yield Static(self.text)
            yield Button("↑↓ scroll   esc close", compact=True)

    def on_button_pressed(self) -> None:
        self.dismiss()


def _legend(rules: Rules) -> Iterator[tuple[Text | str, str]]:
    def square(text: str, ground: str) -> Text:
        return Text(text, f"bold {palette.DEEP[0]} on {ground}")

    paper, pale = palette.PAPER[0], palette.PALE[0][1]
    yield panels.badge(0, "R1"), "Red's pawn 1. R12 is its pawns 1 and 2, and R³ three of them."
    yield square(" ► ", pale), "A start square. Pawns go on the way that it points."
    if rules.safe_squares:
        yield square(" ★ ", paper), "A safe square: nothing is captured there."
    if rules.blocks:
        wall = Text("▓R²", f"bold {palette.BRIGHT[0]} on {palette.DARK}")
        yield wall, "A block, which opponents neither pass nor land on."
    yield square(" 3 ", pale), "A colour's own column, 3 from home. Nobody else can come there."
    yield square("(1)", palette.BRIGHT[0]), "Where pawn 1 would land."
    yield square("→ →", paper), "The way of the last move."


class RulesDialog(Page):
    def __init__(self, rules: Rules, keys: Mapping[str, Key]) -> None:
        named = {
            panels.KEY_NAMES.get(name, name): key.word for name, key in keys.items() if key.word
        }
        own = {name: MEANINGS.get(word, f"{word.capitalize()}.") for name, word in named.items()}
        sections = {
            "The aim": [("•", line) for line in words.aim(rules)],
            "The board": _legend(rules),
            f"The rules of this game: {rules_name(rules)}": [
                ("•", line) for line in words.rules_in_force(rules)
            ],
            "Keys": ((PLAYING if "h" in keys or not keys else {}) | own).items(),
            "Advice": [("•", line) for line in guide.advice(rules)],
        }
        parts: list[RenderableType] = []
        for title, rows in sections.items():
            table = Table.grid(padding=(0, 1))
            table.add_column(no_wrap=True)
            for row in rows:
                table.add_row(*row)
            parts += [Text(title, f"bold {palette.GOLD}"), table, ""]
        super().__init__(Group(*parts[:-1]))
