"""Reading the text of a record, by playing it: an error names the line and the cause."""

import functools
import json
import re
from typing import Any

from ludo_env.engine import core
from ludo_env.engine.board import COLORS, seat_of
from ludo_env.engine.dice import MAX_SEED
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules, check_die, checked_state
from ludo_env.errors import FaultError, FileError, LudoError
from ludo_env.support.bits import members
from ludo_env.support.checks import brief, integer, one_of
from ludo_env.support.formats import Format

# Later versions only add fields, so each migration is a plain copy.
FORMAT = Format("record", (dict, dict, dict, dict))
MAX_ROLLS = 20_000
_SEAT_FIELDS = tuple(
    f"{color}{part}" for part in ("", " name", " left") for color in (*COLORS, "gold")
)
_NOTES = ("helped", "taken back", "resigned", "forfeit", "copied rolls")
_FIELDS = ("rules", "seed", "start", "roll-off", *_NOTES, *_SEAT_FIELDS)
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
    """The colour, the die and the pawn's text, if there is one."""
    if not (found := _ROLL.fullmatch(text.strip().lower())):
        raise LudoError(f"expected a colour, a die and a pawn, as in 'red 6 1', not {brief(text)}")
    return found[1], check_die(int(found[2])), found[3]


def _check_header(line: str) -> None:
    if not (found := re.fullmatch(r"ludo\s+record\s+([0-9]{1,9})", line.lower())):
        raise LudoError("this is no game record, which begins with 'ludo record 1'")
    FORMAT.upgraded({}, int(found[1]), "the record")  # only to refuse an unknown version


@functools.cache
def _choices(legal: int) -> dict[str, int | None]:
    """The pawns that a line may name for a mask of legal ones, by their text."""
    return {pawn_text(pawn): pawn for pawn in members(legal) or (None,)}


