"""Solved games in the user's cache folder, and evaluators that play from them."""

import functools
import logging
import os
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import platformdirs

from ludo_agents.solver.iteration import Solution, iterate, positions, require_solvable
from ludo_agents.storage import Format
from ludo_agents.value.network import Evaluator
from ludo_env.engine import core
from ludo_env.engine.board import HOME
from ludo_env.engine.position import from_state
from ludo_env.engine.rules import Rules, as_rules, rules_of, switch_bits
from ludo_env.errors import AgentError, FileError
from ludo_env.support.files import write_atomically
from ludo_env.support.jit import Array

FORMAT = Format("table", 1)
PLAY_SWITCHES = 15  # the roll-off changes no position's value

_log = logging.getLogger("ludo_agents")
_solving = threading.Lock()


def _name(rules: Rules) -> str:
    return str(replace(rules, roll_off=True))


def table_path(rules: Rules) -> Path:
    home = os.environ.get("LUDO_HOME")
    folder = Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path("ludo-env")
    return folder / f"table-{switch_bits(rules) & PLAY_SWITCHES:04b}-{rules.pawns}.safetensors"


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
    require_solvable(rules.pawns)
    if solution := cached(rules):
        return solution
    solution, path = iterate(rules, progress), table_path(rules)
    details = {"rules": _name(rules), "residual": solution.residual, "sweeps": solution.sweeps}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, FORMAT.pack({"values": solution.values}, details))
    except OSError as error:
        _log.warning("The table could not be cached in %s: %s", path.parent, error.strerror)
    return solution


class Exact:
    """An evaluator that reads solved tables.

    With a `fallback`, it uses the tables that are cached and asks the fallback elsewhere.
    Without one it solves what it needs, and refuses a position that no table can hold.
    """

    def __init__(self, fallback: Evaluator | None = None) -> None:
        self.fallback = fallback
        self.tables: dict[tuple[int, int], Solution | None] = {}

    def __call__(self, states: Array) -> Array:
        out_of_home = (states[:, :16].reshape(-1, 4, 4) != HOME).sum(axis=2).max(axis=1)
        opposite = states[:, core.SEATED] % 5 == 0
        solvable = opposite & (states[:, core.SEATED] != 15) & (out_of_home <= 2)
        switches = states[:, core.SWITCHES] & PLAY_SWITCHES
        kinds = np.where(solvable, 2 * switches + (states[:, core.PAWNS] > 1), -1)
        out = np.empty((len(states), 4))
        for kind in np.unique(kinds):
            rows = np.flatnonzero(kinds == kind)
            table = self._table(states[rows[0]]) if kind >= 0 else None
            out[rows] = (table or self.fallback or _refuse)(states[rows])
        return out

    def _table(self, state: Array) -> Solution | None:
        rules = replace(rules_of(state), pawns=min(int(state[core.PAWNS]), 2))
        key = switch_bits(rules) & PLAY_SWITCHES, rules.pawns
        find = cached if self.fallback else functools.partial(solve, progress=True)
        with _solving:
            if key not in self.tables:
                self.tables[key] = find(rules)
        return self.tables[key]


def _refuse(states: Array) -> Array:
    raise AgentError(
        "'perfect' plays two players with at most two pawns each left to bring home, "
        f"not {from_state(states[0])}"
    )
