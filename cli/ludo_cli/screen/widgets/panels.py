"""The text around the board: the die, the players, the moves on offer and the keys."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rich.console import Group
from rich.style import Style
from rich.table import Table
from rich.text import Text

from ludo_cli import palette
from ludo_cli.coach import narration
from ludo_cli.coach.hints import Choice
from ludo_cli.coach.tutor import Lesson
from ludo_cli.screen.board.scene import BETTER, BETTER_COLOR, WORSE
from ludo_cli.session.cast import Cast
from ludo_cli.session.session import Session
from ludo_env import Game, Position
from ludo_env.drawing import words
from ludo_env.drawing.grid import PIPS
from ludo_env.support.jit import Array

KEY_NAMES = {"escape": "esc", "right": "←→", "down": "↑↓"}
MOMENTS = {"capture": "✶", "homecoming": "✦"}
ANY_WIDTH = 99  # columns: more than the buttons of any panel take


class Key(NamedTuple):
    word: str  # in the bar; without one, it is not shown there
    action: str  # a screen's method, after `action_`
    arguments: tuple[Any, ...] = ()
    is_on: bool = False  # of an option: its word is then lit
    meaning: str = ""  # on the page of help, where the word does not say enough


def key_label(name: str, key: Key) -> Text:
    word = Text(key.word, "reverse" if key.is_on else "")
    label = Text.assemble((f" {KEY_NAMES.get(name, name)} ", f"bold {palette.GOLD}"), word, " ")
    label.apply_meta({"key": name})
    return label


def key_bar(keys: Mapping[str, Key], width: int = ANY_WIDTH) -> Text:
    """As many as fit. A click on one presses it."""
    bar = Text(no_wrap=True)
    for name, key in keys.items():
        if not key.word:
            continue
        label = key_label(name, key)
        if len(bar) + len(label) > width + 1:  # the space that ends it need not fit
            break
        bar += label
    return bar


def remark(text: str) -> Text:
    return Text(text, f"italic {palette.GOLD}")


def told(seat: int, line: narration.Line, briefly: bool = False) -> Text:
    """A line of the game. A moment is a banner."""
    if line.moment:
        return badge(seat, f" {MOMENTS[line.moment]} {line.text} ")
    return Text(line.brief if briefly else line.text, palette.BRIGHT[seat])


def badge(seat: int, text: str) -> Text:
    style = Style(color=palette.PAWN[seat], bgcolor=palette.PAWN_INK[seat], bold=True, reverse=True)
    return Text.assemble((text, style))


def die(face: int | None) -> Text:
    """Without a face, it shows a question mark."""
    if face:
        places = ["●" if place in PIPS[face] else " " for place in range(9)]
    else:
        places = list("    ?    ")
    paper = palette.PAPER[0]
    rows = [Text("▄" * 7, paper)]
    for first in (0, 3, 6):
        line = " ".join(places[first : first + 3])
        rows.append(Text.assemble((f" {line} ", f"{paper} on {palette.DARK} reverse")))
    rows.append(Text("▄" * 7, f"{paper} reverse"))
    return Text("\n").join(rows)


def _two_columns() -> Table:
    table = Table.grid(padding=(0, 1, 0, 0), expand=True)
    table.add_column(no_wrap=True, ratio=1)
    table.add_column(no_wrap=True)
    return table


def initials(side: Sequence[int]) -> str:
    return "+".join(words.name(seat)[0] for seat in side)


def players(game: Game, cast: Cast, turn: int | None) -> Table:
    """A line for each player, with a dot for each pawn that is home. A bracket joins partners."""
    table = _two_columns()
    for side in narration.sides(game.position):
        brackets = "┌└" if len(side) > 1 else " "
        for seat, bracket in zip(side, brackets, strict=True):
            home = narration.pawns_home(game.rules, game.position, seat)
            pointer = "▸" if seat == turn else " "
            table.add_row(
                Text(f"{pointer}{bracket}{cast.title(seat)}"),
                "●" * home + "○" * (game.rules.pawns - home),
                style=Style(color=palette.BRIGHT[seat], bold=seat == turn),
            )
    return table


def chances(position: Position, by_seat: Array, width: int) -> Text:
    """One bar, shared out among the sides. `by_seat` is (4,): each seat's chance to win."""
    sides = narration.sides(position)
    labels = {side[0]: f"{initials(side)} {by_seat[side[0]]:.0%}" for side in sides}
    spare = width - sum(len(label) + 1 for label in labels.values())
    bar = Text(no_wrap=True)
    # The running total is rounded, not each share, so that the shares fill the width exactly.
    chance_so_far = 0.0
    spare_used = 0
    for seat, label in labels.items():
        chance_so_far += by_seat[seat]
        extra = round(spare * chance_so_far) - spare_used
        spare_used += extra
        bar += badge(seat, f"▏{label.center(len(label) + extra)}")
    return bar


def risks(seat: int, by_pawn: Mapping[int, float]) -> Text:
    each = (f"{words.tag(seat, pawn)} {words.risk(risk)}" for pawn, risk in by_pawn.items())
    return Text(f"Risk: {'  '.join(each) or 'no pawn is on the track'}", palette.BRIGHT[seat])


def listing() -> Table:
    """An empty table whose rows each take a badge and a text."""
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
    table = listing()
    for pawn in pawns:
        text = f"{choice.chances[pawn]:.1%} " if hinted else ""
        text += choice.describe(pawn, fully=hinted)
        if danger:
            text += f", {words.risk(choice.risks_after[pawn])} risk"
        pointer = "▸" if pawn == cursor else " "
        number = badge(choice.position.owner, pointer + choice.tag(pawn))
        style = Style(meta={"key": str(pawn + 1)}, bold=pawn == cursor)
        table.add_row(number, Text(text), style=style)
    return table


def lesson(taught: Lesson, was_wrong: bool = True) -> Group:
    """Only a move that the person has just made, or made in the game under review, gets a cross."""
    choice = taught.choice
    reasons = taught.at_once

    def row(sign: str, pawn: int, text: str, style: str) -> Text:
        move = f"{sign} Move {choice.tag(pawn)}: ".lstrip()
        return Text.assemble(
            (move, "bold"), text or choice.describe(pawn, fully=False), style=style
        )

    worse = row(WORSE if was_wrong else "", taught.worse, reasons.worse, "grey70")
    better = row(BETTER, taught.better, reasons.better, BETTER_COLOR)
    why = Text.assemble(reasons.why, " ", remark(reasons.principle or ""))
    return Group(worse, better, why) if was_wrong else Group(better, worse, why)


def result(session: Session, verdicts: Mapping[int, Sequence[str]]) -> Group:
    """The ranks, and what the coach has found so far of each person's play."""
    cast = session.cast
    ranks = _two_columns()
    if session.game.winners:
        for seat, place, grounds in narration.ranks(session.game):
            ranks.add_row(Text(f"{place}  {cast.who(seat)}"), grounds, style=palette.BRIGHT[seat])
    lines = []
    for seat in cast.humans:
        first, *rest = verdicts.get(seat, ["The coach is going through the game..."])
        lines += [Text(), Text(first, f"bold {palette.BRIGHT[seat]}"), *map(Text, rest)]
    return Group(ranks, *lines, "")
