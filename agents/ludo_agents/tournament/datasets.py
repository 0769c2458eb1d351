"""Positions from an agent's games, with a judge's chances, as one NumPy file of any size."""

import functools
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any

import numpy as np

from ludo_agents.players.program import START_SECONDS
from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Conduct, Driver
from ludo_agents.tournament.schedule import Piece
from ludo_agents.tournament.standings import Account
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States
from ludo_env.bots.match import Played
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import FileError
from ludo_env.support.files import PathLike, remove_drafts, replacing, writing
from ludo_env.support.formats import Format
from ludo_env.support.jit import Array
from ludo_env.support.locks import locked

FORMAT = Format("dataset")


class _Labels:
    """The rolls of a match that had a move, with the pawn that moved and the judge's chances."""

    def __init__(self, piece: Piece, judge: Evaluator) -> None:
        self.judge, self.numbers = judge, piece.dice
        self.rolls: list[tuple[States, Array, Array]] = []

    def __call__(self, states: States, pawns: Array) -> None:
        states, pawns = states[pawns >= 0], pawns[pawns >= 0]
        self.rolls.append((states, pawns, Moves(self.judge, states).by_pawn()))

    def result(self, played: Played) -> dict[str, Array]:
        parts, pawns, chances = zip(*self.rolls, strict=True)
        states = States.concatenate(parts)
        states = states[order := np.argsort(states.game, kind="stable")]
        small = {name: getattr(states, name) for name in ("pawns", "turn", "sixes", "die")}
        small |= {"action_mask": states.action_mask, "action": np.concatenate(pawns)[order]}
        return {name: values.astype(np.int8) for name, values in small.items()} | {
            "seated": states.seated,
            "move_chances": np.concatenate(chances)[order].astype(np.float32),
            "winners": played.wins[states.game] > 0,
            "game": self.numbers[states.game],
        }


def _write(path: Path, about: dict[str, Any], pieces: Iterable[dict[str, Array]]) -> int:
    """An array's header holds its length, so each waits in a file of its own until the end."""
    with ExitStack() as stack:
        columns: dict[str, IO[bytes]] = {}
        rows, piece = 0, {}
        for piece in pieces:
            rows += len(piece["game"])
            with writing(path):
                for name, values in piece.items():
                    if name not in columns:
                        columns[name] = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
                    columns[name].write(values.tobytes())
        with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, value in about.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.array(value))
            for name, column in columns.items():
                header = np.lib.format.header_data_from_array_1_0(piece[name])
                header |= {"shape": (rows, *piece[name].shape[1:]), "fortran_order": False}
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    column.seek(0)
                    shutil.copyfileobj(column, member)
    return rows


def dataset(
    out: PathLike,
    agent: Any = "hard",
    rules: Rules | str = "classic",
    players: Players = 4,
    games: int = 10_000,
    seed: int | None = 0,
    *,
    judge: Any = "hard",
    threads: int = 1,
    progress: bool = False,
    on_fault: str = "raise",
    move_seconds: float | None = None,
    start_seconds: float = START_SECONDS,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Write every roll with a move from an agent's games against itself, for `numpy.load`.

    `docs/formats.md` lists the arrays. Returns what the file says about itself, and its `rows`.
    The last arguments are as for `arena`.
    """
    conduct = Conduct(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    path, driver = Path(out), Driver(rules, games, seed, conduct)
    games, seats, bot = driver.games, driver.seat(players), driver.enter(agent)
    judging, account, step = driver.appoint(judge), Account(), driver.piece_games(SLOW_PIECE_GAMES)
    lineup = np.array([0 if seat in seats else -1 for seat in range(4)], np.int64)
    deals = (range(games)[start : start + step] for start in range(0, games, step))
    pieces = (
        Piece((0,), own, np.array(own, np.int64), np.tile(lineup, (len(own), 1))) for own in deals
    )

    def labelled() -> Iterator[dict[str, Array]]:
        for piece, played in results:
            account.add(piece, played, 0)
            yield played.found["labels"]

    about = {"version": FORMAT.version, "rules": str(driver.rules), "games": games}
    about |= {"seed": str(driver.seed), "agent": bot.name, "player": bot.player}
    about |= {"judge": judging.name, "judge_player": judging.player}
    with locked(path.parent / f".{path.name}.lock", f"another process writes to {path}"):
        if os.path.lexists(path):
            raise FileError(f"{path} exists already: choose another name")
        remove_drafts(path)
        with closing(driver.play(pieces, games, {"labels": _Labels}, "dataset")) as results:
            rows = _write(path, about, labelled())
    result = about | {"seed": driver.seed, "rows": rows} | account.faults()
    return Result(result, functools.partial(matches.dataset, os.fspath(out)))
