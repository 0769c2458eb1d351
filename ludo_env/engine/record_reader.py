"""Reading the text of a record, by playing it: an error names the line and the cause."""

import json
import re
from typing import Any

from ludo_env.engine.board import COLORS, seat_of
from ludo_env.engine.dice import MAX_SEED
from ludo_env.engine.game import Event, Game
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, check_die, checked_state
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import brief, integer, one_of
from ludo_env.support.formats import Format

FORMAT = Format("record")
MAX_ROLLS = 20_000
_FIELDS = ("rules", "seed", "start", "roll-off", *COLORS, "gold")
_ROLL = re.compile(r"([a-z]+)\s+(-?[0-9]{1,9})(?:\s+([0-9]{1,9}|-))?")


def pawn_text(pawn: int | None) -> str:
    return "-" if pawn is None else str(pawn + 1)


def unquoted(text: str) -> str:
    if text.lower() == "human":
        return "human"
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        raise LudoError(f"the name {brief(text)} has a stray quote") from None


def _roll(text: str) -> tuple[str, int, str | None]:
    if not (found := _ROLL.fullmatch(text.strip().lower())):
        raise LudoError(f"expected a colour, a die and a pawn, as in 'red 6 1', not {brief(text)}")
    return found[1], check_die(int(found[2])), found[3]


def _check_header(line: str) -> None:
    if not (found := re.fullmatch(r"ludo\s+record\s+([0-9]{1,9})", line.lower())):
        raise LudoError("this is no game record, which begins with 'ludo record 1'")
    FORMAT.upgraded({}, int(found[1]), "the record")


def _read_field(line: str, fields: dict[str, Any]) -> None:
    key, value = (part.strip() for part in line.split(":", 1))
    key = one_of(key, "field", _FIELDS).replace("gold", "yellow")
    if key in fields:
        raise LudoError(f"{key} is given twice")
    if key == "rules":
        fields[key] = Rules.parse(value)
    elif key == "start":
        fields[key] = Position.parse(value)
    elif key == "seed":
        number = int(value) if re.fullmatch("[0-9]{1,40}", value) else value
        fields[key] = integer(number, "the seed", 0, MAX_SEED)
    elif key == "roll-off":
        fields[key] = [(seat_of(color), die) for color, die, _ in map(_roll, value.split(","))]
    else:
        fields[key] = unquoted(value)
    if {"rules", "start"} <= fields.keys():
        checked_state(fields["rules"], fields["start"])


def _begin(fields: dict[str, Any]) -> Game:
    for key in ("rules", "start"):
        if key not in fields:
            raise LudoError(f"a line '{key}: ...' must come before the rolls")
    game = Game(fields["rules"], seed=fields.get("seed", 0), position=fields["start"])
    game.events += [Event("roll_off", *roll) for roll in fields.get("roll-off", ())]
    named = {seat for seat in range(4) if COLORS[seat] in fields} | {e.seat for e in game.events}
    for seat in named - set(game.start.seats):
        raise LudoError(f"{COLORS[seat]} is named above, but has no pawns in the start position")
    return game


def _play_line(line: str, game: Game) -> None:
    color, die, choice = _roll(line)
    game.roll(die)
    if color == "next" and choice is None:
        return
    if seat_of(color) != game.position.turn:
        raise LudoError(f"it is {COLORS[game.position.turn]}'s turn, not {color}'s")
    options = {pawn_text(pawn): pawn for pawn in game.legal_moves or (None,)}
    if choice not in options:
        raise LudoError(f"{color} must play this {die} with {' or '.join(options)}")
    game.move(options[choice])


def read_game(text: str, source: str) -> tuple[Game, dict[int, str]]:
    """The game, and its players' names by seat."""
    numbered = enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), 1)
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    if not lines:
        raise FileError(f"{source} is empty")
    fields: dict[str, Any] = {}
    game: Game | None = None
    number = lines[0][0]
    try:
        _check_header(lines[0][1])
        if len(lines) > MAX_ROLLS:
            raise LudoError(f"a record has at most {MAX_ROLLS:,} lines")
        number = lines[-1][0]
        if lines[-1][1].lower() != "end":
            raise LudoError("the last line is not 'end', so the record may have been cut short")
        for number, line in lines[1:-1]:  # noqa: B007 - the handler below names the line
            if game is None and ":" in line:
                _read_field(line, fields)
            else:
                game = game or _begin(fields)
                _play_line(line, game)
        game = game or _begin(fields)
    except LudoError as error:
        raise FileError(f"{source}, line {number}: {error}") from None
    return game, {seat: fields[name] for seat, name in enumerate(COLORS) if name in fields}
