"""Writing an arena's games as records and as CSV."""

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
from ludo_env.support.files import PathLike, writing
from ludo_env.support.locks import locked


def _cell(name: str) -> str:
    """Text that no spreadsheet runs as a formula, and that no terminal obeys."""
    name = harmless(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


class Exports(ExitStack):
    """The files of one arena. It overwrites none, and shares none with another arena."""

    def __init__(self, driver: Driver, records: PathLike | None, sheet: PathLike | None) -> None:
        super().__init__()
        self.driver, self.seats, self.written = driver, driver.seats, 0
        self.folder = None if records is None else Path(records)
        self.sheet = None if sheet is None else Path(sheet)
        self._file: BinaryIO | None = None
        with ExitStack() as locks:
            if folder := self.folder:
                locks.enter_context(locked(folder / ".lock", f"another arena writes to {folder}"))
                if any(folder.glob("game-*.ludo")):
                    raise FileError(f"{folder} already holds records: choose another folder")
            if path := self.sheet:
                lock = path.parent / f".{path.name}.lock"
                locks.enter_context(locked(lock, f"another arena writes to {path}"))
                if path.exists() and (path.is_dir() or path.stat().st_size):
                    raise FileError(f"{path} exists already: choose another name")
            self.push(locks.pop_all())

    def _append(self, rows: list[list[object]]) -> None:
        """Whole rows or none. The file begins with its first game, so a failure leaves no stub."""
        if not self.sheet or not rows:
            return
        size = self._file.tell() if self._file else 0
        colors = [COLORS[seat] for seat in self.seats]
        heading = ["game", "deal", *colors, "first", "winner", "agent", "rolls", "captures"]
        csv.writer(text := io.StringIO()).writerows(rows if size else [heading, *rows])
        with writing(self.sheet):
            # It stays open: on Windows, a spreadsheet that opened it meanwhile would lock us out.
            self._file = self._file or self.enter_context(self.sheet.open("ab"))
            try:
                self._file.write(text.getvalue().encode())
                self._file.flush()
            except OSError:
                with suppress(OSError):
                    self._file.close()
                os.truncate(self.sheet, size) if size else self.sheet.unlink(missing_ok=True)
                raise

    def write(self, piece: Piece, played: Played) -> None:
        if not (self.sheet or self.folder):
            return
        totals = played.tally.sum(axis=1)[:, [match.ROLLS, match.CAPTURES]].tolist()
        rows: list[list[object]] = []
        entrants = [self.driver.entrants[number] for number in piece.entrants]
        recorded = [shown({"name": own.name, "player": own.player}) for own in entrants]
        for game, lineup in enumerate(piece.lineups.tolist()):
            self.written += 1
            names = {seat: recorded[lineup[seat]] for seat in self.seats}
            first, winners = int(played.firsts[game]), np.flatnonzero(played.wins[game]).tolist()
            words = [
                *names.values(),
                COLORS[first],
                "+".join(COLORS[seat] for seat in winners),
                " & ".join(dict.fromkeys(names[seat] for seat in winners)),
            ]
            rows.append([self.written, piece.dice[game] + 1, *map(_cell, words), *totals[game]])
            if self.folder:
                rules, players = self.driver.rules, tuple(map(names.get, range(4)))
                start = self.driver.position or replace(rules.start(self.seats), turn=first)
                rolls = read_rolls(played.found["rolls"][game])
                record = Record(rules, self.driver.seed, start, players, (), *rolls)
                record.save(self.folder / f"game-{self.written:06}.ludo")
                self._append([rows.pop()])
        self._append(rows)
