"""An arena's games in one SQLite file, so that nothing played is lost. See `docs/formats.md`."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ludo_agents.tournament.schedule import Group, Piece
from ludo_env.bots.match import COUNTS, Played
from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import PathLike
from ludo_env.support.formats import Format
from ludo_env.support.locks import locked

FORMAT = Format("tournament store")
APPLICATION_ID = int.from_bytes(b"Ludo")
TABLES = (
    "about (key TEXT PRIMARY KEY, value TEXT)",
    "entrants (number INTEGER PRIMARY KEY, name TEXT, copy INTEGER, identity TEXT)",
    """games (entrants TEXT, deal INTEGER, turn INTEGER, dice INTEGER, seats TEXT, first INTEGER,
        wins TEXT, luck TEXT, counts TEXT, faults TEXT, rolls BLOB,
        UNIQUE (entrants, deal, turn))""",
)


class Store(ExitStack):
    def __init__(self, path: PathLike, writes: bool) -> None:
        super().__init__()
        self.path, real = Path(path), Path(path).resolve()
        if not (real.is_file() or (writes and not real.exists())):
            raise FileError(f"there is no {FORMAT.kind} at {path}")
        with ExitStack() as stack, self._using("read"):
            if writes:
                lock = real.with_name(f".{real.name}.lock")
                stack.enter_context(locked(lock, f"another arena writes to {path}"))
            self._db = stack.enter_context(closing(sqlite3.connect(real, timeout=60)))
            found = [self._one(f"PRAGMA {key}") for key in ("application_id", "user_version")]
            if writes and found == [0, 0] and not self._one("SELECT count(*) FROM sqlite_master"):
                script = [f"CREATE TABLE {table}" for table in TABLES]
                script += [f"PRAGMA application_id = {APPLICATION_ID}"]
                script += [f"PRAGMA user_version = {FORMAT.version}"]
                self._db.executescript(f"BEGIN; {'; '.join(script)}; COMMIT")
            elif found[0] != APPLICATION_ID:
                raise FileError(f"{path} is no Ludo {FORMAT.kind}")
            else:
                FORMAT.upgraded({}, found[1], path)
            rows = self._db.execute("SELECT key, value FROM about")
            self.about: dict[str, Any] = {key: json.loads(value) for key, value in rows}
            query = "SELECT entrants, max(deal) FROM games GROUP BY entrants ORDER BY min(rowid)"
            self.deals: dict[Group, int] = {  # that each group has played, from the first on
                tuple(json.loads(group)): last + 1 for group, last in self._db.execute(query)
            }
            self.push(stack.pop_all())

    @contextmanager
    def _using(self, verb: str) -> Iterator[None]:
        try:
            yield
        except LudoError:
            raise
        except sqlite3.Error as error:
            raise FileError(f"cannot {verb} the {FORMAT.kind} {self.path}: {error}") from None
        except (KeyError, TypeError, ValueError) as error:
            raise FileError(f"{self.path} is damaged: {error}") from None

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]

    def require_terms(self, terms: dict[str, Any]) -> None:
        """Refuse to add games to others that were played under other terms."""
        with self._using("read"):
            has_faults = self._one("SELECT EXISTS (SELECT 1 FROM games WHERE faults != '{}')")
            for key, value in terms.items() if self.deals else ():
                if (stored := self.about["terms"].get(key)) != value and (
                    has_faults or key != "on_fault"
                ):
                    raise LudoError(
                        f"the games in {self.path} have {key} = {stored}, and not {value}: "
                        "give that, or choose another store"
                    )

    def numbers(self, names: Sequence[str], identities: Sequence[str]) -> list[int]:
        """Each entrant's number in this store. They are kept by `describe`."""
        numbers, copies = [], Counter[str]()
        played = {number for group in self.deals for number in group}
        with self._using("write"):
            rows = self._db.execute("SELECT number, name, copy, identity FROM entrants").fetchall()
            known = {
                (name, copy): (number, own) for number, name, copy, own in rows if number in played
            }
            free = (number for number in range(len(rows) + len(names)) if number not in played)
            for name, identity in zip(map(json.dumps, names), identities, strict=True):
                copies[name] += 1
                number, stored = known.get((name, copies[name])) or (next(free), identity)
                if stored != identity:
                    raise LudoError(
                        f"{name} has changed since it played the games in {self.path}: enter it "
                        "under a new name, as NAME=AGENT, or choose another store"
                    )
                row = number, name, copies[name], identity
                self._db.execute("INSERT OR REPLACE INTO entrants VALUES (?, ?, ?, ?)", row)
                numbers.append(number)
        return numbers

    def describe(self, **about: Any) -> None:
        """Keep what the latest arena was asked for."""
        with self._using("write"), self._db:
            rows = [(key, json.dumps(value)) for key, value in about.items()]
            self._db.executemany("INSERT OR REPLACE INTO about VALUES (?, ?)", rows)

    def save(self, piece: Piece, played: Played) -> None:
        games, group = len(piece.dice), json.dumps(piece.entrants)
        size, luck = piece.turns, played.found.get("luck", np.empty((games, 0)))
        faults: list[dict[int, Any]] = [{} for _ in range(games)]
        for (game, seat), fault in played.faults.items():
            faults[game][seat] = fault
        seats = piece.seated
        columns = [
            map(json.dumps, own.tolist()) for own in (seats, played.wins, luck, played.tally)
        ]
        rows = zip(
            [group] * games,
            np.repeat(piece.deals, size).tolist(),
            [*range(size)] * len(piece.deals),
            piece.dice.tolist(),
            columns[0],
            played.firsts.tolist(),
            *columns[1:],
            map(json.dumps, faults),
            played.found["rolls"],
            strict=True,
        )
        with self._using("write"), self._db:
            self._db.executemany(f"INSERT INTO games VALUES (?{', ?' * 10})", rows)

    def load(self, piece: Piece) -> Played:
        query = """SELECT first, rolls, wins, luck, counts, faults FROM games
            WHERE entrants = ? AND deal BETWEEN ? AND ? ORDER BY deal, turn"""
        where = json.dumps(piece.entrants), piece.deals[0], piece.deals[-1]
        games = len(piece.dice)
        with self._using("read"):
            if len(rows := self._db.execute(query, where).fetchall()) != games:
                raise ValueError("some of its games are missing")
            firsts, rolls, *texts = zip(*rows, strict=True)
            wins, luck, counts, faults = (json.loads(f"[{','.join(own)}]") for own in texts)
            found = {"rolls": rolls} | ({"luck": np.reshape(luck, (games, 4))} if luck[0] else {})
            return Played(
                np.array(firsts, np.int64).clip(0, 3),
                np.array(wins, np.float64).reshape(games, 4),
                np.array(counts, np.int64).reshape(games, 4, len(COUNTS)),
                {(game, int(seat)): own[seat] for game, own in enumerate(faults) for seat in own},
                found,
            )
