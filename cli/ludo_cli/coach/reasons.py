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
from ludo_cli.coach.outcome import NEAR, Outcome, tag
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
    return f"{number} square{'s' * (number != 1)}"


def _stake(state: list[int], pawn: int) -> float:
    return state[pawn] + RESTART / core.entry_faces(state).bit_count()


def _prize(outcome: Outcome, pawn: int) -> float:
    """What an opposing pawn's capture is worth. A rival who is far behind matters little."""
    return _stake(outcome.before, pawn) * outcome.rivalry[pawn >> 2]


def _pressure(outcome: Outcome, pawn: int) -> float:
    """How closely a pawn is chased, in the turns to come."""
    return sum(math.exp(-distance / NEAR) for distance in {d for d, _ in outcome.chasers(pawn)})


def _only_if(fits: object, principle: Principle) -> Principle | None:
    return principle if fits else None


def _stops_in_reach(outcome: Outcome) -> bool:
    """Whether the pawn that moved is at risk, one to six squares ahead of an opponent."""
    close = (chaser for chaser in outcome.chasers(outcome.pawn) if chaser.distance <= 6)
    return outcome.risks[outcome.pawn] > 0 and any(
        outcome.is_on_track(chaser.pawn) for chaser in close
    )


def _passes_a_yard(outcome: Outcome) -> list[int]:
    """The opponents whose start square the move passes, while their yard has pawns."""
    seats = sorted({pawn >> 2 for pawn in outcome.theirs if outcome.state[pawn] == YARD})
    passed = range(max(outcome.move.origin, 0) + 1, outcome.move.target)
    return [seat for seat in seats if seen_by(outcome.story.owner, seat, 0) in passed]


