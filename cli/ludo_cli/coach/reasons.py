"""The plain reasons why one move is better than another.

Each function compares two moves on one count, and gives a reason wherever the first is ahead.
A weight is a rough worth in squares, set by a fit to Hard's choices. It only decides which reasons
are told, and no lesson shows it. A reason cites a principle only where the first move follows that,
and the other breaks it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ludo_cli.coach.guide import Principle
from ludo_cli.coach.hints import DANGEROUS
from ludo_cli.coach.outcome import NEAR, REACH, Outcome, owner_of, tag
from ludo_env import COLORS
from ludo_env.drawing import words
from ludo_env.engine import core
from ludo_env.engine.board import HOME, LAST, YARD, seen_by

RESTART = 15  # what a captured pawn loses besides its squares: the wait for a 6
# What these are worth, as shares of a pawn's stake:
CHASED = 0.04
HUNTING = 0.15
ON_STAR = 0.12
PAST_A_YARD = 0.05
# And these, in squares:
NEW_PAWN = 25
WASTED_SQUARE = 2
ROLL = 5
HOLD_UP = 2  # for each pawn behind a block
SHUT_IN = 60  # more, if those are all that a rival has left to move


class Reason(NamedTuple):
    weight: float
    principle: Principle | None
    good: str  # a sentence on the move that is ahead
    bad: str  # the same of the other move
    lure: str  # what the first does, after "Moving R1"
    flaw: str  # what the second does, likewise
    is_capture: bool = False


Reasons = Iterator[Reason]


def _squares(number: int) -> str:
    return "1 square" if number == 1 else f"{number} squares"


def _entry_faces(state: list[int]) -> int:
    """How many faces bring a pawn out."""
    return core.entry_faces(state).bit_count()


def _stake(state: list[int], pawn: int) -> float:
    """What a pawn loses if it is captured, in squares."""
    return state[pawn] + RESTART / _entry_faces(state)


def _prize(outcome: Outcome, pawn: int) -> float:
    """What an opposing pawn's capture is worth. A rival who is far behind matters little."""
    return _stake(outcome.before, pawn) * outcome.rivalry[owner_of(pawn)]


def _pressure(outcome: Outcome, pawn: int) -> float:
    """How closely a pawn is chased, in the turns to come."""
    distances = {chaser.distance for chaser in outcome.chasers(pawn)}
    return sum(math.exp(-distance / NEAR) for distance in distances)


def _only_if(fits: object, principle: Principle) -> Principle | None:
    return principle if fits else None


def _stops_in_reach(outcome: Outcome) -> bool:
    """Whether the pawn that moved is at risk, one to six squares ahead of an opponent."""
    close = (chaser for chaser in outcome.chasers(outcome.pawn) if chaser.distance <= REACH)
    return outcome.risks[outcome.pawn] > 0 and any(
        outcome.is_on_track(chaser.pawn) for chaser in close
    )


def _passes_a_yard(outcome: Outcome) -> list[int]:
    """The opponents whose start square the move passes, while their yard has pawns."""
    seats = sorted({owner_of(pawn) for pawn in outcome.theirs if outcome.state[pawn] == YARD})
    passed = range(max(outcome.move.origin, 0) + 1, outcome.move.target)
    return [seat for seat in seats if seen_by(outcome.story.owner, seat, 0) in passed]


def _runs_past(outcome: Outcome) -> list[int]:
    """The opposing pawns that the move overtakes."""
    passed = range(outcome.move.origin + 1, min(outcome.move.target, LAST + 1))
    return [
        pawn
        for pawn in outcome.theirs
        if outcome.is_on_track(pawn)
        and seen_by(outcome.story.owner, owner_of(pawn), outcome.state[pawn]) in passed
    ]


def _way_to_safety(one: Outcome, other: Outcome, pawn: int) -> Principle | None:
    """The principle by which a pawn is safer after the first move."""
    if pawn == other.pawn and _stops_in_reach(other) and not _stops_in_reach(one):
        return Principle.REACH
    if pawn == one.pawn and one.move.leaves_track:
        return _only_if(other.risks[pawn] and not other.move.leaves_track, Principle.COLUMN)
    if one.is_on_track(pawn) and one.is_on_star(pawn):
        leaves_a_star = one.story.starts_safe and not one.move.lands_safe
        return _only_if(not leaves_a_star and not other.move.lands_safe, Principle.STAR)
    return _only_if(one.story.forms_block and not other.story.forms_block, Principle.BLOCK)


