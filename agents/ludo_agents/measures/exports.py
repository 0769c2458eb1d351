"""Writing an arena's games as records and as CSV.

Nothing is ever overwritten: as with a `Sheet`, records from an earlier run must be these games'.
"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from ludo_agents.measures.sheets import Sheet, cell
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
from ludo_env.support.files import PathLike
from ludo_env.support.locks import locked


class _Records:
    """A folder with a file for each game."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder = folder
        stack.enter_context(locked(folder / ".lock", f"another arena writes to {folder}"))
        self._earlier = set(folder.glob("game-*.ludo"))  # that are not yet matched

    def _refusal(self) -> FileError:
        return FileError(f"{self._folder} already holds other records: choose another folder")

    def require_nothing_else(self) -> None:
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
        self._sheet = (
            None if sheet is None else Sheet(Path(sheet), heading, driver, "arena", "games")
        )

    def require_no_other_games(self) -> None:
        """Call it once any stored games are written: the files must hold no others."""
        for export in (self._records, self._sheet):
            if export:
                export.require_nothing_else()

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
    return [cell(harmless(word)) for word in words]
