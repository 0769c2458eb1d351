"""Measure Swift: its speed beside Hard's, its strength, and its use for taking out luck."""

import itertools
import time

import numpy as np
import workloads
from common import Work, rates, run_sections, show, some, win_rate
from positions import POSITION
from strength import HOUSE, against, play

import ludo_agents
from ludo_env.batch import BatchEnv
from ludo_env.engine.switches import PRESETS

SEED = 2027  # the other tables' seed had a say in which parts trained longer


def speed() -> None:
    """At four players under star, on one core."""
    envs = BatchEnv(1024, "star", seed=0)
    step = envs.reset()
    for _ in range(some(1000)):
        step = envs.step(workloads.random_pawns(step.action_mask))
    after = envs.states().afterstates(distinct=True).after

    def values(name: str) -> Work:
        agent = ludo_agents.load(name)
        return lambda: len(agent.values(after))

    def steps(name: str) -> Work:
        work = workloads.vector(name)
        workloads.repeated(work, 150)()  # until the games are at every stage
        return work

    def row(label: str, work: Work) -> list[str]:
        swift, hard = rates([work("swift-1"), work("hard-2")], seconds=1.5)
        return [label, f"{round(swift, -3):,.0f}", f"{round(hard, -2):,.0f}", f"{swift / hard:.1f}"]

    works = {"`make_vec` steps, 1,024 games": steps, "`values` of afterstates": values}
    show(["a second", "`swift-1`", "`hard-2`", "ratio"], (row(*pair) for pair in works.items()))


def against_hard() -> None:
    """Against a table of hard-1, with the luck taken out."""

    def cell(players: int, rules: str) -> str:
        entry = against("swift-1", "hard-1", players, rules, 3000, luck=True, seed=SEED)
        return win_rate(entry["without_luck"])

    show(["players", *PRESETS], ([n, *(cell(n, rules) for rules in PRESETS)] for n in (2, 3, 4)))


def against_normal() -> None:
    """At two players, or as two teams."""

    def cell(rules: str, players: tuple[int, int] | None = None) -> str:
        result = play(["swift-1", "normal"], rules, 4000, players=players, seed=SEED)
        return win_rate(result["agents"][0])

    rules = (*HOUSE, "teams", "pawns=3", "pawns=2")
    rows = [[f"`{rule}`", *(cell(f"{preset},{rule}") for preset in PRESETS)] for rule in rules]
    show(["", *PRESETS], [*rows, ["neighbours", *(cell(preset, (0, 1)) for preset in PRESETS)]])


def in_rollouts() -> None:
    """The widest interval of three moves, in points, scaled to ten seconds of one core."""

    def cell(agent: str, judge: str) -> str:
        how = {"agent": ludo_agents.load(agent), "judge": ludo_agents.load(judge), "threads": 1}
        ludo_agents.rollout("star", POSITION, 6, games=60, rolls=2, **how)
        start = time.process_time()
        moves = ludo_agents.rollout("star", POSITION, 6, games=some(216), seed=SEED, **how)["moves"]
        widest = max(move["interval"][1] - move["chance"] for move in moves)
        return f"±{100 * widest * np.sqrt((time.process_time() - start) / 10):.2f}"

    judges = "hard-2", "hard-1", "swift-1"
    rows = ([f"`{a}` plays", *(cell(a, j) for j in judges)] for a in ("hard-2", "swift-1"))
    show(["", *(f"`{judge}` judges" for judge in judges)], rows)


def for_luck() -> None:
    """An arena's interval without luck, in points, scaled to ten seconds of one core."""

    def cell(agent: str, other: str, players: int, judge: str) -> str:
        agents = [agent, *[other] * (players - 1)]
        how = {"judge": judge, "threads": 1}
        ludo_agents.arena(agents, "star", some(128), **how)  # it compiles
        start = time.process_time()
        found = against(agent, other, players, "star", 2000 // players, seed=SEED, **how)
        low, high = found["without_luck"]["interval"]
        return f"±{50 * (high - low) * np.sqrt((time.process_time() - start) / 10):.2f}"

    judges = "hard-1", "swift-1"
    tables = itertools.product([("normal", "heuristic"), ("hard-2", "hard-1")], (2, 4))
    rows = (
        [f"`{a}` against `{b}`", n, *(cell(a, b, n, judge) for judge in judges)]
        for (a, b), n in tables
    )
    show(["", "players", *(f"`{judge}` judges" for judge in judges)], rows)


if __name__ == "__main__":
    run_sections(__doc__, [speed, against_hard, against_normal, in_rollouts, for_luck])
