"""Moves and rolls in a player's words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ludo_cli.session.cast import Cast
from ludo_env import COLORS, Event, Game, Position, Rules
from ludo_env.engine import core
from ludo_env.engine.board import HOME, LAST, square_of
from ludo_env.engine.game import Turn
from ludo_env.engine.moves import Story, story
from ludo_env.engine.rules import checked_state, obstacle

PLACES = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}
NUMBERS = ("no", "one", "two", "three", "four")
TAKEN_BACK = "Taken back. The game is marked as helped."


class Line(NamedTuple):
    text: str
    moment: str = ""  # "capture" or "homecoming"


def name(seat: int) -> str:
    return COLORS[seat].title()


def risk(chance: float) -> str:
    """0% promises safety, so a slight danger never rounds down to it. Three columns hold any."""
    return f"{min(max(chance, 0.01), 0.99) if chance else 0:.0%}"


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def count(number: int, thing: str) -> str:
    return f"{NUMBERS[number] if number < len(NUMBERS) else number} {thing}{'s' * (number != 1)}"


def points(share: float) -> str:
    return f"{100 * share:.1f} points"


def victims(told: Story) -> str:
    seats = [seat for seat, _ in told.victims]
    return listed(
        COLORS[seat] if seats.count(seat) == 1 else count(seats.count(seat), f"{COLORS[seat]} pawn")
        for seat in dict.fromkeys(seats)
    )


def effects(told: Story) -> dict[str, bool]:
    """What a move does beyond going somewhere, and whether that is good for its player."""
    reach = f"stops within reach of {count(told.attackers_after, 'pawn')}"
    good = {
        "escapes": told.attackers_before and not told.attackers_after,
        "forms a block": told.forms_block,
        "threatens a capture": told.threatens,
    }
    bad = {"breaks a block": told.breaks_block, reach: told.attackers_after}
    return {text: text in good for text, holds in (good | bad).items() if holds}


def way(told: Story) -> str:
    """Where a move goes, and whom it captures."""
    move, left = told.move, f"{HOME - told.move.target} from home"
    captures = [f"captures {victims(told)}"] if told.victims else []
    if move.comes_home:
        return "comes home"
    if move.comes_out:
        return ", ".join(["out of the yard", *captures])
    if move.target > LAST:
        return f"{'safe in' if move.leaves_track else 'up'} the column, {left}"
    return ", ".join([*(captures or ["onto a star" if move.lands_safe else "forward"]), left])


def describe(rules: Rules, position: Position, die: int, pawn: int, fully: bool = True) -> str:
    """A legal move. `fully` adds what it means for the rolls to come."""
    told = story(checked_state(rules, position), die, pawn)
    return ", ".join([way(told), *["wins"] * told.wins, *(effects(told) if fully else ())])


def _obstacle(state: list[int], die: int, pawn: int) -> str:
    seat, why = core.moving(state), obstacle(state, die, pawn) or ""
    progress = state[4 * seat + pawn]
    if why == "blocked":
        walls = core.walls(state, seat)
        wall = next(step for step in range(progress + 1, LAST + 1) if walls >> step & 1)
        builder = next(
            other
            for other in range(4)
            if core.is_opponent(state, seat, other)
            and state[core.STACKED + other] & square_of(seat, wall)
        )
        return f"{COLORS[builder]}'s block is in the way"
    if why.startswith("needs"):
        return f"leaving the yard {why}"
    return {
        "third 6": "a third 6 in a row is lost",
        "would overshoot": f"home needs an exact {HOME - progress}",
    }.get(why, "")


def why_stuck(rules: Rules, position: Position, die: int, pawns: Sequence[int] = range(4)) -> str:
    state = checked_state(rules, position)
    reasons = sorted({_obstacle(state, die, pawn) for pawn in pawns} - {""})
    return listed(reasons) if reasons else "it is home already"


def _why_again(rules: Rules, die: int, told: Story | None) -> str:
    if die == 6 and rules.six_bonus:
        return "A 6"
    return "A capture" if told and told.victims else "Coming home"


def turn(rules: Rules, played: Turn, cast: Cast) -> list[Line]:
    """What a roll did: a line for it, one for each moment, and why there is another roll."""
    before, die, pawn = played
    who, after = cast.who(before.turn), rules.play(before, die, pawn)
    told = None if pawn is None else story(checked_state(rules, before), die, pawn)
    whose = f" for {COLORS[before.owner]}" * (before.owner != before.turn)
    if told is None:
        lines = [Line(f"{who} rolls {die}: no move, {why_stuck(rules, before, die)}.")]
    elif told.move.comes_home:
        home = pawns_home(rules, after, told.owner)
        lines = [
            Line(f"{who} rolls {die}{whose}: home! That is {home} of {rules.pawns}.", "homecoming")
        ]
    elif told.victims:
        out = "out of the yard, and " * told.move.comes_out
        lines = [Line(f"{who} rolls {die}{whose}: {out}captures {victims(told)}!", "capture")]
    else:
        lines = [Line(f"{who} rolls {die}{whose}: {way(told)}.")]
    if after.winners:
        return lines
    helped = after.partner(before.turn)
    if helped is not None and not whose and pawns_home(rules, after, before.turn) == rules.pawns:
        lines.append(Line(f"{who} has every pawn home, and now moves {COLORS[helped]}'s."))
    if after.turn == before.turn:
        text, moment = lines[-1]
        lines[-1] = Line(f"{text} {_why_again(rules, die, told)} rolls again.", moment)
    return lines


def roll_off(events: Sequence[Event], first: int) -> Iterator[str]:
    """A line for each round, with its tie, and one for who starts."""
    rounds: list[list[Event]] = []
    for event in events:
        if event.kind == "roll_off":
            if not rounds or event.seat <= rounds[-1][-1].seat:
                rounds.append([])
            rounds[-1].append(event)
    for rolls in rounds:
        best = max(roll.die for roll in rolls)
        tied = [name(roll.seat) for roll in rolls if roll.die == best]
        tie = f" {listed(tied)} tie and roll again." if len(tied) > 1 else ""
        yield f"Roll-off: {', '.join(f'{name(roll.seat)} {roll.die}' for roll in rolls)}.{tie}"
    yield f"{name(first)} starts."


def pawns_home(rules: Rules, position: Position, seat: int) -> int:
    return (position.pawns[seat] or ())[: rules.pawns].count(HOME)


def ranks(game: Game) -> Iterator[tuple[int, str, str]]:
    """Each seat, best first, with its place and what that rests on."""
    for seat, place in game.position.ranking.items():
        home = pawns_home(game.rules, game.position, seat)
        left = sum(HOME - progress for progress in game.position.pawns[seat] or ())
        yield seat, PLACES[place], f"{home} home" + f", {left} to go" * (left > 0)


def how_ranked(rules: Rules) -> str:
    if rules.teams:
        return "Partners share their place."
    return "Ranks: pawns home, then squares to go."
