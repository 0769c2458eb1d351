"""A board that a person sets up. Until they are done, it need not be a position that can occur."""

from dataclasses import dataclass, replace

from ludo_cli.session.lineup import clockwise
from ludo_env import Position, Rules
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.position import Pawns, position_text
from ludo_env.engine.rules import running


@dataclass(frozen=True)
class Setup:
    rules: Rules
    pawns: Pawns
    turn: int
    sixes: int = 0
    die: int | None = None

    @classmethod
    def of(cls, rules: Rules, position: Position, die: int | None = None) -> "Setup":
        return cls(rules, position.pawns, position.turn, position.sixes, die)

    @property
    def seats(self) -> list[int]:
        return [seat for seat, progresses in enumerate(self.pawns) if progresses]

    def __str__(self) -> str:
        return position_text(self.pawns, self.turn, self.sixes, self.rules.teams)

    def position(self) -> Position:
        """Raises a `LudoError` that says why no game can go on from here."""
        return running(self.rules, Position(self.pawns, self.turn, self.sixes, self.rules.teams))

    def _with(self, seat: int, progresses: tuple[int, ...] | None) -> "Setup":
        return replace(self, pawns=(*self.pawns[:seat], progresses, *self.pawns[seat + 1 :]))

    def progress(self, seat: int, pawn: int) -> int:
        return (self.pawns[seat] or (YARD,) * 4)[pawn]

    def placing(self, seat: int, pawn: int, progress: int) -> "Setup":
        """An empty seat joins the game."""
        progresses = list(self.pawns[seat] or self.rules.start(4).pawns[seat] or ())
        progresses[pawn] = min(max(progress, YARD), HOME)
        return self._with(seat, tuple(progresses))

    def without(self, seat: int) -> "Setup":
        fewer = self._with(seat, None)
        return fewer.next_turn() if seat == self.turn else fewer

    def next_turn(self) -> "Setup":
        return replace(self, turn=clockwise(self.turn + 1, self.seats)[0], sixes=0)

    def under(self, rules: Rules) -> "Setup":
        """Pawns that the rules add begin in the yard, and teams fill every seat."""
        kept = min(rules.pawns, self.rules.pawns)
        pawns: list[tuple[int, ...] | None] = []
        for placed, at_start in zip(self.pawns, rules.start(4).pawns, strict=True):
            if placed and at_start:
                pawns.append(placed[:kept] + at_start[kept:])
            elif rules.teams:
                pawns.append(at_start)
            else:
                pawns.append(None)
        return replace(self, rules=rules, pawns=tuple(pawns), sixes=0)
