"""How far an agent is from perfect play."""

from typing import Any

import numpy as np
from tqdm import tqdm

from ludo_agents.players.catalog import load
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.iteration import Solution
from ludo_agents.solver.solutions import solve
from ludo_agents.tournament.arena import MAX_GAMES, PIECE_GAMES
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.schedule import Schedule
from ludo_agents.value.search import move_values
from ludo_env.engine import core
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Rules, as_rules, checked_state
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array

SAME = 1e-6  # moves this close are equally good: the table is in single precision


class _Regret:
    """What the moves from some seats give away, by the table."""

    def __init__(self, solution: Solution, seats: Array) -> None:
        self.solution, self.seats = solution, seats
        self.lost = np.zeros(len(seats))
        self.decisions = self.best = 0

    def __call__(self, games: Array, states: Array, dice: Array, pawns: Array) -> None:
        own = (states[:, core.TURN] == self.seats[games]) & (pawns != core.NO_PAWN)
        values = move_values(self.solution, states[own], dice[own])
        top = np.nanmax(values, axis=1)
        lost = top - values[np.arange(len(values)), pawns[own]]
        self.lost[games[own]] += lost
        matters = top - np.nanmin(values, axis=1) > SAME
        self.decisions += int(matters.sum())
        self.best += int((matters & (lost <= SAME)).sum())


def grade(
    agent: Any,
    rules: Rules | str = "classic,pawns=2",
    games: int = 10_000,
    seed: int | None = 0,
    *,
    progress: bool = False,
) -> dict[str, Any]:
    """Play an agent against `perfect`, and measure each of its moves by the solved table.

    `points_lost` is the win chance that it gives away in a game, in per cent. `best_moves` is the
    share of best moves among the decisions where the choice mattered.
    """
    rules, seed = as_rules(rules), check_seed(seed)
    schedule = Schedule(2, 2, integer(games, "games", 1, MAX_GAMES), PIECE_GAMES)
    graded = load(agent, seed)
    solution = solve(rules, progress=progress)
    agents = [graded, ValueAgent("perfect", solution)]
    start = np.array(checked_state(rules, rules.start(2)))
    lost, decisions, best = Mean(), 0, 0
    with tqdm(total=schedule.games, unit=" games", disable=not progress, leave=False) as bar:
        for piece in schedule:
            deals, lineups, places = piece.games((0, 2))
            regret = _Regret(solution, places[:, 0])
            Match(agents, start, seed_key(seed, "arena"), deals, lineups).play([regret])
            lost.add(100 * regret.lost.reshape(-1, 2).mean(axis=1))
            decisions, best = decisions + regret.decisions, best + regret.best
            bar.update(len(deals))
    return {
        "name": graded.name,
        "rules": str(rules),
        "games": schedule.games,
        "seed": seed,
        "points_lost": lost.value,
        "interval": lost.interval(np.inf),
        "best_moves": best / decisions if decisions else None,
    }
