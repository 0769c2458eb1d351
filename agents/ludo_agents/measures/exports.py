"""Writing an arena's games as records and as CSV.

Nothing is ever overwritten. An arena that goes on from its store writes the stored games first, so
a file from an earlier run must hold just what would be written there, and is only added to.
"""

import csv
import io
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ludo_agents.reports.matches import shown
from ludo_agents.tournament.driver import Driver
from ludo_agents.tournament.schedule import Piece
from ludo_agents.tournament.watchers import read_rolls
from ludo_env.bots import match
from ludo_env.bots.match import Played
from ludo_env.engine.board import COLORS
from ludo_env.engine.record import Record
from ludo_env.errors import FileError
from ludo_env.support.checks import harmless
from ludo_env.support.files import PathLike, reading, writing
from ludo_env.support.locks import locked


def _cell(name: str) -> str:
    """Text that no spreadsheet runs as a formula, and that no terminal obeys."""
    name = harmless(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


class _Sheet:
    """A CSV file. It begins with its first game, so a failure leaves no stub."""

    def __init__(self, path: Path, heading: list[str], stack: ExitStack) -> None:
        self._path = path
        self._unwritten: list[list[object]] = [list(heading)]
        self._stack = stack
        self._file: BinaryIO | None = None
        self._earlier: BinaryIO = io.BytesIO()  # what it held, from where that is not yet matched
        lock = path.parent / f".{path.name}.lock"
        stack.enter_context(locked(lock, f"another arena writes to {path}"))
        if path.is_dir():
            raise self._refusal()
        if path.exists():
            with reading(path):
                self._earlier = stack.enter_context(path.open("rb"))

    def _refusal(self) -> FileError:
        return FileError(f"{self._path} exists already, and holds other games: choose another name")

    def require_no_other_games(self) -> None:
        if self._earlier.read(1):
            raise self._refusal()
        self._earlier = io.BytesIO()

    def add(self, rows: list[list[object]]) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(self._unwritten + rows)
        self._unwritten = []
        data = text.getvalue().encode()
        kept = self._earlier.read(len(data))
        if not data.startswith(kept):
            raise self._refusal()
        if len(kept) < len(data):
            self._earlier = io.BytesIO()
            self._append(data[len(kept) :])

    def _append(self, data: bytes) -> None:
        """Whole rows or none."""
        with writing(self._path):
            # It stays open: on Windows, a spreadsheet that opened it meanwhile would lock us out.
            self._file = self._file or self._stack.enter_context(self._path.open("ab"))
            size = self._file.tell()
            try:
                self._file.write(data)
                self._file.flush()
            except OSError:
                with suppress(OSError):
                    self._file.close()
                if size:
                    os.truncate(self._path, size)
                else:
                    self._path.unlink(missing_ok=True)
                raise


class _Records:
    """A folder with a file for each game."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder = folder
        stack.enter_context(locked(folder / ".lock", f"another arena writes to {folder}"))
        self._earlier = set(folder.glob("game-*.ludo"))  # that are not yet matched

    def _refusal(self) -> FileError:
        return FileError(f"{self._folder} already holds other records: choose another folder")

    def require_no_other_games(self) -> None:
        if self._earlier:
            raise self._refusal()

    def add(self, number: int, record: Record) -> None:
        path = self._folder / f"game-{number:06}.ludo"
        if path not in self._earlier:
            record.save(path)
            return
        self._earlier.remove(path)
        # Before version 4, a record did not show its forfeit.
        if Record.load(path) not in (record, replace(record, resigned=None, forfeit=None)):
            raise self._refusal()


class Exports:
    """The files of one arena, which it shares with no other. They close with its driver."""

    def __init__(self, driver: Driver, records: PathLike | None, sheet: PathLike | None) -> None:
        self._driver = driver
        self._games = 0  # so far
        self._records = None if records is None else _Records(Path(records).absolute(), driver)
        colors = [COLORS[seat] for seat in driver.seats]
        heading = ["game", "deal", *colors, "first", "winner", "agent", "rolls", "captures"]
        self._sheet = None if sheet is None else _Sheet(Path(sheet), heading, driver)

    def require_no_other_games(self) -> None:
        """Call it once any stored games are written: the files must hold no others."""
        for export in (self._records, self._sheet):
            if export:
                export.require_no_other_games()

    def write(self, piece: Piece, played: Played) -> None:
        if not (self._sheet or self._records):
            return
        entrants = [self._driver.entrants[number] for number in piece.entrants]
        names = [shown({"name": entrant.name, "player": entrant.player}) for entrant in entrants]
        totals = played.tally.sum(axis=1)[:, [match.ROLLS, match.CAPTURES]].tolist()
        rows: list[list[object]] = []
        for game, lineup in enumerate(piece.lineups.tolist()):
            self._games += 1
            by_seat = {seat: names[lineup[seat]] for seat in self._driver.seats}
            words = _words(by_seat, played, game)
            rows.append([self._games, piece.dice[game] + 1, *words, *totals[game]])
            if self._records:
                self._records.add(self._games, self._record(by_seat, played, game))
                self._add_rows(rows)  # at once, so that a kill leaves both files in step
        self._add_rows(rows)

    def _add_rows(self, rows: list[list[object]]) -> None:
        if self._sheet and rows:
            self._sheet.add(rows)
        rows.clear()

    def _record(self, names: dict[int, str], played: Played, game: int) -> Record:
        driver = self._driver
        opening = replace(driver.rules.start(driver.seats), turn=int(played.firsts[game]))
        rolls = read_rolls(played.found["rolls"][game])
        loser = rolls.forfeited_by
        return Record(
            rules=driver.rules,
            seed=driver.seed,
            start=driver.position or opening,
            players=tuple(map(names.get, range(4))),
            roll_off=(),
            rolls=rolls.played,
            die=rolls.unplayed_die,
            resigned=loser,
            forfeit=None if loser is None else played.faults[game, loser]["kind"],
        )


def _words(names: dict[int, str], played: Played, game: int) -> list[str]:
    """A row's cells from the first colour to the winning agent."""
    winners = np.flatnonzero(played.wins[game]).tolist()
    words = [
        *names.values(),
        COLORS[played.firsts[game]],
        "+".join(COLORS[seat] for seat in winners),
        " & ".join(dict.fromkeys(names[seat] for seat in winners)),
    ]
    return [_cell(word) for word in words]
