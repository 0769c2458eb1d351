"""When a move is costly, and why another was better."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ludo_cli.coach import trial
from ludo_cli.coach.guide import Principle
from ludo_cli.coach.hints import DANGEROUS, Choice
from ludo_cli.coach.outcome import Outcome
from ludo_cli.coach.reasons import Reason, reasons
from ludo_cli.session.session import Session

COSTLY = 0.015  # of win chance: the tutor speaks up, and the move becomes a puzzle
SLIGHT = 0.005  # smaller differences are within the coach's own error
# Plain reasons account for a gap if they weigh this share of those against, and so many squares
# for each point. The first is below 1 since the weights are rough.
OUTWEIGHS, SQUARES_A_POINT = 0.6, 0.5
WORTH_TELLING = 1 / 2  # of the weightiest reason
TEMPTING = 3  # squares
NO_PLAIN_REASON = "No plain reason accounts for the gap."


class Explanation(NamedTuple):
    worse: str  # the two moves, on the same terms
    better: str
    why: str
    principle: Principle | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    choice: Choice
    worse: int
    better: int

    @classmethod
    def against(cls, choice: Choice, pawn: int) -> "Lesson":
        return cls(choice, pawn, choice.best)

    @property
    def cost(self) -> float:
        return self.choice.chances[self.better] - self.choice.chances[self.worse]

    @functools.cached_property
    def _outcomes(self) -> tuple[Outcome, Outcome]:
        return Outcome(self.choice, self.better), Outcome(self.choice, self.worse)

    @functools.cached_property
    def _reasons(self) -> tuple[list[Reason], list[Reason]]:
        """For the better move, and for the worse."""
        return reasons(*self._outcomes), reasons(*self._outcomes[::-1])

    @property
    def is_plain(self) -> bool:
        pros, cons = (sum(reason.weight for reason in own) for own in self._reasons)
        return pros > max(OUTWEIGHS * cons, SQUARES_A_POINT * 100 * self.cost)

    @property
    def _lure(self) -> Reason | None:
        """What makes the worse move tempting."""
        return next((con for con in self._reasons[1] if con.weight >= TEMPTING), None)

    def _side_by_side(self, pros: Sequence[Reason | trial.Finding]) -> tuple[str, str]:
        """Whatever is said of one move is said of the other. The better one's own risk is, too."""
        (better, worse), lure = self._outcomes, self._lure
        pairs = [*([(lure.good, lure.bad)] if lure else []), *((pro.bad, pro.good) for pro in pros)]
        if better.risks[better.pawn] >= DANGEROUS:
            pairs.append((worse.danger(better.pawn), better.danger(better.pawn)))
        first, second = (" ".join(pair[side] for pair in dict.fromkeys(pairs)) for side in (0, 1))
        return first, second

    @property
    def at_once(self) -> Explanation:
        """What can be said without waiting for a rollout."""
        if self.is_plain or "explained" in vars(self):
            return self.explained
        return Explanation(*self._side_by_side([]), f"{NO_PLAIN_REASON} Playing both moves out...")

    @functools.cached_property
    def explained(self) -> Explanation:
        if not self.is_plain:
            return self._played_out()
        main, *others = self._reasons[0]
        more = [pro for pro in others[:1] if pro.weight >= WORTH_TELLING * main.weight]
        does = f"{self._lure.lure}, but " if self._lure else ""
        why = f"Moving {self.choice.tag(self.worse)} {does}{main.flaw}."
        return Explanation(*self._side_by_side([main, *more]), why, main.principle)

    def _played_out(self) -> Explanation:
        found = trial.findings(self.choice, self.better, self.worse)
        told = [own for own in found[:2] if own.weight >= WORTH_TELLING * found[0].weight]
        pros = [pro for pro in self._reasons[0][:1] if pro.weight >= TEMPTING]
        games = f"{trial.GAMES:,} games of {trial.rolls_of(self.choice)} rolls from each move"
        why = f"A rollout played {games}." if found else f"Nor do {games} show one."
        return Explanation(*self._side_by_side([*pros, *told]), f"{NO_PLAIN_REASON} {why}")


def objection(session: Session, choice: Choice, pawn: int) -> Lesson | None:
    """To a costly move that a person is about to play. It is made only once."""
    heard = (undone for roll, undone in session.taken_back if roll == len(session.game.turns))
    insists = choice.first_alike(pawn) in map(choice.first_alike, heard)
    return None if insists or choice.cost(pawn) < COSTLY else Lesson.against(choice, pawn)
