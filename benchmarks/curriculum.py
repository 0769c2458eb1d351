"""Does `examples/ppo.py` learn more from opponents that rise with it than from fixed ones?

Each run has the same time on one core. Its skill is then measured at the table that it trained for.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import ROOT, show, some
from strength import SEED, play

import ludo_agents

OPPONENTS = {
    "rising from `skill:0`": [],
    "`skill:0`": ["--opponents", "skill:0"],
    "`skill:100`": ["--opponents", "skill:100"],
}
SEEDS = range(1, 1 + some(3, 2))
SECONDS = some(45, 1)


def trained(folder: Path, flags: list[str], seed: int) -> str:
    limits = ["--seconds", str(SECONDS), "--steps", str(10**12), "--games", "4"]
    command = [sys.executable, ROOT / "examples/ppo.py", *flags, *limits]
    subprocess.run([*command, "--seed", str(seed), "--out", folder], check=True, stdout=sys.stderr)
    return f"{folder / 'agent.py'}:agent"


def skill(agent: str) -> str:
    entry = play([agent, "skill:0", "skill:50", "skill:100"], "star", 4000)["agents"][0]
    low, high = entry["skill_interval"]
    return "?" if entry["skill"] is None else f"{entry['skill']:.0f} ({low:.0f} to {high:.0f})"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        runs: dict[str, list[str]] = {label: [] for label in OPPONENTS}
        for seed in SEEDS:  # they take turns, so that a slow spell hits all alike
            for number, (label, flags) in enumerate(OPPONENTS.items()):
                runs[label].append(trained(Path(folder, f"{number}-{seed}"), flags, seed))
        rows = ([label, *map(skill, agents)] for label, agents in runs.items())
        show(["opponents", *(f"seed {seed}" for seed in SEEDS)], rows)
        rising, *fixed = OPPONENTS
        games = some(4500)
        for label in fixed:
            result = ludo_agents.compare(
                runs[rising], runs[label], "star", 4, games, SEED, judge="swift-1"
            )
            print(f"\nA: {rising}. B: {label}. {result['verdict']}")
