"""When a move is costly, and why another was better."""

import functools
import re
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
# The reasons that are told account for a gap if they weigh this share of what tempts to the other
# move, and so many squares for each point. The first is below 1 since the weights are rough.
OUTWEIGHS = 0.6
SQUARES_A_POINT = 0.75
WORTH_TELLING = 1 / 2  # of the weightiest reason
TRIVIAL = 3  # squares: a reason that weighs less is told only if it is a capture, or is enough
NO_PLAIN_REASON = "No plain reason accounts for the gap."
ONLY_IN_PART = "That is only part of the gap."


class Explanation(NamedTuple):
    worse: str  # sentences on the worse move
    better: str  # on the better one, point for point
    why: str  # the conclusion
    principle: Principle | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    """Why one pawn's move is better than another's."""

    choice: Choice
    worse: int
    better: int

    @classmethod
    def against(cls, choice: Choice, pawn: int) -> "Lesson":
        """A pawn's move beside the best one."""
        return cls(choice, pawn, choice.best)

    @property
    def cost(self) -> float:
        return self.choice.chances[self.better] - self.choice.chances[self.worse]

    @functools.cached_property
    def _after_better(self) -> Outcome:
        return Outcome(self.choice, self.better)

    @functools.cached_property
    def _after_worse(self) -> Outcome:
        return Outcome(self.choice, self.worse)

    @functools.cached_property
    def _pros(self) -> list[Reason]:
        """The reasons that are told for the better move: the first, and a weighty second."""
        found = reasons(self._after_better, self._after_worse)
        heaviest = max((reason.weight for reason in found), default=0)
        if len(found) > 1 and found[1].weight >= WORTH_TELLING * heaviest:
            return found[:2]
        return found[:1]

    @functools.cached_property
    def _temptation(self) -> Reason | None:
        """What speaks most for the worse move."""
        return next(filter(_matters, reasons(self._after_worse, self._after_better)), None)

    @property
    def is_plain(self) -> bool:
        """Whether the reasons that are told account for the gap."""
        against = self._temptation.weight if self._temptation else 0
        needed = max(OUTWEIGHS * against, SQUARES_A_POINT * 100 * self.cost)
        return sum(pro.weight for pro in self._pros) > needed

    def _side_by_side(self, pros: Sequence[Reason | trial.Finding]) -> tuple[str, str]:
        """Whatever is said of one move is said of the other. The better one's own risk is, too."""
        better = self._after_better
        worse = self._after_worse
        pairs = [(pro.bad, pro.good) for pro in pros]  # of the worse move, and of the better
        if self._temptation:
            pairs.append((self._temptation.good, self._temptation.bad))
        if better.risks[better.pawn] >= DANGEROUS:
            pairs.append((worse.danger(better.pawn), better.danger(better.pawn)))
        pairs = list(dict.fromkeys(pairs))
        return " ".join(text for text, _ in pairs), " ".join(text for _, text in pairs)

    def _why(self, pro: Reason) -> str:
        flaw = f"Moving {self.choice.tag(self.worse)} {pro.flaw}"
        temptation = self._temptation
        # "Lets B2 through, though it chases B2" would be true, and would read as a contradiction.
        if temptation and _pawns_in(temptation.lure).isdisjoint(_pawns_in(pro.flaw)):
            return f"{flaw}, though it {temptation.lure}."
        return f"{flaw}."

    def _explanation(self, findings: Sequence[trial.Finding] = (), more: str = "") -> Explanation:
        """`more` is what to say of a rollout, where the plain reasons are not enough."""
        pros = self._pros if self.is_plain else list(filter(_matters, self._pros))
        sides = self._side_by_side([*pros, *findings])
        if not pros:
            return Explanation(*sides, f"{NO_PLAIN_REASON} {more}")
        why = self._why(pros[0])
        if self.is_plain:
            return Explanation(*sides, why, pros[0].principle)
        return Explanation(*sides, f"{why} {ONLY_IN_PART} {more}")

    @property
    def at_once(self) -> Explanation:
        """What can be said without waiting for a rollout."""
        is_played_out = "explained" in vars(self)  # where the cached property keeps it
        if self.is_plain or is_played_out:
            return self.explained
        return self._explanation(more="Playing both moves out...")

    @functools.cached_property
    def explained(self) -> Explanation:
        """Without a plain reason it plays both moves out, which may take some seconds."""
        if self.is_plain:
            return self._explanation()
        found = trial.findings(self.choice, self.better, self.worse)
        told = [
            finding for finding in found[:2] if finding.weight >= WORTH_TELLING * found[0].weight
        ]
        games = f"{trial.GAMES:,} games of {trial.rolls_of(self.choice)} rolls from each move"
        more = f"A rollout played {games}." if found else f"{games} show nothing more."
        return self._explanation(told, more)


def _pawns_in(text: str) -> set[str]:
    return set(re.findall(r"[RBGY][1-4]", text))


def _matters(reason: Reason) -> bool:
    return reason.is_capture or reason.weight >= TRIVIAL


def objection(session: Session, choice: Choice, pawn: int) -> Lesson | None:
    """To a costly move that a person is about to play. It is made once for each move."""
    this_roll = len(session.game.turns)
    taken_back = (undone for roll, undone in session.taken_back if roll == this_roll)
    insists = choice.first_alike(pawn) in map(choice.first_alike, taken_back)
    if insists or choice.cost(pawn) < COSTLY:
        return None
    return Lesson.against(choice, pawn)