def _taken_back(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s+([1-4])\s*", text)):
        raise LudoError(f"expected a roll's number and a pawn, as in '12 3', not {brief(text)}")
    return int(found[1]) - 1, int(found[2]) - 1


def _helped(text: str) -> tuple[bool, tuple[int, ...]]:
    """Whether anybody was, and whose seats if the text names colours."""
    answers = {"yes": True, "true": True, "no": False, "false": False}
    words = [one_of(word, "answer", (*answers, *COLORS, "gold")) for word in text.split(",")]
    if len(words) == 1 and words[0] in answers:
        return answers[words[0]], ()
    return True, tuple(sorted(set(map(seat_of, words))))


def _stand_in(text: str) -> tuple[int, str]:
    found = re.fullmatch(r"([0-9]{1,9})\s+(.+)", text)
    if not found or unquoted(found[2]) == "human":
        raise LudoError(f"expected a roll's number and a bot, as in '12 random', not {brief(text)}")
    return int(found[1]) - 1, unquoted(found[2])


def _read_field(line: str, fields: dict[str, Any]) -> str:
    """Add a line such as `seed: 7` to `fields`. Returns its key."""
    key, value = (part.strip() for part in line.split(":", 1))
    key = one_of(key, "field", _FIELDS).replace("gold", "yellow")
    if key in fields:
        raise LudoError(f"{key} is given twice")
    if key == "rules":
        fields[key] = Rules.parse(value)
    elif key == "start":
        fields[key] = Position.parse(value)
    elif key in ("seed", "copied rolls"):
        number = int(value) if re.fullmatch("[0-9]{1,40}", value) else value
        fields[key] = integer(number, f"the {key}", 0, MAX_SEED if key == "seed" else MAX_ROLLS)
    elif key == "roll-off":
        fields[key] = tuple((seat_of(color), die) for color, die, _ in map(_roll, value.split(",")))
    elif key == "helped":
        fields[key], fields["helped seats"] = _helped(value)
    elif key.endswith(" left"):
        fields[key] = _stand_in(value)
    elif key == "resigned":
        fields[key] = seat_of(value)
    elif key == "forfeit":
        fields[key] = one_of(value, "kind of fault", FaultError.KINDS)
    elif key == "taken back":
        fields[key] = tuple(map(_taken_back, value.split(",")))
    else:
        fields[key] = unquoted(value)
    if {"rules", "start"} <= fields.keys():
        checked_state(fields["rules"], fields["start"])
    return key


def _named_seats(fields: dict[str, Any]) -> set[int]:
    """Every seat that some field speaks of, beside the start position."""
    named = {seat for seat, _ in fields.get("roll-off", ())}
    named.update(fields.get("helped seats", ()))
    if "resigned" in fields:
        named.add(fields["resigned"])
    for key in fields:
        first_word = key.split()[0]
        if first_word in COLORS:
            named.add(seat_of(first_word))
    return named


class _Playback:
    """The rolls of a record, played on a bare row: a `Game` would take five times as long."""

    def __init__(self, fields: dict[str, Any]) -> None:
        for key in ("rules", "start"):
            if key not in fields:
                raise LudoError(f"a line '{key}: ...' must come before the rolls")
        if absent := _named_seats(fields) - set(fields["start"].seats):
            color = COLORS[min(absent)]
            raise LudoError(f"{color} is named above, but has no pawns in the start position")
        self.state = checked_state(fields["rules"], fields["start"])
        self.rolls: list[tuple[int, int, int | None]] = []  # seat, die and pawn
        self.legal: list[int] = []  # a mask of pawns for each roll, and for `die`
        self.die: int | None = None  # rolled, and not yet played

    def play(self, line: str) -> None:
        color, die, choice = _roll(line)
        turn = self.state[core.TURN]
        if self.state[core.WINNER] != core.NOBODY:
            raise LudoError("the game is over")
        if self.die is not None:
            raise LudoError(f"the {self.die} that was rolled must be played first")
        self.legal.append(core.legal_pawns(self.state, die))
        if color == "next" and choice is None:
            self.die = die
            return
        if color != COLORS[turn] and seat_of(color) != turn:
            raise LudoError(f"it is {COLORS[turn]}'s turn, not {color}'s")
        choices = _choices(self.legal[-1])
        if choice not in choices:
            raise LudoError(f"{color} must play this {die} with {' or '.join(choices)}")
        pawn = choices[choice]
        core.play(self.state, die, core.NO_PAWN if pawn is None else pawn)
        self.rolls.append((turn, die, pawn))

    def check_taken_back(self, roll: int, pawn: int) -> None:
        if not (0 <= roll < len(self.legal) and pawn in members(self.legal[roll])):
            raise LudoError(f"pawn {pawn + 1} could not move at roll {roll + 1}")


class _Reader:
    """The steps of reading a record. Each first sets `line_number` to the line that it judges."""

    def __init__(self) -> None:
        self.line_number = 0
        self.fields: dict[str, Any] = {}
        self.field_lines: dict[str, int] = {}  # the line's number, by the field's key

    def check_frame(self, lines: list[tuple[int, str]]) -> None:
        """The first line, the length and the last line."""
        self.line_number, first = lines[0]
        _check_header(first)
        if len(lines) > MAX_ROLLS:
            raise LudoError(f"a record has at most {MAX_ROLLS:,} lines")
        self.line_number, last = lines[-1]
        if last.lower() != "end":
            raise LudoError("the last line is not 'end', so the record may have been cut short")

    def read_body(self, lines: list[tuple[int, str]]) -> _Playback:
        """Read the fields, and play the rolls that follow them."""
        played: _Playback | None = None
        for number, line in lines:
            self.line_number = number
            if played is None and ":" in line:
                key = _read_field(line, self.fields)
                self.field_lines[key] = number
            else:
                played = played or _Playback(self.fields)
                played.play(line)
        return played or _Playback(self.fields)

    def check_notes(self, played: _Playback) -> None:
        """The fields that must fit the rolls."""
        fields = self.fields
        for roll, pawn in fields.get("taken back", ()):
            self.line_number = self.field_lines["taken back"]
            played.check_taken_back(roll, pawn)
        for seat, roll, _ in _stand_ins(fields):
            self.line_number = self.field_lines[f"{COLORS[seat]} left"]
            integer(roll + 1, "the roll's number", 1, len(played.rolls) + 1)
        if "resigned" in fields and played.state[core.WINNER] != core.NOBODY:
            self.line_number = self.field_lines["resigned"]
            raise LudoError("the game was played to its end, so nobody resigned")
        if "forfeit" in fields and "resigned" not in fields:
            self.line_number = self.field_lines["forfeit"]
            raise LudoError("a forfeit needs a line such as 'resigned: red', which says whose")


def _stand_ins(fields: dict[str, Any]) -> tuple[tuple[int, int, str], ...]:
    """For each person who left: the seat, the index of the bot's first roll, and the bot."""
    stand_ins = []
    for seat, color in enumerate(COLORS):
        if f"{color} left" in fields:
            roll, player = fields[f"{color} left"]
            stand_ins.append((seat, roll, player))
    return tuple(stand_ins)


def read_fields(text: str, source: str) -> dict[str, Any]:
    """The arguments of a `Record`. `source` names the text in errors."""
    numbered = enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), 1)
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    if not lines:
        raise FileError(f"{source} is empty")
    reader = _Reader()
    try:
        reader.check_frame(lines)
        played = reader.read_body(lines[1:-1])
        reader.check_notes(played)
    except LudoError as error:
        raise FileError(f"{source}, line {reader.line_number}: {error}") from None
    return _record_arguments(reader.fields, played)


def _record_arguments(fields: dict[str, Any], played: _Playback) -> dict[str, Any]:
    seats = fields["start"].seats
    players = tuple(
        fields.get(color, "human") if seat in seats else None for seat, color in enumerate(COLORS)
    )
    return {
        "rules": fields["rules"],
        "seed": fields.get("seed", 0),
        "start": fields["start"],
        "players": players,
        "roll_off": fields.get("roll-off", ()),
        "rolls": tuple(played.rolls),
        "die": played.die,
        "names": tuple(fields.get(f"{color} name") or None for color in COLORS),
        "helped": fields.get("helped", False) or "taken back" in fields,
        "taken_back": fields.get("taken back", ()),
        "resigned": fields.get("resigned"),
        "forfeit": fields.get("forfeit"),
        "helped_seats": fields.get("helped seats", ()),
        "stand_ins": _stand_ins(fields),
        "copied_rolls": fields.get("copied rolls", 0),
    }
