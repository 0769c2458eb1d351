"""The text around the board: the die, the players, the moves on offer and the keys."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from rich.style import Style
from rich.table import Table
from rich.text import Text

from ludo_cli import palette
from ludo_cli.coach import narration
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen.board.scene import BETTER, WORSE
from ludo_cli.session.cast import Cast
from ludo_env import Game
from ludo_env.drawing import words
from ludo_env.drawing.grid import PIPS
from ludo_env.support.jit import Array

KEY_NAMES = {"escape": "esc", "right": "←→", "down": "↑↓"}
MOMENTS = {"capture": "✶", "homecoming": "✦"}


class Key(NamedTuple):
    word: str  # in the bar; without one, it is not shown there
    action: str  # a screen's method, after `action_`
    arguments: tuple[Any, ...] = ()
    is_on: bool = False


def key_label(name: str, key: Key) -> Text:
    word = Text(key.word, "reverse" if key.is_on else "")
    label = Text.assemble((f" {KEY_NAMES.get(name, name)} ", f"bold {palette.GOLD}"), word, " ")
    label.apply_meta({"key": name})
    return label


def key_bar(keys: Mapping[str, Key], width: int) -> Text:
    """As many as fit. A click on one presses it."""
    bar = Text(no_wrap=True)
    for label in (key_label(name, key) for name, key in keys.items() if key.word):
        if len(bar) + len(label) > width + 1:
            break
        bar += label
    return bar


def remark(text: str) -> Text:
    return Text(text, f"italic {palette.GOLD}")


def told(seat: int, line: narration.Line) -> Text:
    """A line of the game. A moment is a banner."""
    if line.moment:
        return badge(seat, f" {MOMENTS[line.moment]} {line.text} ")
    return Text(line.text, palette.BRIGHT[seat])


def badge(seat: int, text: str) -> Text:
    style = Style(color=palette.PAWN[seat], bgcolor=palette.PAWN_INK[seat], bold=True, reverse=True)
    return Text.assemble((text, style))


def die(face: int | None) -> Text:
    places = ["●" if place in PIPS[face] else " " for place in range(9)] if face else "    ?    "
    paper, lines = palette.PAPER[0], (" ".join(places[at : at + 3]) for at in (0, 3, 6))
    rows = [Text.assemble((f" {line} ", f"{paper} on {palette.DARK} reverse")) for line in lines]
    return Text("\n").join([Text("▄" * 7, paper), *rows, Text("▄" * 7, f"{paper} reverse")])


def _two_columns() -> Table:
    table = Table.grid(padding=(0, 1, 0, 0), expand=True)
    table.add_column(no_wrap=True, ratio=1)
    table.add_column(no_wrap=True)
    return table


def players(game: Game, cast: Cast, turn: int | None) -> Table:
    """A line for each player: a mark for the turn, and a dot for each pawn that is home."""
    table = _two_columns()
    for seat in cast.players:
        home = narration.pawns_home(game.rules, game.position, seat)
        table.add_row(
            Text(f"{'▸' if seat == turn else ' '} {cast.title(seat)}"),
            "●" * home + "○" * (game.rules.pawns - home),
            style=Style(color=palette.BRIGHT[seat], bold=seat == turn),
        )
    return table


def chances(seats: Collection[int], values: Array, width: int) -> Text:
    """One bar, shared out among the players."""
    labels = [f"{words.name(seat)[0]} {values[seat]:.0%}" for seat in seats]
    spare = width - sum(len(label) + 1 for label in labels)
    used, total, bar = 0, 0.0, Text(no_wrap=True)
    for seat, label in zip(seats, labels, strict=True):
        total += values[seat] / values.sum()  # partners each show the chance of their team
        extra = round(spare * total) - used
        used += extra
        bar += badge(seat, f"▏{label.center(len(label) + extra)}")
    return bar


def _listing() -> Table:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(width=3, no_wrap=True)
    return table


def moves(
    choice: Choice,
    pawns: Sequence[int],
    cursor: int | None,
    hinted: bool = False,
    danger: bool = False,
) -> Table:
    """A line for each move, which a click plays. A hint adds its chance, and more words."""
    table = _listing()
    for pawn in pawns:
        text = f"{choice.chances[pawn]:.1%} " if hinted else ""
        text += choice.describe(pawn, hinted)
        text += f", {words.risk(choice.risks_after[pawn][pawn])} risk" if danger else ""
        number = badge(choice.position.owner, f"{'▸' if pawn == cursor else ' '}{pawn + 1} ")
        style = Style(meta={"key": str(pawn + 1)}, bold=pawn == cursor)
        table.add_row(number, Text(text), style=style)
    return table


def lesson(taught: Lesson) -> Table:
    choice, table = taught.choice, _listing()
    for sign, pawn, style in ((WORSE, taught.played, "grey66"), (BETTER, choice.best, "#5fff87")):
        number = Text(f"{sign} {pawn + 1}", "bold")
        table.add_row(number, Text(choice.describe(pawn, False)), style=style)
    table.add_row("", Text(taught.reason))
    return table


def ranks(game: Game, cast: Cast) -> Table:
    table = _two_columns()
    for seat, place, grounds in narration.ranks(game):
        table.add_row(Text(f"{place}  {cast.who(seat)}"), grounds, style=palette.BRIGHT[seat])
    return table