def _capture(one: Outcome, other: Outcome) -> Reasons:
    def worth(outcome: Outcome) -> float:
        return sum(_prize(outcome, pawn) for pawn in outcome.victims)

    def sentence(outcome: Outcome) -> str:
        if not outcome.victims:
            return f"{tag(outcome.pawn)} captures nothing."
        lost = sum(outcome.before[pawn] for pawn in outcome.victims)
        back = f"back {_squares(lost)}" if lost else "back"
        return f"{tag(outcome.pawn)} sends {words.victims(outcome.story)} {back} to the yard."

    gain = worth(one) - worth(other)
    if gain > 0:
        victims = words.victims(one.story)
        yield Reason(
            weight=gain,
            principle=_only_if(not other.victims, Principle.CAPTURE),
            good=sentence(one),
            bad=sentence(other),
            lure=f"captures {victims}",
            flaw=f"lets {victims} get away",
            is_capture=True,
        )


def _coming_out(one: Outcome, other: Outcome) -> Reasons:
    def running(outcome: Outcome) -> str:
        pawns = (pawn for pawn in outcome.ours if owner_of(pawn) == outcome.story.owner)
        count = sum(map(outcome.is_on_track, pawns))
        return f"{words.count(count, 'pawn')} on the track."

    if not one.move.comes_out or other.move.comes_out:
        return
    name = tag(one.pawn)
    faces = _entry_faces(one.state)
    if faces == 1:
        waits = "waits for another 6"
        flaw = "spends a 6, which comes once in six rolls"
    elif faces == 2:
        waits = "waits for a 1 or a 6"
        flaw = "spends a way out, which comes once in three rolls"
    else:
        waits = "waits in the yard"
        flaw = f"keeps {name} out of play"
    yield Reason(
        weight=NEW_PAWN / faces,
        principle=Principle.COME_OUT,
        good=f"{name} comes out: {running(one)}",
        bad=f"{name} {waits}: {running(other)}",
        lure=f"brings {name} out",
        flaw=flaw,
    )


def _likely_loss(outcome: Outcome, pawn: int) -> float:
    """Of a pawn of the mover's side, in squares. Below 0 where it rests on a star, chased."""
    share = outcome.risks[pawn]
    if outcome.move.rolls_again:  # another roll may yet save it
        share /= 2
    if outcome.is_exposed(pawn):
        share += CHASED * _pressure(outcome, pawn)
    if outcome.is_on_star(pawn) and outcome.chasers(pawn):
        share -= ON_STAR
    return share * _stake(outcome.state, pawn)


def _safety(one: Outcome, other: Outcome) -> Reasons:
    for pawn in one.ours:
        gain = _likely_loss(other, pawn) - _likely_loss(one, pawn)
        risk = other.risks[pawn]
        is_safer = gain > 0 and other.is_exposed(pawn) and one.risks[pawn] <= risk
        is_sheltered = not one.is_exposed(pawn)
        is_out_of_reach_anyway = not is_sheltered and not risk
        if not is_safer or is_out_of_reach_anyway:
            continue
        name = tag(pawn)
        if is_sheltered and risk < DANGEROUS:
            lure = f"shelters {name}"
            flaw = f"leaves {name} without shelter"
        else:
            progress = other.state[pawn]
            lure = f"keeps {name} safer"
            flaw = f"risks {name}'s {progress} squares" if progress > 1 else f"exposes {name}"
        yield Reason(
            weight=gain,
            principle=_way_to_safety(one, other, pawn),
            good=one.danger(pawn),
            bad=other.danger(pawn),
            lure=lure,
            flaw=flaw,
        )


def _hope(outcome: Outcome, pawn: int) -> float:
    """The share of an opposing pawn's prize that the mover may expect, next roll or later."""
    soon = outcome.hit_chances[pawn]
    if outcome.move.rolls_again:  # before the pawn can flee
        soon *= 2
    return soon + HUNTING * _pressure(outcome, pawn)


def _threat(one: Outcome, other: Outcome) -> Reasons:
    for pawn in {*one.theirs} - {*one.victims, *other.victims}:
        gain = (_hope(one, pawn) - _hope(other, pawn)) * _prize(one, pawn)
        chance = one.hit_chances[pawn]
        is_chased = chance or any(chaser.distance <= NEAR for chaser in one.chasers(pawn))
        is_let_off = other.hit_chances[pawn] <= chance / 2
        if gain > 0 and is_chased and is_let_off:
            stays_behind = chance and pawn in _runs_past(other) and not _runs_past(one)
            yield Reason(
                weight=gain,
                principle=_only_if(stays_behind, Principle.HUNT),
                good=one.threat(pawn),
                bad=other.threat(pawn),
                lure=f"chases {tag(pawn)}",
                flaw=f"lets {tag(pawn)} off",
            )


