"""An arena's games in one SQLite file, so that nothing played is lost. See `docs/formats.md`."""

import itertools
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.tournament.database import Database
from ludo_agents.tournament.entrants import Entrant
from ludo_agents.tournament.interview import Answers
from ludo_agents.tournament.schedule import Group, Piece
from ludo_env.bots.match import COUNTS, Played
from ludo_env.errors import LudoError
from ludo_env.support.files import PathLike
from ludo_env.support.formats import Format


class Place(NamedTuple):
    """An entrant's place in a store, and what is known of it if it has played there."""

    number: int
    copy: int  # which of those with its name it is, from 1
    digest: str | None = None
    answers: Answers | None = None  # None beside a digest: it last played under version 1


class Store(Database):
    FORMAT = Format("tournament store", (dict,))
    APPLICATION_ID = int.from_bytes(b"Ludo")
    WRITER = "arena"
    # about:    the latest arena. Its `stride` lies between the dice of copies of one agent.
    # entrants: `copy` counts those of one `name`. `identity` is a hash of its code or weights, and
    #           `answers` has its moves in some fixed positions, by which a change is noticed.
    # games:    `entrants` are the numbers of the group. `deal` counts its deals from 0, and `turn`
    #           the turns of the seats within one. `dice` is the number of the dice.
    #           `first` is the seat that began. These go by seat: the entrants in `seats`, `wins`,
    #           `luck` (empty if it was not measured), the `COUNTS` in `counts`, and the first of
    #           its `faults`. `rolls` has a byte for each: 36 * seat + 6 * (die - 1) + pawn + 2,
    #           where the pawn is -1 for no move and -2 for a forfeit.
    UPGRADES = (
        (
            "CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT)",
            """CREATE TABLE entrants (number INTEGER PRIMARY KEY, name TEXT, copy INTEGER,
                identity TEXT)""",
            """CREATE TABLE games (entrants TEXT, deal INTEGER, turn INTEGER, dice INTEGER,
                seats TEXT, first INTEGER, wins TEXT, luck TEXT, counts TEXT, faults TEXT,
                rolls BLOB, UNIQUE (entrants, deal, turn))""",
        ),
        ("ALTER TABLE entrants ADD COLUMN answers TEXT",),
    )

    def __init__(self, path: PathLike, writes: bool) -> None:
        self.about: dict[str, Any] = {}  # the latest arena, as `begin` was told
        self.deals: dict[Group, int] = {}  # how many each group has played, from the first on
        super().__init__(path, writes)

    def _read_headings(self) -> None:
        for key, value in self._db.execute("SELECT key, value FROM about"):
            self.about[key] = json.loads(value)
        query = "SELECT entrants, max(deal) FROM games GROUP BY entrants ORDER BY min(rowid)"
        for group, last in self._db.execute(query):
            self.deals[tuple(json.loads(group))] = last + 1

    @property
    def seed(self) -> int | None:
        """That of its games. None in a new store."""
        with self._using("read"):
            return int(self.about["terms"]["seed"]) if self.about else None

    def require_terms(self, terms: dict[str, Any]) -> None:
        """Refuse to add games to others that were played under other terms."""
        if not self.deals:
            return
        with self._using("read"):
            has_faults = self._one("SELECT EXISTS (SELECT 1 FROM games WHERE faults != '{}')")
            for key, value in terms.items():
                stored = self.about["terms"].get(key)
                if stored != value and (has_faults or key != "on_fault"):
                    raise LudoError(
                        f"the games in {self.path} have {key} = {stored}, and not {value}: "
                        "give that, or choose another store"
                    )

    def places(self, names: Sequence[str]) -> list[Place]:
        """One for each entrant. A newcomer gets the lowest number that has played no game."""
        taken = {number for group in self.deals for number in group}
        known = {key: place for key, place in self._places().items() if place.number in taken}
        free = (number for number in itertools.count() if number not in taken)
        copies = Counter[str]()
        places = []
        for name in names:
            copies[name] += 1
            places.append(known.get((name, copies[name])) or Place(next(free), copies[name]))
        return places

    def _places(self) -> dict[tuple[str, int], Place]:
        if not self._version:
            return {}
        answers_column = "answers" if self._version > 1 else "NULL"
        query = f"SELECT number, name, copy, identity, {answers_column} FROM entrants"
        places = {}
        with self._using("read"):
            for number, name, copy, digest, text in self._db.execute(query):
                answers = Answers.read(text) if text else None
                places[json.loads(name), copy] = Place(number, copy, digest, answers)
        return places

    def begin(self, entrants: Sequence[tuple[Place, Entrant]], about: dict[str, Any]) -> None:
        """Keep who plays, and what the arena was asked for."""
        with self._first_transaction():
            self._db.executemany(
                "INSERT OR REPLACE INTO entrants VALUES (?, ?, ?, ?, ?)",
                [_entrant_row(place, entrant) for place, entrant in entrants],
            )
            self._db.executemany(
                "INSERT OR REPLACE INTO about VALUES (?, ?)",
                [(key, json.dumps(value)) for key, value in about.items()],
            )

    def save(self, piece: Piece, played: Played) -> None:
        games = len(piece.dice)
        faults: list[dict[int, Any]] = [{} for _ in range(games)]
        for (game, seat), fault in played.faults.items():
            faults[game][seat] = fault
        luck = played.found.get("luck", np.empty((games, 0)))
        columns = {
            "entrants": [json.dumps(piece.entrants)] * games,
            "deal": np.repeat(piece.deals, piece.turns).tolist(),
            "turn": list(range(piece.turns)) * len(piece.deals),
            "dice": piece.dice.tolist(),
            "seats": map(json.dumps, piece.seated.tolist()),
            "first": played.firsts.tolist(),
            "wins": map(json.dumps, played.wins.tolist()),
            "luck": map(json.dumps, luck.tolist()),
            "counts": map(json.dumps, played.tally.tolist()),
            "faults": map(json.dumps, faults),
            "rolls": played.found["rolls"],
        }
        marks = ", ".join("?" * len(columns))
        with self._using("write"), self._db:
            self._db.executemany(
                f"INSERT INTO games ({', '.join(columns)}) VALUES ({marks})",
                zip(*columns.values(), strict=True),
            )

    def history(self) -> list[tuple[Group, range]]:
        """The deals that it held when it was opened, in the order in which they were played."""
        if not self.deals:
            return []
        history = []
        counts = Counter[Group]()
        with self._using("read"):
            rows = self._db.execute("SELECT entrants, deal FROM games ORDER BY rowid")
            for text, run in itertools.groupby(rows, key=lambda row: row[0]):
                group = tuple(json.loads(text))
                numbers = [deal for _, deal in run]
                end = min(numbers[-1] + 1, self.deals.get(group, 0))
                history.append((group, range(numbers[0], end)))
                counts[group] += max(end - numbers[0], 0)
            if counts != Counter(self.deals):
                raise ValueError("some of its games are missing")
        return history

    def load(self, piece: Piece) -> Played:
        query = """SELECT first, rolls, wins, luck, counts, faults FROM games
            WHERE entrants = ? AND deal BETWEEN ? AND ? ORDER BY deal, turn"""
        where = json.dumps(piece.entrants), piece.deals[0], piece.deals[-1]
        games = len(piece.dice)
        with self._using("read"):
            rows = self._db.execute(query, where).fetchall()
            if len(rows) != games:
                raise ValueError("some of its games are missing")
            firsts, rolls, *texts = zip(*rows, strict=True)
            # One long list is read far more quickly than a short one for each game.
            wins, luck, counts, faults = (json.loads(f"[{','.join(column)}]") for column in texts)
            found: dict[str, Any] = {"rolls": rolls}
            if luck[0]:
                found["luck"] = np.reshape(luck, (games, 4))
            return Played(
                firsts=np.array(firsts, np.int64).clip(0, 3),
                wins=np.array(wins, np.float64).reshape(games, 4),
                tally=np.array(counts, np.int64).reshape(games, 4, len(COUNTS)),
                faults={
                    (game, int(seat)): fault
                    for game, by_seat in enumerate(faults)
                    for seat, fault in by_seat.items()
                },
                found=found,
            )


def _entrant_row(place: Place, entrant: Entrant) -> tuple[Any, ...]:
    answers = entrant.answers or Answers([], repeats=False)  # a shipped player is not asked
    return place.number, json.dumps(entrant.name), place.copy, entrant.digest, answers.text()
