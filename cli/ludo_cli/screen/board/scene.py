"""What the board shows at one moment."""

from dataclasses import dataclass
from typing import NamedTuple

from ludo_cli.coach.hints import Choice
from ludo_cli.coach.tutor import Lesson
from ludo_env import Position, Rules
from ludo_env.drawing.grid import Cell, cell_of
from ludo_env.engine import core
from ludo_env.engine.position import Pawns

BETTER = "✓"
WORSE = "✗"
LANDING = "»"
WARNING = "!"
BETTER_COLOR = "#5fff87"
WORSE_COLOR = "#a8a8a8"


class Route(NamedTuple):
    """A pawn's move. Its landing square shows `sign`, if it has one."""

    seat: int
    pawn: int
    origin: int  # progress, like `target`
    target: int
    sign: str = ""  # `BETTER`, `WORSE` or the pawn's number

    @classmethod
    def of(cls, choice: Choice, pawn: int, sign: str = "") -> "Route":
        story = choice.stories[pawn]
        return cls(story.owner, pawn, story.move.origin, story.move.target, sign)

    @classmethod
    def numbered(cls, choice: Choice, pawn: int) -> "Route":
        return cls.of(choice, pawn, str(pawn + 1))

    @classmethod
    def played(cls, position: Position, die: int, pawn: int) -> "Route":
        origin = (position.pawns[position.owner] or ())[pawn]
        return cls(position.owner, pawn, origin, core.landing(origin, die))

    @property
    def cells(self) -> list[Cell]:
        return [cell_of(self.seat, self.pawn, at) for at in range(self.origin, self.target + 1)]


@dataclass(frozen=True)
class Scene:
    """In an animation, `pawns` need not be a position that can occur."""

    rules: Rules
    pawns: Pawns
    turn: int | None = None
    trails: tuple[Route, ...] = ()  # drawn step by step: the last moves, or the cursor's
    offers: tuple[Route, ...] = ()  # the different moves that a click can play
    cursor: int | None = None  # the pawn of the one offer whose landing is shown; None for all
    marks: tuple[Route, ...] = ()  # landings that are only shown
    selected: tuple[int, int] | None = None  # the seat and index of a pawn that is being placed
    dangers: frozenset[Cell] = frozenset()
    burst: tuple[Cell, str] | None = None  # where, and "capture" or "homecoming"

    @classmethod
    def of(cls, rules: Rules, position: Position, *trails: Route) -> "Scene":
        return cls(rules, position.pawns, None if position.winners else position.turn, trails)

    @classmethod
    def teaching(cls, lesson: Lesson, was_wrong: bool = True) -> "Scene":
        choice = lesson.choice
        routes = [Route.of(choice, lesson.worse, WORSE)] if was_wrong else []
        routes.append(Route.of(choice, lesson.better, BETTER))
        return cls.of(choice.rules, choice.position, *routes)

    @property
    def landings(self) -> list[Route]:
        """The offers whose landing squares are shown."""
        return [offer for offer in self.offers if self.cursor in (None, offer.pawn)]
