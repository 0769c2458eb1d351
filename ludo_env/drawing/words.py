"""Rules and moves in a player's words, for `describe` and for the terminal game."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from ludo_env.engine import core
from ludo_env.engine.board import COLORS, HOME, LAST, square_of
from ludo_env.engine.moves import Story
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, checked_state, obstacle
from ludo_env.engine.switches import SWITCHES

NUMBERS = ("no", "one", "two", "three", "four")
Naming: TypeAlias = Callable[[int, list[int]], str]  # some pawns of a seat


def name(seat: int) -> str:
    return COLORS[seat].title()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def risk(chance: float) -> str:
    """0% promises safety, so a slight danger never rounds down to it. Three columns hold any."""
    return f"{min(max(chance, 0.01), 0.99) if chance else 0:.0%}"


def a_risk(chance: float, noun: str = "risk") -> str:
    is_said_with_vowel = risk(chance).startswith(("8", "11", "18"))
    return f"a{'n' * is_said_with_vowel} {risk(chance)} {noun}"


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def count(number: int, thing: str) -> str:
    return f"{NUMBERS[number] if number < len(NUMBERS) else number} {thing}{'s' * (number != 1)}"


def points(share: float) -> str:
    return f"{100 * share:.1f} points"


def tag(seat: int, pawn: int) -> str:
    """A pawn as the terminal game draws it: R1 is red's pawn 0."""
    return f"{COLORS[seat][0].upper()}{pawn + 1}"


def tags(seat: int, pawns: Iterable[int]) -> str:
    return listed(tag(seat, pawn) for pawn in pawns)


def victims(told: Story, called: Naming = tags) -> str:
    seats = dict.fromkeys(seat for seat, _ in told.victims)
    return listed(called(s, [pawn for own, pawn in told.victims if own == s]) for s in seats)


def _effects(told: Story) -> list[str]:
    """What a move does beyond going somewhere."""
    effects = {
        "escapes": told.attackers_before and not told.attackers_after,
        "forms a block": told.forms_block,
        "threatens a capture": told.threatens,
        "breaks a block": told.breaks_block,
        f"stops within reach of {count(told.attackers_after, 'pawn')}": told.attackers_after,
    }
    return [text for text, holds in effects.items() if holds]


def _way(told: Story, called: Naming) -> list[str]:
    """Where a move goes, and whom it captures."""
    move, left = told.move, f"{HOME - told.move.target} from home"
    captures = [f"captures {victims(told, called)}"] if told.victims else []
    if move.comes_home:
        return ["comes home"]
    if move.comes_out:
        return ["out of the yard", *captures]
    if move.target > LAST:
        return [f"{'safe in' if move.leaves_track else 'up'} the column", left]
    return [*(captures or ["onto a star" if move.lands_safe else "forward"]), left]


def facts(told: Story, fully: bool = True, called: Naming = tags) -> list[str]:
    """What a legal move does. `fully` adds what it means for the rolls to come."""
    return [*_way(told, called), *["wins"] * told.wins, *(_effects(told) if fully else ())]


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


def aim(rules: Rules) -> list[str]:
    pawns = "your pawn" if rules.pawns == 1 else f"all {rules.pawns} of your pawns"
    return [
        f"Ludo is a race. Be the first to bring {pawns} home, to the middle of the board.",
        "Your pawns wait in your yard, the corner in your colour. Each comes out onto your start "
        "square, goes once round the track, clockwise, and then up the column in your colour.",
        "On your turn, roll the die and move one pawn that many squares. If you can, you must.",
        "Land on an opponent's pawn and you capture it: it goes back to its yard and starts again.",
    ]


def rules_in_force(rules: Rules) -> list[str]:
    told = {
        switch.title: switch.choices[getattr(rules, key)].sentence
        for key, switch in SWITCHES.items()
    }
    lines = [f"{title}: {sentence}" for title, sentence in told.items() if sentence]
    off = [title.lower() for title, sentence in told.items() if not sentence]
    return lines + [f"Not in this game: {', '.join(off)}."] * bool(off)
