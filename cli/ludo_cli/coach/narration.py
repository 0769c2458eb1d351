"""What is said as a game goes: of the roll-off, each roll, help, leaving, and the end."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from ludo_cli.session.cast import Cast, level_title
from ludo_env import COLORS, Event, Game, Position, Record, Rules
from ludo_env.drawing.words import listed, name, tag, victims, why_stuck
from ludo_env.engine.board import HOME
from ludo_env.engine.game import Turn
from ludo_env.engine.moves import Story, story
from ludo_env.engine.rules import checked_state

PLACES = {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"}
PREPARING = "Master needs compiled code, and is getting ready. The first time takes up to a minute."
NOTHING_TO_UNDO = "There is no move to take back."


class Line(NamedTuple):
    """A sentence: its lead, any detail after a comma, and its end."""

    lead: str
    moment: str = ""  # "capture" or "homecoming"
    detail: str = ""  # a list of rolls leaves it out
    end: str = "."

    @property
    def text(self) -> str:
        return f"{self.lead}, {self.detail}{self.end}" if self.detail else self.brief

    @property
    def brief(self) -> str:
        return self.lead + self.end


def _why_again(rules: Rules, die: int, told: Story | None) -> str:
    if die == 6 and rules.six_bonus:
        return "A 6"
    return "A capture" if told and told.victims else "Coming home"


def _deed(rules: Rules, told: Story, after: Position, cast: Cast) -> Line:
    """What a pawn did."""
    move = told.move
    if move.comes_home:
        home = pawns_home(rules, after, told.owner)
        return Line("is home", "homecoming", end=f"! That is {home} of {rules.pawns}.")
    if told.victims:
        verb = "comes out and captures" if move.comes_out else "captures"
        return Line(f"{verb} {victims(told, cast.pawns)}", "capture", end="!")
    if move.comes_out:
        return Line("comes out")
    if move.leaves_track:
        deed = "enters the column"
    elif told.forms_block:
        deed = "forms a block"
    elif move.lands_safe:
        deed = "reaches a star"
    else:
        deed = "moves on"
    return Line(deed, detail=f"{HOME - move.target} from home")


def turn(rules: Rules, played: Turn, cast: Cast) -> list[Line]:
    """A line for a roll, and one if the player moves a partner's pawns from now on."""
    before, die, pawn = played
    after = rules.play(before, die, pawn)
    who = cast.who(before.turn)
    moves_for_partner = before.owner != before.turn
    if pawn is None:
        told = None
        lines = [Line(f"{who} rolls {die}: no move", detail=why_stuck(rules, before, die))]
    else:
        told = story(checked_state(rules, before), die, pawn)
        deed = _deed(rules, told, after, cast)
        whose = f" for {COLORS[before.owner]}" if moves_for_partner else ""
        lead = f"{who} rolls {die}{whose}: {tag(told.owner, pawn)} {deed.lead}"
        lines = [deed._replace(lead=lead)]
    if after.winners:
        return lines

    partner = after.partner(before.turn)
    has_just_finished = (
        not moves_for_partner and pawns_home(rules, after, before.turn) == rules.pawns
    )
    if partner is not None and has_just_finished:
        lines.append(Line(f"{who} has every pawn home, and now moves {COLORS[partner]}'s"))
    if after.turn == before.turn:
        again = f"{_why_again(rules, die, told)} rolls again."
        lines[-1] = lines[-1]._replace(end=f"{lines[-1].end} {again}")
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
        faces = ", ".join(f"{name(roll.seat)} {roll.die}" for roll in rolls)
        yield f"Roll-off: {faces}.{tie}"
    yield f"{name(first)} starts."


def pawns_home(rules: Rules, position: Position, seat: int) -> int:
    """Without those that begin there in a short game."""
    return (position.pawns[seat] or ())[: rules.pawns].count(HOME)


def sides(position: Position) -> list[tuple[int, ...]]:
    """Each team, or else each player alone."""
    return [(0, 2), (1, 3)] if position.teams else [(seat,) for seat in position.seats]


def ending(record: Record, end: Position, called: Callable[[int], str]) -> str | None:
    """How a game ended, if it has."""
    if record.resigned is None:
        return f"{listed(map(called, end.winners))} won" if end.winners else None
    how = f"forfeited by a fault ({record.forfeit})" if record.forfeit else "resigned"
    others = [side for side in sides(end) if record.resigned not in side]
    winners = f", so {listed(map(called, others[0]))} won" if len(others) == 1 else ""
    return f"{called(record.resigned)} {how}{winners}"


def resigning(cast: Cast, seat: int) -> str:
    """The question before it."""
    ends = "ends the game for everyone" if len(cast.humans) > 1 else "ends the game"
    return f"Resign for {cast.title(seat)}? That {ends}, and counts as a loss."


def leaving(cast: Cast, seat: int) -> str:
    """The question before it."""
    return (
        f"Let a bot take over for {cast.title(seat)}, who leaves with a loss? The others play on."
    )


def has_left(cast: Cast, seat: int) -> str:
    return f"{cast.who(seat)} has left, and {level_title(cast.stand_ins[seat].player)} takes over."


def marked_as_helped(cast: Cast, seat: int) -> str:
    whose = "The game" if len(cast.people) == 1 else f"{cast.who(seat)}'s game"
    return f"{whose} is marked as helped."


def taken_back(cast: Cast, seat: int) -> str:
    return f"Taken back. {marked_as_helped(cast, seat)}"


def who_had_help(cast: Cast, seats: Collection[int]) -> str:
    """A sentence, or nothing."""
    if not seats:
        return ""
    if len(cast.people) == 1:
        return "A helped game."
    return f"{listed(map(cast.who, sorted(seats)))} had help."


def ranks(game: Game) -> Iterator[tuple[int, str, str]]:
    """Each seat, best first, with its place and what that rests on."""
    for seat, place in game.position.ranking.items():
        home = pawns_home(game.rules, game.position, seat)
        left = sum(HOME - progress for progress in game.position.pawns[seat] or ())
        yield seat, PLACES[place], f"{home} home, {left} to go" if left else f"{home} home"


def how_ranked(rules: Rules) -> str:
    if rules.teams:
        return "Partners share their place."
    return "Ranks: pawns home, then squares to go."
