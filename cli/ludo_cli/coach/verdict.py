"""A person's game in a few lines: how they played, their luck, and their worst move."""

from ludo_cli.coach.analysis import LUCK, Analysis
from ludo_cli.coach.skill import estimate
from ludo_cli.coach.tutor import SLIGHT
from ludo_cli.session.cast import Cast
from ludo_env.drawing import words

# The least skill for each, its name and its meaning. By its moves, Normal shows about 30.
GRADES = (
    (90, "expert", "about as sound as Hard"),
    (50, "strong", "between Normal and Hard"),
    (20, "good", "about as sound as Normal"),
    (8, "casual", "between Easy and Normal"),
    (0, "beginner", "no sounder than Easy"),
)
FEW_CHOICES = 10  # in a game, which then gets no grade
MUCH_LUCK = 0.2  # of the chance to win


def grade(skill: float) -> tuple[str, str]:
    """Its name and its meaning."""
    return next((name, meaning) for least, name, meaning in GRADES if skill >= least)


def verdict(analysis: Analysis, seat: int) -> list[str]:
    title = Cast.of(analysis.record).title(seat)
    moves = analysis.choices([seat])
    judged = analysis.judged(moves)
    slips = analysis.slips(judged)
    costs = judged.costs
    if not slips.choices:
        return [f"{title} had no choice that mattered."]
    sound = f"{(costs < SLIGHT).sum()} of {len(moves)} choices were right"
    if slips.choices < FEW_CHOICES:
        lines = [f"{title}: {sound}."]
    else:
        name, meaning = grade(estimate([slips]).value)
        lines = [f"{title}: {name}, {meaning}.", f"{sound}."]
    if costs.max() >= SLIGHT:
        roll, pawn = moves[costs.argmax()]
        choice = analysis.choice(roll)
        moved = f"{choice.tag(pawn)} at roll {roll + 1}"
        better = f"{choice.tag(choice.best)} was {words.points(costs.max())} better"
        lines.append(f"Worst move: {moved}. {better}.")
    return lines


def luck(analysis: Analysis, seat: int) -> str:
    """In words: as a sum over a game's swings, it has no bound. It takes some seconds."""
    gained = analysis.causes[seat][LUCK]
    if abs(gained) < MUCH_LUCK:
        return "The dice were about even."
    return f"The dice were {'with' if gained > 0 else 'against'} you."
