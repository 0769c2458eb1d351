"""Writing an arena's games as records and as CSV."""

import csv
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ludo_agents.tournament import match
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.watchers import Scribe
from ludo_env.engine.board import COLORS
from ludo_env.errors import FileError
from ludo_env.support.files import PathLike


def as_text(name: str) -> str:
    """A cell that no spreadsheet runs as a formula, and that no terminal obeys."""
    name = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


class Reports(ExitStack):
    """The files of one arena. It overwrites none."""

    def __init__(
        self, seats: Sequence[int], seed: int, records: PathLike | None, table: PathLike | None
    ) -> None:
        super().__init__()
        self.seats, self.seed, self.written = seats, seed, 0
        self.folder = None if records is None else Path(records)
        self.rows = None
        if self.folder and any(self.folder.glob("game-*.ludo")):
            raise FileError(f"{self.folder} already holds records: choose another folder")
        try:
            if self.folder:
                self.folder.mkdir(parents=True, exist_ok=True)
            if table is not None:
                file = Path(table).open("x", newline="", encoding="utf-8")  # noqa: SIM115
                self.rows = csv.writer(self.enter_context(file))
        except OSError as error:
            raise FileError(f"cannot create {error.filename}: {error.strerror}") from None
        if self.rows:
            colors = [COLORS[seat] for seat in seats]
            self.rows.writerow(
                ["game", "deal", *colors, "first", "winner", "agent", "rolls", "captures"]
            )

    def write(self, played: Match, scribe: Scribe | None) -> None:
        if not (self.rows or self.folder):
            return
        totals = played.tally.sum(axis=1)[:, [match.ROLLS, match.CAPTURES]].tolist()
        for game, lineup in enumerate(played.lineups.tolist()):
            self.written += 1
            names = {seat: played.agents[lineup[seat]].name for seat in self.seats}
            if self.folder and scribe:
                record = scribe.record(game, self.seed, tuple(map(names.get, range(4))))
                record.save(self.folder / f"game-{self.written:06}.ludo")
            if self.rows:
                first, winner = played.firsts[game], played.winners[game]
                words = [*names.values(), COLORS[first], COLORS[winner], names[winner]]
                self.rows.writerow(
                    [self.written, played.deals[game] + 1, *map(as_text, words), *totals[game]]
                )
