"""The board after one move: who stands where, who chases whom, and at what risk.

A pawn is `4 * seat + index` here, as in a row of `core`.
"""

import functools
from typing import NamedTuple

from ludo_cli.coach.hints import Choice, win_chances
from ludo_env import COLORS
from ludo_env.drawing import words
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, seen_by, square_of
from ludo_env.engine.rules import checked_state
from ludo_env.support.bits import members

NEAR = 12  # squares: two rolls


def tag(pawn: int) -> str:
    return words.tag(*divmod(pawn, 4))


class Chaser(NamedTuple):
    distance: int  # the yard lies 6 before the start square
    pawn: int


class Outcome:
    def __init__(self, choice: Choice, index: int) -> None:
        self.rules, self.mover = rules, turn = choice.rules, choice.position.turn
        self.before, self.story = checked_state(rules, choice.position), choice.stories[index]
        self.state, self.move = choice.after(index), self.story.move
        self.pawn = 4 * self.story.owner + index
        self.victims = [4 * seat + own for seat, own in self.story.victims]
        chances: list[float] = win_chances(rules, choice.position).tolist()
        # For each opposing seat: its side's share of the games that the mover does not win.
        self.rivalry = [chance / max(1 - chances[turn], 1e-9) for chance in chances]
        self.own, self.theirs = (
            [4 * seat + own for seat in members(seats) for own in range(rules.pawns)]
            for seats in (core.side(self.state, turn), core.opponents(self.state, turn))
        )

    @functools.cached_property
    def risks(self) -> dict[int, float]:
        """For each pawn of the mover's side: the chance of being hit where it stands."""
        seats = {seat: threats.risks(self.state, seat) for seat in {own >> 2 for own in self.own}}
        return {pawn: seats[pawn >> 2][pawn & 3] for pawn in self.own}

    @functools.cached_property
    def threats(self) -> dict[int, float]:
        """For each opposing pawn: the chance that the mover can hit it, if it stays there."""
        seats = members(core.opponents(self.state, self.mover))
        found = {seat: threats.hits(self.state, self.mover, seat) for seat in seats}
        return {pawn: found[pawn >> 2][pawn & 3] for pawn in self.theirs}

    def is_on_track(self, pawn: int) -> bool:
        return YARD < self.state[pawn] <= LAST

    def is_on_star(self, pawn: int) -> bool:
        return square_of(pawn >> 2, self.state[pawn]) & core.safe_squares(self.state) != 0

    def is_exposed(self, pawn: int) -> bool:
        return bool(threats.is_exposed(self.state, pawn >> 2, self.state[pawn]))

    def chasers(self, pawn: int) -> list[Chaser]:
        """The opposing pawns whose way leads over this one's square, the nearest first."""
        found = []
        for other in (self.theirs if pawn in self.own else self.own) * self.is_on_track(pawn):
            origin, place = self.state[other], seen_by(other >> 2, pawn >> 2, self.state[pawn])
            between = core.walls(self.state, other >> 2) % (1 << place) >> (origin + 1)
            if origin < place <= LAST and not between:
                found.append(Chaser(place + 6 if origin == YARD else place - origin, other))
        return sorted(found)

    def held_up(self, within: int) -> dict[int, tuple[int, int]]:
        """For each opposing pawn close behind a block of the side: how far, and a pawn in it."""
        blocked = core.side_blocks(self.state, self.mover)
        blocks = (pawn for pawn in self.own if square_of(pawn >> 2, self.state[pawn]) & blocked)
        return {
            chaser: (distance, pawn)
            for pawn in blocks
            for distance, chaser in self.chasers(pawn)
            if distance <= within and self.is_on_track(chaser)
        }

    def _stands(self, pawn: int) -> str:
        return f"{tag(pawn)} {'lands' if pawn == self.pawn else 'stays'}"

    def _lead_over(self, chaser: Chaser) -> str:
        distance, pawn = chaser
        if self.is_on_track(pawn):
            return f"{distance} ahead of {tag(pawn)}"
        return f"{'on' if distance == 6 else f'{distance - 6} past'} {COLORS[pawn >> 2]}'s start"

    def danger(self, pawn: int) -> str:
        """A sentence on how safe a pawn of the side is."""
        if not self.is_on_track(pawn):
            place = {YARD: "in the yard", HOME: "home"}.get(self.state[pawn], "safe in the column")
            return f"{tag(pawn)} is {place}."
        if not self.is_exposed(pawn):
            return f"{tag(pawn)} is safe {'on a star' if self.is_on_star(pawn) else 'in a block'}."
        if not self.risks[pawn]:
            return f"{tag(pawn)} is out of reach."
        risk = words.a_risk(self.risks[pawn])
        if not (chasers := self.chasers(pawn)):
            return f"{tag(pawn)} runs {risk}."
        near = [chaser for chaser in chasers[1:] if chaser.distance <= 6]
        leads = {chaser.distance: self._lead_over(chaser) for chaser in [*near[::-1], chasers[0]]}
        return (
            f"{self._stands(pawn)} {words.listed(map(leads.__getitem__, sorted(leads)))}: {risk}."
        )

    def threat(self, pawn: int) -> str:
        """A sentence on how the side chases an opposing pawn."""
        hunters = [chaser for chaser in self.chasers(pawn) if self.is_on_track(chaser.pawn)]
        chance = self.threats[pawn]
        to_hit = f"{words.a_risk(chance, 'chance')} to hit"
        if hunters and (chance or hunters[0].distance <= NEAR):
            chase = f"{self._stands(hunters[0].pawn)} {hunters[0].distance} behind {tag(pawn)}"
            return f"{chase}: {to_hit} it." if chance else f"{chase}."
        if chance:
            return f"You have {to_hit} {tag(pawn)}."
        return f"No pawn of yours is close behind {tag(pawn)}."
