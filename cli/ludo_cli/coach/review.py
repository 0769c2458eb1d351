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

MISTAKES = 5


def _chart(chances: Array, width: int, height: int, style: str, plain: bool) -> Text:
    text = Text()
    for row, line in enumerate(charts.bars(charts.stretched(chances, width), height, plain)):
        text.append({0: "100% |", height - 1: "  0% |"}.get(row, "     |"), "dim")
        text.append(f"{line}\n", style)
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
    choice, told = lesson.choice, lesson.explained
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
        text.append("\n" * boards + f"  {heading}\n", "bold")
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
    """Everyone's chances over the game; then the luck, skill and mistakes of the seats in focus."""
    record, cast = analysis.record, Cast.of(analysis.record)
    boards &= len(focus) <= 2 and width >= SIDE * WIDTH
    width, end = max(20, min(width, 100) - 7), from_state(analysis.states[-1])
    outcome = (
        narration.ending(record, end, cast.title) or "unfinished"
    ) + ", helped" * record.helped
    text = Text(f"Review: {rules_name(record.rules)}, {len(record.rolls)} rolls, {outcome}\n")
    for side in narration.sides(end) if charted else ():
        seat, who = side[0], " and ".join(map(cast.title, side))
        text.append(f"\n{who}: chance to win\n", f"bold {BRIGHT[seat]}")
        height = 6 if {*side} & {*focus} and len(focus) <= 2 else 3
        text += _chart(analysis.chances[:, seat], width, height, BRIGHT[seat], plain)
    if charted:
        text.append(" " * 6 + "roll 1".ljust(width - 5) + f"{len(record.rolls):>5}\n", "dim")
    for seat in focus:
        first, last = analysis.chances[[0, -1], seat]
        heading = f"\n{cast.who(seat)} went from {first:.0%} to {last:.0%}\n"
        text.append(heading, f"bold {BRIGHT[seat]}")
        for cause, change in analysis.causes[seat].items():
            text.append(f"  {cause:<17}{100 * change:+7.1f} points\n")
        if max(map(abs, analysis.causes[seat].values())) > 1:
            text.append(
                "  These are sums over the game, in which a lead can come and go often.\n", "dim"
            )
        text += _mistakes(analysis, seat, boards)
    text.rstrip()
    return text
