"""Saved and finished games, in the text format that `docs/formats.md` describes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from ludo_env.engine import core, easel
from ludo_env.engine.board import COLORS
from ludo_env.engine.game import Event, Game
from ludo_env.engine.position import Position
from ludo_env.engine.record_reader import pawn_text, read_fields, unquoted
from ludo_env.engine.rules import Rules, checked_state
from ludo_env.errors import FileError
from ludo_env.support.checks import integer, typed
from ludo_env.support.files import MAX_TEXT_BYTES, PathLike, read_text, write_atomically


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
    names: tuple[str | None, ...] = (None,) * 4  # what people are called, by seat
    helped: bool = False  # by a hint, by taking a move back, or by playing on from another's middle
    taken_back: tuple[tuple[int, int], ...] = ()  # an index of `rolls`, and the pawn first moved
    resigned: int | None = None  # the seat that gave the game up, which ended it
    forfeit: str | None = None  # if an agent's fault gave it up: the kind of fault
    helped_seats: tuple[int, ...] = ()  # where the help was only some of the people's: whose
    # A seat whose person left, the index of `rolls` from which a bot played for them, and that bot.
    stand_ins: tuple[tuple[int, int, str], ...] = ()
    # So many of the first rolls are those of another game, which this one plays on from.
    copied_rolls: int = 0

    @classmethod
    def of(cls, game: Game, players: Mapping[int, str] | None = None) -> "Record":
        """The record of a game so far. `players` names the seats; the default is "human"."""
        by_seat = tuple(
            str((players or {}).get(seat, "human")) if seat in game.start.seats else None
            for seat in range(4)
        )
        roll_off = tuple(
            (event.seat, event.die) for event in game.events if event.kind == "roll_off"
        )
        rolls = tuple((turn.position.turn, turn.die, turn.pawn) for turn in game.turns)
        return cls(game.rules, game.seed, game.start, by_seat, roll_off, rolls, game.die)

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

    def _version(self) -> int:
        """The oldest version that holds this record, so earlier releases read what they can."""
        if self.helped_seats or self.stand_ins or self.copied_rolls:
            return 5
        if self.forfeit is not None:
            return 4
        if self.resigned is not None:
            return 3
        if any(self.names) or self.helped or self.taken_back:
            return 2
        return 1

    def _notes(self) -> list[str]:
        """The lines of the fields that version 1 lacks."""
        lines = []
        for seat, name in enumerate(self.names):
            if name:
                lines.append(f"{COLORS[seat]} name: {_quoted(name)}")
        if self.helped:
            colors = ", ".join(COLORS[seat] for seat in self.helped_seats)
            lines.append(f"helped: {colors or 'yes'}")
        if self.taken_back:
            moves = (f"{roll + 1} {pawn_text(pawn)}" for roll, pawn in self.taken_back)
            lines.append(f"taken back: {', '.join(moves)}")
        if self.resigned is not None:
            lines.append(f"resigned: {COLORS[self.resigned]}")
        if self.forfeit is not None:
            lines.append(f"forfeit: {self.forfeit}")
        if self.copied_rolls:
            lines.append(f"copied rolls: {self.copied_rolls}")
        for seat, roll, player in self.stand_ins:
            lines.append(f"{COLORS[seat]} left: {roll + 1} {_quoted(player)}")
        return lines

    def __str__(self) -> str:
        lines = [f"ludo record {self._version()}", f"rules: {self.rules}", f"seed: {self.seed}"]
        lines += [f"{COLORS[seat]}: {_quoted(self.players[seat])}" for seat in self.start.seats]
        lines += self._notes()
        if self.roll_off:
            faces = (f"{COLORS[seat]} {die}" for seat, die in self.roll_off)
            lines.append(f"roll-off: {', '.join(faces)}")
        lines += [f"start: {self.start}", ""]
        lines += [f"{COLORS[seat]} {die} {pawn_text(pawn)}" for seat, die, pawn in self.rolls]
        if self.die is not None:
            lines.append(f"next {self.die}")
        return "\n".join([*lines, "end", ""])

    def save(self, path: PathLike) -> None:
        """Write the record; a crash leaves the old file or the new one."""
        write_atomically(path, str(self).encode())

    def save_gif(self, path: PathLike, *, milliseconds: int = 400) -> None:
        """Write an animation with a frame for each move."""
        game = self.replay()
        shown = [(turn.position, turn.die) for turn in game.turns if turn.pawn is not None]
        pause = integer(milliseconds, "milliseconds", 10, 60_000)
        write_atomically(path, easel.gif(self.rules, [*shown, (game.position, game.die)], pause))

    @classmethod
    def load(cls, path: PathLike) -> "Record":
        return cls(**read_fields(read_text(path), str(path)))

    @classmethod
    def parse(cls, text: str) -> "Record":
        """Read the form that `str` gives, checking every move against the rules."""
        text = typed(text, "a record", MAX_TEXT_BYTES, FileError)
        return cls(**read_fields(text, "the record"))


def passed_states(record: Record) -> list[list[int]]:
    """The row of `core` before each roll, and the last. Far quicker than `replay`."""
    states = [checked_state(record.rules, record.start)]
    for _, die, pawn in record.rolls:
        states.append(states[-1].copy())
        core.play(states[-1], die, core.NO_PAWN if pawn is None else pawn)
    return states


def _quoted(name: str | None) -> str:
    """A name as it is, if it would be read back so. Otherwise in JSON."""
    if not name or not name.isprintable() or name != name.strip() or name.startswith('"'):
        return json.dumps(name)
    return name if unquoted(name) == name else json.dumps(name)
