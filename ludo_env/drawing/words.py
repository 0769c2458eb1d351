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
Naming: TypeAlias = Callable[[int, list[int]], str]  # what to call some pawns of a seat


def name(seat: int) -> str:
    return COLORS[seat].title()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def risk(chance: float) -> str:
    """0% promises safety, so a slight danger never rounds down to it. At most three characters."""
    if not chance:
        return "0%"
    return f"{min(max(chance, 0.01), 0.99):.0%}"


def a_risk(chance: float, noun: str = "risk") -> str:
    percent = risk(chance)
    article = "an" if percent.startswith(("8", "11", "18")) else "a"
    return f"{article} {percent} {noun}"


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def count(number: int, thing: str) -> str:
    how_many = NUMBERS[number] if number < len(NUMBERS) else str(number)
    return f"{how_many} {thing}" if number == 1 else f"{how_many} {thing}s"


def points(share: float) -> str:
    return f"{100 * share:.1f} points"


def tag(seat: int, pawn: int) -> str:
    """A pawn as the terminal game draws it: R1 is red's pawn 0."""
    return f"{COLORS[seat][0].upper()}{pawn + 1}"


def tags(seat: int, pawns: Iterable[int]) -> str:
    return listed(tag(seat, pawn) for pawn in pawns)


def victims(told: Story, called: Naming = tags) -> str:
    by_seat: dict[int, list[int]] = {}
    for seat, pawn in told.victims:
        by_seat.setdefault(seat, []).append(pawn)
    return listed(called(seat, pawns) for seat, pawns in by_seat.items())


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
    move = told.move
    distance = f"{HOME - move.target} from home"
    captures = [f"captures {victims(told, called)}"] if told.victims else []
    if move.comes_home:
        return ["comes home"]
    if move.comes_out:
        return ["out of the yard", *captures]
    if move.target > LAST:
        return [f"{'safe in' if move.leaves_track else 'up'} the column", distance]
    if captures:
        return [*captures, distance]
    return ["onto a star" if move.lands_safe else "forward", distance]


def facts(told: Story, fully: bool = True, called: Naming = tags) -> list[str]:
    """What a legal move does. `fully` adds what it means for the rolls to come."""
    phrases = _way(told, called)
    if told.wins:
        phrases.append("wins")
    if fully:
        phrases += _effects(told)
    return phrases


def _blocker(state: list[int], seat: int, progress: int) -> int:
    """The seat whose block is the nearest ahead of a pawn of `seat`."""
    walls = core.walls(state, seat)
    wall = next(ahead for ahead in range(progress + 1, LAST + 1) if walls >> ahead & 1)
    square = square_of(seat, wall)
    opponents = (other for other in range(4) if core.is_opponent(state, seat, other))
    return next(other for other in opponents if state[core.STACKED + other] & square)


def _obstacle(state: list[int], die: int, pawn: int) -> str:
    """The engine's reason in a player's words. Empty for a pawn that is home, or can move."""
    seat = core.moving(state)
    progress = state[4 * seat + pawn]
    why = obstacle(state, die, pawn) or ""
    if why == "blocked":
        return f"{COLORS[_blocker(state, seat, progress)]}'s block is in the way"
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
    lines = []
    switched_off = []
    for key, switch in SWITCHES.items():
        if sentence := switch.choices[getattr(rules, key)].sentence:
            lines.append(f"{switch.title}: {sentence}")
        else:
            switched_off.append(switch.title.lower())
    if switched_off:
        lines.append(f"Not in this game: {', '.join(switched_off)}.")
    return lines