def _ambush(one: Outcome, other: Outcome) -> Reasons:
    """Past an opponent's start square, a pawn is chased by all that come out there."""
    name = tag(other.pawn)
    move = other.move
    for seat in {owner_of(pawn) for pawn in one.theirs}:
        start = seen_by(other.story.owner, seat, 0)
        # In the yard, or on the start square.
        waiting = sum(other.state[pawn] <= 0 for pawn in one.theirs if owner_of(pawn) == seat)
        if waiting and YARD < move.origin < start < move.target:
            color = COLORS[seat]
            followers = words.count(waiting, "pawn")
            lies_in_wait = seat in _passes_a_yard(other) and not _passes_a_yard(one)
            yield Reason(
                weight=PAST_A_YARD * waiting * _stake(one.state, other.pawn),
                principle=_only_if(lies_in_wait, Principle.AMBUSH),
                good=f"{name} stays {start - move.origin} before {color}'s start.",
                bad=f"{name} passes {color}'s start, with {followers} to follow.",
                lure=f"keeps {name} in wait",
                flaw=f"turns {name} from hunter to hunted",
            )


def _block(one: Outcome, other: Outcome) -> Reasons:
    barriers = one.held_up()
    stopped_anyway = {*other.held_up(), *other.victims}
    held = [pawn for pawn in barriers if pawn not in stopped_anyway]
    if not held:
        return
    nearest = min(held, key=lambda pawn: barriers[pawn])
    distance, blocker = barriers[nearest]
    rival = owner_of(nearest)
    in_play = [
        pawn for pawn in one.theirs if owner_of(pawn) == rival and YARD < one.state[pawn] < HOME
    ]
    share_held = sum(pawn in held for pawn in in_play) / len(in_play)
    shutting_in = SHUT_IN * share_held**2 * one.rivalry[rival] / distance**0.5
    name = tag(nearest)
    yield Reason(
        weight=HOLD_UP * len(held) + shutting_in,
        principle=_only_if(one.story.forms_block and not other.story.forms_block, Principle.BLOCK),
        good=f"{tag(blocker)}'s block stands {distance} ahead of {name}.",
        bad=f"{name} meets no block of yours for {NEAR} squares.",
        lure=f"holds {name} up",
        flaw=f"lets {name} through",
    )


def _column(one: Outcome, other: Outcome) -> Reasons:
    """Where home needs the exact roll, one square of the column is as good as another."""

    def gained(outcome: Outcome) -> int:
        return max(min(outcome.move.target, LAST + 1) - outcome.move.origin, 0)

    wasted = gained(one) - gained(other)
    is_idle = other.move.origin > LAST or LAST < other.move.target < HOME
    if one.rules.exact_home and wasted > 0 and is_idle and not one.move.comes_out:
        if other.move.comes_home:
            bad = f"{tag(other.pawn)} comes home, but was safe already."
        else:
            bad = f"{tag(other.pawn)} goes up the column, and still needs an exact roll."
        yield Reason(
            weight=WASTED_SQUARE * wasted,
            principle=_only_if(other.move.origin > LAST, Principle.TRACK),
            good=f"{tag(one.pawn)} gains {_squares(gained(one))} on the track.",
            bad=bad,
            lure="gains ground",
            flaw=f"wastes {_squares(wasted)} of the roll",
        )


def _another_roll(one: Outcome, other: Outcome) -> Reasons:
    if one.move.rolls_again and not other.move.rolls_again:
        yield Reason(
            weight=ROLL,
            principle=Principle.AGAIN,
            good="You roll again.",
            bad="Your turn ends.",
            lure="earns a roll",
            flaw="gives up a free roll",
        )


BESIDE_CAPTURES = _coming_out, _safety, _threat, _ambush, _block, _column, _another_roll


def reasons(one: Outcome, other: Outcome) -> list[Reason]:
    """All that speaks for the first move: any capture, and then the weightiest."""
    found = (reason for compare in BESIDE_CAPTURES for reason in compare(one, other))
    telling = [reason for reason in found if reason.good != reason.bad]
    telling.sort(key=lambda reason: (reason.weight, reason.good), reverse=True)
    return [*_capture(one, other), *telling]
