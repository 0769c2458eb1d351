"""A person's skill over their saved games: how it moves, what holds it back, and whom it meets."""

import statistics
from collections import Counter
from collections.abc import Sequence

from ludo_agents.players.spec import DIAL, MAX_SKILL
from ludo_cli.coach.sitting import Sitting
from ludo_cli.coach.skill import Skill, Slips, estimate, games_missing, is_measured, shown_skill
from ludo_cli.coach.summaries import LATEST, named, sittings
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import Matched
from ludo_cli.session.session import Session

RECENT = 20  # games, in which the costliest kind of decision is looked for
LEAST_LOSS = 0.2  # chances given away in all, before that kind is named
BEGINNER = 10  # the skill that a person is taken to have at first
PRIOR_GAMES = 2  # that weighs as much as so many games, until their skill can be shown
MATCH_STEP = 5  # a matched player's skill is a multiple of this


def counted(games: Sequence[Sitting]) -> list[Slips]:
    """Those of one person's games from which their skill is judged."""
    return [game.slips for game in games if game.shows_skill]


def costliest_kind(games: Sequence[Sitting]) -> tuple[str, float] | None:
    """The kind of decision at which one person has lately given away most, and its share."""
    lost: Counter[str] = Counter()
    for game in games[-RECENT:]:
        lost.update(game.lost_by_kind)
    if lost.total() < LEAST_LOSS:
        return None
    ((kind, loss),) = lost.most_common(1)
    return kind, loss / lost.total()


def not_yet(missing: int) -> str:
    return f"Skill shows after about {missing} more game{'s' if missing > 1 else ''} without help."


def how_it_moved(session: Session, seat: int) -> str | None:
    """By the game that has just ended. None if that is not saved. It may take some seconds."""
    if not is_measured(session.game.rules):
        return "Games under these rules do not count for a skill."
    everyones, _problems = sittings(LATEST)
    games = named(everyones, session.cast.known_as(seat))
    earlier = [game for game in games if not game.game.startswith(session.slot.path.name)]
    if len(earlier) == len(games):
        return None
    slips = counted(games)
    earlier_slips = counted(earlier)
    now = shown_skill(slips)
    if not now:
        return not_yet(games_missing(slips))
    if len(slips) == len(earlier_slips):
        return f"Skill {now}. This game does not count for it."
    return f"Skill {now}{_change(shown_skill(earlier_slips), now)}."


def _change(before: Skill | None, now: Skill) -> str:
    if not before:
        return ", where Easy has 0 and Hard about 100"
    change = round(now.value) - round(before.value)
    return f", {'up' if change > 0 else 'down'} {abs(change)}" if change else ", as before"


def matched(cast: Cast) -> Matched:
    """The dial's player that fits the people of a game. It may take some seconds."""
    everyones, _problems = sittings(LATEST)
    by_person = [counted(named(everyones, cast.known_as(seat))) for seat in cast.people]
    shown = [shown_skill(games) for games in by_person]
    skills = [
        known.value if known else _early_guess(games)
        for known, games in zip(shown, by_person, strict=True)
    ]
    skill = statistics.fmean(skills) if skills else BEGINNER
    level = f"{DIAL}:{min(MATCH_STEP * round(skill / MATCH_STEP), MAX_SKILL)}"
    if not any(by_person):
        why = "to begin with. It will follow your play"
    elif not all(shown):
        why = "from your first games"
    elif len(shown) > 1:
        why = "for the mean of your skills"
    else:
        why = f"for your skill of {round(skill)}"
    return Matched(level, f"Match me chose {level} {why}.")


def _early_guess(games: Sequence[Slips]) -> float:
    """A skill from too few games to show one, drawn towards a beginner's."""
    so_far = estimate(games).value if games else 0
    return (len(games) * so_far + PRIOR_GAMES * BEGINNER) / (len(games) + PRIOR_GAMES)
