"""Positions from an agent's games, with a judge's chances, as one NumPy file of any size."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from tqdm import tqdm

from ludo_agents.players.catalog import load, with_values
from ludo_agents.tournament.arena import MAX_GAMES, SLOW_PIECE_GAMES, runs_in_threads
from ludo_agents.tournament.match import Match
from ludo_agents.value.search import Moves
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules, as_rules, opening
from ludo_env.envs.opponents import exact_name
from ludo_env.envs.states import States
from ludo_env.errors import FileError
from ludo_env.support.checks import integer
from ludo_env.support.files import PathLike, remove_drafts, replacing, writing
from ludo_env.support.formats import Format
from ludo_env.support.jit import Array
from ludo_env.support.locks import locked
from ludo_env.support.threads import check_threads, in_order

FORMAT = Format("dataset")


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
) -> dict[str, Any]:
    """Write every roll with a move from an agent's games against itself, for `numpy.load`.

    `docs/formats.md` lists the arrays. Returns what the file says about itself, and its `rows`.
    """
    path, rules, seed, threads = (
        Path(out),
        as_rules(rules),
        check_seed(seed),
        check_threads(threads),
    )
    games, start = integer(games, "games", 1, MAX_GAMES), opening(rules, players)
    bot, judging = load(agent, seed)._as_bot(), with_values(judge, "judge")
    lineup = [0 if own else -1 for own in rules.start(players).pawns]
    bar = tqdm(total=games, unit=" games", disable=not progress, leave=False)

    def play(first: int) -> dict[str, Array]:
        deals = np.arange(first, min(first + SLOW_PIECE_GAMES, games), dtype=np.int64)
        lineups = np.tile(np.array(lineup, np.int64), (len(deals), 1))
        match, seen = Match([bot], start, seed_key(seed, "dataset"), deals, lineups), []
        match.play([lambda states, pawns: seen.append((states[pawns >= 0], pawns[pawns >= 0]))])
        states, pawns = States.concatenate(s for s, _ in seen), np.concatenate([p for _, p in seen])
        order = np.argsort(states.game, kind="stable")
        states = states[order]
        parts = (states[at : at + 4096] for at in range(0, len(states), 4096))
        chances = np.concatenate([Moves(judging.values, part).by_pawn() for part in parts])
        small = {name: getattr(states, name) for name in ("pawns", "turn", "sixes", "die")}
        small |= {"action_mask": states.action_mask, "action": pawns[order]}
        bar.update(len(deals))
        return {name: values.astype(np.int8) for name, values in small.items()} | {
            "seated": states.seated,
            "move_chances": chances.astype(np.float32),
            "winners": match.winners[states.game],
            "game": deals[states.game],
        }

    about = {"version": FORMAT.version, "rules": str(rules), "games": games, "seed": str(seed)}
    about |= {"agent": bot.name, "player": exact_name(bot)}
    about |= {"judge": judging.name, "judge_player": exact_name(judging)}
    threads = threads if runs_in_threads(bot) and runs_in_threads(judging) else 1
    with bar, locked(path.parent / f".{path.name}.lock", f"another process writes to {path}"):
        if os.path.lexists(path):
            raise FileError(f"{path} exists already: choose another name")
        remove_drafts(path)
        rows = _write(path, about, in_order(play, range(0, games, SLOW_PIECE_GAMES), threads))
    return about | {"seed": seed, "rows": rows}
