"""From an exam's answers to its score, and to the rows of its CSV file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludo_agents.measures.exam_store import Answer
from ludo_agents.measures.mistakes import ANY_PAWN, KINDS, Mistakes
from ludo_agents.measures.papers import Paper
from ludo_agents.measures.sheets import cell
from ludo_agents.measures.standings import EXAMPLES
from ludo_agents.players.spec import MAX_SKILL
from ludo_agents.stats.intervals import Mean
from ludo_env.bots.match import FORFEIT
from ludo_env.drawing.description import prompt
from ludo_env.errors import FaultError
from ludo_env.support.jit import Array

# Points that the next decision may well cost, though none so far did. Without that allowance, a
# few right answers would give an interval of no width.
SURPRISE = 5
MOST_POINTS = 100
COLUMNS = [
    *("number", "kind", "position", "die", "question"),
    *("reply", "pawn", "fault", "best", "points_lost"),
]


def mistakes_in(answers: Sequence[Answer], paper: Paper, forfeits: bool) -> Mistakes:
    """A fault costs what a random move does on average. If it `forfeits`, it costs everything."""
    in_place_of_a_pawn = FORFEIT if forfeits else ANY_PAWN
    pawns = [in_place_of_a_pawn if answer.fault else answer.pawn for answer in answers]
    return Mistakes(paper.states, np.array(pawns), paper.chances)


def rows_for_a_sheet(
    answers: Sequence[Answer], found: Mistakes, first_number: int
) -> list[list[object]]:
    """A row of `COLUMNS` for each answer."""
    rows: list[list[object]] = []
    for row, answer in enumerate(answers):
        position = found.states.position(row)
        die = int(found.states.die[row])
        question = prompt(found.states.rules(row), position, die)
        asked = [first_number + row, KINDS[found.kinds[row]], position, die, cell(question)]
        given = [cell(answer.reply or ""), answer.pawn, answer.fault]
        rows.append([*asked, *given, np.nanargmax(found.chances[row]), f"{found.points[row]:.4f}"])
    return rows


def _summary(found: Mistakes, rows: Array) -> dict[str, Any]:
    mean = Mean(SURPRISE)
    mean.add(found.points[rows])
    return {
        "decisions": mean.count,
        "points_per_decision": mean.value if mean.count else None,
        "interval": mean.interval(MOST_POINTS) if mean.count else None,
        "best_moves": float(found.are_best[rows].mean()) if mean.count else None,
    }


def _faults(answers: Sequence[Answer], paper: Paper) -> dict[str, Any]:
    """As an entry of an arena has them."""
    kinds = [answer.fault for answer in answers]
    rows = [row for row, kind in enumerate(kinds) if kind]
    return {
        "faults": {kind: kinds.count(kind) for kind in FaultError.KINDS},
        "first_faults": [
            {
                "kind": answers[row].fault,
                "message": answers[row].message,
                "position": str(paper.states.position(row)),
                "die": int(paper.states.die[row]),
            }
            for row in rows[:EXAMPLES]
        ],
    }


def _skill(points: float, dial: Sequence[float]) -> float:
    """Read off between the dial's scores, and beyond its ends along its mean slope."""
    skills = np.linspace(0, MAX_SKILL, len(dial))
    beyond = points - np.clip(points, dial[-1], dial[0])
    within = np.interp(points, dial[::-1], skills[::-1])
    return float(within - beyond * MAX_SKILL / (dial[0] - dial[-1]))


def score(
    answers: Sequence[Answer], paper: Paper, forfeits: bool, dial: Sequence[float]
) -> dict[str, Any]:
    """`dial` has this paper's scores of the dial's players, in even steps from skill 0 to 100."""
    found = mistakes_in(answers, paper, forfeits)
    whole = _summary(found, np.arange(len(answers)))
    fewest_points, most_points = whole["interval"]
    guesses = Mistakes(paper.states, np.full(len(answers), ANY_PAWN), paper.chances)
    errors = paper.errors[paper.errors > 0]  # the best move is at no distance from itself
    return {
        **whole,
        "skill": _skill(whole["points_per_decision"], dial),
        "skill_interval": [_skill(most_points, dial), _skill(fewest_points, dial)],
        "random_points": float(guesses.points.mean()),
        "kinds": {kind: _summary(found, found.kinds == KINDS.index(kind)) for kind in KINDS},
        "costliest": found.costliest(),
        **_faults(answers, paper),
        "seconds_per_move": float(np.mean([answer.seconds for answer in answers])),
        # The root mean square of the labels' standard errors.
        "label_noise": 100 * float(np.sqrt(np.square(errors).sum() / max(len(errors), 1))),
    }
