"""A person's game in a few lines: the grade, luck against skill, and the worst move."""

import math

from ludo_cli.coach.analysis import LUCK, SKILL, Analysis
from ludo_cli.coach.tutor import SLIGHT
from ludo_cli.session.cast import Cast
from ludo_env.drawing import words

# By what a player gives away, as a share of what random moves would. See docs/playing.md.
GRADES = (
    (0.10, "expert", "about as sound as Hard"),
    (0.22, "strong", "between Normal and Hard"),
    (0.45, "good", "about as sound as Normal"),
    (0.65, "casual", "between Easy and Normal"),
    (math.inf, "beginner", "no sounder than Easy"),
)


def grade(given_away: float, blindly: float) -> tuple[str, str]:
    """Its name and its meaning."""
    return next(row[1:] for row in GRADES if given_away <= row[0] * blindly)


def verdict(analysis: Analysis, seat: int, with_luck: bool = True) -> list[str]:
    """Telling luck from skill takes some seconds."""
    title, moves = Cast.of(analysis.record).title(seat), analysis.choices([seat])
    costs, blindly = analysis.costs(moves)
    if blindly.sum() > 0:
        lines = [f"{title}: {', '.join(grade(costs.sum(), blindly.sum()))}."]
    else:
        lines = [f"{title} had no choice that mattered."]
    if with_luck:
        luck, skill = (100 * analysis.causes[seat][cause] for cause in (LUCK, SKILL))
        lines.append(f"Luck {luck:+z.0f} points, skill {skill:+z.0f}.")
    else:
        lines.append("Telling luck from skill...")
    if moves and costs.max() >= SLIGHT:
        roll, pawn = moves[costs.argmax()]
        choice = analysis.choice(roll)
        moved = f"{choice.tag(pawn)} at roll {roll + 1}"
        better = f"{choice.tag(choice.best)} was {words.points(costs.max())} better"
        lines.append(f"Worst move: {moved}. {better}.")
    return lines
