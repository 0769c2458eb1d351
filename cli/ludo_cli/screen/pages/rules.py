"""The page of help: the board, the aim, the rules in pictures and in words, keys and advice."""

from collections.abc import Iterable, Iterator, Mapping

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import App

from ludo_cli import palette
from ludo_cli.coach import guide
from ludo_cli.screen.board.examples import LETTERS, SCALE, examples, whole_board
from ludo_cli.screen.board.scene import BETTER, LANDING, WARNING, WORSE
from ludo_cli.screen.board.surface import Scale
from ludo_cli.screen.pages.dialogs import PAGE_MARGINS, Page
from ludo_cli.screen.widgets import panels
from ludo_cli.screen.widgets.panels import Key
from ludo_env import Rules
from ludo_env.drawing import words
from ludo_env.engine.rules import rules_name

SIDE_BY_SIDE = 56  # columns, for a picture and its caption
LABELS_WIDTH = 24  # the least columns for the labels to stand beside the whole board
PLAYING = {
    "space": "Roll, or skip an animation. So does the Roll button.",
    "1-4": "Move that pawn. So does a click on it, on its landing square or on its line.",
    "arrows": "Or Tab: see where each pawn would land. Enter plays it.",
    "PgUp": "And PgDn: scroll.",
}
Rows = Iterable[tuple[RenderableType, ...]]


def _legend(rules: Rules) -> Iterator[tuple[Text, str]]:
    def square(text: str, ground: str = palette.PAPER[0]) -> Text:
        return Text(text, f"bold {palette.DEEP[0]} on {ground}")

    pale = palette.PALE[0][1]
    lands = palette.BRIGHT[0]
    yield panels.badge(0, "R1"), "Red's pawn 1. R12 is its pawns 1 and 2, and R³ three of them."
    yield square(" ► ", pale), "A start square. Pawns go on the way that it points."
    if rules.safe_squares:
        yield square(" ★ "), "A safe square: nothing is captured there."
    if rules.blocks:
        wall = Text("▓R²", f"bold {palette.BRIGHT[0]} on {palette.DARK}")
        yield wall, "A block, which opponents neither pass nor land on."
    yield square(" 3 ", pale), "A colour's own column, 3 from home. Nobody else can come there."
    yield square(f"{LANDING}1 ", lands), f"Where pawn 1 would land. {LANDING}G2 is a landing on G2."
    yield square("→ →"), "The moves since your last turn."
    yield square(f" {WARNING} "), "With danger on: a pawn there runs a risk of 10% or more."
    yield square(f"{BETTER} {WORSE}"), "In a lesson: where the better and the worse move land."


def _board(app: App[object], rules: Rules) -> Rows:
    room = app.size.width - PAGE_MARGINS
    picture = whole_board(rules, SCALE if room >= SCALE.columns else Scale(2, 2), app.no_color)
    labels = Table.grid(padding=(0, 1))
    for letter, place in zip(LETTERS, guide.places(rules), strict=False):
        labels.add_row(
            Text(f"[{letter}]"), Text.assemble((place.name, "bold"), f": {place.meaning}")
        )
    caption = Group(labels, "", "The arrows show red's way.")
    if room >= SCALE.columns + LABELS_WIDTH:
        yield picture, caption
    else:
        yield (Group(picture, caption),)


def _pictures(app: App[object], rules: Rules) -> Rows:
    for example in examples(rules):
        caption = Text.assemble((example.title, "bold"), "\n", example.caption(rules))
        picture = example.picture(rules, app.no_color)
        if app.size.width >= SIDE_BY_SIDE:
            yield picture, caption
            yield "", ""
        else:
            yield ("", Group(caption, picture, ""))


def _bullets(lines: Iterable[str]) -> Rows:
    return [("•", line) for line in lines]


def _keys(keys: Mapping[str, Key], playing: bool) -> Rows:
    meanings = dict(PLAYING) if playing else {}
    for name, key in keys.items():
        if key.word or key.meaning:
            meanings[panels.KEY_NAMES.get(name, name)] = key.meaning or f"{key.word.capitalize()}."
    return meanings.items()


def rules_page(app: App[object], rules: Rules, keys: Mapping[str, Key], playing: bool) -> Page:
    """It lists the screen's `keys`, and with `playing` also those that roll and move."""
    sections = {
        "The board": _board(app, rules),
        "The aim": _bullets(words.aim(rules)),
        f"The rules of this game: {rules_name(rules)}": _pictures(app, rules),
        "All of them": _bullets(words.rules_in_force(rules)),
        "Signs on the board": _legend(rules),
        "Keys": _keys(keys, playing),
        "Advice": _bullets(guide.advice(rules)),
    }
    parts: list[RenderableType] = []
    for title, rows in sections.items():
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True)
        for row in rows:
            table.add_row(*row)
        parts += [Text(title, f"bold {palette.GOLD}"), table, ""]
    return Page(Group(*parts[:-1]))
