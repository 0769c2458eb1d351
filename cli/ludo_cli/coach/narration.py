"""What happens in a game, told as it goes: each roll, the roll-off and the ranks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ludo_cli.session.cast import Cast
from ludo_env import COLORS, Event, Game, Position, Rules
from ludo_env.drawing.words import listed, name, victims, way, why_stuck
from ludo_env.engine.board import HOME
from ludo_env.engine.game import Turn
from ludo_env.engine.moves import Story, story
from ludo_env.engine.rules import checked_state

PLACES = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}
TAKEN_BACK = "Taken back. The game is marked as helped."


class Line(NamedTuple):
    text: str
    moment: str = ""  # "capture" or "homecoming"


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
        lines = [Line(f"{who} rolls {die}{whose}: {', '.join(way(told))}.")]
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
