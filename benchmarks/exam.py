"""Does the exam put agents in the arena's order, and how exact are its labels?"""

import itertools
from typing import Any

import numpy as np
from common import MOMENT, rank_correlation, run_sections, show, some
from odd_scripts import HELD_OUT, HELD_OUT_HABITS, SCRIPTS
from strength import SEED, against

import ludo_agents
from ludo_agents.measures.papers import PLAYERS, shipped_paper
from ludo_env.engine.switches import PRESETS

PAPERS = [("star", 2)] if MOMENT else list(itertools.product(PRESETS, PLAYERS))
HABITS = ("rearmost", "foremost", "last pawn")
# The exam was fitted to the first group, and has never met the second.
FITTED: dict[str, Any] = {
    **{name: name for name in ("random", *(f"skill:{skill}" for skill in range(0, 101, 20)))},
    **SCRIPTS,
}
NEW: dict[str, Any] = {
    **{name: name for name in (f"skill:{skill}" for skill in range(10, 100, 20))},
    **{name: name for name in ("easy", "normal", "heuristic", "hard-1", "hard")},
    **HELD_OUT,
    **HELD_OUT_HABITS,
}


def sat(agent: Any, preset: str, players: int, decisions: int) -> dict[str, Any]:
    return ludo_agents.grade(agent, preset, seed=SEED, players=players, decisions=some(decisions))


def order() -> None:
    """Each agent's wins against a table of `skill:50`, beside its score."""

    def row(preset: str, players: int) -> list[str]:
        agents = FITTED | NEW
        wins = {
            name: against(agent, "skill:50", players, preset, 4000)["win_rate"]
            for name, agent in agents.items()
        }
        cells = [f"{preset}, {players}"]
        for decisions in (200, 1000):
            points = {
                name: sat(agent, preset, players, decisions)["points_per_decision"]
                for name, agent in agents.items()
            }
            for names in (agents, NEW):
                found = rank_correlation([wins[n] for n in names], [-points[n] for n in names])
                cells.append(f"{found:.2f}")
        return cells

    everyone = len(FITTED | NEW)
    groups = f"all {everyone}", f"the {len(NEW)} held out"
    heading = [
        "paper",
        *(f"{count} decisions, {group}" for count in (200, 1000) for group in groups),
    ]
    show(heading, itertools.starmap(row, PAPERS))


def habits() -> None:
    """Scores over 200 decisions, and in brackets the wins against a table of `random`."""

    def row(preset: str, players: int) -> list[str]:
        cells = [f"{preset}, {players}"]
        for name in HABITS:
            result = sat(SCRIPTS[name], preset, players, 200)
            wins = against(SCRIPTS[name], "random", players, preset, 4000)["win_rate"]
            cells.append(f"{result['points_per_decision']:.2f} ({wins:.0%})")
        return [*cells, f"{result['random_points']:.2f}"]

    show(["paper", *HABITS, "`random`"], itertools.starmap(row, PAPERS))


def label_noise() -> None:
    """Against labels from other dice, and from games that are three times as long."""
    hard = ludo_agents.load("hard-3")

    def row(players: int) -> list[object]:
        stated = []  # the labels' own standard errors
        gaps = []  # between a move's cost by its label and by the longer rollout
        charged = []  # what the exam takes for the longer rollout's best move
        for preset in PRESETS:
            (states, chances, errors), about = shipped_paper(preset, players)
            stated += errors[errors > 0].tolist()
            for at in range(some(20, 1)):
                how = {
                    "agent": hard,
                    "judge": hard,
                    "games": some(144),
                    "rolls": 3 * about["rolls"],
                }
                where = preset, states.position(at), states.die[at]
                best, *others = ludo_agents.rollout(*where, seed=SEED + at, **how)["moves"]
                costs = chances[at, best["pawn"]] - chances[at]
                gaps += [costs[move["pawn"]] - move["behind"] for move in others]
                charged.append(-np.nanmin(costs))
        spreads = (f"{100 * np.sqrt(np.mean(np.square(sizes))):.2f}" for sizes in (stated, gaps))
        return [players, *spreads, f"{100 * np.mean(charged):.3f}"]

    heading = ["players", "standard error", "gap to the longer rollout", "charged to its best move"]
    show(heading, map(row, PLAYERS))


if __name__ == "__main__":
    run_sections(__doc__, [order, habits, label_noise])
