"""The text beside the board: the die, the players and the moves on offer."""

from collections.abc import Sequence

from rich.style import Style
from rich.table import Table
from rich.text import Text

from ludo_cli import palette
from ludo_cli.coach import hints, words
from ludo_cli.session.session import Session
from ludo_env.support.jit import Array

PIPS = {
    None: ("     ", "  ?  ", "     "),
    1: ("     ", "  ●  ", "     "),
    2: ("    ●", "     ", "●    "),
    3: ("    ●", "  ●  ", "●    "),
    4: ("●   ●", "     ", "●   ●"),
    5: ("●   ●", "  ●  ", "●   ●"),
    6: ("●   ●", "●   ●", "●   ●"),
}


def badge(seat: int, text: str) -> Text:
    style = Style(color=palette.PAWN[seat], bgcolor=palette.PAWN_INK[seat], bold=True, reverse=True)
    return Text.assemble((text, style))


def die(face: int | None) -> Text:
    paper = palette.PAPER[0]
    rows = [Text.assemble((f" {row} ", f"{paper} on {palette.DARK} reverse")) for row in PIPS[face]]
    return Text("\n").join([Text("▄" * 7, paper), *rows, Text("▀" * 7, paper)])


def players(session: Session, turn: int | None, width: int) -> Text:
    """A line for each player: a mark for the turn, and a dot for each pawn that is home."""
    game, lines = session.game, []
    for seat in session.players:
        home = words.pawns_home(game.rules, game.position, seat)
        line = Text(f"{'▸' if seat == turn else ' '} {session.title(seat)}", palette.BRIGHT[seat])
        line.truncate(width - 5, overflow="ellipsis", pad=True)
        line.append(f" {'●' * home}{'○' * (game.rules.pawns - home)}")
        line.stylize("bold" if seat == turn else "")
        lines.append(line)
    return Text("\n").join(lines)


def chances(seats: Sequence[int], values: Array, width: int) -> Text:
    """One bar, shared out among the players."""
    labels = [f"{words.name(seat)[0]} {values[seat]:.0%}" for seat in seats]
    spare, used, total, bar = (
        width - sum(len(label) + 1 for label in labels),
        0,
        0.0,
        Text(no_wrap=True),
    )
    for seat, label in zip(seats, labels, strict=True):
        total += values[seat] / values.sum()  # partners each show the chance of their team
        extra = round(spare * total) - used
        used += extra
        bar += badge(seat, f"▏{label.center(len(label) + extra)}")
    return bar


def moves(session: Session, hinted: bool) -> Table:
    """A line for each move, which a click plays. A hint sorts them and adds their chances."""
    game = session.game
    rules, position, face = game.rules, game.position, game.die or 0
    if hinted:
        rows = [(h.pawn, f"{h.chance:.1%} {h.text}") for h in hints.hints(rules, position, face)]
    else:
        rows = [
            (pawn, hints.describe(rules, position, face, pawn, hinted))
            for pawn in session.choices()
        ]
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(width=3, no_wrap=True)
    for pawn, text in rows:
        cells = badge(position.owner, f" {pawn + 1} "), Text(text)
        table.add_row(*cells, style=Style(meta={"pawn": pawn}))
    return table
