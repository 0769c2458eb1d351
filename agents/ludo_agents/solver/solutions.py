"""Solved games in the user's cache folder, and evaluators that play from them."""

import logging
import os
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np

from ludo_agents.solver.iteration import Solution, iterate, require_solvable
from ludo_agents.solver.numbering import positions
from ludo_agents.storage import TensorFormat
from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core
from ludo_env.engine.board import HOME
from ludo_env.engine.rules import Rules, as_rules, switch_bits
from ludo_env.engine.switches import PLAY_BITS
from ludo_env.errors import AgentError, FileError
from ludo_env.support.files import write_atomically
from ludo_env.support.folders import cache_folder
from ludo_env.support.jit import Array

FORMAT = TensorFormat("table")
OPPOSITE_SEATS = (0b0101, 0b1010)  # as `core.SEATED` has them

_log = logging.getLogger("ludo_agents")
_solving = threading.Lock()


def _name(rules: Rules) -> str:
    """Who begins changes no position's value, so one table serves with and without a roll-off."""
    return str(replace(rules, roll_off=True))


def table_path(rules: Rules) -> Path:
    return cache_folder() / f"table-{switch_bits(rules) & PLAY_BITS:04b}-{rules.pawns}.safetensors"


def read_table(path: Path, rules: Rules) -> Solution:
    tensors, details = FORMAT.read(path)
    values = tensors.get("values", np.empty(0))
    fits = values.shape == (positions(rules.pawns),) and values.dtype == np.float32
    if not fits or details.get("rules") != _name(rules):
        raise FileError(f"{path} is no table for {rules}")
    return Solution(rules, values, details.get("residual", np.nan), details.get("sweeps", 0))


def cached(rules: Rules) -> Solution | None:
    """The solution, if it is at hand."""
    path = table_path(rules)
    try:
        return read_table(path, rules) if os.path.isfile(path) else None  # noqa: PTH113 - never raises
    except FileError as error:
        _log.warning("Ignoring a cached table: %s", error)
        return None


def solve(rules: Rules | str, *, progress: bool = False) -> Solution:
    """Solve the two-player game under rules with one or two pawns, or read it from the cache."""
    rules = as_rules(rules)
    require_solvable(rules)
    if solution := cached(rules):
        return solution
    solution = iterate(rules, progress)
    path = table_path(rules)
    details = {"rules": _name(rules), "residual": solution.residual, "sweeps": solution.sweeps}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, FORMAT.pack({"values": solution.values}, details))
    except OSError as error:
        _log.warning("The table could not be cached in %s: %s", path.parent, error.strerror)
    return solution


class Exact:
    """An evaluator that reads solved tables. It solves what it needs, and refuses other games."""

    def __init__(self) -> None:
        self.solutions: dict[Rules, Solution] = {}

    def __call__(self, states: States) -> Array:
        _require_covered(states)
        rows = rows_of(states)
        # A number for each state's table: one for each mix of rules, with one pawn or with two.
        tables = 2 * (rows[:, core.RULES] & PLAY_BITS) + (rows[:, core.PAWNS] > 1)
        out = np.empty((len(states), 4))
        for table in np.unique(tables):
            alike = np.flatnonzero(tables == table)
            solution = self._solution(states.rules(alike[0]))
            out[alike] = solution(states[alike])
        return out

    def _solution(self, rules: Rules) -> Solution:
        rules = replace(rules, pawns=min(rules.pawns, 2), roll_off=True)
        with _solving:
            if rules not in self.solutions:
                self.solutions[rules] = solve(rules, progress=True)
        return self.solutions[rules]


def _require_covered(states: States) -> None:
    sit_opposite = np.isin(rows_of(states)[:, core.SEATED], OPPOSITE_SEATS)
    pawns_left = (states.pawns != HOME).sum(axis=2)  # (states, 4), by seat
    uncovered = ~sit_opposite | (pawns_left > 2).any(axis=1)
    if uncovered.any():
        raise AgentError(
            "'perfect' plays two players who sit opposite each other, with at most two pawns each "
            f"left to bring home, not {states[uncovered].position(0)}"
        )
