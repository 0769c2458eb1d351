"""The board after one move: who stands where, who chases whom, and at what risk.

A pawn is `4 * seat + index` here, as in a row of `core`.
"""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from ludo_cli.coach.hints import Choice, win_chances
from ludo_env import COLORS
from ludo_env.drawing import words
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, seen_by, square_of
from ludo_env.engine.rules import checked_state
from ludo_env.support.bits import members

REACH = 6  # squares: one roll
NEAR = 12  # squares: two rolls
YARD_DISTANCE = 6  # the yard counts as so many squares before the start square


def owner_of(pawn: int) -> int:
    return pawn // 4


def tag(pawn: int) -> str:
    return words.tag(*divmod(pawn, 4))


class Chaser(NamedTuple):
    distance: int  # to the pawn that it chases
    pawn: int


class Barrier(NamedTuple):
    """A block in a pawn's way."""

    distance: int
    pawn: int  # one of those that form it


class Outcome:
    def __init__(self, choice: Choice, index: int) -> None:
        """`index` is the pawn that moves, from 0 to 3 as in a `Choice`."""
        self.rules = choice.rules
        self.mover = choice.position.turn
        self.story = choice.stories[index]
        self.move = self.story.move
        self.pawn = 4 * self.story.owner + index  # the one that moved
        self.victims = [4 * seat + victim for seat, victim in self.story.victims]
        self.before = checked_state(choice.rules, choice.position)
        self.state = choice.after(index)
        self.ours = self._pawns_of(members(core.side(self.state, self.mover)))
        self.theirs = self._pawns_of(members(core.opponents(self.state, self.mover)))

        chances: list[float] = win_chances(choice.rules, choice.position).tolist()
        chance_to_lose = max(1 - chances[self.mover], 1e-9)
        # For each opposing seat: its side's share of the games that the mover does not win.
        self.rivalry = [chance / chance_to_lose for chance in chances]

    def _pawns_of(self, seats: Iterable[int]) -> list[int]:
        return [4 * seat + index for seat in seats for index in range(self.rules.pawns)]

    @functools.cached_property
    def risks(self) -> dict[int, float]:
        """For each pawn of the mover's side: the chance of being hit where it stands."""
        seats = members(core.side(self.state, self.mover))
        by_seat = {seat: threats.risks(self.state, seat) for seat in seats}
        return {pawn: by_seat[owner_of(pawn)][pawn % 4] for pawn in self.ours}

    @functools.cached_property
    def hit_chances(self) -> dict[int, float]:
        """For each opposing pawn: the chance that the mover can hit it, if it stays there."""
        seats = members(core.opponents(self.state, self.mover))
        by_seat = {seat: threats.hits(self.state, self.mover, seat) for seat in seats}
        return {pawn: by_seat[owner_of(pawn)][pawn % 4] for pawn in self.theirs}

    def _stands_on(self, pawn: int, squares: int) -> bool:
        return square_of(owner_of(pawn), self.state[pawn]) & squares != 0

    def is_on_track(self, pawn: int) -> bool:
        return YARD < self.state[pawn] <= LAST

    def is_on_star(self, pawn: int) -> bool:
        """A safe start square counts as one."""
        return self._stands_on(pawn, core.safe_squares(self.state))

    def is_exposed(self, pawn: int) -> bool:
        """On the track without shelter, whether or not anybody is near."""
        return bool(threats.is_exposed(self.state, owner_of(pawn), self.state[pawn]))

    def _is_walled_off(self, pawn: int, target: int) -> bool:
        """Whether an opposing block stands between a pawn and its progress `target`."""
        walls_before_target = core.walls(self.state, owner_of(pawn)) & ((1 << target) - 1)
        return walls_before_target >> (self.state[pawn] + 1) != 0

    def chasers(self, pawn: int) -> list[Chaser]:
        """This one's opponents whose way leads over its square, the nearest first."""
        if not self.is_on_track(pawn):
            return []
        found = []
        for other in self.theirs if pawn in self.ours else self.ours:
            origin = self.state[other]
            target = seen_by(owner_of(other), owner_of(pawn), self.state[pawn])
            if origin < target <= LAST and not self._is_walled_off(other, target):
                distance = target + YARD_DISTANCE if origin == YARD else target - origin
                found.append(Chaser(distance, other))
        return sorted(found)

    def held_up(self) -> dict[int, Barrier]:
        """For each opposing pawn that is `NEAR` behind a block of the mover's side: that block."""
        blocks = core.side_blocks(self.state, self.mover)
        in_blocks = (pawn for pawn in self.ours if self._stands_on(pawn, blocks))
        return {
            chaser.pawn: Barrier(chaser.distance, pawn)
            for pawn in in_blocks
            for chaser in self.chasers(pawn)
            if chaser.distance <= NEAR and self.is_on_track(chaser.pawn)
        }

    def _lands_or_stays(self, pawn: int) -> str:
        return f"{tag(pawn)} {'lands' if pawn == self.pawn else 'stays'}"

    def _lead_over(self, chaser: Chaser) -> str:
        if self.is_on_track(chaser.pawn):
            return f"{chaser.distance} ahead of {tag(chaser.pawn)}"
        start = f"{COLORS[owner_of(chaser.pawn)]}'s start"
        past = chaser.distance - YARD_DISTANCE
        return f"{past} past {start}" if past else f"on {start}"

    def _leads_over(self, chasers: list[Chaser]) -> str:
        """The nearest, and all within one roll; but only one for each distance."""
        nearest, *others = chasers
        leads = {nearest.distance: self._lead_over(nearest)}
        for chaser in others:
            if chaser.distance <= REACH and chaser.distance not in leads:
                leads[chaser.distance] = self._lead_over(chaser)
        return words.listed(leads.values())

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
        return f"{self._lands_or_stays(pawn)} {self._leads_over(chasers)}: {risk}."

    def threat(self, pawn: int) -> str:
        """A sentence on how the side chases an opposing pawn."""
        hunters = [chaser for chaser in self.chasers(pawn) if self.is_on_track(chaser.pawn)]
        chance = self.hit_chances[pawn]
        to_hit = f"{words.a_risk(chance, 'chance')} to hit"
        if hunters and (chance or hunters[0].distance <= NEAR):
            distance, hunter = hunters[0]
            chase = f"{self._lands_or_stays(hunter)} {distance} behind {tag(pawn)}"
            return f"{chase}: {to_hit} it." if chance else f"{chase}."
        if chance:
            return f"You have {to_hit} {tag(pawn)}."
        return f"No pawn of yours is close behind {tag(pawn)}."
