"""Give every shipped player and each example's agent a skill, at two players under star.

An example without a folder in `runs/` is trained first.
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from common import MOMENT, ROOT, destination, rank_correlation, run_sections, show, some
from odd_scripts import SCRIPTS
from strength import SEED, against, play

import ludo_agents

SHIPPED = ("expert", "hard", "swift", "hard-1", "normal", "heuristic", "easy", "random")
EXAMPLES = (
    *("tree_search", "td_afterstates", "attention_model", "ppo", "selfplay_ppo"),
    *("sb3_maskable_ppo", "tianshou_dqn", "torchrl_ppo", "rllib_ppo"),
)
STEPS_FOR_A_MOMENT = {"tree_search": "1", "attention_model": "50"}
YARDSTICKS = ["skill:0", "skill:100"]
MASTERS_GAMES = 100


def _trained(example: str) -> str:
    """The text of its agent, as the example prints it."""
    printed = Path("runs", example, "printed.txt")
    if not printed.exists():
        brief = ["--steps", STEPS_FOR_A_MOMENT.get(example, "500"), "--games", "4"]
        command = [sys.executable, ROOT / f"examples/{example}.py", *(brief if MOMENT else [])]
        printed.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return re.findall(r'ludo arena "(.*?)"', printed.read_text(encoding="utf-8"))[0]


def _entry(agent: str) -> dict[str, Any]:
    return play([agent, *YARDSTICKS], "star", 3000, players=2, judge="swift-1")["agents"][0]


def _masters_skill(hard: dict[str, Any]) -> tuple[float, float]:
    """It is too slow for that arena, so this is Hard's plus its lead over Hard."""
    ends = play(YARDSTICKS, "star", 3000, judge="swift-1")["crosstable"]["skill:100"]["skill:0"]
    found = against("master", "hard", 2, "star", MASTERS_GAMES, judge="swift-1")["without_luck"]
    rates = np.clip([found["win_rate"], found["interval"][1], ends], 0.01, 0.99)
    lead, most, whole_dial = np.log(rates / (1 - rates))
    half = np.hypot(100 * (most - lead) / whole_dial, np.ptp(hard["skill_interval"]) / 2)
    return (hard["skill"] or 0) + 100 * lead / whole_dial, half


def _draw(found: dict[str, tuple[float, float]]) -> None:
    """`found` has each agent's skill, and half the width of its interval."""
    names = sorted(found, key=found.__getitem__)
    figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
    axes.axvspan(0, 100, color="0.93")
    for row, name in enumerate(names):
        skill, half = found[name]
        color = "tab:orange" if name.startswith("examples/") else "tab:blue"
        axes.errorbar(skill, row, xerr=half, fmt="o", color=color)
        axes.text(skill - half - 2, row, name, ha="right", va="center")
    axes.set_xlim(left=min(skill for skill, _ in found.values()) - 60)
    axes.set_xlabel("skill at two players under star; the dial runs from 0 to 100")
    axes.set_yticks([])
    axes.spines[["left", "right", "top"]].set_visible(False)
    figure.savefig(destination("docs/images/skills.png"), dpi=90)


def skills() -> None:
    """Each skill, and the points that the agent gives away at each of the exam's decisions."""
    agents = {name: name for name in SHIPPED}
    agents |= {f"examples/{example}.py": _trained(example) for example in EXAMPLES}
    entries = {name: _entry(agent) for name, agent in agents.items()}
    found = {
        name: (entry["skill"] or 0, np.ptp(entry["skill_interval"]) / 2)
        for name, entry in entries.items()
    }
    agents["master"] = "master"
    found["master"] = _masters_skill(entries["hard"])
    _draw(found)

    order = sorted(found, key=found.__getitem__, reverse=True)
    exams = [
        ludo_agents.grade(agents[name], "star", seed=SEED, decisions=some(1000)) for name in order
    ]
    points = [exam["points_per_decision"] for exam in exams]
    rows = (
        [
            f"`{name}`",
            "{:.0f} ± {:.0f}".format(*found[name]),
            f"{cost:.2f} ± {exam['interval'][1] - cost:.2f}",
        ]
        for name, cost, exam in zip(order, points, exams, strict=True)
    )
    show(["agent", "skill", "the exam"], rows)
    correlation = rank_correlation([found[name][0] for name in order], [-cost for cost in points])
    print(f"\nRank correlation: {correlation:.2f}")


def circles() -> None:
    """How well the ratings foretell the crosstable, and whether A beats B beats C beats A."""
    ours = ["random", "easy", "heuristic", "normal", "skill:20", "skill:40", "skill:70", "swift"]
    agents = {name: name for name in ours} | dict(itertools.islice(SCRIPTS.items(), 5))
    games_a_pair = 3000
    pairs = list(itertools.combinations(agents, 2))
    result = play(agents, "star", games_a_pair * len(pairs), players=2)
    rating = {entry["name"]: entry["rating"] for entry in result["agents"]}
    wins = {
        (one, other): 100 * (result["crosstable"][one][other] or 0)
        for one, other in itertools.permutations(agents, 2)
    }
    foretold = {
        (one, other): 100 / (1 + 10 ** ((rating[other] - rating[one]) / 400)) for one, other in wins
    }
    misses = {pair: wins[pair] - foretold[pair] for pair in wins}
    worst = sorted(misses, key=misses.__getitem__, reverse=True)[:4]
    rows = ([f"{a} against {b}", f"{wins[a, b]:.1f}", f"{foretold[a, b]:.1f}"] for a, b in worst)
    show(["the worst misses", "wins", "foretold"], rows)

    noise = 100 * 0.5 / games_a_pair**0.5  # a cell's standard error, at most
    clearly = 50 + 2 * noise
    found = [
        (a, b, c)
        for a, b, c in itertools.permutations(agents, 3)
        if a < min(b, c) and min(wins[a, b], wins[b, c], wins[c, a]) > clearly
    ]
    typical = np.sqrt(np.mean(np.square(list(misses.values()))))
    print(f"\nA cell misses by {typical:.1f} points, of which dice explain up to {noise:.1f}.")
    print(f"Circles: {found or 'none'}")


if __name__ == "__main__":
    run_sections(__doc__, [skills, circles])