def _runs_past(outcome: Outcome) -> list[int]:
    """The opposing pawns that the move overtakes."""
    passed = range(outcome.move.origin + 1, min(outcome.move.target, LAST + 1))
    on_the_track = filter(outcome.is_on_track, outcome.theirs)
    owner = outcome.story.owner
    return [
        pawn for pawn in on_the_track if seen_by(owner, pawn >> 2, outcome.state[pawn]) in passed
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
    def told(outcome: Outcome) -> str:
        if not outcome.victims:
            return f"{tag(outcome.pawn)} captures nothing."
        lost = sum(outcome.before[pawn] for pawn in outcome.victims)
        how_far = f"{_squares(lost)} " * bool(lost)
        return f"{tag(outcome.pawn)} sends {whom(outcome)} back {how_far}to the yard."

    def whom(outcome: Outcome) -> str:
        return words.victims(outcome.story)

    more, less = (
        sum(_prize(outcome, pawn) for pawn in outcome.victims) for outcome in (one, other)
    )
    if more > less:
        lure, flaw = f"captures {whom(one)}", f"lets {whom(one)} get away"
        principle = _only_if(not other.victims, Principle.CAPTURE)
        yield Reason(more - less, principle, told(one), told(other), lure, flaw, is_capture=True)


def _coming_out(one: Outcome, other: Outcome) -> Reasons:
    def running(outcome: Outcome) -> str:
        count = sum(outcome.is_on_track(pawn) for pawn in outcome.own if pawn >> 2 == one.pawn >> 2)
        return f"{words.count(count, 'pawn')} on the track."

    if one.move.comes_out and not other.move.comes_out:
        name, faces = tag(one.pawn), core.entry_faces(one.state).bit_count()
        wait, flaw = {
            1: ("for another 6", "spends a 6, which comes once in six rolls"),
            2: ("for a 1 or a 6", "spends a way out, which comes once in three rolls"),
        }.get(faces, ("in the yard", f"keeps {name} out of play"))
        told = f"{name} comes out: {running(one)}", f"{name} waits {wait}: {running(other)}"
        yield Reason(NEW_PAWN / faces, Principle.COME_OUT, *told, f"brings {name} out", flaw)


def _safety(one: Outcome, other: Outcome) -> Reasons:
    def at_stake(outcome: Outcome, pawn: int) -> float:
        risk = outcome.risks[pawn] / (1 + outcome.move.rolls_again)  # another roll may yet save it
        later = CHASED * _pressure(outcome, pawn) if outcome.is_exposed(pawn) else 0
        rests = outcome.is_on_star(pawn) and outcome.chasers(pawn)
        return (risk + later - ON_STAR * bool(rests)) * _stake(outcome.state, pawn)

    for pawn in one.own:
        good, bad, name = one.danger(pawn), other.danger(pawn), tag(pawn)
        gain = at_stake(other, pawn) - at_stake(one, pawn)
        if gain > 0 and other.is_exposed(pawn) and one.risks[pawn] <= other.risks[pawn]:
            principle = _way_to_safety(one, other, pawn)
            lost, lure = other.state[pawn], f"keeps {name} safer"
            flaw = f"risks {name}'s {lost} squares" if lost > 1 else f"exposes {name}"
            is_sheltered = not one.is_exposed(pawn)
            if not other.risks[pawn] or (is_sheltered and other.risks[pawn] < DANGEROUS):
                lure, flaw = f"shelters {name}", f"leaves {name} without shelter"
            if not (is_sheltered or other.risks[pawn]):
                continue  # both are out of reach
            yield Reason(gain, principle, good, bad, lure, flaw)


def _threat(one: Outcome, other: Outcome) -> Reasons:
    def hope(outcome: Outcome, pawn: int) -> float:
        return outcome.threats[pawn] * (1 + outcome.move.rolls_again) + HUNTING * _pressure(
            outcome, pawn
        )

    for pawn in {*one.theirs} - {*one.victims, *other.victims}:
        gain, name = (hope(one, pawn) - hope(other, pawn)) * _prize(one, pawn), tag(pawn)
        is_chased = one.threats[pawn] or any(distance <= NEAR for distance, _ in one.chasers(pawn))
        is_let_off = other.threats[pawn] <= one.threats[pawn] / 2
        if gain > 0 and is_chased and is_let_off:
            told = one.threat(pawn), other.threat(pawn)
            fits = one.threats[pawn] and pawn in _runs_past(other) and not _runs_past(one)
            principle = _only_if(fits, Principle.HUNT)
            yield Reason(gain, principle, *told, f"chases {name}", f"lets {name} off")


def _ambush(one: Outcome, other: Outcome) -> Reasons:
    """Past an opponent's start square, a pawn is chased by all that come out there."""
    name, move = tag(other.pawn), other.move
    for seat in {pawn >> 2 for pawn in one.theirs}:
        start, color = seen_by(other.story.owner, seat, 0), COLORS[seat]
        waiting = sum(other.state[pawn] <= 0 for pawn in one.theirs if pawn >> 2 == seat)
        if waiting and YARD < move.origin < start < move.target:
            good = f"{name} stays {start - move.origin} before {color}'s start."
            bad = f"{name} passes {color}'s start, with {words.count(waiting, 'pawn')} to follow."
            weight = PAST_A_YARD * waiting * _stake(one.state, other.pawn)
            lure, flaw = f"keeps {name} in wait", f"turns {name} from hunter to hunted"
            fits = seat in _passes_a_yard(other) and not _passes_a_yard(one)
            yield Reason(weight, _only_if(fits, Principle.AMBUSH), good, bad, lure, flaw)


def _block(one: Outcome, other: Outcome) -> Reasons:
    held, also = one.held_up(NEAR), other.held_up(NEAR)
    if freed := [pawn for pawn in held if pawn not in also and pawn not in other.victims]:
        pawn = min(freed, key=held.__getitem__)
        distance, by = held[pawn]
        good = f"{tag(by)}'s block stands {distance} ahead of {tag(pawn)}."
        bad = f"{tag(pawn)} meets no block of yours for {NEAR} squares."
        lure, flaw = f"holds {tag(pawn)} up", f"lets {tag(pawn)} through"
        rivals = [rival for rival in one.theirs if rival >> 2 == pawn >> 2]
        can_move = [rival for rival in rivals if YARD < one.state[rival] < HOME]
        shut_in = len({*can_move} & {*freed}) / len(can_move)
        weight = (
            HOLD_UP * len(freed) + SHUT_IN * shut_in**2 * one.rivalry[pawn >> 2] / distance**0.5
        )
        principle = _only_if(one.story.forms_block and not other.story.forms_block, Principle.BLOCK)
        yield Reason(weight, principle, good, bad, lure, flaw)


def _column(one: Outcome, other: Outcome) -> Reasons:
    """Where home needs the exact roll, one square of the column is as good as another."""

    def gained(outcome: Outcome) -> int:
        return max(min(outcome.move.target, LAST + 1) - outcome.move.origin, 0)

    name, wasted = tag(other.pawn), gained(one) - gained(other)
    is_idle = other.move.origin > LAST or LAST < other.move.target < HOME
    if one.rules.exact_home and wasted > 0 and is_idle and not one.move.comes_out:
        good = f"{tag(one.pawn)} gains {_squares(gained(one))} on the track."
        bad = f"{name} goes up the column, and still needs an exact roll."
        if other.move.comes_home:
            bad = f"{name} comes home, but was safe already."
        flaw = f"wastes {_squares(wasted)} of the roll"
        principle = _only_if(other.move.origin > LAST, Principle.TRACK)
        yield Reason(WASTED_SQUARE * wasted, principle, good, bad, "gains ground", flaw)


def _another_roll(one: Outcome, other: Outcome) -> Reasons:
    if one.move.rolls_again and not other.move.rolls_again:
        told = "You roll again.", "Your turn ends.", "earns a roll", "gives up a free roll"
        yield Reason(ROLL, Principle.AGAIN, *told)


BESIDE_CAPTURES = _coming_out, _safety, _threat, _ambush, _block, _column, _another_roll


def reasons(one: Outcome, other: Outcome) -> list[Reason]:
    """All that speaks for the first move: any capture, and then the weightiest."""
    found = (reason for compare in BESIDE_CAPTURES for reason in compare(one, other))
    telling = [reason for reason in found if reason.good != reason.bad]
    telling.sort(key=lambda reason: (reason.weight, reason.good), reverse=True)
    return [*_capture(one, other), *telling]
