"""The exam: fixed choices with labels from rollouts, for agents too costly to play many games.

`tools/exam.py` makes its file. An edition never changes, so that its scores can be compared.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.measures.mistakes import KINDS, Mistakes
from ludo_agents.measures.standings import Account
from ludo_agents.reports import choices
from ludo_agents.reports.result import Result
from ludo_agents.stats.intervals import Mean
from ludo_agents.storage import TensorFormat, shipped_file
from ludo_agents.tournament.driver import SLOW_PIECE_GAMES, Driver
from ludo_agents.tournament.schedule import Piece, PieceSizes
from ludo_agents.tournament.watchers import RollRecorder, read_rolls
from ludo_env.arrays.states import States
from ludo_env.bots.match import FORFEIT, Starts
from ludo_env.engine.board import seating
from ludo_env.engine.rules import Rules, rules_name
from ludo_env.engine.switches import PRESETS
from ludo_env.errors import FileError, LudoError
from ludo_env.support.formats import Fields
from ludo_env.support.jit import Array

EDITION = 1
FORMAT = TensorFormat("exam")
FILE_NAME = f"exam-{EDITION}.safetensors"
PLAYERS = (2, 4)
SURPRISE = 5  # points that the next decision may well cost, though none so far did
_COLUMNS = ("pawns", "turn", "sixes", "die")


class Paper(NamedTuple):
    """The decisions for one preset and number of players, in the order in which they are asked."""

    states: States
    chances: Array  # (decisions, 4): the mover's, by pawn; NaN where it may not move
    errors: Array  # (decisions, 4): the standard error of each pawn's distance from the best

    def tensors(self, preset: str, players: int) -> dict[str, Array]:
        arrays = {name: getattr(self.states, name).astype(np.int8) for name in _COLUMNS}
        for name in ("chances", "errors"):
            arrays[name] = np.nan_to_num(getattr(self, name)).astype(np.float32)
        return {f"{preset}.{players}.{name}": values for name, values in arrays.items()}


def read_paper(path: Path, preset: str, players: int) -> tuple[Paper, Fields]:
    tensors, details = FORMAT.read(path)
    try:
        names = (f"{preset}.{players}.{name}" for name in (*_COLUMNS, "chances", "errors"))
        *columns, chances, errors = map(tensors.__getitem__, names)
        states = States(preset, *columns)
        chances = np.where(states.action_mask == 1, chances.astype(np.float64), np.nan)
    except (KeyError, ValueError) as error:
        raise FileError(f"{path} is damaged: {error}") from None
    return Paper(states, chances, errors), details


def _shipped(rules: Rules, seats: tuple[int, ...]) -> tuple[Paper, Fields]:
    # Who began the game means nothing in a position.
    presets = {replace(Rules.preset(name), roll_off=rules.roll_off): name for name in PRESETS}
    preset = presets.get(rules)
    if not preset:
        raise LudoError(
            f"the exam is for the full game under {', '.join(PRESETS)}, not {rules_name(rules)}. "
            "Without `decisions`, grade plays games under any rules"
        )
    if seats not in map(seating, PLAYERS):
        raise LudoError("the exam is for 2 or 4 players, in their usual seats")
    with shipped_file(FILE_NAME) as path:
        return read_paper(path, preset, len(seats))


def _pieces(states: States, sizes: PieceSizes) -> Iterator[Piece]:
    """Each decision is a game of one roll, in which the agent has only the mover's seat."""
    for numbers in sizes.cut(len(states)):
        asked = states[numbers.start : numbers.stop]
        lineups = np.where(asked.turn[:, None] == np.arange(4), 0, -1).astype(np.int64)
        starts = Starts.of(asked, faces=asked.die[None].copy(), max_rolls=1)
        yield Piece((0,), numbers, np.array(numbers, np.int64), lineups, starts=starts)


def _answers(driver: Driver, states: States, account: Account) -> Array:
    """(decisions,): the pawn that entrant 0 moves, or `FORFEIT`."""
    pieces = _pieces(states, driver.piece_sizes([0], for_ours=SLOW_PIECE_GAMES))
    watchers = {"rolls": RollRecorder}
    pawns = []
    for piece, played in driver.play(pieces, len(states), watchers, "exam", " decisions"):
        account.add(piece, played)
        for rolls in map(read_rolls, played.found["rolls"]):
            pawns.append(rolls.played[0][2] if rolls.played else FORFEIT)
    return np.array(pawns)


def _summary(found: Mistakes, rows: Array) -> dict[str, Any]:
    mean = Mean(SURPRISE)
    mean.add(found.points[rows])
    return {
        "decisions": mean.count,
        "points_per_decision": mean.value if mean.count else None,
        "interval": mean.interval(100) if mean.count else None,
        "best_moves": float(found.are_best[rows].mean()) if mean.count else None,
    }


def sit(driver: Driver, agent: Any) -> Result:
    """Ask an agent the first decisions of the exam, as many as the driver has games."""
    paper, details = _shipped(driver.rules, driver.seats)
    count = driver.games
    if count > len(paper.states):
        raise LudoError(f"the exam has {len(paper.states):,} decisions, not {count:,}")
    states = paper.states[:count]
    chances = paper.chances[:count]
    errors = paper.errors[:count]
    graded = driver.enter(agent)
    account = Account(0)
    found = Mistakes(states, _answers(driver, states, account), chances)
    result = {
        "name": graded.name,
        "player": graded.player,
        "exam": details["edition"],
        **{key: value for key, value in driver.about(count).items() if key != "games"},
        **account.time(),
        **account.faults(graded.withdrawn),
        **_summary(found, np.arange(count)),
        "random_points": 100 * float(np.mean(np.nanmax(chances, 1) - np.nanmean(chances, 1))),
        "kinds": {kind: _summary(found, found.kinds == KINDS.index(kind)) for kind in KINDS},
        "costliest": found.costliest(),
        "judge_player": details["agent"],
        "label_noise": 100 * float(np.sqrt((errors**2).sum() / max(np.count_nonzero(errors), 1))),
    }
    return Result(result, choices.exam)
