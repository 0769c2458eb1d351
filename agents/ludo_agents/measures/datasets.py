"""Positions from an agent's games, with a judge's chances, as one NumPy file of any size."""

import functools
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from ludo_agents.measures.standings import Account
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.players.judge import Judge
from ludo_agents.reports import matches
from ludo_agents.reports.result import Result
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.schedule import Piece, one_in_every_seat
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

    def __init__(self, piece: Piece, judge: Judge) -> None:
        self._judge = judge
        self._game_numbers = piece.dice
        # Each has an item for each roll, with a row for each game that had a move.
        self._states: list[States] = []
        self._pawns: list[Array] = []
        self._chances: list[Array] = []  # (rows, 4): the mover's, by pawn

    def __call__(self, states: States, pawns: Array) -> None:
        has_move = pawns >= 0
        self._states.append(states[has_move])
        self._pawns.append(pawns[has_move])
        self._chances.append(self._judge.moves(self._states[-1]).by_pawn())

    def result(self, played: Played) -> dict[str, Array]:
        """The file's arrays, game by game."""
        states = States.concatenate(self._states)
        order = np.argsort(states.game, kind="stable")
        states = states[order]
        small = ("pawns", "turn", "sixes", "die", "action_mask")
        return {
            **{name: getattr(states, name).astype(np.int8) for name in small},
            "action": np.concatenate(self._pawns)[order].astype(np.int8),
            "seated": states.seated,
            "move_chances": np.concatenate(self._chances)[order].astype(np.float32),
            "winners": played.wins[states.game] > 0,
            "game": self._game_numbers[states.game],
        }


def _pieces(driver: Driver) -> Iterator[Piece]:
    """Entrant 0 has every seat, and each game has the dice of its number."""
    for games in driver.piece_sizes([0], for_ours=SLOW_PIECE_GAMES).cut(driver.games):
        lineups = one_in_every_seat(driver.seats, len(games))
        yield Piece((0,), games, np.array(games, np.int64), lineups)


def _labelled(driver: Driver, account: Account) -> Iterator[dict[str, Array]]:
    for piece, played in driver.play(_pieces(driver), driver.games, {"labels": _Labels}, "dataset"):
        account.add(piece, played)
        yield played.found["labels"]


def _write(path: Path, about: dict[str, Any], pieces: Iterable[dict[str, Array]]) -> int:
    """An array's header holds its length, so each waits in a file of its own until the end."""
    with ExitStack() as stack:
        columns: dict[str, IO[bytes]] = {}
        rows = 0
        piece: dict[str, Array] = {}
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
    options = Options(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    path = Path(out)
    account = Account(0)
    with Driver(rules, games, seed, options) as driver:
        driver.seat(players)
        player = driver.enter(agent)
        judging = driver.appoint(judge)
        about = {
            "version": FORMAT.version,
            "rules": str(driver.rules),
            "games": driver.games,
            "seed": str(driver.seed),
            "agent": player.name,
            "player": player.player,
            "judge": judging.name,
            "judge_player": judging.player,
        }
        with locked(path.parent / f".{path.name}.lock", f"another process writes to {path}"):
            if os.path.lexists(path):
                raise FileError(f"{path} exists already: choose another name")
            remove_drafts(path)
            rows = _write(path, about, _labelled(driver, account))
    result = about | {"seed": driver.seed, "rows": rows} | account.faults(player.withdrawn)
    return Result(result, functools.partial(matches.dataset, os.fspath(out)))
