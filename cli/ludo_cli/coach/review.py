"""The review of a game as one text, for the command line and for the screen."""

from collections.abc import Sequence

from rich.text import Text

from ludo_cli.coach import charts, narration
from ludo_cli.coach.analysis import Analysis
from ludo_cli.coach.tutor import SLIGHT, Lesson
from ludo_cli.palette import BRIGHT
from ludo_cli.session.cast import Cast
from ludo_env.drawing import words
from ludo_env.drawing.grid import SIDE, cell_of
from ludo_env.drawing.text import WIDTH, board_text
from ludo_env.engine.position import from_state
from ludo_env.engine.rules import rules_name
from ludo_env.support.jit import Array

MISTAKES = 5  # that are told for each seat
FEW_SEATS = 2  # in focus: with more, there is no room for boards and tall charts
TALL = 6  # rows of a chart
LOW = 3
AXIS = 6  # columns, left of a chart
WIDEST = 100  # columns, of a chart with its axis and a margin
NARROWEST = 20  # columns, of the bars alone


def _heading(analysis: Analysis) -> Text:
    record = analysis.record
    end = from_state(analysis.states[-1])
    outcome = narration.ending(record, end, Cast.of(record).title) or "unfinished"
    if record.helped:
        outcome += ", helped"
    return Text(f"Review: {rules_name(record.rules)}, {len(record.rolls)} rolls, {outcome}\n")


def _chart(chances: Array, width: int, height: int, style: str, plain: bool) -> Text:
    """`chances` is (rolls + 1,): those of one side."""
    marks = {0: "100%", height - 1: "0%"}
    text = Text()
    for row, line in enumerate(charts.bars(charts.stretched(chances, width), height, plain)):
        text.append(f"{marks.get(row, '')} |".rjust(AXIS), "dim")
        text.append(f"{line}\n", style)
    return text


def _charts(analysis: Analysis, focus: Sequence[int], width: int, plain: bool) -> Text:
    """One for each side, above a common scale of rolls."""
    cast = Cast.of(analysis.record)
    columns = max(NARROWEST, min(width, WIDEST) - AXIS - 1)
    text = Text()
    for side in narration.sides(from_state(analysis.states[-1])):
        seat = side[0]  # partners have the same chance
        who = " and ".join(map(cast.title, side))
        is_tall = len(focus) <= FEW_SEATS and any(member in focus for member in side)
        height = TALL if is_tall else LOW
        text.append(f"\n{who}: chance to win\n", f"bold {BRIGHT[seat]}")
        text += _chart(analysis.chances[:, seat], columns, height, BRIGHT[seat], plain)
    last_roll = str(len(analysis.record.rolls))
    scale = "roll 1".ljust(columns - len(last_roll)) + last_roll
    text.append(" " * AXIS + f"{scale}\n", "dim")
    return text


def _causes(analysis: Analysis, seat: int) -> Text:
    who = Cast.of(analysis.record).who(seat)
    first, last = analysis.chances[[0, -1], seat]
    causes = analysis.causes[seat]
    text = Text()
    text.append(f"\n{who} went from {first:.0%} to {last:.0%}\n", f"bold {BRIGHT[seat]}")
    for cause, change in causes.items():
        text.append(f"  {cause:<17}{100 * change:+7.1f} points\n")
    if max(map(abs, causes.values())) > 1:
        note = "  These are sums over the game, in which a lead can come and go often.\n"
        text.append(note, "dim")
    return text


def lesson_board(lesson: Lesson) -> str:
    """The position, with `?` by the pawn of the worse move and `!` by the better one."""
    choice = lesson.choice
    marks = {
        cell_of(choice.position.owner, pawn, choice.stories[pawn].move.origin): mark
        for pawn, mark in ((lesson.worse, "?"), (lesson.better, "!"))
    }
    return board_text(choice.position, choice.rules, marks)


def lesson_lines(lesson: Lesson) -> list[str]:
    choice = lesson.choice
    told = lesson.explained
    return [
        f"Worse, {choice.tag(lesson.worse)}: {told.worse or choice.describe(lesson.worse)}",
        f"Better, {choice.tag(lesson.better)}: {told.better or choice.describe(lesson.better)}",
        f"{told.why} {told.principle or ''}".rstrip(),
    ]


def _mistakes(analysis: Analysis, seat: int, boards: bool) -> Text:
    worst = list(analysis.mistakes([seat], SLIGHT).items())[:MISTAKES]
    text = Text("Costliest moves\n" if worst else "No move gave away half a point or more.\n")
    for roll, lesson in worst:
        heading = f"Roll {roll + 1}, a {lesson.choice.die}: {words.points(-lesson.cost)}"
        gap = "\n" if boards else ""
        text.append(f"{gap}  {heading}\n", "bold")
        text.append("".join(f"    {line}\n" for line in lesson_lines(lesson)))
        if boards:
            text.append(f"{lesson_board(lesson)}\n")
    return text


def review(
    analysis: Analysis,
    focus: Sequence[int],
    width: int,
    plain: bool = False,
    boards: bool = False,
    charted: bool = True,
) -> Text:
    """Everyone's chances over the game; then the luck and the mistakes of the seats in focus."""
    has_room_for_boards = len(focus) <= FEW_SEATS and width >= SIDE * WIDTH
    text = _heading(analysis)
    if charted:
        text += _charts(analysis, focus, width, plain)
    for seat in focus:
        text += _causes(analysis, seat)
        text += _mistakes(analysis, seat, boards and has_room_for_boards)
    text.rstrip()
    return text
