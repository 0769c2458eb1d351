"""The text format of saved and finished games. `docs/formats.md` describes it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ludo_env.board import COLORS, seat_of
from ludo_env.dice import check_seed
from ludo_env.errors import FileError, LudoError, brief, integer, one_of
from ludo_env.files import MAX_TEXT_BYTES, PathLike, read_text, write_atomically
from ludo_env.game import Event, Game
from ludo_env.position import Position
from ludo_env.rules import Rules, check_die, checked_state

VERSION = 1
MAX_ROLLS = 20_000
_FIELDS = ("rules", "seed", "start", "roll-off", *COLORS, "gold")
_ROLL = re.compile(r"([a-z]+)\s+(-?[0-9]{1,9})(?:\s+([0-9]{1,9}|-))?")


@dataclass(frozen=True)
class Record:
    """A game, finished or not, with every roll written out."""

    rules: Rules
    seed: int
    start: Position
    players: tuple[str | None, ...]  # by seat
    roll_off: tuple[tuple[int, int], ...]  # seat and die
    rolls: tuple[tuple[int, int, int | None], ...]  # seat, die and pawn
    die: int | None = None  # rolled, and not yet played

    @classmethod
    def of(cls, game: Game, players: Mapping[int, str] | None = None) -> "Record":
        """The record of a game so far. `players` names the seats; the default is "human"."""
        names = tuple(
            str((players or {}).get(seat, "human")) if seat in game.start.seats else None
            for seat in range(4)
        )
        roll_off = tuple((e.seat, e.die) for e in game.events if e.kind == "roll_off")
        rolls = tuple((turn.position.turn, turn.die, turn.pawn) for turn in game.turns)
        return cls(game.rules, game.seed, game.start, names, roll_off, rolls, game.die)

    def replay(self) -> Game:
        """The game where the record ends. Its dice go on as they would have."""
        game = Game(self.rules, seed=self.seed, position=self.start)
        game.events += [Event("roll_off", seat, die) for seat, die in self.roll_off]
        for _, die, pawn in self.rolls:
            game.roll(die)
            game.move(pawn)
        if self.die is not None:
            game.roll(self.die)
        return game

    def __str__(self) -> str:
        lines = [f"ludo record {VERSION}", f"rules: {self.rules}", f"seed: {self.seed}"]
        lines += [f"{COLORS[seat]}: {_quoted(self.players[seat])}" for seat in self.start.seats]
        if self.roll_off:
            lines.append("roll-off: " + ", ".join(f"{COLORS[s]} {die}" for s, die in self.roll_off))
        lines += [f"start: {self.start}", ""]
        lines += [f"{COLORS[seat]} {die} {_pawn_text(pawn)}" for seat, die, pawn in self.rolls]
        if self.die is not None:
            lines.append(f"next {self.die}")
        return "\n".join([*lines, "end", ""])

    def save(self, path: PathLike) -> None:
        """Write the record; a crash leaves the old file or the new one."""
        write_atomically(path, str(self).encode())

    def save_gif(self, path: PathLike, *, milliseconds: int = 400) -> None:
        """Write an animation with a frame for each move."""
        from ludo_env.picture import draw, gif

        game = self.replay()
        shown = [(turn.position, turn.die) for turn in game.turns if turn.pawn is not None]
        frames = (draw(p, self.rules, die) for p, die in [*shown, (game.position, game.die)])
        write_atomically(path, gif(frames, integer(milliseconds, "milliseconds", 10, 60_000)))

    @classmethod
    def load(cls, path: PathLike) -> "Record":
        return _parse(read_text(path), str(path))

    @classmethod
    def parse(cls, text: str) -> "Record":
        """Read the form that `str` gives, checking every move against the rules."""
        if not isinstance(text, str) or len(text) > MAX_TEXT_BYTES:
            raise FileError(f"a record is text of at most {MAX_TEXT_BYTES:,} characters")
        return _parse(text, "the record")


def _pawn_text(pawn: int | None) -> str:
    return "-" if pawn is None else str(pawn + 1)


def _quoted(name: str | None) -> str:
    plain = name and name.isprintable() and name == name.strip() and not name.startswith('"')
    return name if name and plain and _unquoted(name) == name else json.dumps(name)


def _unquoted(text: str) -> str:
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
        raise LudoError(f"this is no game record, which begins with 'ludo record {VERSION}'")
    if not 1 <= int(found[1]) <= VERSION:
        raise LudoError(
            f"the record has version {found[1]}, and this release reads up to {VERSION}: "
            "upgrade to a newer one"
        )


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
        fields[key] = check_seed(int(value) if re.fullmatch("[0-9]{1,40}", value) else value)  # type: ignore[arg-type]
    elif key == "roll-off":
        fields[key] = [(seat_of(color), die) for color, die, _ in map(_roll, value.split(","))]
    else:
        fields[key] = _unquoted(value)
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
    options = {_pawn_text(pawn): pawn for pawn in game.legal_moves or (None,)}
    if choice not in options:
        raise LudoError(f"{color} must play this {die} with {' or '.join(options)}")
    game.move(options[choice])


def _parse(text: str, source: str) -> Record:
    numbered = enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text.lstrip("\ufeff"))), 1)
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
    return Record.of(
        game, {seat: fields[name] for seat, name in enumerate(COLORS) if name in fields}
    )
