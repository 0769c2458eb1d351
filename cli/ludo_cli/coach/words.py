"""A game's events and rules in plain words."""

from collections.abc import Iterator, Sequence

from ludo_env import COLORS, Event, Game, Position, Rules
from ludo_env.engine.board import HOME, LAST, YARD
from ludo_env.engine.rules import checked_state, obstacle
from ludo_env.engine.switches import SWITCHES

PLACES = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}
BASICS = (
    "Bring all your pawns round the track and up your column to home. The first to do so wins.",
    "If you can move, you must.",
    "Landing on opponents sends them back to their yards.",
)


def name(seat: int) -> str:
    return COLORS[seat].title()


def place(progress: int) -> str:
    """Track squares count from a player's own start square."""
    if LAST < progress < HOME:
        return f"column {progress - LAST}"
    return {YARD: "yard", 0: "start", HOME: "home"}.get(progress, str(progress))


def way(origin: int | None, target: int | None) -> str:
    assert origin is not None and target is not None
    return f"{place(origin)} to {place(target)}"


def why_stuck(rules: Rules, position: Position, die: int, pawns: Sequence[int] = range(4)) -> str:
    state = checked_state(rules, position)
    reasons = {obstacle(state, die, pawn) for pawn in pawns}
    found = sorted(filter(None, reasons - {"already home"}), key=lambda why: (why[0] == "n", why))
    return ", ".join(found) or "already home"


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
        tie = f" {' and '.join(tied)} tie and roll again." if len(tied) > 1 else ""
        yield f"Roll-off: {', '.join(f'{name(roll.seat)} {roll.die}' for roll in rolls)}.{tie}"
    yield f"{name(first)} starts."


def turn(rules: Rules, before: Position, die: int, events: Sequence[Event]) -> list[str]:
    """What a roll did: a line for it, and one for each capture and homecoming."""
    who = name(before.turn)
    lines = [f"{who} rolls {die}: no move, {why_stuck(rules, before, die)}."]
    for event in events:
        if event.kind == "move":
            whose = "" if event.owner is None else f" for {name(event.owner)}"
            lines[0] = f"{who} rolls {die}{whose}: {way(event.origin, event.target)}."
        elif event.kind == "capture":
            cost = (
                f", who loses {event.origin} square{'s' * (event.origin != 1)}"
                if event.origin
                else ""
            )
            lines.append(f"{who} captures {name(event.victim or 0)}{cost}!")
        elif event.kind == "homecoming":
            lines.append(f"{who} brings a pawn home!")
            after = rules.play(before, die, event.pawn)
            helped, goes_on = after.partner(before.turn), not after.winners
            finishes = event.owner is None and pawns_home(rules, after, before.turn) == rules.pawns
            if helped is not None and finishes and goes_on:
                lines.append(f"{who} has every pawn home, and now moves {name(helped)}'s.")
    return lines


def history(game: Game) -> Iterator[tuple[int, str]]:
    """The lines of every roll so far, each with its seat."""
    rolls: list[list[Event]] = []
    for event in game.events:
        if event.kind == "roll":
            rolls.append([])
        elif rolls:
            rolls[-1].append(event)
    for (before, die, _), events in zip(game.turns, rolls, strict=False):
        yield from ((before.turn, line) for line in turn(game.rules, before, die, events))


def pawns_home(rules: Rules, position: Position, seat: int) -> int:
    return (position.pawns[seat] or ())[: rules.pawns].count(HOME)


def rules_in_force(rules: Rules) -> list[str]:
    told = {
        switch.title: switch.choices[getattr(rules, key)].sentence
        for key, switch in SWITCHES.items()
    }
    lines = [*BASICS, *(f"{title}: {sentence}" for title, sentence in told.items() if sentence)]
    off = [title.lower() for title, sentence in told.items() if not sentence]
    if off:
        lines.append(f"Not in this game: {', '.join(off)}.")
    if rules.pawns < 4:
        lines.append(f"A short game: each player brings {rules.pawns} of the four pawns home.")
    return lines


def advice(rules: Rules) -> list[str]:
    tips = {
        "Get several pawns out early, so that every roll gives you a choice.": True,
        "Do not stop one to six squares ahead of an opponent.": True,
        "Build blocks, above all just before an opponent's column.": rules.blocks,
        "Given a choice of captures, take the pawn that has come furthest.": True,
        "Tuck a chased pawn into your column.": True,
        "While one pawn waits for an exact roll, keep another in play.": True,
        "Rest on a star when you can.": rules.safe_squares,
        "Stop just behind an opponent, where you threaten a capture.": True,
    }
    return [tip for tip, applies in tips.items() if applies]
