"""Many rolls in a few lines, for somebody who listens: a line for each player that did anything."""

from collections.abc import Sequence

from ludo_cli.session.cast import Cast
from ludo_env import Rules
from ludo_env.drawing import words
from ludo_env.engine.game import Turn
from ludo_env.engine.moves import Story, story
from ludo_env.engine.rules import checked_state


def _of_one_pawn(name: str, moves: Sequence[Story], cast: Cast) -> str:
    """What matters of its moves: what it hit, and how far it came."""
    deeds = []
    since_coming_out = moves
    for index, told in enumerate(moves):
        if told.move.comes_out:
            has_moved_before = index > 0
            deeds += ["was captured", "came out again"] if has_moved_before else ["came out"]
            since_coming_out = moves[index + 1 :]
        if told.victims:
            deeds.append(f"captured {words.victims(told, cast.pawns)}")
    squares = sum(told.move.target - told.move.origin for told in since_coming_out)
    if moves[-1].move.comes_home:
        deeds.append("came home")
    elif any(told.move.leaves_track for told in since_coming_out):
        deeds.append("entered the column")
    elif squares and not moves[-1].victims:
        deeds.append(f"moved {squares}")
    return f"{name} {words.listed(deeds)}"


def digest(rules: Rules, turns: Sequence[Turn], cast: Cast) -> list[str]:
    moves: dict[int, dict[str, list[Story]]] = {}  # by the seat that rolled, and the pawn's name
    for position, die, pawn in turns:
        by_pawn = moves.setdefault(position.turn, {})
        if pawn is not None:
            told = story(checked_state(rules, position), die, pawn)
            by_pawn.setdefault(words.tag(told.owner, pawn), []).append(told)
    lines = []
    for seat, by_pawn in moves.items():
        if by_pawn:
            deeds = (_of_one_pawn(name, stories, cast) for name, stories in by_pawn.items())
            whose = f"{cast.who(seat)}, with no choice" if seat in cast.humans else cast.who(seat)
            lines.append(f"{whose}: {'; '.join(deeds)}.")
    if stuck := [cast.who(seat) for seat, by_pawn in moves.items() if not by_pawn]:
        lines.append(f"{words.listed(stuck)} could not move.")
    return lines
